"""What is known of a row of releases, and which to try next. Positions count from the oldest.

With no state of its own, a search can take back a verdict, and can look ahead to fetch what it will need.
It keeps to a budget of releases. What plain halving would leave of it goes to shorter first steps, and
then to looking between releases that agree, since a fault can go away and come back.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from harness.formats.groups import consecutive
from harness.formats.results import Direction

State = Literal["good", "built", "bad", "other", "untested"]
_MOST_STAND_INS = 7
_KEPT_FOR_FURTHER_BOUNDARIES = 2


class Mark(NamedTuple):
    """What one release did."""

    state: State
    failure: str = ""
    """Tells one other failure from the next."""

    @property
    def works(self) -> bool:
        return self.state in ("good", "built")

    @property
    def fails(self) -> bool:
        return self.state in ("bad", "other")

    @property
    def is_too_new(self) -> bool:
        return self == TOO_NEW

    def is_like(self, other: "Mark") -> bool:
        return self == other or (self.works and other.works)


GOOD, BUILT, BAD, UNTESTED = Mark("good"), Mark("built"), Mark("bad"), Mark("untested")
TOO_NEW = Mark("other", "the release is older than the model")


@dataclass(frozen=True)
class Boundary:
    """Two tested releases that differ, with no tested release between them."""

    before: int
    after: int
    direction: Direction


@dataclass(frozen=True)
class History:
    size: int
    start: int
    """A release that shows the target."""
    marks: Mapping[int, Mark]

    @cached_property
    def tested(self) -> list[int]:
        return sorted(place for place, mark in self.marks.items() if mark.state != "untested")

    def supposing(self, place: int, mark: Mark) -> "History":
        return History(self.size, self.start, {**self.marks, place: mark})

    def untried(self, one: int, other: int) -> list[int]:
        """Those strictly between the two, nearest to `one` first."""
        step = 1 if other > one else -1
        return [place for place in range(one + step, other, step) if place not in self.marks]

    def outward(self, step: int) -> list[int]:
        """The tested releases on one side of the start, nearest first."""
        return [place for place in self.tested if (place - self.start) * step > 0][::step]

    def nearest_working(self, step: int) -> int | None:
        return next((place for place in self.outward(step) if self.marks[place].works), None)

    def boundaries(self) -> Iterator[Boundary]:
        for before, after in itertools.pairwise(self.tested):
            if not self.marks[before].is_like(self.marks[after]):
                yield Boundary(before, after, _direction(self.marks[before], self.marks[after]))

    def matters(self, boundary: Boundary) -> bool:
        """Other failures are beside the point once they are older than the way back to a working release."""
        way_back = self.nearest_working(-1)
        sides = (self.marks[boundary.before], self.marks[boundary.after])
        return way_back is None or boundary.after > way_back or BAD in sides

    def settled(self, *, everything: bool = False) -> list[Boundary]:
        """The boundaries to report: those that no further release could narrow."""
        narrowest = (each for each in self.boundaries() if not self.untried(each.before, each.after))
        return [each for each in narrowest if everything or self.matters(each)]


def _direction(before: Mark, after: Mark) -> Direction:
    if after.works:
        return Direction.BUILDS if after == BUILT else Direction.FIXED
    return Direction.REGRESSED if before.works else Direction.CHANGED


class Logistics:
    """What a search may know of the cost of its candidates. This one knows nothing."""

    def is_at_hand(self, place: int) -> bool:
        return True

    def announce(self, place: int, left: int, upcoming: Sequence[int]) -> None:
        """`place` is about to run, and one of `upcoming` will probably be next."""

    def expected(self, start: int) -> Sequence[tuple[int, int]]:
        """Where the failure at `start` may end: each a release that should work, and its neighbour."""
        return []


@dataclass(frozen=True)
class Walk:
    """How to go along the releases."""

    size: int
    logistics: Logistics
    scan_all: bool = False

    def advance(self, history: History, look: Callable[[int], Mark], *, exhaustive: bool = True) -> bool:
        """Tries one more release. False when there is none to try."""
        if (chosen := self._choose(history, exhaustive)) is None:
            return False
        place, left = chosen
        ahead = (self._choose(history.supposing(place, mark), exhaustive) for mark in (BAD, GOOD))
        self.logistics.announce(place, left, list(dict.fromkeys(each[0] for each in ahead if each)))
        look(place)
        return True

    def scan(self, is_tried: Callable[[int], bool], finds: Callable[[int], bool]) -> int | None:
        """The first release, from coarse to fine, that `finds` holds of."""
        order = coarse_to_fine(self.size)
        for rank, place in enumerate(order):
            if not is_tried(place):
                self.logistics.announce(place, self.size - rank, order[rank + 1 : rank + 2])
            if finds(place):
                return place
        return None

    def _choose(self, history: History, exhaustive: bool) -> tuple[int, int] | None:
        if (step := next_step(history, scan_all=self.scan_all, exhaustive=exhaustive)) is None:
            return None
        for works, fails in self.logistics.expected(history.start):
            # Only the order of the tries changes, so a wrong expectation costs runs and never the answer.
            mark, found = history.marks.get(works), history.nearest_working(works - fails)
            if mark is None and found is None:
                return works, step.left
            if found == works and fails not in history.marks:
                return fails, step.left
        return (next(filter(self.logistics.is_at_hand, step.choices), step.choices[0]), step.left)


@dataclass(frozen=True)
class Step:
    choices: list[int]
    """The best first. Any of them keeps to the budget."""
    left: int
    """About how many releases are still to try, with this one."""


@dataclass(frozen=True)
class _Bracket:
    untried: list[int]
    """Nearest to the start first."""
    is_open: bool = False
    """No step outward has passed the boundary yet."""

    @property
    def cost(self) -> int:
        return len(self.untried).bit_length()


def coarse_to_fine(size: int) -> list[int]:
    """The newest, the oldest, then ever finer steps between them, the newer first at each step."""
    order = [size - 1, 0][:size]
    while len(order) < size:
        gaps = itertools.pairwise(sorted(order, reverse=True))
        order += [(low + high + 1) // 2 for high, low in gaps if high - low > 1]
    return order


def budget(size: int, boundaries: int) -> int:
    """The most releases that finding so many boundaries among `size` may take."""
    return boundaries * ((size - 1).bit_length() + 2)


def next_step(history: History, *, scan_all: bool = False, exhaustive: bool = True) -> Step | None:
    """`exhaustive` goes past the budget, through every release, for as long as none is known to work."""
    brackets = {step: _bracket(history, step) for step in (1, -1)}
    cost = sum(bracket.cost for bracket in brackets.values())
    untried = history.untried(history.size, -1)
    if scan_all:
        return Step(untried[:1], len(untried)) if untried else None
    if newer := history.untried(history.size, history.tested[-1]):
        return Step(newer[:1], cost + 1)
    sides = 1 if history.start in (0, history.size - 1) else 2
    spare = budget(history.size, sides) - len(history.tested) - cost - _KEPT_FOR_FURTHER_BOUNDARIES
    if brackets[1].untried:
        return Step(_narrow(brackets[1], spare // 2 if brackets[-1].untried else spare), cost)
    if brackets[-1].untried:
        # A fix that lies hidden among the later releases has the better claim on what is spare.
        return Step(_narrow(brackets[-1], 0 if any(_gaps(history, 1)) else spare), cost)
    if step := _with_what_is_left(history):
        return step
    if exhaustive and untried and not any(mark.works for mark in history.marks.values()):
        return Step(_narrow(_Bracket(max([*_gaps(history, 1), *_gaps(history, -1)], key=len))), len(untried))
    return None


def _bracket(history: History, step: int) -> _Bracket:
    """Where the target ends on one side and then, if another failure follows it, where failures end."""
    places = _places(history, step)
    marks = [history.marks[place] for place in places[:-1]]
    target = len(list(itertools.takewhile(lambda mark: mark == BAD, marks)))
    if untried := history.untried(places[target - 1], places[target]):
        return _Bracket(untried, is_open=abs(places[-1] - places[target]) <= 1)
    failing = len(list(itertools.takewhile(lambda mark: mark.fails, marks)))
    # Past a release that is older than the model, little is likely to work.
    is_hopeless = step < 0 and TOO_NEW in marks[:failing]
    return _Bracket([] if is_hopeless else history.untried(places[failing - 1], places[failing]))


def _places(history: History, step: int) -> list[int]:
    """The start, the tested releases on one side of it, and the position just past that end."""
    return [history.start, *history.outward(step), history.size if step > 0 else -1]


def _narrow(bracket: _Bracket, spare: int = 0) -> list[int]:
    untried, spare = bracket.untried, max(spare, 0)
    # Releases that cannot be tested come in runs, so the next try keeps well away from any.
    if len(runs := consecutive(untried)) > 1:
        longest = max(runs, key=len)
        return [longest[len(longest) // 2]]
    count = len(untried)
    most_left = 2 ** (bracket.cost + spare - 1) - 1
    allowed = [rank for rank in range(count) if max(rank, count - 1 - rank) <= most_left]
    ideal = (count - 1) >> (1 + spare if bracket.is_open else 1)
    best, *others = sorted(allowed, key=lambda rank: abs(rank - ideal))
    nearby = [rank for rank in others if abs(rank - best) <= max(count // 4, 1)]
    return [untried[rank] for rank in [best, *nearby[:_MOST_STAND_INS]]]


def _with_what_is_left(history: History) -> Step | None:
    """Further boundaries, the newest first, and then a look into the widest gaps among the failures."""
    left = budget(history.size, 2) - len(history.tested)
    for boundary in reversed(list(filter(history.matters, history.boundaries()))):
        bracket = _Bracket(history.untried(boundary.before, boundary.after))
        if bracket.untried and (bracket.cost <= left or _is_on_the_way(history, boundary)):
            return Step(_narrow(bracket), bracket.cost)
    for step in (1, -1):
        bracket = _Bracket(max(_gaps(history, step), key=len, default=[]))
        if 0 < bracket.cost <= left:
            return Step(_narrow(bracket), min(left, sum(map(len, _gaps(history, step)))))
    return None


def _is_on_the_way(history: History, boundary: Boundary) -> bool:
    """Whether one real failure turns into another between the start and a release that works."""
    sides = (history.marks[boundary.before], history.marks[boundary.after])
    is_before_fix = boundary.after < (history.nearest_working(1) or history.size)
    return boundary.direction is Direction.CHANGED and TOO_NEW not in sides and is_before_fix


def _gaps(history: History, step: int) -> Iterator[list[int]]:
    """The runs not yet tried on a side where nothing is known to work."""
    if history.nearest_working(step) is None:
        for near, far in itertools.pairwise(_places(history, step)):
            yield history.untried(near, far)
