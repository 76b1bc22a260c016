"""Follows one failure along a row of releases."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from harness.catalog.operators import PRODUCTS
from harness.formats.environment import Environment
from harness.formats.errors import HarnessError
from harness.formats.outcomes import Reason, Reference
from harness.formats.results import Cell, Change, Direction, Release, Status
from harness.formats.variants import Variant
from harness.formats.words import count
from harness.search.axis import Axis
from harness.search.conclusion import Conclusion, Prober, Search, moved, search_first_failing
from harness.search.history import BAD, Boundary, History, Logistics, Mark, Walk
from harness.search.survey import expected_boundaries, lacking
from harness.search.trials import LEAST_CONFIDENCE, Trials, is_too_new
from harness.verdict.transitions import same_failure


class Tried(NamedTuple):
    place: int
    version: str
    mark: Mark
    cell: Cell


class Turn(NamedTuple):
    """A boundary, with what each side did."""

    before: Tried
    after: Tried
    direction: Direction


@dataclass(frozen=True)
class Timeline:
    """What a bisect saw along its axis: the facts that its answer tells."""

    axis: Axis
    history: History
    cells: Mapping[int, Cell]
    boundaries: Sequence[Boundary] = ()
    """Those to report."""

    def at(self, place: int) -> Tried:
        return Tried(place, self.axis.releases[place], self.history.marks[place], self.cells[place])

    def turn(self, boundary: Boundary) -> Turn:
        return Turn(self.at(boundary.before), self.at(boundary.after), boundary.direction)

    @property
    def tested(self) -> list[Tried]:
        return list(map(self.at, self.history.tested))

    @property
    def start(self) -> Tried:
        return self.at(self.history.start)

    @property
    def own(self) -> Tried | None:
        """The release that the user named."""
        return None if self.axis.start is None else self.at(self.axis.start)

    @property
    def way_back(self) -> Tried | None:
        place = self.history.nearest_working(-1)
        return None if place is None else self.at(place)

    @property
    def arrival(self) -> Turn | None:
        earlier = [each for each in self.history.boundaries() if each.before < self.history.start]
        return next((turn for turn in map(self.turn, earlier[::-1]) if turn.after.mark == BAD), None)

    @property
    def onward(self) -> list[Turn]:
        return [self.turn(each) for each in self.history.boundaries() if each.before >= self.history.start]

    @property
    def fix(self) -> Turn | None:
        return next((turn for turn in self.onward if turn.after.mark.works), None)

    @property
    def after_fix(self) -> list[Turn]:
        return self.onward[self.onward.index(self.fix) + 1 :] if self.fix else []

    @property
    def is_arrival_the_news(self) -> bool:
        """The user's release is older than the fault and works, or the arrival is all that was found."""
        is_ahead = self.own and self.own.place < self.history.start and self.own.mark.works
        return bool(is_ahead or (self.status is Status.FOUND and not self.fix))

    @property
    def seen_earlier(self) -> list[int]:
        older = range(self.history.nearest_working(-1) or 0)
        return [place for place in older if self.history.marks.get(place) == BAD]

    @property
    def newer_untested(self) -> list[int]:
        """The releases past the newest that ran, other than those which the rest of the stack rules out."""
        newer = range(self.history.tested[-1] + 1, self.history.size)
        return [place for place in newer if Reason.NO_SUCH_COMBINATION not in self.cells[place].reasons]

    @property
    def untested(self) -> list[int]:
        """Those that could not run, and could change the answer."""
        hiding = [place for each in self.boundaries for place in range(each.before + 1, each.after)]
        return [*hiding, *self.newer_untested]

    @property
    def presumed(self) -> list[int]:
        """Those not tried between the nearest releases that work."""
        back, ahead = self.history.nearest_working(-1), self.history.nearest_working(1)
        return self.history.untried(-1 if back is None else back, ahead or self.history.size)

    @property
    def untried_after_fix(self) -> list[int]:
        return self.history.untried(self.fix.after.place, self.history.size) if self.fix else []

    @property
    def status(self) -> Status:
        if self.fix:
            return Status.FOUND
        if self.newer_untested:
            return Status.FOUND if self.way_back else Status.INCONCLUSIVE
        # Whoever names the last release asks what changed before it, not whether a fix came later.
        return Status.FOUND if self.way_back and self.axis.last else Status.NOT_FIXED

    def change(self, boundary: Boundary, ratio: float | None = None) -> Change:
        before, after, releases = boundary.before, boundary.after, self.axis.releases
        return Change(
            before=releases[before],
            after=releases[after],
            direction=boundary.direction,
            untested=releases[before + 1 : after],
            differs=moved(self.cells[before], self.cells[after], [self.axis.name]),
            ratio=ratio,
        )

    def releases(self) -> list[Release]:
        states = {place: mark.state for place, mark in self.history.marks.items()}
        versions = enumerate(self.axis.releases)
        return [Release(version=version, state=states.get(place, "not_tried")) for place, version in versions]


def bisect_fault(
    prober: Prober, variants: Sequence[Variant], axis: Axis, *, scan_all: bool = False, fresh: bool = False
) -> Conclusion:
    return search_first_failing([_Bisect(prober, each, fresh, axis, scan_all) for each in variants])


