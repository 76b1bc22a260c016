"""Runs candidates as often as it takes to trust what they show, since a fault may show only now and then."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from harness.formats.outcomes import GOT_THROUGH, Kind, Outcome, Stage
from harness.formats.results import Cell, Target
from harness.logs.words import lacks_operator
from harness.search.history import BAD, BUILT, GOOD, TOO_NEW, UNTESTED, Mark
from harness.verdict.judge import failure_of, merge_attempts
from harness.verdict.transitions import clearance, failure_key, same_failure

Key = TypeVar("Key", bound=Hashable)

RISK = 0.01
"""That a search calls anything good which has the fault."""
RUNS_TO_REPRODUCE = 16
"""A fault with a rate of 30% gets through so many once in 300 times."""
LEAST_CONFIDENCE = 0.95
"""Below it, a search is inconclusive."""
_MOST_SECONDS_TO_REPRODUCE = 300
_RISK_WHILE_SEARCHING = RISK / 16
_RUNS_IF_STEADY, _RUNS_IF_FLAKY, _FAILURES_IF_FLAKY, _MOST_RUNS = 5, 20, 5, 150


def is_too_new(cell: Cell) -> bool:
    """Whether the release merely predates the model."""
    is_unknown_to_it = cell.stage is Stage.BUILD and lacks_operator(cell.message)
    return cell.failed and (cell.kind is Kind.MODEL_TOO_NEW or is_unknown_to_it)


def describe_target(cell: Cell, version: str | None) -> Target:
    told = cell.model_dump(include={"stage", "kind", "signature", "message"})
    return Target(version=version, outcome=failure_of(cell), **told)


class Trials(Generic[Key]):
    """`run` takes a candidate, and whether it has run before, in which case no stored cell will do."""

    def __init__(self, run: Callable[[Key, bool], Cell], note: Callable[[str], None] | None = None) -> None:
        self._run, self._note = run, note
        self._runs: dict[Key, list[Cell]] = {}
        self._marks: dict[Key, Counter[Mark]] = {}
        self._origin: Key
        self.target: Cell | None = None

    def __contains__(self, key: Key) -> bool:
        return key in self._runs

    def once(self, key: Key) -> Cell:
        """The candidate's first failure, or else its first run."""
        if key not in self._runs:
            self.again(key)
        return next((cell for cell in self._runs[key] if cell.failed), self._runs[key][0])

    def again(self, key: Key) -> None:
        if key in self._runs and self._note:
            self._note("some cells run several times, to tell a steady result from a flaky one")
            self._note = None
        self.add(key, self._run(key, key in self._runs))

    def add(self, key: Key, cell: Cell) -> None:
        self._runs.setdefault(key, []).append(cell)
        self._marks.setdefault(key, Counter())[self._judge(cell)] += 1

    def reproduce(self, key: Key) -> Cell:
        """Runs it until it fails, or until a fault would have shown. Long runs get fewer tries."""
        self.once(key)
        tries = min(RUNS_TO_REPRODUCE, max(_MOST_SECONDS_TO_REPRODUCE / self._seconds(key), 2))
        while self.mark(key).works and self.count(key) < tries:
            self.again(key)
        return self.once(key)

    def aim(self, key: Key) -> Cell:
        """Makes the candidate's failure the target."""
        self._origin, self.target = key, self.once(key)
        self._marks = {each: Counter(map(self._judge, cells)) for each, cells in self._runs.items()}
        return self.target

    def follow(self, key: Key) -> Cell:
        """Aims at the candidate's failure, and learns how often it shows."""
        target = self.aim(key)
        # Each hang costs a whole timeout, so there `confirm` repeats the side that works.
        while target.outcome is not Outcome.HANG and self.count(key) < _RUNS_IF_STEADY:
            self.again(key)
        self.settle()
        return target

    def look(self, key: Key) -> Mark:
        self.once(key)
        self.settle()
        return self.mark(key)

    def settle(self) -> None:
        """Where the target is flaky, repeats everything that has only been seen to work."""
        if not self.is_flaky:
            return
        while self.count(self._origin) < _MOST_RUNS and (
            self.count(self._origin) < _RUNS_IF_FLAKY or self._tally()[0] < _FAILURES_IF_FLAKY
        ):
            self.again(self._origin)
        if not self.is_too_rare:
            for key in self._runs:
                self._repeat(key, _RISK_WHILE_SEARCHING)

    def confirm(self, keys: Sequence[Key]) -> bool:
        """Reruns what an answer rests on. False if that changed the verdict on anything."""
        before, working = self.marks, {key for key in keys if self.mark(key).works}
        for key in keys:
            if self.count(key) == 1:
                self.again(key)
        for key in keys:
            self._repeat(key, RISK / max(len(working), 1))
        self.settle()
        return self.marks == before

    def mark(self, key: Key) -> Mark:
        """One failure outweighs any number of passes."""
        ranks = ("bad", "other", "good", "built", "untested")
        return min(self._marks[key], key=lambda mark: ranks.index(mark.state))

    @property
    def marks(self) -> dict[Key, Mark]:
        return {key: self.mark(key) for key in self._runs}

    def count(self, key: Key) -> int:
        return len(self._runs[key])

    def runs(self, key: Key) -> list[Cell]:
        return self._runs[key]

    def cell(self, key: Key) -> Cell:
        """All of a candidate's runs as one cell."""
        runs = self._runs[key]
        return merge_attempts(runs)[0] if len(runs) > 1 else runs[0]

    @property
    def cells(self) -> list[Cell]:
        return [self.cell(key) for key in self._runs]

    @property
    def is_flaky(self) -> bool:
        return self._tally()[1] > 0

    @property
    def is_too_rare(self) -> bool:
        """Whether even the most runs that we spend could not show anything to be free of the target."""
        return self.is_flaky and _chance_to_miss(*self._tally(), _MOST_RUNS) > 1 - LEAST_CONFIDENCE

    @property
    def failure_rate(self) -> float:
        """Where the target was first seen, unless it is steady there and flaky elsewhere."""
        keys = [self._origin] if self._passes(self._origin) else self._bad_keys
        failures = sum(map(self._failures, keys))
        return round(failures / (failures + sum(map(self._passes, keys))), 3)

    def confidence(self, keys: Sequence[Key]) -> float | None:
        """That those of these candidates which worked are free of the target."""
        chances = [1 - self._risk(key) for key in dict.fromkeys(keys) if self.mark(key).works]
        return math.floor(math.prod(chances) * 1e4) / 1e4 if chances else None

    def _judge(self, cell: Cell) -> Mark:
        target = self.target
        if target and same_failure(cell, target):
            return BAD
        if cell.failed:
            return TOO_NEW if is_too_new(cell) else Mark("other", failure_key(cell))
        if cell.outcome not in GOT_THROUGH or (target and not clearance(cell, target)):
            return UNTESTED
        return BUILT if cell.outcome is Outcome.BUILT else GOOD

    @property
    def _bad_keys(self) -> list[Key]:
        return [key for key, marks in self._marks.items() if BAD in marks]

    def _tally(self) -> tuple[int, int]:
        """Failures and passes where the target is known to be, less the failures that made it known."""
        known = self._bad_keys
        return sum(map(self._failures, known)) - len(known), sum(map(self._passes, known))

    def _failures(self, key: Key) -> int:
        return sum(times for mark, times in self._marks[key].items() if mark.fails)

    def _passes(self, key: Key) -> int:
        return sum(times for mark, times in self._marks[key].items() if mark.works)

    def _risk(self, key: Key) -> float:
        return _chance_to_miss(*self._tally(), self._passes(key))

    def _repeat(self, key: Key, risk: float) -> None:
        while self.mark(key).works and self.count(key) < _MOST_RUNS and self._risk(key) > risk:
            self.again(self._origin if self._is_origin_better_value(key) else key)

    def _is_origin_better_value(self, key: Key) -> bool:
        """Another failure of a steady target lowers the risk too, and for some it takes less time."""
        failures, passes = self._tally()
        if passes or self.count(self._origin) >= _RUNS_IF_FLAKY:
            return False
        count, now = self._passes(key), self._risk(key)
        by_failing = math.log(now / _chance_to_miss(failures + 1, 0, count)) / self._seconds(self._origin)
        return by_failing > math.log(now / _chance_to_miss(failures, 0, count + 1)) / self._seconds(key)

    def _seconds(self, key: Key) -> float:
        return 0.1 + sum(self._runs[key][0].seconds.values())


def _chance_to_miss(failures: int, passes: int, runs: int) -> float:
    """That a fault seen so often hides for `runs` runs: beta-binomial, from a flat prior on its rate."""
    seen = failures + passes + 2
    return math.perm(passes + runs, runs) / math.perm(seen + runs - 1, runs)
