"""Gives a cell its outcome, and a failure its signature."""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from harness.environments.neighbours import Neighbours
from harness.formats.errors import CombinationError, HarnessError, SkipError
from harness.formats.outcomes import FAILURES, UNTESTED, WORKING, Kind, Outcome, Reason, Reference, Stage
from harness.formats.results import Cell, ShapeResult, Unsupported
from harness.formats.text import one_line
from harness.formats.values import format_size
from harness.formats.words import few, join_words
from harness.logs.diagnosis import diagnose_failure, fatal_error, signature_of_text, without_handled_errors
from harness.logs.rules import rule_for
from harness.logs.signature import format_signature
from harness.verdict.tactics import explain_flake
from harness.verdict.trace import Stop, Trace
from harness.verdict.transitions import same_failure

_LINES_BEFORE, _LINES_AFTER, _LINE_LENGTH = 20, 40, 2000
_WORST_FIRST = (Reference.REJECTED, Reference.UNAVAILABLE, Reference.OK, Reference.NONE)
# The parser prints a failing node in full, weights and all, between its operator and its error.
_NODE_DUMP = re.compile(
    r"(--- Begin node ---(?:(?!.*--- End node).*\n){8})(?:(?!.*--- End node).*\n)++(?=.*--- End node)"
)
_diagnose = lru_cache(maxsize=256)(diagnose_failure)
_SHARED_GPU_NOTE = "Another program was using the GPU, so these timings are not to be compared."
MISSING_OPERATOR = (Kind.UNSUPPORTED_OP, Kind.PLUGIN_MISSING)
# The parser decides these from the model alone.
_OF_THE_MODEL = (*MISSING_OPERATOR, Kind.PARSE_ERROR, Kind.MODEL_TOO_NEW, Kind.SHAPE_ERROR)


def judge(cell: Cell, trace: Trace, shapes: list[ShapeResult]) -> Cell:
    """`shapes` has every shape that was to be run, in order, and outcomes for those that were inferred."""
    for stop in reversed(trace.stops):
        if stop.shape is not None:
            judged = _stopped(cell, stop, trace)
            outcome = Outcome.SKIPPED if judged.outcome is Outcome.BUILT else judged.outcome
            shapes[stop.shape] = shapes[stop.shape].replace(outcome=outcome, message=judged.message)
    references = {shape.reference for shape in shapes}
    reference = next((status for status in _WORST_FIRST if status in references), Reference.NONE)
    cell = cell.replace(shapes=shapes, seconds=trace.seconds | cell.seconds, reference=reference)
    wrong = next((index for index, shape in enumerate(shapes) if shape.outcome is Outcome.MISMATCH), None)
    first = trace.stops[0] if trace.stops else None
    if wrong is not None and (
        first is None or first.shape is None or wrong < first.shape or first.outcome in UNTESTED
    ):
        return sign(cell.replace(outcome=Outcome.MISMATCH, stage=Stage.COMPARE))
    return _stopped(cell, first, trace) if first else _finished(cell, trace)


def _finished(cell: Cell, trace: Trace) -> Cell:
    if trace.stage is not Stage.INFER:
        if trace.built is None:
            return cell.replace(outcome=Outcome.BROKEN, stage=trace.stage, message="the worker ran nothing")
        return cell.replace(outcome=Outcome.BUILT, stage=Stage.BUILD)
    if any(shape.outcome not in WORKING for shape in cell.shapes):
        return cell.replace(outcome=Outcome.BROKEN, stage=trace.stage, message="the worker left out a shape")
    stage = Stage.COMPARE if any(shape.differences for shape in cell.shapes) else Stage.INFER
    if unchecked := next((shape for shape in cell.shapes if shape.outcome is Outcome.RAN), None):
        return cell.replace(outcome=Outcome.RAN, stage=stage, message=unchecked.message)
    return cell.replace(outcome=Outcome.PASS, stage=stage)


