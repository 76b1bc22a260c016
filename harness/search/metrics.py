"""Follows speed or memory along a row of releases, and tells a real difference from noise."""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from harness.formats.environment import Environment
from harness.formats.errors import InputError, suggest
from harness.formats.outcomes import GOT_THROUGH, Stage
from harness.formats.results import Cell, LayerCost, Status, Target
from harness.formats.variants import Variant
from harness.search.axis import Axis
from harness.search.bisect import AxisSearch, Timeline, Tried, Turn
from harness.search.conclusion import Conclusion, Prober
from harness.search.history import BAD, GOOD, UNTESTED, Boundary, History, Mark, Walk
from harness.search.slow_layers import find_slow_layers
from harness.verdict.judge import merge_attempts

SIGNIFICANCE = 0.005
# A CPU is shared with everything else on the machine, and its timings drift further.
_SMALLEST_RATIO_ON_GPU, _SMALLEST_RATIO_ON_CPU = 1.2, 1.5
_ROUNDS = (3, 6, 12, 18)
_THOROUGH_ROUNDS = 12


def latency(cell: Cell) -> float | None:
    """Milliseconds for one run at each shape. Of a command, the time that it took."""
    if cell.is_gpu_shared:
        return None
    if not cell.shapes:
        return cell.seconds.get(Stage.INFER, 0) * 1000 or None
    times = [shape.latency_ms for shape in cell.shapes]
    return sum(filter(None, times)) if all(times) else None


def _build_time(cell: Cell) -> float | None:
    return cell.seconds.get(Stage.PARSE, 0) + cell.seconds.get(Stage.BUILD, 0) or None


def _memory(cell: Cell) -> float | None:
    used = cell.gpu_memory_bytes if cell.gpu and cell.shapes else cell.peak_memory_bytes
    return used / 2**20 if used else None


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    read: Callable[[Cell], float | None]
    smallest_loss: float
    """In `unit`. Less than this is a runtime's fixed overhead, whatever the ratio."""

    def value(self, cell: Cell) -> float | None:
        """Only a cell that did its work right, with the GPU to itself, can be measured."""
        is_fit = cell.outcome in GOT_THROUGH and not cell.is_gpu_shared
        return self.read(cell) if is_fit else None


_METRICS = {
    "latency": Metric("latency", "ms", latency, 0.03),
    "build-time": Metric("build-time", "s", _build_time, 0.1),
    "memory": Metric("memory", "MiB", _memory, 16),
    "memory-growth": Metric("memory-growth", "bytes a run", lambda cell: cell.leak, 16),
}
COSTS = tuple(_METRICS[name] for name in ("latency", "build-time", "memory"))


def choose_metric(name: str) -> Metric:
    spelled = name.lower().replace("_", "-")
    if metric := _METRICS.get("build-time" if spelled == "build" else spelled):
        return metric
    raise InputError(f"'{name}' is not a metric", suggest(name, _METRICS))


@dataclass(frozen=True)
class Effect:
    """The smallest difference worth reporting."""

    ratio: float
    loss: float = 0

    @classmethod
    def of(cls, metric: Metric, percent: float | None, *, on_gpu: bool) -> "Effect":
        if percent is not None:
            return cls(1 + percent / 100)
        return cls(_SMALLEST_RATIO_ON_GPU if on_gpu else _SMALLEST_RATIO_ON_CPU, metric.smallest_loss)

    def separates(self, low: float, high: float) -> bool:
        return high > low and high >= low * self.ratio and high - low >= self.loss


@dataclass(frozen=True)
class Contrast:
    """Two candidates, measured side by side."""

    first: float
    second: float
    p_value: float | None = None
    """None where they do not differ."""
    interval: tuple[float, float] = (0, math.inf)
    """Of the ratio, at 90% confidence."""

    @property
    def ratio(self) -> float:
        return self.second / self.first if self.first else math.inf

    @property
    def factor(self) -> float:
        """The higher over the lower."""
        return max(self.ratio, 1 / self.ratio) if self.second else math.inf

    @property
    def falls(self) -> bool:
        return self.p_value is not None and self.second < self.first

    @property
    def rises(self) -> bool:
        return self.p_value is not None and self.second > self.first


Measure = Callable[[], float | None]


