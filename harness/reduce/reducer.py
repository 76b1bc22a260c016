"""Reduces a failing case to a small one, and checks the folder that it wrote."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from harness.formats.environment import Environment
from harness.formats.errors import BrokenError, InputError, SkipError
from harness.formats.outcomes import FAILURES, UNTESTED, Outcome, Reference, Stage
from harness.formats.results import Answer, Cell, Status, Target
from harness.formats.variants import Variant
from harness.models.prepare import Preparer
from harness.models.process import CallError
from harness.reduce.case_writer import CaseWriter, KeptValue, Written
from harness.reduce.cuts import Cutter
from harness.reduce.graph import Part
from harness.reduce.search import fewest_kept, shrink
from harness.reduce.trials import Fault, Request, Trials, works
from harness.search.conclusion import MisledError, Prober
from harness.search.trials import describe_target
from harness.verdict.judge import sign

_FIRST_TRIES, _FLAKY_TRIES = 3, 8
# A flaky fault's lucky passes leave nodes that it does not need, so a larger result is run again.
_SURELY_SMALL = 8


class Reduction(Answer):
    """The keys of `harness reduce --json`."""

    format: int = 1
    case: str
    variant: dict[str, str] = Field(default_factory=dict)
    status: Status
    """found, not_reproduced, or inconclusive where the written case lost the fault and was removed."""
    target: Target | None = None
    to: Path | None = None
    nodes_before: int | None = None
    """Nodes in subgraphs and functions count too."""
    nodes_after: int | None = None
    operators: list[str] = Field(default_factory=list)
    custom_operators: list[str] = Field(default_factory=list)
    first_wrong_node: str | None = None
    """In a mismatch, the node whose inputs are right and whose output is not."""
    first_wrong_operator: str | None = None
    has_further_fault: bool = False
    """With that node's output corrected, the model's outputs are still wrong."""
    harmless_wrong_nodes: int = 0
    """Earlier nodes that go wrong too, but make no difference to the model's outputs."""
    is_reported_error: bool | None = None
    """Whether the failure is the one in the case's `reported`. Null where the case has none."""
    is_minimal: bool = False
    """Without any one of its nodes, the fault was seen to go."""
    is_flaky: bool = False
    invented_inputs: list[str] = Field(default_factory=list)
    """Those with random data, because the reference could not compute them."""
    anonymized: bool = False
    kept: list[KeptValue] = Field(default_factory=list)
    needs_original_values: bool = False
    """The fault went when the model was anonymised."""
    trials: int = 0
    """Every cell that was run, with the first and the last."""
    seconds: float = 0
    cell: Cell | None = None
    """The run of the written case, or of the original where that did not fail."""
    answer: str = ""
    notes: list[str] = Field(default_factory=list)


def reduce_case(
    prober: Prober, preparer: Preparer, variants: Sequence[Variant], request: Request
) -> Reduction:
    """Reduces the first of the variants that fails."""
    started = time.monotonic()
    variant, cell, probes, is_flaky = _find_failure(prober, variants, request)
    result = Reduction(case=variant.case.name, variant=variant.labels, status=Status.NOT_REPRODUCED)
    result.cell, result.trials = cell, probes
    if cell.failed:
        if request.good:
            _check_good(prober.probe(variant, request.good, reuse=request.reuse), request.good)
            result.trials += 1
        result.status, result.anonymized = Status.INCONCLUSIVE, request.anonymize
        result.target, result.cell = describe_target(cell, None), None
        if request.anonymize:
            result.target.signature, result.target.message = None, ""
        result.is_reported_error = cell.reproduced if variant.case.spec.reported else None
        tries = max(request.repeat, _FLAKY_TRIES if is_flaky else 1)
        try:
            obstacle = _Reducer(prober, preparer, request, result).reduce(variant, cell, tries)
        except CallError as error:
            hint = "The case itself still shows the fault, and can be reported whole."
            raise BrokenError(f"the reduced case could not be written: {error.message}", hint) from None
        if obstacle and result.status is not Status.FOUND:
            raise BrokenError(f"parts of the model could not be judged: {obstacle}")
    result.seconds = round(time.monotonic() - started, 2)
    return result


