"""Runs one variant on an old and a new stack, and finds what the upgrade does to it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from harness.formats.outcomes import GOT_THROUGH, WORKING
from harness.formats.results import CaseComparison, Cell, Ratio, ShapeResult
from harness.formats.variants import Variant
from harness.runner.cell import Attempt
from harness.runner.plan import Task
from harness.search.metrics import COSTS, Effect, Measure, Metric, contrast
from harness.search.slow_layers import find_slow_layers
from harness.search.trials import LEAST_CONFIDENCE, Trials
from harness.verdict.judge import merge_attempts
from harness.verdict.upgrade import Ground, weigh_upgrade


@dataclass(eq=False)
class Side:
    """The runs on one stack. Every measurement reads the same ones, and adds to them where it needs more."""

    task: Task
    run: Callable[[Task], Attempt]
    attempts: list[Attempt] = field(default_factory=list)

    def reader(self) -> Callable[[], Cell]:
        """Gives each run in turn, from the first."""
        numbers = itertools.count()

        def read() -> Cell:
            if (number := next(numbers)) == len(self.attempts):
                self.attempts.append(self.run(replace(self.task, is_trial=True)))
            return self.attempts[number].cell

        return read

    def run_as(self, variant: Variant) -> Cell:
        """A run that is not one of its attempts."""
        return self.run(replace(self.task, variant=variant, is_trial=True)).cell

    def measure(self, metric: Metric) -> Measure:
        read = self.reader()
        return lambda: metric.value(read())

    @property
    def merged(self) -> Attempt:
        """All its runs as one."""
        if len(self.attempts) == 1:
            return self.attempts[0]
        cell, shown = merge_attempts([attempt.cell for attempt in self.attempts])
        return Attempt(cell, self.attempts[shown].log)

    @property
    def cell(self) -> Cell:
        return self.merged.cell


@dataclass(frozen=True)
class Pair:
    """`report.answer.tell_upgrade` puts it into words."""

    comparison: CaseComparison
    old: Cell
    new: Cell
    between: list[ShapeResult]
    """The new outputs, held against the old ones."""


def compare_sides(old: Side, new: Side) -> Pair:
    """One run at a time, so that none slows another."""
    between = _run_both(old, new)
    ratios = _measure(old, new) if {old.cell.outcome, new.cell.outcome} <= WORKING else {}
    is_sure = old.cell.failed == new.cell.failed or _confirm(old, new)
    before, after = old.cell, new.cell
    ground = weigh_upgrade(before, after, between, ratios) if is_sure else Ground.MAY_BE_LUCK
    comparison = CaseComparison(
        case=after.case,
        variant=after.variant,
        change=ground.change,
        ground=ground.name.lower(),
        is_safe=ground.is_safe,
        old_cell=before.id,
        new_cell=after.id,
        old_outcome=before.outcome,
        new_outcome=after.outcome,
        relative_l2=_largest_error(between),
        old_relative_l2=_largest_error(before.shapes),
        new_relative_l2=_largest_error(after.shapes),
        latency_ratio=ratios["latency"].ratio if "latency" in ratios else None,
        ratios=ratios,
    )
    if "latency" in ratios and ratios["latency"].change == "worse":
        comparison.slow_layers = find_slow_layers(new.task.variant, old.run_as, new.run_as)
    return Pair(comparison, before, after, between)


def _run_both(old: Side, new: Side) -> list[ShapeResult]:
    first = old.run(replace(old.task, keeps_outputs=True))
    second = new.run(replace(new.task, counterpart=first.outputs))
    old.attempts.append(replace(first, outputs={}))
    new.attempts.append(second)
    return second.between


def _measure(old: Side, new: Side) -> dict[str, Ratio]:
    gpus = [bool(side.cell.gpu) for side in (old, new)]
    ratios = {}
    # A GPU's memory is not the host's.
    for metric in (each for each in COSTS if each.name != "memory" or gpus[0] == gpus[1]):
        effect = Effect.of(metric, None, on_gpu=all(gpus))
        if found := contrast(old.measure(metric), new.measure(metric), effect):
            may_rise = effect.separates(found.first, found.second)
            ratios[metric.name] = Ratio(
                old=found.first,
                new=found.second,
                unit=metric.unit,
                ratio=round(found.ratio, 3),
                low=round(found.interval[0], 3),
                high=round(found.interval[1], 3),
                change="worse"
                if found.rises
                else "better"
                if found.falls
                else "unknown"
                if may_rise
                else "same",
            )
    return {} if old.cell.is_gpu_shared or new.cell.is_gpu_shared else ratios


def _confirm(old: Side, new: Side) -> bool:
    """Repeats both, since a fault that shows only now and then would pass for a fix or a regression."""
    failing, other = (old, new) if old.cell.failed else (new, old)
    if other.cell.outcome not in GOT_THROUGH:
        return True
    readers = {side: side.reader() for side in (old, new)}
    trials = Trials[Side](lambda side, _: readers[side]())
    for side in readers:
        for _ in range(len(side.attempts)):
            trials.again(side)
    trials.follow(failing)
    trials.confirm([other])
    return (trials.confidence([other]) or 1) >= LEAST_CONFIDENCE


def _largest_error(shapes: list[ShapeResult]) -> float | None:
    found = [each for shape in shapes for each in shape.differences]
    errors = [each.relative_l2 for each in found if each.relative_l2 is not None]
    # Integers and text have no such error, unless they are all equal.
    is_equal = bool(found) and not any(each.sort or each.wrong or each.is_undecided for each in found)
    return max(errors, default=0.0 if is_equal else None)