def contrast(first: Measure, second: Measure, effect: Effect, *, least: int = 0) -> Contrast | None:
    """Runs the two in turns until they clearly differ or clearly do not. None if either cannot be measured.

    The unit is a whole run, as the samples within one share its memory layout and its moment. The order
    within each round is drawn by lot, so that no rhythm of the machine can favour one side.
    """
    values: tuple[list[float], list[float]] = ([], [])
    lots = random.Random(0)
    for rounds in _ROUNDS:
        while len(values[0]) < rounds:
            for side in lots.sample((0, 1), 2):
                if (value := (first, second)[side]()) is None:
                    return None
                values[side].append(value)
        low, high = sorted(values, key=statistics.median)
        medians = statistics.median(values[0]), statistics.median(values[1])
        # A busy machine delays many runs but seldom the quickest, so the gap must show in both.
        gaps = [effect.separates(pick(low), pick(high)) for pick in (statistics.median, min)]
        if all(gaps) and (p_value := _p_value(low, high)) < SIGNIFICANCE:
            return Contrast(*medians, p_value, _interval(*values))
        is_close = not any(gaps) and (rounds > _ROUNDS[0] or max(medians) <= min(medians) * effect.ratio**0.5)
        if is_close and rounds >= least:
            break
    return Contrast(*medians, None, _interval(*values))


def _interval(first: list[float], second: list[float]) -> tuple[float, float]:
    """Hodges and Lehmann's: the ratios that the Mann-Whitney test would not reject."""
    if not all(first):
        return 0, math.inf
    ratios = sorted(after / before for before in first for after in second)
    spread = math.sqrt(len(ratios) * (len(first) + len(second) + 1) / 12)
    beyond = max(int(len(ratios) / 2 - statistics.NormalDist().inv_cdf(0.95) * spread), 0)
    middle = statistics.median(second) / statistics.median(first)
    return min(ratios[beyond], middle), max(ratios[-1 - beyond], middle)


def _p_value(low: list[float], high: list[float]) -> float:
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(low, high, method="exact").pvalue)


@dataclass(frozen=True)
class Measurements:
    timeline: Timeline
    metric: Metric
    effect: Effect
    unmeasured: Tried | None = None
    """Where no two releases could be compared, the one that shows why."""
    steps: Sequence[tuple[Turn, Contrast]] = ()
    drifts: Sequence[Tried] = ()
    """Lower than the start, though no single release accounts for it."""


def bisect_metric(
    prober: Prober, variants: list[Variant], axis: Axis, metric: Metric, percent: float | None, scan_all: bool
) -> Conclusion:
    """Follows the metric of the first of `variants`. Every run is new, as timings do not keep."""
    search = _MetricSearch(prober, variants[0], True, axis, scan_all, metric, percent)
    return replace(search.run(), variants=len(variants))


@dataclass
class _MetricSearch(AxisSearch):
    """It fetches nothing ahead, because an install beside a timed run would slow it."""

    metric: Metric
    percent: float | None
    runs: dict[int, list[Cell]] = field(default_factory=dict)

    def question(self) -> tuple[Environment, list[str]]:
        origin, words = super().question()
        least = ["--min-effect", f"{self.percent:g}"] if self.percent else []
        return origin, [*words, "--metric", self.metric.name, *least]

    def run(self) -> Conclusion:
        axis, metric, start = self.axis, self.metric, self.axis.start
        on_gpu = any(self.prober.foresee(self.variant, axis.at(place)).gpu for place in (start or 0, -1))
        effect = Effect.of(metric, self.percent, on_gpu=on_gpu)
        slowdowns = Slowdowns(self._measure, self.walk, effect)
        history = slowdowns.search(start) if start is None or slowdowns.can_measure(start) else None
        cells = {place: merge_attempts(runs)[0] for place, runs in self.runs.items()}
        fields: dict[str, Any] = {"axis": axis.name, "metric": metric.name, "probes": list(cells.values())}
        if history is None or len(history.tested) < 2:
            place = next((place for place in cells if not slowdowns.values[place]), max(cells))
            timeline = Timeline(axis, History(self.walk.size, place, {place: UNTESTED}), cells)
            facts = Measurements(timeline, metric, effect, unmeasured=timeline.start)
            return self.conclude(Status.INCONCLUSIVE, facts, **fields)
        steps, differs = slowdowns.steps, GOOD in history.marks.values()
        timeline = Timeline(axis, history, cells, list(steps))
        releases = timeline.releases()
        for place, release in enumerate(releases):
            release.value = slowdowns.median(place)
            release.state = "good" if release.state == "bad" and not differs else release.state
        if differs:
            message = f"{metric.name} of {slowdowns.median(history.start):.3g} {metric.unit}"
            fields["target"] = Target(version=timeline.start.version, message=message)
        gradual = [timeline.turn(each) for each in history.settled() if each not in steps]
        drifts = [turn.after if turn.after.mark.works else turn.before for turn in gradual]
        turns = [(timeline.turn(each), step) for each, step in steps.items()]
        facts = Measurements(timeline, metric, effect, steps=turns, drifts=drifts)
        status = Status.FOUND if steps else Status.INCONCLUSIVE if differs else Status.NOT_REPRODUCED
        changes = [
            timeline.change(each, round(step.ratio, 3) if step.first else None).replace(
                slow_layers=self._slow_layers(each, step)
            )
            for each, step in steps.items()
        ]
        return self.conclude(status, facts, changes=changes, releases=releases, **fields)

    def _slow_layers(self, boundary: Boundary, step: Contrast) -> list[LayerCost]:
        if self.metric.name != "latency":
            return []
        places = (boundary.before, boundary.after)[:: 1 if step.rises else -1]
        run = partial(self.prober.probe, reuse=False, keep=False)
        return find_slow_layers(self.variant, *(partial(run, environment=self.axis.at(at)) for at in places))

    def _measure(self, place: int) -> float | None:
        cell = self.prober.probe(self.variant, self.axis.at(place), reuse=False, keep=place not in self.runs)
        self.runs.setdefault(place, []).append(cell)
        return self.metric.value(cell)