def _find_failure(
    prober: Prober, variants: Sequence[Variant], request: Request
) -> tuple[Variant, Cell, int, bool]:
    cells: dict[Variant, Cell] = {}
    probes = 0
    for attempt in range(max(request.repeat, _FIRST_TRIES)):
        reuse = request.reuse and not attempt
        for variant in (each for each in variants if not attempt or cells[each].outcome not in UNTESTED):
            cell = cells[variant] = prober.probe(variant, request.environment, reuse=reuse)
            probes += 1
            if cell.failed:
                return variant, cell, probes, bool(attempt) or cell.outcome is Outcome.FLAKY
    variant, cell = min(cells.items(), key=lambda pair: pair[1].outcome in UNTESTED)
    if cell.outcome in UNTESTED:
        error = SkipError if cell.outcome is Outcome.SKIPPED else BrokenError
        raise error(f"the case did not run in {request.environment}: {cell.message}", "See `harness doctor`.")
    if obstacle := next(filter(None, (each.obstacle for each in cells.values())), None):
        raise BrokenError(f"the outputs in {request.environment} could not be checked: {obstacle}")
    return variant, cell, probes, False


def _check_good(cell: Cell, good: Environment) -> None:
    if not works(cell):
        hint = "Find a version that works with `harness bisect`, or leave --good out."
        raise InputError(f"the case does not work in --good {good} ({cell.outcome}: {cell.message})", hint)


def _telling_shape(cell: Cell) -> int | None:
    """Which of the cell's shapes failed, or else was rejected by the reference."""
    failed = [number for number, shape in enumerate(cell.shapes) if shape.outcome in FAILURES]
    rejected = [number for number, shape in enumerate(cell.shapes) if shape.reference is Reference.REJECTED]
    return next(iter(failed + rejected), None)


