"""Runs parts of a model as small cases, and says whether each shows the fault."""

import contextlib
import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from harness.formats.environment import Environment
from harness.formats.errors import BrokenError, InputError
from harness.formats.outcomes import UNTESTED, Outcome, Reference, Stage
from harness.formats.results import Cell, Difference
from harness.formats.variants import Variant
from harness.models.description import MODEL
from harness.models.prepare import Preparer
from harness.models.process import CallError
from harness.reduce.case_writer import CaseWriter, Written
from harness.reduce.graph import Graph, Part
from harness.reduce.search import Hints
from harness.search.conclusion import MisledError, Prober
from harness.verdict.judge import failure_of, may_be_inherited, took_shortcut
from harness.verdict.transitions import same_failure

# TensorRT names a fused region after its first and last nodes, which change with every cut.
_REGION = re.compile(r"\{?ForeignNode\[[^}\n]*")
_QUOTED = re.compile(r"""['"\[(]([^'"\[\]()]+)['"\])]""")
_MOST_SUSPECTS = 4
_ALIKE = 0.02
_SLOWER_THAN_HEALTHY = 10
_SHORTEST_HANG_SECONDS, _SHORTEST_DEADLINE_SECONDS = 3, 60
_MOST_BROKEN_IN_A_ROW = 3
_MOST_PASSES_ON_TRUST = 12


def are_alike(one: Difference, other: Difference) -> bool:
    pairs = ((one.wrong, other.wrong), (one.relative_l2, other.relative_l2), (one.max_abs, other.max_abs))
    return one.sort == other.sort and all(math.isclose(a or 0, b or 0, rel_tol=_ALIKE) for a, b in pairs)


@dataclass(frozen=True)
class Fault:
    """The failure that a reduction follows, and how to know it again in a smaller model."""

    cell: Cell
    graph: Graph

    @property
    def outcome(self) -> Outcome | None:
        return failure_of(self.cell)

    @cached_property
    def hints(self) -> Hints:
        if self.outcome is Outcome.MISMATCH:
            return Hints()
        words = set(re.findall(r"\w+", _REGION.sub("", self.cell.message)))
        named = self._named(self.cell.message)
        operators = {node.operator for node in self.graph.nodes} & words
        return Hints(named if len(named) <= _MOST_SUSPECTS else frozenset(), operators)

    def shows_in(self, cell: Cell) -> bool:
        if failure_of(cell) is not self.outcome or cell.stage is not self.cell.stage:
            return False
        if self.outcome is Outcome.MISMATCH:
            # Of any sort: further on, a wrong shape can become wrong values, and these can become NaN.
            return bool(cell.wrong_outputs)
        # Signatures have no layer names, so another node could fail in the same words.
        named = self._named(cell.message)
        is_elsewhere = bool(named and self.hints.nodes) and named.isdisjoint(self.hints.nodes)
        return same_failure(cell, self.cell) and not is_elsewhere

    def first_wrong(self, part: Part, cell: Cell, names: dict[str, str]) -> int | None:
        """The earliest node of the part whose output is wrong. `names` are its tensors' new names."""
        wrong = cell.wrong_outputs
        for index in part.nodes:
            if any(names.get(name, name) in wrong for name in self.graph.nodes[index].outputs):
                return self.graph.behind_quantizers(index, part.nodes)
        return None

    def is_unchanged_in(self, cell: Cell) -> bool:
        """Whether the model's own outputs are as wrong as they were."""
        before, after = self.cell.wrong_outputs, cell.wrong_outputs
        return all(name in after and are_alike(old, after[name]) for name, old in before.items())

    def _named(self, message: str) -> frozenset[int]:
        """A name that could be an ordinary word or a number counts only in quotes or brackets."""
        message = _REGION.sub("", message)
        quoted = {text for text in _QUOTED.findall(message) if not text.isdigit()}
        found = set()
        for index, node in enumerate(self.graph.nodes):
            if (name := node.label) not in message or name == node.operator:
                continue
            is_odd = not (name.isalpha() or name.isdigit())
            as_word = rf"(?<![\w/.]){re.escape(name)}(?![\w/]|\.\w)"
            if name in quoted or (is_odd and re.search(as_word, message)):
                found.add(index)
        return frozenset(found)


@dataclass(frozen=True)
class Request:
    environment: Environment
    to: Path
    """A place in the cache's scratch folder, from which the finished case is delivered."""
    anonymize: bool = False
    good: Environment | None = None
    """Where a part must not fail."""
    repeat: int = 1
    max_trials: int = 500
    reuse: bool = True


class Shortcut(NamedTuple):
    in_used_process: bool
    shows_fault: bool


def works(cell: Cell) -> bool:
    return not cell.failed and cell.outcome not in UNTESTED


