"""Examines the reporter's model: the shapes that fit it, why the reference rejects it, and a repair."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from harness.formats.destination import Draft
from harness.formats.matrix import load_case
from harness.formats.outcomes import Reference
from harness.formats.results import Cell, Record
from harness.formats.values import format_dims
from harness.formats.variants import Variant
from harness.formats.yaml_file import yaml_text
from harness.models.description import ModelInput
from harness.models.prepare import Preparer
from harness.models.process import CallError
from harness.models.sizes import batch_symbols
from harness.support.shapes import Shapes
from harness.support.wording import note

REPAIRED = "repaired.onnx"


class Misfit(Record):
    """A shape in the post that differs from the input's in a fixed dimension."""

    input: str
    stated: str
    declared: str


def misfits(stated: dict[str, Shapes], inputs: list[ModelInput]) -> list[Misfit]:
    samples = {name: dims for shapes in stated.values() for name, dims in shapes.items()}
    return [
        Misfit(input=tensor.name, stated=format_dims(samples[name]), declared=_declared(tensor))
        for name, tensor in _match(samples, inputs).items()
        if _within(tensor, samples[name]) != samples[name]
    ]


def _declared(tensor: ModelInput) -> str:
    return format_dims(["?" if isinstance(dim, str) else dim for dim in tensor.dims or []])


def fit_shapes(stated: dict[str, Shapes], inputs: list[ModelInput]) -> tuple[dict[str, Shapes], list[str]]:
    """The post's shapes under the model's names and within its fixed dimensions, and what that changed."""
    samples = {name: dims for shapes in stated.values() for name, dims in shapes.items()}
    matched = _match(samples, inputs)
    notes = [note("shape_left_out", name) for name in samples if name not in matched]
    notes += [note("shape_renamed", name, each.name) for name, each in matched.items() if name != each.name]
    fitted: dict[str, Shapes] = {}
    for key, shapes in stated.items():
        for name in filter(matched.__contains__, shapes):
            tensor, dims = matched[name], shapes[name]
            fitted.setdefault(key, {})[tensor.name] = within = _within(tensor, dims)
            if within != dims:
                notes.append(note("shape_partly_fixed", tensor.name, _declared(tensor)))
    return fitted, list(dict.fromkeys(notes))


def _match(samples: Shapes, inputs: list[ModelInput]) -> dict[str, ModelInput]:
    """By name, then by a like name, then by a shape that fits, then by rank. Ties go by order."""
    matched: dict[str, ModelInput] = {}
    for rule in range(4):
        for name, dims in samples.items():
            free = [each for each in inputs if each not in matched.values() and _can_take(each, dims)]
            fitting = [each for each in free if _likeness(each, name, dims)[rule]]
            if name not in matched and fitting:
                matched[name] = max(fitting, key=lambda each: each.is_dynamic)
    return matched


def _likeness(tensor: ModelInput, name: str, dims: list[int]) -> tuple[bool, ...]:
    return tensor.name == name, _plain(tensor.name) == _plain(name), tensor.accepts(tuple(dims)), True


def _plain(name: str) -> str:
    return re.sub(r":\d+$|[\W_]", "", name).lower()


def _holds_values(tensor: ModelInput, dims: list[int]) -> bool:
    """As in trtexec, the "shape" of a shape tensor gives its values."""
    is_scalar = tensor.dims == [] and len(dims) == 1
    return tensor.type in ("int32", "int64") and (is_scalar or tensor.dims == [len(dims)])


def _can_take(tensor: ModelInput, dims: list[int]) -> bool:
    return tensor.dims is None or len(tensor.dims) == len(dims) or _holds_values(tensor, dims)


def _within(tensor: ModelInput, dims: list[int]) -> list[int]:
    if tensor.dims is None or _holds_values(tensor, dims):
        return dims
    return [size if isinstance(own, str) else own for own, size in zip(tensor.dims, dims, strict=True)]


def batched_inputs(inputs: list[ModelInput]) -> list[str]:
    batches = batch_symbols(inputs)
    return sorted(each.name for each in inputs if each.symbols and each.symbols[0] in batches)


class Repair(Record):
    """A new target for a Reshape."""

    node: str
    operator: str
    constant: str
    input_shape: list[int] | None
    before: list[int]
    after: list[int]


class ModelFault(Record):
    """The reference rejects the model at one of the case's shapes."""

    shapes: dict[str, list[int]]
    message: str
    node: str | None = None
    operator: str | None = None
    repairs: list[Repair] = Field(default_factory=list)
    """Given only if the reference then accepts every shape."""
    repaired: Path | None = None
    repaired_cell: Cell | None = None


def check_model(preparer: Preparer, variant: Variant) -> tuple[Reference, ModelFault | None]:
    """What the reference makes of the model as it was given, at each of the case's shapes."""
    material, spec = preparer.material(variant), variant.case.spec
    assert material.model is not None
    if spec.reference == "none":
        return Reference.NONE, None
    verdict = Reference.OK
    for feed in preparer.feeds(variant):
        expected = preparer.run_reference(material.model.path, feed.files, spec.timeout)
        if expected.status is Reference.REJECTED:
            return expected.status, ModelFault(shapes=feed.shapes, message=expected.message)
        verdict = expected.status if verdict is Reference.OK else verdict
    return verdict, None


def try_repair(
    preparer: Preparer, variant: Variant, fault: ModelFault, data: dict[str, Any], folder: Draft
) -> Variant | None:
    """Fills in the fault. `data` is the case's YAML; the repaired model and its case go beside that."""
    with preparer.scratch() as scratch:
        try:
            found = _repair(preparer, variant, scratch)
        except CallError:
            return None
        if refused := found["refused"]:
            fault.node, fault.operator = refused["node"], refused["operator"]
        if not found["repairs"]:
            return None
        model = folder.write(REPAIRED, scratch / REPAIRED)
    data = data | {"title": "The repaired model", "model": model.name}
    path = folder.write("repaired.yaml", yaml_text(data))
    wanted = {key: value for key, value in variant.labels.items() if key != "model"}
    case = replace(load_case(path), variables=variant.case.variables)
    repaired = next(each for each in case.variants() if each.labels == wanted)
    if check_model(preparer, repaired)[0] is not Reference.OK:
        path.unlink()
        model.unlink()
        return None
    fault.repairs, fault.repaired = [Repair(**each) for each in found["repairs"]], model
    fault.node, fault.operator = fault.repairs[0].node, fault.repairs[0].operator
    return repaired


def _repair(preparer: Preparer, variant: Variant, scratch: Path) -> Any:
    material = preparer.material(variant)
    assert material.model is not None
    plan = material.plan
    # Where every shape has one batch size, another shows which dimensions follow the batch.
    batched = batched_inputs(material.model.info.inputs)
    single = plan.runs[0] | {name: (1, *plan.runs[0][name][1:]) for name in batched}
    feeds = preparer.feeds(variant, [*plan.runs, *([] if single in plan.runs else [single])])
    return preparer.child.call(
        "harness.models.child.reshapes:repair",
        model=material.model.path,
        folder=scratch,
        feeds=[feed.files for feed in feeds],
        checked=len(plan.runs),
        shape_inputs=plan.value_inputs,
        target=scratch / REPAIRED,
    )
