"""Follows a case's error back through its graph, and checks the node at which it ends."""

import itertools
from collections.abc import Callable, Iterator

from harness.formats.outcomes import UNTESTED, Outcome
from harness.formats.results import Difference, Layer, LayerTrace
from harness.formats.variants import Variant
from harness.layers.marked import Judged, MarkedModel
from harness.layers.pieces import cut_into_pieces
from harness.layers.search import Differences, Search, is_gross, spread
from harness.models.prepare import Preparer
from harness.reduce.case_writer import CaseWriter
from harness.reduce.cuts import Cutter
from harness.reduce.graph import Graph
from harness.reduce.trials import are_alike

_MOST_HARMLESS = 2
_MOST_WRONG_PIECES = 3
# The nodes around one decide what kernel it gets, and what memory it shares.
_REACHES = (1, 24)
_SPREAD = 0.25


def follow_error(
    trace: LayerTrace,
    variant: Variant,
    judged: Judged,
    preparer: Preparer,
    run: Callable[[Variant], Judged],
    note: Callable[[str], None],
) -> str:
    """Fills in the trace, and says what cut it short. `judged` is the run of the case as it is."""
    trace.ground = _ground(judged)
    if trace.ground in ("fails", "not_run", "no_reference"):
        return ""
    if judged.obstacle:
        trace.ground = "unfinished"
        return judged.obstacle
    note("Reading the model's tensors")
    with preparer.scratch() as scratch:
        # A good stack that failed at some shapes leaves gaps among those compared.
        shapes, inputs = list(enumerate(judged.cell.shapes)), judged.shapes[judged.telling].inputs
        shape = next(number for number, each in shapes[judged.telling :] if each.inputs == inputs)
        writer = CaseWriter(variant, Cutter(preparer, variant, shape, scratch))
        model = MarkedModel(writer, preparer, run, note, judged.good is not None, writer.cutter.graph)
        trace.nodes, trace.layers = len(model.graph.nodes), _layers(model.graph, judged.differences)
        if not judged.is_wrong:
            _survey(trace, model, judged.differences)
        elif any(each.sort for each in trace.layers):
            _find_cause(trace, model, judged.differences)
    if model.obstacles and trace.ground in ("lost", "right"):
        trace.ground = "unfinished"
    elif model.obstacles and trace.ground == "node" and trace.span[1:]:
        trace.ground = "narrowed"
    return next(iter(model.obstacles), "")


def _ground(judged: Judged) -> str:
    """For as long as no node is named."""
    cell = judged.cell
    if judged.is_wrong:
        return "lost"
    if cell.failed and cell.outcome is not Outcome.MISMATCH:
        return "fails"
    if cell.outcome in (*UNTESTED, Outcome.BUILT):
        return "not_run"
    if not judged.differences:
        return "no_reference"
    if judged.are_both_right or all(shape.outcome is Outcome.PASS for shape in judged.shapes):
        return "both_wrong" if cell.failed else "right"
    return "undecided"


def _survey(trace: LayerTrace, model: MarkedModel, outputs: Differences) -> None:
    """Outputs may not show a fault, under the noise of INT8 or after a softmax that is sure of itself."""
    sizes = model.sizes
    found = model.look(spread(list(sizes), sizes))
    trace.layers = _layers(model.graph, shown := found | outputs)
    if trace.ground == "both_wrong":
        return
    if _any_wrong(found):
        search = Search(model.graph, sizes, model.look, found, has_shown=True)
        if search.run() and _is_wrong_alone(model, search, may_be_slight=_spreads(search)):
            _record(trace, search)
            trace.is_inner_only = True
            return
    for piece, wrong in itertools.islice(_wrong_pieces(model), _MOST_WRONG_PIECES):
        search = Search(piece.graph, piece.sizes, piece.look, dict(wrong))
        # A piece is too short to show that an error spreads.
        if search.run() and _is_wrong_alone(piece, search, may_be_slight=False):
            _record(trace, search)
            trace.layers, trace.is_inner_only = _layers(model.graph, shown | search.seen), True
            return
        # No node is named for it, but the answer must not say that every tensor was right.
        shown |= {name: each for name, each in wrong.items() if _is_sure(each) and name not in outputs}
        trace.layers = _layers(model.graph, shown)


