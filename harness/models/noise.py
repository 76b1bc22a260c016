"""How far rounding alone moves a model's outputs, and where FP16 would overflow."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from harness.formats.errors import BrokenError
from harness.formats.outcomes import Reference
from harness.models.description import Rounding
from harness.models.load import Model, cached_model
from harness.models.process import CallError
from harness.models.reference import Expected, LostError, References

# Each run's outputs are kept.
_MOST_OUTPUT_BYTES = 128 << 20

Overflows = list[tuple[str, float]]
"""The places with a value that FP16 cannot hold, each with that value."""


@dataclass(frozen=True)
class Noise:
    """Of one model on one set of inputs. Nothing runs until it is asked for, and then once for all cells."""

    references: References
    model: Model
    inputs: dict[str, Path]
    rounding: Rounding
    timeout: float

    @property
    def plain(self) -> Expected:
        """The run with no noise."""
        return self.references.compute("onnxruntime", self.model.path, self.inputs, self.timeout)

    def plain_outputs(self) -> dict[str, Path] | None:
        """None if the CPU cannot run this model at all. Raises LostError where that is not known."""
        if (plain := self.plain).is_lost:
            raise LostError(plain.message)
        return plain.outputs if plain.status is Reference.OK else None

    def sample(self, runs: int, gain: float = 1) -> dict[str, Path]:
        """For each output, a file of how far it moved in each run that left it its shape.

        `gain` multiplies the rounding. It is empty where the model cannot be run so. It may raise LostError.
        """
        if self.model.info.is_random or (plain := self.plain_outputs()) is None:
            return {}
        if sum(path.stat().st_size for path in plain.values()) > _MOST_OUTPUT_BYTES:
            return {}
        values = {"plain": plain, "rounding": asdict(self.rounding), "runs": runs, "gain": gain}
        files, _, folder = self._ask("measure", **values)
        return {name: folder / file for name, file in (files or {}).items()}

    def overflows(self, by_node: dict[str, str], *, in_weights: bool, narrows_all: bool) -> Overflows:
        """In the graph's order. Raises LostError if the run that looks for them fails in any way.

        What a model in FP16 keeps in FP32 is safe, unless the cell `narrows_all`.
        """
        noise, child = self, self.references.child
        if self.model.info.has_fp16:
            try:
                wide, folder = child.fill("harness.models.child.widen:widen", source=self.model.path)
                noise = replace(self, model=cached_model(child, folder))
            except (CallError, BrokenError) as error:
                raise LostError(error.message) from None
            if wide and not narrows_all:
                by_node, in_weights = dict.fromkeys(wide, "fp32") | by_node, False
        found, refusal, _ = noise._ask("find_overflows", in_weights=in_weights, by_node=by_node)
        if found is None:
            raise LostError(refusal)
        return [(place, value) for place, value in found]

    def _ask(self, name: str, **values: Any) -> tuple[Any, str, Path]:
        values |= {"model": self.model.path, "inputs": self.inputs}
        return self.references.ask(f"harness.models.child.noise:{name}", self.timeout, **values)
