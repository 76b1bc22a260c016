"""The nodes that a lower precision bears on, and the values that FP16 cannot hold."""

import contextlib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from harness.formats.outcomes import Reference
from harness.formats.results import Overflow
from harness.formats.variants import Variant
from harness.models.convert import Converter
from harness.models.description import HEAVY_OPERATORS, Rounding
from harness.models.noise import Noise
from harness.models.options import precisions_by_layer
from harness.models.prepare import SHORTEST_REFERENCE_SECONDS, Preparer
from harness.models.process import CallError
from harness.models.reference import LostError

_SPOILED_OUTPUTS = "harness.models.child.overflows:spoiled_outputs"


@dataclass(frozen=True)
class Narrowed:
    """Names of nodes, in the graph's order."""

    names: list[str]
    overflowing: list[str]
    """Those that give or read a value beyond FP16."""
    harmful: list[str] = field(default_factory=list)
    """The groups of those whose overflow, when the CPU imitates it, makes outputs wrong."""
    spoiled: frozenset[str] = frozenset()
    """Those outputs."""
    failure: str = ""
    """Why the nodes could not be listed."""


def narrowed_nodes(preparer: Preparer, variant: Variant, route: str) -> Narrowed:
    model = preparer.material(variant).model
    assert model is not None
    overflows: list[Overflow] = []
    with contextlib.suppress(LostError):
        overflows = find_overflows(preparer, variant) if variant.precision == "fp16" else []
    is_partial = route == "qdq" or (route, variant.precision) == ("graph", "bf16")
    try:
        found = preparer.child.call(
            "harness.models.child.overflows:narrowed_nodes",
            path=model.path,
            operators=HEAVY_OPERATORS if is_partial else (),
            overflows=[each.node for each in overflows],
        )
    except CallError as error:
        return Narrowed([], [], failure=f"the model's layers could not be listed: {error.message}")
    names, groups = found["names"], found["groups"]

    def in_order(chosen: Iterable[list[str]]) -> list[str]:
        return list(filter(set[str]().union(*chosen).__contains__, names))

    spoiled = _spoiled_outputs(preparer, variant, model.path, groups) if groups else []
    harmful = itertools.compress(groups, spoiled)
    return Narrowed(names, in_order(groups), in_order(harmful), frozenset[str]().union(*spoiled))


def _spoiled_outputs(
    preparer: Preparer, variant: Variant, path: Path, groups: list[list[str]]
) -> list[list[str]]:
    """By group. Empty where the CPU cannot tell."""
    timeout = max(variant.case.spec.timeout, SHORTEST_REFERENCE_SECONDS)
    feeds = [feed.files for feed in preparer.feeds(variant)]
    try:
        return list(preparer.child.call(_SPOILED_OUTPUTS, timeout, path=path, feeds=feeds, groups=groups))
    except CallError:
        return []


def held_layers(preparer: Preparer, variant: Variant) -> dict[str, str]:
    """Its `layer_precisions`, by TensorRT's layers."""
    assert variant.model is not None
    converter = Converter(preparer.references, variant, variant.case.spec.timeout)
    held = converter.held_nodes(preparer.model(variant.case, variant.model))
    return precisions_by_layer(variant.options, held)


def find_overflows(preparer: Preparer, variant: Variant) -> list[Overflow]:
    """In the graph's order, on the inputs that have the most. Raises LostError where that cannot be told."""
    model = preparer.material(variant).model
    timeout = max(variant.case.spec.timeout, SHORTEST_REFERENCE_SECONDS)
    assert model is not None
    operators = {node: operator for operator, nodes in model.info.nodes.items() for node in nodes}
    each_feed, failures, refusals = [], list[str](), list[str]()
    for feed in preparer.feeds(variant):
        noise = Noise(preparer.references, model, feed.files, Rounding(0), timeout)
        if (plain := noise.plain).status is not Reference.OK:
            (refusals if plain.status is Reference.REJECTED else failures).append(plain.message)
            continue
        try:
            each_feed.append(noise.overflows({}, in_weights=True, narrows_all=variant.precision == "fp16"))
        except LostError as error:
            failures.append(error.message)
    # Inputs that the model rejects give it no values, but those that were not looked at may.
    if not (most := max(each_feed, key=len, default=[])) and (failures or not each_feed):
        raise LostError([*failures, *refusals, "it has no inputs to run on"][0])
    return [Overflow(node=place, op_type=operators.get(place), value=value) for place, value in most]