def _wrong_pieces(model: MarkedModel) -> Iterator[tuple[MarkedModel, Differences]]:
    """Each with its wrong outputs. Those with a gross error come first, in the graph's order."""
    found = []
    for pieces in cut_into_pieces(model.graph, model.sizes):
        wrong = {name: each for name, each in model.apart(pieces).items() if each.sort not in (None, "nan")}
        found += [(piece, {n: wrong[n] for n in piece.outputs if n in wrong}) for piece in pieces]
    found.sort(key=lambda each: (not any(map(is_gross, each[1].values())), each[0].nodes[-1]))
    return ((model.within(piece), wrong) for piece, wrong in found if wrong)


def _is_wrong_alone(model: MarkedModel, search: Search, *, may_be_slight: bool) -> bool:
    """Among hundreds of tensors, one may pass its limit by chance, or overflow with no harm."""
    first = search.first
    if (alone := model.alone(search.span, first).get(first)) and alone.sort:
        return may_be_slight or _is_sure(alone)
    for reach in _REACHES:
        found = model.alone(search.span, first, reach)
        wrong = {name for name in model.graph.after([first]) if name in found and found[name].sort}
        # A runtime may round a value early, or spoil one that the next node drops. That is not passed on.
        if first in wrong and _is_sure(found[first]) and len(wrong) > 1:
            return True
    return False


def _is_sure(found: Difference) -> bool:
    return found.sort not in (None, "nan") and is_gross(found)


def _any_wrong(found: Differences) -> bool:
    return any(each.sort for each in found.values())


def _spreads(search: Search) -> bool:
    later = [search.seen[name] for name in search.graph.after([search.first]) & search.seen.keys()]
    return sum(bool(each.sort) for each in later) > max(len(later) * _SPREAD, 1)


def _find_cause(trace: LayerTrace, model: MarkedModel, outputs: Differences) -> None:
    """A node can be wrong and do no harm. Then the search goes on with that node corrected."""
    graph = model.graph
    while True:
        search = Search(graph, model.sizes, model.look, dict(outputs))
        if not search.run():
            # The fault may need the shapes that ran before it.
            if model.add_other_shapes():
                continue
            return
        trace.harmless += [trace.first.node] if trace.first else []
        _record(trace, search)
        last = graph.producers[search.first]
        if not {*graph.uncuttable, *search.outputs}.isdisjoint(graph.nodes[last].outputs):
            return
        model.corrected.append(last)
        if not (after := model.look([])).keys() >= set(search.outputs):
            return
        trace.has_further_fault = any(after[name].sort for name in search.outputs)
        wrong = search.seen[search.first]
        # One NaN spoils all that follows, so outputs that stay as wrong only show a second fault.
        is_unchanged = wrong.sort != "nan" and all(are_alike(outputs[n], after[n]) for n in search.outputs)
        is_slight = trace.has_further_fault and not is_gross(wrong)
        if not (is_unchanged or is_slight) or len(trace.harmless) == _MOST_HARMLESS:
            return
        outputs = after


def _record(trace: LayerTrace, search: Search) -> None:
    graph, span = search.graph, search.span
    nodes = [graph.nodes[index] for index in span]
    place = graph.behind_quantizers(graph.producers[search.first], span)
    trace.first, trace.layers = _layer(graph, search.seen[search.first], place), _layers(graph, search.seen)
    trace.span = [node.label for node in nodes]
    trace.hiding = [name for node in nodes for name in node.outputs if name in search.hiding]
    trace.ground = "narrowed" if not search.is_settled else "fusion" if trace.hiding else "node"
    read = (search.seen.get(name) for node in nodes for name in node.inputs)
    trace.has_doubtful_input = any(each and each.is_undecided for each in read)
    trace.has_further_fault = None


def _layers(graph: Graph, seen: Differences) -> list[Layer]:
    made = (each for name, each in seen.items() if name in graph.producers)
    layers = (_layer(graph, each, graph.producers[each.output]) for each in made)
    return sorted(layers, key=lambda each: each.place)


def _layer(graph: Graph, difference: Difference, place: int) -> Layer:
    node, facts = graph.nodes[place], difference.model_dump(include=set(Layer.model_fields))
    return Layer(node=node.label, op_type=node.operator, place=place, **facts)
