"""What all searches share: their view of the machine, the choice of a variant, and their closing facts."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol

from harness.catalog.lacks import Demands
from harness.formats.environment import Environment
from harness.formats.outcomes import UNTESTED
from harness.formats.results import Cell, Finding, Status
from harness.formats.settings import Settings
from harness.formats.variants import Variant
from harness.models.precisions import Narrowed
from harness.runner.plan import command_line
from harness.search.trials import Key, Trials, describe_target

Moved = dict[str, tuple[str | None, str | None]]


class Prober(Protocol):
    """All that a search knows of the machine. The runner's `Lab` is one."""

    settings: Settings

    def probe(
        self, variant: Variant, environment: Environment, *, reuse: bool = True, keep: bool = True
    ) -> Cell:
        """Runs one cell. `reuse` allows a stored result, and `keep` stores a new one."""

    def trial(self, variant: Variant, environment: Environment, *, timings: bool = True) -> Cell:
        """A quick look, which is not stored. It may share a process, and with `timings` a timing cache."""

    def foresee(self, variant: Variant, environment: Environment) -> Cell:
        """The cell before it runs, with an outcome if it cannot. InputError for an unknown release."""

    def is_at_hand(self, variant: Variant, environment: Environment) -> bool:
        """Whether probing it would download nothing."""

    def prefetch(self, variant: Variant, environment: Environment) -> None:
        """Starts making the environment, and returns at once."""

    def demands(self, variant: Variant) -> Demands:
        """What its model asks of a parser."""

    def narrowed_nodes(self, variant: Variant, route: str) -> Narrowed:
        """Those of its model that compute in less than FP32 by that route."""

    def held_layers(self, variant: Variant) -> dict[str, str]:
        """Its `layer_precisions`, by TensorRT's layers."""

    def is_dynamic(self, variant: Variant) -> bool:
        """Whether an input of its model has an open dimension."""

    def note(self, text: str) -> None:
        """Tells the user of progress."""


class MisledError(Exception):
    """Trials that took shortcuts cannot be trusted, and the search must start again with probes."""


@dataclass(frozen=True)
class Conclusion:
    """`report.answer.tell` puts it into words."""

    finding: Finding
    facts: object
    """Each search has a type of its own for them."""
    variant: Variant
    target: Cell | None
    is_flaky: bool
    is_too_rare: bool
    is_hopeless: bool
    """The target was seen, and nothing that was tried works."""
    variants: int = 1
    variants_searched: int = 1


@dataclass
class Search(ABC, Generic[Key]):
    """A search on one variant, among candidates of any type."""

    name: ClassVar[str] = "bisect"
    prober: Prober
    variant: Variant
    fresh: bool

    @abstractmethod
    def probe(self, key: Key, reuse: bool, /) -> Cell: ...

    @abstractmethod
    def first_cells(self) -> list[Cell]:
        """What the variant does where the search would start."""

    @abstractmethod
    def question(self) -> tuple[Environment, list[str]]:
        """Where it starts, and the command with its options."""

    @abstractmethod
    def run(self) -> Conclusion: ...

    @cached_property
    def trials(self) -> Trials[Key]:
        return Trials(lambda key, again: self.probe(key, not (again or self.fresh)), self.prober.note)

    def conclude(
        self, status: Status, facts: object, version: str | None = None, **fields: Any
    ) -> Conclusion:
        """`version` is where the target was seen, and `fields` are the finding's."""
        trials, target = self.trials, self.trials.target
        environment, (command, *arguments) = self.question()
        if target:
            fields |= {"target": describe_target(target, version), "failure_rate": trials.failure_rate}
        finding = Finding(
            case=self.variant.case.name,
            variant=self.variant.labels,
            environment=environment.as_json(),
            status=status,
            command=command_line(command, self.variant, arguments, self.prober.settings),
            **{"search": self.name, "probes": trials.cells} | fields,
        )
        is_hopeless = bool(target) and not any(mark.works for mark in trials.marks.values())
        is_flaky, is_too_rare = trials.is_flaky, trials.is_too_rare
        return Conclusion(finding, facts, self.variant, target, is_flaky, is_too_rare, is_hopeless)

    def without_failure(self, facts: object) -> Conclusion:
        """For a search whose first candidate did not fail."""
        is_tested = self.trials.cells[0].is_settled
        return self.conclude(Status.NOT_REPRODUCED if is_tested else Status.INCONCLUSIVE, facts)


def search_first_failing(searches: Sequence[Search[Key]]) -> Conclusion:
    """Where no variant fails at first sight, each is searched in turn until one does."""
    conclusions = []
    for search in _worth_searching(searches) if len(searches) > 1 else searches:
        conclusions.append(replace(search.run(), variants=len(searches)))
        if conclusions[-1].target:
            return conclusions[-1]
    return replace(conclusions[0], variants_searched=len(conclusions))


def _worth_searching(searches: Sequence[Search[Key]]) -> Sequence[Search[Key]]:
    """The first that fails unexpectedly or as reported, else the first that fails, else all that can run."""
    failing, runnable = [], []
    for search in searches:
        cells = search.first_cells()
        if any(cell.reproduced or (cell.failed and not cell.expected) for cell in cells):
            return [search]
        failing += [search] if any(cell.failed for cell in cells) else []
        runnable += [search] if any(cell.outcome not in UNTESTED for cell in cells) else []
    return failing[:1] or runnable or searches


def moved(before: Cell, after: Cell, besides: Collection[str] = ()) -> Moved:
    """The versions, hardware and applied settings in which two cells differ."""
    facts = [cell.applied | {"gpu": cell.gpu, "driver": cell.driver} for cell in (before, after)]
    differs = {name: (facts[0].get(name), facts[1].get(name)) for name in facts[0] | facts[1]}
    # A library that only one of them got far enough to load has not been seen to move.
    old, new = before.known_versions, after.known_versions
    differs |= {name: (old[name], new[name]) for name in old if name in new}
    return {name: pair for name, pair in differs.items() if pair[0] != pair[1] and name not in besides}