class Slowdowns:
    """Bad is as high as at the start, and good is clearly lower.

    `measure` makes a new run of a release, and gives None where that yields no value.
    """

    def __init__(self, measure: Callable[[int], float | None], walk: Walk, effect: Effect) -> None:
        self.values: dict[int, list[float]] = {}
        self.steps: dict[Boundary, Contrast] = {}
        """The boundaries whose two sides differed again when measured against each other."""
        self._measure, self._walk, self._effect = measure, walk, effect
        self._contrasts: dict[tuple[int, int], Contrast | None] = {}

    def median(self, place: int) -> float | None:
        return statistics.median(self.values[place]) if self.values.get(place) else None

    def can_measure(self, place: int) -> bool:
        if place not in self.values:
            self._sample(place)
        return bool(self.values[place])

    def search(self, start: int | None) -> History | None:
        """From `start` if anything is lower, else from wherever the metric is higher. None if nothing ran."""
        if start is not None and GOOD in (history := self._follow(start)).marks.values():
            return history
        anchor = self._walk.scan(self.values.__contains__, self.can_measure) if start is None else start
        if anchor is None:
            return None
        other = self._walk.scan(self.values.__contains__, lambda place: self._differs(anchor, place))
        is_higher = other is not None and (found := self._against(anchor, other)) and found.rises
        return self._follow(other if is_higher and other is not None else anchor)

    def _follow(self, start: int) -> History:
        def look(place: int) -> Mark:
            found = self._against(start, place)
            return UNTESTED if found is None else GOOD if found.falls else BAD

        doubted: set[Boundary] = set()
        self.steps = {}
        while True:
            known = [place for one, place in self._contrasts if one == start]
            history = History(self._walk.size, start, {start: BAD} | {place: look(place) for place in known})
            if self._walk.advance(history, look, exhaustive=False):
                continue
            settled = history.settled(everything=self._walk.scan_all)
            unchecked = [each for each in settled if each not in self.steps and each not in doubted]
            if not unchecked:
                self.steps = {each: self.steps[each] for each in settled if each in self.steps}
                return history
            if not self._confirm(history, unchecked[0]):
                doubted.add(unchecked[0])

    def _confirm(self, history: History, boundary: Boundary) -> bool:
        """New runs, since the search picked this pair for having looked different."""
        found = self._contrast(boundary.before, boundary.after, _THOROUGH_ROUNDS)
        if found and (found.falls if history.marks[boundary.after].works else found.rises):
            self.steps[boundary] = found
            return True
        for place in {boundary.before, boundary.after} - {history.start}:
            self._contrasts[history.start, place] = self._contrast(history.start, place, _THOROUGH_ROUNDS)
        return False

    def _differs(self, one: int, other: int) -> bool:
        found = self._against(one, other) if one != other else None
        return found is not None and found.p_value is not None

    def _against(self, start: int, place: int) -> Contrast | None:
        if (start, place) not in self._contrasts:
            self._contrasts[start, place] = self._contrast(start, place) if self.can_measure(place) else None
        return self._contrasts[start, place]

    def _contrast(self, one: int, other: int, least: int = 0) -> Contrast | None:
        return contrast(lambda: self._sample(one), lambda: self._sample(other), self._effect, least=least)

    def _sample(self, place: int) -> float | None:
        value = self._measure(place)
        self.values.setdefault(place, []).extend([] if value is None else [value])
        return value
