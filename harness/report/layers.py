"""What `layers` found: its words, its short tables, and the points of its chart."""

import math
from typing import TYPE_CHECKING, NamedTuple

from harness.formats.results import Layer, LayerTrace, Overflow, now
from harness.formats.variants import Variant
from harness.report.stacks import command_for
from harness.report.wording import format_distance, word_answer

if TYPE_CHECKING:
    from harness.layers.marked import Judged

_BEFORE, _AFTER, _MOST_ROWS = 3, 2, 10
# Powers of ten. An error below the first is drawn as none.
_LEAST, _MOST = -8, 4
_RESULTS = {"values": "wrong", "nan": "NaN or infinity", "shape": "wrong shape", "dtype": "wrong type"}


def tell_trace(
    trace: LayerTrace, variant: Variant, judged: "Judged | None", obstacle: str, *, is_random: bool
) -> LayerTrace:
    """With its text, ready to be stored."""
    cell, good, shapes = (judged.cell, judged.good, judged.shapes) if judged else (None, None, [])
    why = next((shape.message for shape in shapes if shape.message), "")
    facts = {"cell": cell, "good": good, "why": why, "spec": variant.case.spec, "is_random": is_random}
    answer = word_answer(
        "layers", trace=trace, overflows=_telling_overflows(trace), obstacle=obstacle, **facts
    )
    is_untested = trace.ground in ("not_run", "no_reference", "unfinished") and not _telling_overflows(trace)
    answer.evidence = None if is_untested else "measured"
    if cell and trace.ground == "fails":
        command = command_for("reduce", cell)
        answer.next_command = command and f"{command} --to reduced"
    elif cell and trace.first and cell.failed:
        answer.next_command = command_for("workaround", cell)
    return trace.replace(**dict(answer), finished=now())


def _telling_overflows(trace: LayerTrace) -> list[Overflow]:
    """In another precision they are of no account."""
    return trace.overflows if trace.is_fp16 or not trace.environment else []


def _result(layer: Layer) -> str:
    return (
        _RESULTS.get(layer.sort, layer.sort) if layer.sort else "undecided" if layer.is_undecided else "right"
    )


def tables(trace: LayerTrace) -> list[list[list[str]]]:
    """Each starts with its headings. The layers are those around the first wrong one, and a few more."""
    layers, first, found = trace.layers, trace.first, []
    if layers:
        at = next((n for n, each in enumerate(layers) if first and each.output == first.output), None)
        near = range(0) if at is None else range(max(at - _BEFORE, 0), min(at + _AFTER + 1, len(layers)))
        room = _MOST_ROWS - len(near)
        shown = {*near, *(round(step * (len(layers) - 1) / (room - 1)) for step in range(room))}
        rows = [
            [
                *(str(each.place + 1), each.node, each.op_type),
                *map(format_distance, (each.relative_l2, each.noise_l2)),
                _result(each) + (" <- first" if number == at else ""),
            ]
            for number, each in enumerate(layers)
            if number in shown
        ]
        found.append([["#", "node", "operator", "relative L2", "noise", "output"], *rows])
    if _telling_overflows(trace):
        rows = [[each.node, each.op_type or "", f"{each.value:.3g}"] for each in trace.overflows[:_MOST_ROWS]]
        more = (
            [[f"and {len(trace.overflows) - _MOST_ROWS} more", "", ""]]
            if trace.overflows[_MOST_ROWS:]
            else []
        )
        found.append([["beyond FP16", "operator", "reaches"], *rows, *more])
    return found


class Point(NamedTuple):
    """Its places are percentages of the chart, from the top left."""

    layer: Layer
    result: str
    x: float
    y: float
    noise_y: float | None


class Chart(NamedTuple):
    points: list[Point]
    ticks: list[tuple[str, float]]


def chart(trace: LayerTrace) -> Chart:
    """On a scale of powers of ten. What is wrong and has no such error, like NaN, is at the top."""
    top = max([0, *(math.ceil(math.log10(each.relative_l2)) for each in trace.layers if each.relative_l2)])
    top = min(top + top % 2, _MOST)

    def height(value: float) -> float:
        power = min(max(math.log10(value), _LEAST), top) if value > 0 else _LEAST
        return round(100 * (top - power) / (top - _LEAST), 1)

    def point(layer: Layer) -> Point:
        is_off_scale = layer.sort and (layer.sort != "values" or not layer.relative_l2)
        x = round(100 * (layer.place + 0.5) / max(trace.nodes, 1), 2)
        y = 0 if is_off_scale else height(layer.relative_l2 or 0)
        return Point(layer, _result(layer), x, y, height(layer.noise_l2) if layer.noise_l2 else None)

    ticks = [
        (f"{10.0**power:g}" if power > _LEAST else "0", height(10.0**power))
        for power in range(_LEAST, top + 1, 2)
    ]
    return Chart(list(map(point, trace.layers)), ticks)
