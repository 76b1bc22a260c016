"""Makes the builds of a workaround: quick ones to look with, and independent ones for the answer to rest on.

A quick build shares its process with others, and may borrow their timings. It saves most of the time, and may
mislead, so the shortcuts end as soon as two builds of the same settings disagree, or they find nothing.
"""

from harness.formats.environment import Environment
from harness.formats.outcomes import UNTESTED, Kind, Outcome
from harness.formats.results import Cell
from harness.formats.runtimes import RUNTIMES
from harness.formats.variants import Variant
from harness.search.conclusion import MisledError, Prober
from harness.search.history import Mark
from harness.search.trials import Trials
from harness.search.tweaks import STEERING, Tweaked
from harness.verdict.judge import is_independent, may_be_inherited
from harness.verdict.transitions import same_failure


class Builds:
    def __init__(self, prober: Prober, variant: Variant, environment: Environment, fresh: bool) -> None:
        self._prober, self._environment, self._fresh = prober, environment, fresh
        self._variants: dict[Tweaked, Variant] = {(): variant}
        self._seen: dict[Tweaked, list[Cell]] = {}
        self.count = 0
        self.trials = self._looks = Trials(self._run, prober.note)
        """The runs that count. Each candidate's first is in a fresh process, and none borrows timings."""

    def hurry(self) -> None:
        """Takes shortcuts from now on, where they save time and the target is steady."""
        target = self.trials.once(())
        # What earlier builds left in a process could be the reason for these.
        is_fragile = target.kind is Kind.OUT_OF_MEMORY or target.outcome is Outcome.HANG
        is_worth_it = target.gpu and RUNTIMES[target.runtime or ""].is_slow_to_start
        if is_worth_it and not (is_fragile or self.trials.is_flaky):
            self._looks = Trials(lambda tweaks, _: self._glance(tweaks))
            self._looks.add((), target)
            self._looks.aim(())

    @property
    def has_only_glanced(self) -> bool:
        """Whether the shortcuts are on, and some setting has had no build without them."""
        return self._is_hasty and not all(any(map(is_independent, cells)) for cells in self._seen.values())

    def start_again(self) -> None:
        """With no shortcuts, and with only the builds that none can have changed."""
        self.trials = self._looks = Trials(self._run)
        for tweaks, cells in self._seen.items():
            for cell in filter(is_independent, cells):
                self.trials.add(tweaks, cell)
        self.trials.aim(())

    def look(self, tweaks: Tweaked) -> Mark:
        return self._holder(tweaks).look(tweaks)

    def cell(self, tweaks: Tweaked) -> Cell:
        return self._holder(tweaks).cell(tweaks)

    def runs(self, tweaks: Tweaked) -> list[Cell]:
        return self._holder(tweaks).runs(tweaks)

    @property
    def marks(self) -> dict[Tweaked, Mark]:
        return self._looks.marks | self.trials.marks

    def take_up(self, tweaks: Tweaked) -> None:
        """Moves a candidate that looked good to `trials`."""
        if tweaks not in self.trials:
            self.trials.once(tweaks)
            look = self._looks.once(tweaks)
            if not look.has_borrowed_timings and (self._shows_in_used_process or not look.earlier_cells):
                self.trials.add(tweaks, look)

    def variant_of(self, tweaks: Tweaked) -> Variant:
        if tweaks not in self._variants:
            self._variants[tweaks] = self._variants[()].replace(**{each.key: each.value for each in tweaks})
        return self._variants[tweaks]

    def probe(self, tweaks: Tweaked, reuse: bool) -> Cell:
        cell = self._prober.probe(self.variant_of(tweaks), self._environment, reuse=reuse)
        return self._checked(tweaks, self._counted(cell))

    def aside(self, variant: Variant, runtime: str) -> Cell | None:
        """A fresh run that is not stored. None where that runtime would have to be downloaded."""
        environment = self._environment.replace({"runtime": runtime})
        if not self._prober.is_at_hand(variant, environment):
            return None
        return self._counted(self._prober.probe(variant, environment, reuse=False, keep=False))

    @property
    def _is_hasty(self) -> bool:
        return self._looks is not self.trials

    @property
    def _shows_in_used_process(self) -> bool:
        """Until it has, a pass in such a process is no evidence."""
        return any(cell.earlier_cells for cell in self.trials.runs(()))

    def _holder(self, tweaks: Tweaked) -> Trials[Tweaked]:
        return self.trials if tweaks in self.trials else self._looks

    def _run(self, tweaks: Tweaked, again: bool) -> Cell:
        if again and self._is_hasty and (self._shows_in_used_process or not tweaks):
            return self._trial(tweaks, timings=False)
        return self.probe(tweaks, not (again or self._fresh))

    def _glance(self, tweaks: Tweaked) -> Cell:
        return self._trial(tweaks, timings=not any(each.key in STEERING for each in tweaks))

    def _trial(self, tweaks: Tweaked, *, timings: bool) -> Cell:
        cell = self._counted(self._prober.trial(self.variant_of(tweaks), self._environment, timings=timings))
        target = self.trials.once(())
        # Wrong outputs change their sort from one set of layers to the next, and are still the fault.
        is_expected = cell.outcome is target.outcome is Outcome.MISMATCH or same_failure(cell, target)
        if may_be_inherited(cell) and not is_expected:
            return self.probe(tweaks, reuse=False)
        return self._checked(tweaks, cell)

    def _counted(self, cell: Cell) -> Cell:
        self.count += not (cell.reused or cell.outcome in UNTESTED)
        return cell

    def _checked(self, tweaks: Tweaked, cell: Cell) -> Cell:
        (cells := self._seen.setdefault(tweaks, [])).append(cell)
        if self._is_hasty and len({each.failed for each in cells if each.outcome not in UNTESTED}) > 1:
            raise MisledError
        return cell