@dataclass(frozen=True)
class _Reducer:
    """Fills in the result."""

    prober: Prober
    preparer: Preparer
    request: Request
    result: Reduction

    def reduce(self, variant: Variant, cell: Cell, tries: int) -> str:
        """Returns the trials' `obstacle`."""
        prober, preparer, request, result = self.prober, self.preparer, self.request, self.result
        prober.note("Computing the model's intermediate values")
        with preparer.scratch() as scratch:
            cutter = Cutter(preparer, variant, _telling_shape(cell), scratch)
            result.nodes_before = result.nodes_before or sum(node.size for node in cutter.graph.nodes)
            writer, fault = CaseWriter(variant, cutter), Fault(cell, cutter.graph)
            trials = Trials(prober, preparer, request, writer, fault, tries, count=result.trials)
            try:
                self._search(trials)
            except MisledError:
                prober.note("Quick trials and fresh builds disagree. Starting again with no shortcuts")
                trials.is_hasty, trials.shortcuts, trials.tries = False, [], tries
                result.has_further_fault, result.harmless_wrong_nodes = False, 0
                self._search(trials)
            result.trials = max(result.trials, trials.count)
        return trials.obstacle

    def _search(self, trials: Trials) -> None:
        _choose_shapes(trials)
        part = self._shrink(trials)
        is_hang = trials.fault.outcome is Outcome.HANG
        if trials.tries == 1 and not is_hang and len(part.nodes) > _SURELY_SMALL and _is_flaky(trials, part):
            trials.tries = _FLAKY_TRIES
            part = self._shrink(trials)
        trials.check_shortcuts(part)
        if self._reduce_inside(trials, part) or self._deliver(trials, part):
            return
        trials.is_hasty = False
        if self.result.anonymized and trials.fails(part):
            self.result.needs_original_values = True
        elif trials.shortcuts:
            raise MisledError
        elif is_hang:
            # What was taken for a hang was only slow.
            self._deliver(trials, self._shrink(trials))

    def _shrink(self, trials: Trials) -> Part:
        """The part that accounts for the failure. In a mismatch, a node can be wrong and still do no harm."""
        fault, result, among, harmless = trials.fault, self.result, None, list[int]()
        while True:
            part = shrink(fault.graph, trials.fails_within_limit, fault.hints, among)
            cell = trials.failures.get(part) if fault.outcome is Outcome.MISMATCH else None
            suspect = fault.first_wrong(part, cell, {}) if cell else None
            if cell is None or suspect is None or suspect in harmless:
                return part
            outputs = [name for name in fault.cell.wrong_outputs if name in fault.graph.producers]
            rest = fault.graph.leading_to(outputs, corrected=[*harmless, suspect])
            if not outputs or suspect in rest.nodes or not trials.fails_within_limit(rest):
                return part
            trials.confirm(rest)
            # One NaN spoils all that follows, so outputs that stay as wrong only show a second fault.
            has_nan = any(each.sort == "nan" for each in cell.wrong_outputs.values())
            if has_nan or not fault.is_unchanged_in(trials.failures[rest]):
                result.has_further_fault = True
                return part
            among = rest.nodes
            harmless.append(suspect)
            result.harmless_wrong_nodes = max(result.harmless_wrong_nodes, len(harmless))

    def _reduce_inside(self, trials: Trials, part: Part) -> bool:
        """Goes on in the bodies of the part's functions, If and Loop nodes, if the fault shows there."""
        result = self.result
        if all(trials.fault.graph.nodes[index].size == 1 for index in part.nodes):
            return False
        # A builder reads both branches, but only one of them runs.
        is_building = trials.fault.cell.stage in (Stage.PARSE, Stage.BUILD)
        for other_branch in (False, True) if is_building else (False,):
            with self.preparer.scratch() as scratch:
                if opened := trials.opened(part, scratch / "opened", other_branch=other_branch):
                    result.trials = trials.count
                    self.reduce(*opened, trials.tries)
                    if result.status is Status.FOUND:
                        return True
                    trials.count, result.needs_original_values = result.trials, False
        return False

    def _deliver(self, trials: Trials, part: Part) -> bool:
        """Writes the case, if the fault shows when it is run."""
        to, anonymize = self.request.to, self.request.anonymize
        optional: list[int] = []

        def attempt(seed: int, keep: Sequence[int]) -> tuple[Written, Cell] | None:
            with self.preparer.scratch() as scratch:
                (folder := scratch / "case" / to.name).mkdir(parents=True)
                if anonymize:
                    written = trials.writer.write_anonymous(part, folder, scratch, seed, keep)
                else:
                    written = trials.writer.write(part, folder)
                optional[:] = written.disguise.optional
                if (cell := self._check(trials, written)) is None:
                    return None
                shutil.rmtree(to, ignore_errors=True)
                folder.rename(to)
                return written, cell

        if anonymize:
            found = fewest_kept(attempt, lambda: optional, lambda: trials.has_room)
        else:
            found = attempt(0, ())
        if found:
            self._record(trials, part, *found)
        return bool(found)

    def _check(self, trials: Trials, written: Written) -> Cell | None:
        fault = trials.fault
        for attempt in range(1 if fault.outcome is Outcome.HANG else max(trials.tries, _FIRST_TRIES)):
            cell = trials.probe(written, is_final=True)
            if trials.became_invalid(cell):
                return None
            # A name that reads as a plain word is part of the signature.
            as_named = cell.model_copy(update={"evidence": written.disguise.with_old_names(cell.evidence)})
            if fault.shows_in(cell) or fault.shows_in(sign(as_named)):
                self.result.is_flaky = trials.tries > self.request.repeat or bool(attempt)
                is_known = not (self.request.anonymize or trials.shortcuts)
                return cell if is_known or trials.works_where_it_should(written, is_final=True) else None
        return None

    def _record(self, trials: Trials, part: Part, written: Written, cell: Cell) -> None:
        result, nodes = self.result, trials.fault.graph.nodes
        result.status, result.to, result.cell = Status.FOUND, self.request.to, cell
        result.target = describe_target(cell, None)
        result.nodes_after = sum(nodes[index].size for index in part.nodes)
        # A function's name is the model's own.
        operators = ["function" if node.is_call and result.anonymized else node.operator for node in nodes]
        result.operators = [operators[index] for index in part.nodes]
        result.custom_operators = trials.writer.custom_operators(part)
        result.invented_inputs, result.kept = written.cut.invented, written.disguise.kept
        for value in result.kept:
            if value.reason == "fault" and not trials.has_room:
                value.reason = "untried"
        result.is_minimal = not trials.undecided
        if (index := trials.fault.first_wrong(part, cell, written.disguise.tensors)) is not None:
            name = written.disguise.name_of(nodes[index]) if result.anonymized else nodes[index].label
            result.first_wrong_node, result.first_wrong_operator = name or operators[index], operators[index]


def _choose_shapes(trials: Trials) -> None:
    """One shape is enough, unless the fault needs those that ran before it."""
    writer, cutter, graph = trials.writer, trials.writer.cutter, trials.fault.graph
    is_built = trials.fault.cell.stage in (Stage.INFER, Stage.COMPARE)
    has_order = len(cutter.plan.runs) > 1 and (is_built or writer.original.options.static_shapes)
    if has_order and not trials.fails(graph.part(graph.choose())):
        writer.runs = [cutter.runs.index(run) for run in cutter.plan.runs]


def _is_flaky(trials: Trials, part: Part) -> bool:
    has_room = trials.count + _FIRST_TRIES <= trials.request.max_trials
    return has_room and len({trials.fails(part) for _ in range(_FIRST_TRIES)}) > 1