@dataclass
class AxisSearch(Search[int], Logistics):
    """Its candidates are positions on the axis."""

    axis: Axis
    scan_all: bool

    @cached_property
    def walk(self) -> Walk:
        return Walk(len(self.axis.releases), self, self.scan_all)

    def probe(self, place: int, reuse: bool) -> Cell:
        return self.prober.probe(self.variant, self.axis.at(place), reuse=reuse)

    def first_cells(self) -> list[Cell]:
        if self.axis.start is not None:
            return [self.trials.once(self.axis.start)]
        return [cell for cell in map(self.trials.once, (self.walk.size - 1, 0)) if not is_too_new(cell)]

    def question(self) -> tuple[Environment, list[str]]:
        return self.axis.origin, ["bisect", *self.axis.arguments, *(["--all"] if self.scan_all else [])]

    def is_at_hand(self, place: int) -> bool:
        return self.prober.is_at_hand(self.variant, self.axis.at(place))

    def announce(self, place: int, left: int, upcoming: Sequence[int]) -> None:
        if not self.prober.foresee(self.variant, self.axis.at(place)).outcome:
            self.prober.note(f"trying {self.axis.releases[place]}; about {count(left, 'step')} left")


class _Bisect(AxisSearch):
    def announce(self, place: int, left: int, upcoming: Sequence[int]) -> None:
        super().announce(place, left, upcoming)
        for each in upcoming:
            if not self.is_at_hand(each):
                self.prober.prefetch(self.variant, self.axis.at(each))

    def expected(self, start: int) -> Sequence[tuple[int, int]]:
        return expected_boundaries(self._lacking, start)

    @cached_property
    def _lacking(self) -> dict[int, bool]:
        if self.variant.model and self.axis.key in ("ngc", *PRODUCTS):
            # A model that cannot be read here is left for the runs to judge.
            with contextlib.suppress(HarnessError):
                return lacking(self.prober.demands(self.variant), self.axis.key, self.axis.releases)
        return {}

    def run(self) -> Conclusion:
        trials, walk, axis, start = self.trials, self.walk, self.axis, self._start()
        if start is None:
            timeline = self._timeline(History(walk.size, max(trials.marks), trials.marks))
            is_judged = timeline.tested and not any(each.cell.obstacle for each in timeline.tested)
            status = Status.NOT_REPRODUCED if is_judged else Status.INCONCLUSIVE
            return self.conclude(status, timeline, axis=axis.name, releases=timeline.releases())
        is_valid = trials.follow(start).reference is not Reference.REJECTED
        timeline = self._timeline(follow_fault(trials, walk, start, exhaustive=is_valid))
        fields: dict[str, Any] = {"axis": axis.name, "releases": timeline.releases()}
        if trials.is_too_rare:
            return self.conclude(Status.INCONCLUSIVE, timeline, axis.releases[start], **fields)
        confidence = trials.confidence(_sides(timeline.history, walk))
        status = timeline.status if (confidence or 1) >= LEAST_CONFIDENCE else Status.INCONCLUSIVE
        fields |= {"changes": list(map(timeline.change, timeline.boundaries)), "confidence": confidence}
        return self.conclude(status, timeline, axis.releases[start], **fields)

    def _start(self) -> int | None:
        axis = self.axis
        if axis.start is not None and self.trials.reproduce(axis.start).failed:
            return axis.start
        if axis.start is not None and not (axis.first or axis.last or self.scan_all):
            return None
        return find_start(self.trials, self.walk, has_report=bool(self.variant.case.spec.reported))

    def _timeline(self, history: History) -> Timeline:
        cells = {place: self.trials.cell(place) for place in history.marks}
        return Timeline(self.axis, history, cells, history.settled(everything=self.scan_all))


def find_start(trials: Trials[int], walk: Walk, *, has_report: bool) -> int | None:
    """The release with the failure most worth following: at an end if it can be, else wherever it is."""
    wanted = 3 if has_report else 2

    def worth(place: int) -> int:
        cell = trials.once(place)
        return 3 if cell.reproduced else 1 if is_too_new(cell) else 2 if cell.failed else 0

    newest, oldest = walk.size - 1, 0
    if worth(newest) >= wanted and same_failure(trials.once(newest), trials.once(oldest)):
        # From the old end, the search finds both a fix and the release that undid it.
        return oldest
    for repeats in (False, True):
        for end in (newest, oldest):
            if repeats:
                trials.reproduce(end)
            if worth(end) >= wanted:
                return end
    found = walk.scan(trials.__contains__, lambda place: worth(place) >= wanted)
    best = max(reversed(range(walk.size)), key=worth) if found is None else found
    return best if worth(best) else None


def follow_fault(trials: Trials[int], walk: Walk, start: int, *, exhaustive: bool = True) -> History:
    """Searches outward from `start`, whose failure `trials` follows, until the boundaries hold up."""
    while True:
        history = History(walk.size, start, trials.marks)
        if trials.is_too_rare:
            return history
        has_advanced = walk.advance(history, trials.look, exhaustive=exhaustive)
        if not has_advanced and trials.confirm(_sides(history, walk)):
            return history


def _sides(history: History, walk: Walk) -> list[int]:
    """The releases on which the answer rests."""
    boundaries = history.settled(everything=walk.scan_all)
    return [place for each in boundaries for place in (each.before, each.after)]