def _stopped(cell: Cell, stop: Stop, trace: Trace) -> Cell:
    cell = cell.replace(outcome=stop.outcome, stage=stop.stage, message=stop.message)
    if stop.outcome is Outcome.SKIPPED:
        return cell
    log = _NODE_DUMP.sub(r"\1", without_handled_errors(stop.log))
    # What happened decides. Only the stage's own fatal error can overrule it, by a rule marked for that.
    fatal = None if stop.outcome is Outcome.HANG else fatal_error(log, stop.signal)
    rule = rule_for(fatal) if fatal else None
    if rule and rule.outcome is Outcome.SKIPPED:
        message = f"this release does not support the GPU: {fatal}"
        if trace.built is not None and not trace.inferred:
            return cell.replace(outcome=Outcome.BUILT, stage=Stage.BUILD, message=message)
        return cell.replace(outcome=Outcome.SKIPPED, message=message)
    if rule and rule.outcome is Outcome.BROKEN:
        return cell.replace(outcome=Outcome.BROKEN, kind=Kind.ENVIRONMENT, message=fatal)
    if stop.outcome is Outcome.BROKEN:
        return cell.replace(kind=Kind.ENVIRONMENT)
    return sign(cell.replace(evidence=_excerpt(log, diagnose_failure(log).line), signal=stop.signal))


def _excerpt(log: str, line: int | None) -> str:
    lines = log.split("\n")
    middle = len(lines) if line is None else line
    around = lines[max(middle - _LINES_BEFORE, 0) : middle + _LINES_AFTER]
    return "\n".join(text[:_LINE_LENGTH] for text in around)


def failure_of(cell: Cell) -> Outcome | None:
    """How the cell failed. For a flaky one, how it failed most often."""
    if cell.outcome is not Outcome.FLAKY:
        return cell.outcome if cell.failed else None
    failures = [outcome for outcome in cell.counts if outcome in FAILURES]
    return max(failures, key=cell.counts.__getitem__, default=None)


def sign(cell: Cell) -> Cell:
    """Sets kind, signature and message by today's rules, from the evidence that the cell keeps."""
    failure, message = failure_of(cell), cell.message
    if failure is Outcome.MISMATCH:
        if cell.first_wrong is None:
            return cell
        _, found = cell.first_wrong
        kind, signature, message = Kind.MISMATCH, f"mismatch: {found.sort} of {found.output}", found.message
    elif failure is None or not cell.evidence:
        return cell
    elif (diagnosis := _diagnose(cell.evidence)).signature and diagnosis.kind is not Kind.CRASH:
        kind, signature, message = diagnosis.kind, diagnosis.signature, diagnosis.message
        if kind in MISSING_OPERATOR and cell.unsupported:
            message = f"{describe_unsupported(cell.unsupported)} {message}"
    elif failure is Outcome.CRASH:
        kind, signature = Kind.CRASH, f"crash: {cell.signal} at {cell.stage}"
    elif failure is Outcome.HANG:
        kind, signature = Kind.HANG, f"hang: at {cell.stage}"
    else:
        kind, signature = Kind.OTHER, signature_of_text(message)
    return cell.replace(kind=kind, signature=signature, message=message)


def merge_attempts(attempts: list[Cell]) -> tuple[Cell, int]:
    """One cell for several tries, and the index of the try whose log tells the most."""
    tested = [cell for cell in attempts if cell.outcome not in UNTESTED] or attempts
    counts = dict(Counter(cell.outcome for cell in tested if cell.outcome))
    commonest = failure_of(attempts[0].replace(outcome=Outcome.FLAKY, counts=counts))
    shown = next((cell for cell in tested if cell.outcome is commonest), tested[0])
    is_shared = any(cell.is_gpu_shared for cell in tested)
    merged = shown.replace(attempts=len(tested), counts=counts, is_gpu_shared=is_shared)
    if shown.failed and not all(c.outcome is shown.outcome and same_failure(c, shown) for c in tested):
        merged = explain_flake(merged.replace(outcome=Outcome.FLAKY), [shown, *tested])
    as_far = [cell.seconds for cell in tested if cell.stage is shown.stage and Stage.BUILD in cell.seconds]
    if len(as_far) > 1:
        merged.build_seconds = [seconds[Stage.BUILD] for seconds in as_far]
    for name in ("leak_bytes", "gpu_leak_bytes"):
        if leaks := [leak for cell in tested if (leak := getattr(cell, name)) is not None]:
            setattr(merged, name, statistics.median_low(leaks))
    if lost := len(attempts) - len(tested):
        merged.notes = [*merged.notes, f"{lost} more of the attempts could not run."]
    return merged, next(i for i, cell in enumerate(attempts) if cell is shown)