@dataclass
class Trials:
    prober: Prober
    preparer: Preparer
    request: Request
    writer: CaseWriter
    fault: Fault
    tries: int = 1
    """How often a part must work before it counts as healthy."""
    is_hasty: bool = True
    """Whether a hang is called before the case's own timeout, and trials share a process and timings."""
    shortcuts: list[Shortcut] = field(default_factory=list)
    """One for each trial that did share those."""
    count: int = 0
    undecided: int = 0
    """Parts that were never judged, for the limit or for a broken environment."""
    obstacle: str = ""
    """What last kept a part from being judged for wrong outputs."""
    failures: dict[Part, Cell] = field(default_factory=dict)
    """The run in which each part showed the fault."""
    _healthy_seconds: list[float] = field(default_factory=list)
    _broken_in_a_row: int = 0

    @property
    def has_room(self) -> bool:
        return self.count < self.request.max_trials

    def fails_within_limit(self, part: Part) -> bool:
        if len(self.shortcuts) >= _MOST_PASSES_ON_TRUST:
            self.check_shortcuts(self.fault.graph.part(self.fault.graph.choose()))
        self.undecided += not self.has_room
        return self.has_room and self.fails(part)

    def fails(self, part: Part) -> bool:
        with self.preparer.scratch() as scratch:
            folder = scratch / f"{len(part.nodes)}-node-part"
            folder.mkdir()
            try:
                written = self.writer.write(part, folder, **self._settings())
                cell = self.showing(written)
            except (CallError, InputError) as error:
                self.prober.note(f"A part of {len(part.nodes)} nodes cannot be run: {error.message}")
                self.undecided += 1
                return False
            if cell is None:
                return False
            self.failures[part] = cell
            return self._is_valid(part, written) and self.works_where_it_should(written)

    def opened(self, part: Part, folder: Path, *, other_branch: bool) -> tuple[Variant, Cell] | None:
        """The part with its bodies lifted into the main graph, if that still has the fault."""
        folder.mkdir()
        with contextlib.suppress(CallError, InputError):
            written = self.writer.write(part, folder)
            if self.has_room and self.writer.cutter.open_up(folder, other_branch=other_branch):
                cell = self.showing(written)
                if cell and not self.became_invalid(cell) and self.works_where_it_should(written):
                    return written.variant, cell
        return None

    def became_invalid(self, cell: Cell) -> bool:
        """Whether the reference accepted the original, and rejects what we made of it."""
        return self.fault.cell.reference is Reference.OK and cell.reference is Reference.REJECTED

    def showing(self, written: Written) -> Cell | None:
        """The first of its runs that has the fault."""
        return next(filter(self.fault.shows_in, (self.probe(written) for _ in range(self.tries))), None)

    def probe(self, written: Written, good: Environment | None = None, *, is_final: bool = False) -> Cell:
        self.count += 1
        place = (written.variant, good or self.request.environment)
        if is_final or not self.is_hasty:
            cell = self.prober.probe(*place, reuse=False, keep=is_final and not good)
        else:
            # With one set of timings, each try of a flaky fault would get the same tactics.
            cell = self.prober.trial(*place, timings=self.tries == 1)
            # Another failure would be read as the end of the fault.
            if may_be_inherited(cell) and (good or not self.fault.shows_in(cell)):
                self.count += 1
                cell = self.prober.probe(*place, reuse=False, keep=False)
        if took_shortcut(cell):
            self.shortcuts.append(Shortcut(cell.earlier_cells > 0, not good and self.fault.shows_in(cell)))
        is_broken = cell.outcome is Outcome.BROKEN
        is_unjudged = bool(cell.obstacle) and self.fault.outcome is Outcome.MISMATCH
        self.undecided += is_broken or is_unjudged
        self.obstacle = cell.obstacle if is_unjudged else self.obstacle
        self._broken_in_a_row = self._broken_in_a_row + 1 if is_broken else 0
        if self._broken_in_a_row == _MOST_BROKEN_IN_A_ROW:
            raise BrokenError(f"the environment keeps failing: {cell.message}", "See `harness doctor`.")
        if works(cell):
            self._healthy_seconds.append(sum(cell.seconds.values()))
        return cell

    def works_where_it_should(self, written: Written, *, is_final: bool = False) -> bool:
        return self.request.good is None or works(self.probe(written, self.request.good, is_final=is_final))

    def check_shortcuts(self, failing: Part) -> None:
        """A trial that passed says nothing until the fault has shown under the same shortcuts."""
        # The check itself may end in a fresh process, and then shows nothing.
        if self._is_on_trust() and self.has_room and (not self.fails(failing) or self._is_on_trust()):
            raise MisledError

    def confirm(self, failing: Part) -> None:
        """Repeats it with no shortcuts, where the result says more than the written case will show."""
        if took_shortcut(self.failures[failing]):
            self.is_hasty = False
            if not self.fails(failing):
                raise MisledError
            self.is_hasty = True

    def _is_on_trust(self) -> bool:
        relevant = [each for each in self.shortcuts if each.in_used_process] or self.shortcuts
        return bool(relevant) and not any(each.shows_fault for each in relevant)

    def _is_valid(self, part: Part, written: Written) -> bool:
        """An invalid graph can fail in the very words of the fault."""
        if not (part.bypasses or written.cut.invented):
            # The reference has already run each of its nodes on these very values.
            return True
        if self.fault.cell.reference is not Reference.OK or self.fault.outcome is Outcome.MISMATCH:
            return True
        model, timeout = written.variant.case.file(MODEL), self.writer.original.case.spec.timeout
        expected = self.preparer.run_reference(model, written.cut.files, timeout)
        return expected.status is not Reference.REJECTED

    def _settings(self) -> dict[str, Any]:
        """A trial leaves out the stages after the fault's."""
        settings: dict[str, Any] = {"timeout": f"{math.ceil(self._deadline())}s"}
        if self.fault.outcome is not Outcome.MISMATCH:
            settings["reference"] = "none"
        if self.fault.cell.stage in (Stage.PARSE, Stage.BUILD) and not self.writer.original.build_in:
            settings["build_only"] = True
        return settings

    def _deadline(self) -> float:
        timeout = self.writer.original.case.spec.timeout
        if not self.is_hasty:
            return timeout
        if self.fault.outcome is not Outcome.HANG:
            usual, shortest = sum(self.fault.cell.seconds.values()), _SHORTEST_DEADLINE_SECONDS
        else:
            usual = max(self._healthy_seconds, default=timeout / _SLOWER_THAN_HEALTHY**2)
            shortest = _SHORTEST_HANG_SECONDS
        return min(max(usual * _SLOWER_THAN_HEALTHY, shortest), timeout)
