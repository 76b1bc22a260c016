"""Has a model converted as a variant asks, and makes sure that the conversion did not break it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.catalog.features import Route
from harness.formats.errors import BrokenError, SkipError
from harness.formats.outcomes import Reference
from harness.formats.variants import Variant
from harness.models.description import HeldNode
from harness.models.load import Model, cached_model
from harness.models.process import CallError
from harness.models.reference import References

# Per-channel Q/DQ nodes came with it.
_QDQ_OPSET = 13


@dataclass(frozen=True)
class Converter:
    """Raises SkipError or BrokenError where a converter fails, so that the runtime is not blamed."""

    references: References
    variant: Variant
    timeout: float
    lost: list[str] = field(default_factory=list)
    """The cause of each lost run that was to show that a rewrite keeps the model's outputs."""

    def convert(self, model: Model, route: Route | None, inputs: dict[str, Path]) -> Model:
        """`inputs` calibrate Q/DQ nodes, and test each step."""
        options, precision = self.variant.options, self.variant.precision
        narrows = self.narrows(model, route)
        adds_qdq = narrows and route == "qdq"
        opset = options.opset or (_QDQ_OPSET if adds_qdq and model.info.opset < _QDQ_OPSET else None)
        if opset or options.fold_constants:
            result = self._apply("restructure", model, opset=opset, fold_constants=options.fold_constants)
            model = self._checked(model, result, inputs, must_agree=not model.info.is_random)
        if narrows:
            by_node, calibration = options.precisions_by_node, inputs if adds_qdq else {}
            if other := set(by_node.values()) - {"fp32", precision}:
                raise self._failure(f"a node can be kept in fp32, but not given {min(other)}")
            if any(node.precision == "fp32" != node.own_precision for node in self.held_nodes(model)):
                raise self._failure("`layer_precisions` asks for fp32 where the model itself has less")
            result = self._apply(
                "narrow", model, precision=precision, calibration=calibration, by_node=by_node
            )
            model = self._checked(model, result, inputs, must_agree=False)
        return model

    def narrows(self, model: Model, route: Route | None) -> bool:
        if route == "qdq":
            return not model.info.has_qdq
        return route == "graph" and not model.info.is_all(self.variant.precision)

    def held_nodes(self, model: Model) -> list[HeldNode]:
        if not (precisions := self.variant.options.precisions_by_node):
            return []
        function = "harness.models.child.precisions:held_nodes"
        try:
            found = self.references.child.read(function, model.path, precisions=precisions)
        except CallError as error:
            raise self._failed_call(error) from None
        return [HeldNode(**node) for node in found]

    def fix_shapes(self, model: Model, shapes: dict[str, list[int]]) -> Model:
        return self._apply("fix_shapes", model, shapes=shapes) if shapes else model

    def _checked(self, source: Model, result: Model, inputs: dict[str, Path], must_agree: bool) -> Model:
        if self.variant.case.spec.reference == "none":
            return result
        before = after = self.references.compute("onnxruntime", source.path, inputs, self.timeout)
        if before.status is Reference.OK:
            after = self.references.compute("onnxruntime", result.path, inputs, self.timeout)
            if after.status is Reference.REJECTED:
                raise self._failure(f"the result is not valid: {after.message}")
        if must_agree and after.is_lost:
            self.lost.append(after.message)
        try:
            if must_agree and after.status is Reference.OK and not self.references.agree(before, after):
                raise self._failure("the result has other outputs")
        except CallError as error:
            raise self._failed_call(error, "the result could not be checked: ") from None
        return result

    def _apply(self, name: str, source: Model, **values: Any) -> Model:
        child, function = self.references.child, f"harness.models.child.convert:{name}"
        try:
            _, folder = child.fill(function, source=source.path, **values)
            return cached_model(child, folder)
        except CallError as error:
            raise self._failed_call(error) from None

    def _failed_call(self, error: CallError, lead: str = "") -> SkipError | BrokenError:
        """A search may rule out a conversion that was refused, but not one that was lost."""
        failure = self._failure(lead + error.message)
        return failure if error.raised else BrokenError(failure.message)

    def _failure(self, cause: str) -> SkipError:
        return SkipError(f"the model could not be converted for {self.variant}: {cause[:300]}")