def not_run(cell: Cell, error: HarnessError) -> Cell:
    if isinstance(error, SkipError):
        reasons = {str(Reason.NO_SUCH_COMBINATION): str(error)} if isinstance(error, CombinationError) else {}
        return cell.replace(outcome=Outcome.SKIPPED, message=str(error), reasons=reasons)
    return cell.replace(outcome=Outcome.BROKEN, stage=Stage.SETUP, kind=Kind.ENVIRONMENT, message=str(error))


def excuse_neighbours(cell: Cell, neighbours: Neighbours) -> Cell:
    """What other programs on the GPU may have caused is no fault of the version."""
    if neighbours.were_busy:
        cell = cell.replace(is_gpu_shared=True, gpu_leak_bytes=None, notes=[*cell.notes, _SHARED_GPU_NOTE])
    if cell.outcome is Outcome.HANG and neighbours.were_busy:
        cause = "another program kept the GPU busy, and the time ran out"
    elif cell.kind is Kind.OUT_OF_MEMORY and neighbours.held_bytes:
        cause = f"other programs held {format_size(neighbours.held_bytes)} of the GPU, and its memory ran out"
    else:
        return cell
    shapes = [s.replace(outcome=Outcome.BROKEN) if s.outcome is cell.outcome else s for s in cell.shapes]
    cell = cell.replace(outcome=Outcome.BROKEN, kind=Kind.ENVIRONMENT, signature=None, evidence="")
    return cell.replace(shapes=shapes, message=f"{cause}. Run it again on a free GPU.")


def took_shortcut(cell: Cell) -> bool:
    return bool(cell.earlier_cells or cell.has_borrowed_timings)


def is_refusal(cell: Cell) -> bool:
    """Whether the parser refused the model, which depends on the model alone."""
    return (cell.outcome, cell.stage) == (Outcome.ERROR, Stage.PARSE) and cell.kind in _OF_THE_MODEL


def is_independent(cell: Cell) -> bool:
    """Whether no other cell can have had a say in it."""
    return is_refusal(cell) or not took_shortcut(cell)


def may_be_inherited(cell: Cell) -> bool:
    """Whether what is wrong with it could come from the process or the timings of earlier cells."""
    is_amiss = cell.failed or cell.outcome is Outcome.BROKEN or bool(cell.leak) or cell.is_unsteady
    return is_amiss and not is_independent(cell)


def note_uncounted(cell: Cell, uncounted: Cell) -> Cell:
    note = "It failed once after other cells in one process, and in no fresh one, so that is not counted"
    return cell.replace(notes=[*cell.notes, f"{note}: {one_line(uncounted.message, 200)}"])


def excuse_conversion(cell: Cell, unconverted: Cell, precision: str) -> Cell:
    """For a cell whose model the harness converted and the parser refused."""
    if unconverted.outcome in UNTESTED or unconverted.stage is Stage.PARSE:
        return cell
    message = (
        f"this version reads the model, but not the harness's conversion of it to {precision.upper()}."
        f" Export it in {precision.upper()} to test that. The parser said: {cell.message}"
    )
    blank = cell.replace(kind=None, signature=None, evidence="", unsupported=[])
    return blank.replace(outcome=Outcome.SKIPPED, message=message)


def find_unsupported(
    cell: Cell, nodes: Mapping[str, list[str]], unknown: Collection[str]
) -> list[Unsupported]:
    """`nodes` is the model's, by operator, and `unknown` the operators that the parser does not know.

    The one that the cell failed on comes first.
    """
    kind = cell.kind if cell.kind in MISSING_OPERATOR else None
    first = [operator for operator in nodes if kind and format_signature(kind, operator) == cell.signature]
    rest = [operator for operator in nodes if operator in unknown and operator not in first]
    return [Unsupported(op_type=operator, nodes=nodes[operator]) for operator in first + rest]


def describe_unsupported(unsupported: Sequence[Unsupported]) -> str:
    return f"This version has no operator or plugin for {join_words(list(map(_describe, unsupported)))}."


def _describe(operator: Unsupported) -> str:
    nodes = [one_line(node, 80) for node in operator.nodes]
    return f"{operator.op_type} ({'nodes' if nodes[1:] else 'node'} {few(nodes)})"
