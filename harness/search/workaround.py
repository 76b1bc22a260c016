"""Finds settings under which a failing case passes in the same environment. report/ has their words."""

import statistics
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from harness.formats.environment import Environment
from harness.formats.errors import InputError, suggest
from harness.formats.outcomes import Outcome
from harness.formats.results import Cell, Status
from harness.formats.variants import Variant
from harness.formats.words import count
from harness.models.precisions import Narrowed
from harness.search.builds import Builds
from harness.search.components import Subset, pare
from harness.search.conclusion import Conclusion, MisledError, Prober, Search, search_first_failing
from harness.search.fewest import Fewest
from harness.search.history import UNTESTED
from harness.search.metrics import Effect, choose_metric, latency
from harness.search.trials import Trials
from harness.search.tweaks import KEYS, LAYERS, TACTICS, Tweak, Tweaked, Tweaks
from harness.verdict.tactics import choices_apart, choosable
from harness.verdict.transitions import clearance

_TIMED_ROUNDS = 3
_RUNS_IF_EXPLAINED = 2
_MOST_BUILDS = 40
"""For each search among layers."""
_RECORD = Tweak("record_tactics", "true")
_SEARCHED = (LAYERS, TACTICS)
_AGAINST_OVERFLOW = {LAYERS, "precision"}

Lines = Callable[[Tweak, Tweaks], str]
"""The Python that a user is given for a tweak."""


@dataclass(frozen=True)
class Cure:
    tweaks: Tweaked
    cell: Cell
    latency_ms: float | None
    latency_ratio: float | None
    lines_work: dict[str, bool] = field(default_factory=dict)
    """For `api` and `trtexec`, where they could be run: whether its lines cure the fault too."""


@dataclass(frozen=True)
class Cures:
    unchanged: Cell
    suited: Tweaks | None = None
    found: Sequence[Cure] = ()
    tested: int = 0
    untested: int = 0
    cut_short: Collection[str] = ()
    """The keys for which fewer layers may do."""
    is_overflow: bool = False
    """The CPU shows that an overflow of FP16 is the cause, and the cures rest on that and not on repeats."""
    obstacle: str = ""
    """What this machine did to keep a setting from being tested, or else why none could be."""


def find_workarounds(
    prober: Prober,
    variants: Sequence[Variant],
    environment: Environment,
    lines: Lines,
    *,
    keys: Sequence[str] = (),
    fresh: bool = False,
) -> Conclusion:
    """`keys` are the settings to try, by default all."""
    if variants[0].model is None:
        hint = "`harness bisect` finds a version that works."
        raise InputError(f"{variants[0].case.name} has no model, and so no settings to change", hint)
    for key in (key for key in keys if key not in KEYS):
        raise InputError(f"--try {key} is not a setting that can be tried", suggest(key, KEYS))
    searches = [_Settings(prober, variant, fresh, environment, lines, keys) for variant in variants]
    conclusion = search_first_failing(searches)
    conclusion.finding.builds = sum(search.builds.count for search in searches)
    return conclusion


@dataclass
class _Settings(Search[Tweaked]):
    name = "workaround"
    environment: Environment
    _lines: Lines
    _keys: Sequence[str]
    _cut_short: list[str] = field(default_factory=list)
    _narrowed: Narrowed | None = None
    _lines_work: dict[Tweaked, dict[str, bool]] = field(default_factory=dict)

    @cached_property
    def builds(self) -> Builds:
        return Builds(self.prober, self.variant, self.environment, self.fresh)

    @property
    def trials(self) -> Trials[Tweaked]:
        return self.builds.trials

    def probe(self, tweaks: Tweaked, reuse: bool) -> Cell:
        return self.builds.probe(tweaks, reuse)

    def first_cells(self) -> list[Cell]:
        return [self.trials.once(())]

    def question(self) -> tuple[Environment, list[str]]:
        tries = [word for key in self._keys for word in ("--try", key)]
        return self.environment, ["workaround", "--env", self.environment.as_argument(), *tries]

    def run(self) -> Conclusion:
        if not self.trials.reproduce(()).failed:
            return self.without_failure(Cures(self.trials.cell(())))
        suited = Tweaks(self.variant, self.trials.aim(()), self.prober.is_dynamic(self.variant))
        if found := self._against_overflow(suited):
            return self._conclude(suited, found, is_overflow=True)
        self.builds.hurry()
        try:
            return self._search(suited)
        except MisledError:
            self._start_again("two builds of one setting disagree")
            return self._search(suited)

    def _start_again(self, reason: str) -> None:
        self.prober.note(f"{reason}; starting again with no shortcuts")
        self.builds.start_again()
        self._cut_short.clear()

    def _search(self, suited: Tweaks) -> Conclusion:
        self.trials.follow(())
        if self.trials.is_too_rare:
            return self.conclude(Status.INCONCLUSIVE, None, suited.version or None)
        found = self._find(suited)
        # That nothing helps, or only another precision, is an answer too.
        if self.builds.has_only_glanced and all(cure[0].key == "precision" for cure in found):
            self._start_again("quick builds found no remedy in this precision")
            found = self._find(suited)
        return self._conclude(suited, found)

    def _find(self, suited: Tweaks) -> list[Tweaked]:
        tweaks = [tweak for tweak in suited if self._may_try(tweak.key)]
        alone = [*self._alone(tweaks), *self._fewest_tactics(suited), *self._fewest_layers(suited)]
        found = self._confirmed(sorted(alone, key=lambda cure: KEYS.index(cure[0].key)), suited)
        return found or self._confirmed(self._together(tweaks), suited)

    def _conclude(self, suited: Tweaks, found: list[Tweaked], *, is_overflow: bool = False) -> Conclusion:
        builds = self.builds
        marks = [mark for each, mark in builds.marks.items() if each not in ((), (_RECORD,))]
        untested, cures = marks.count(UNTESTED), _slow_ones_last(list(map(self._cure, found)))
        tested, cells = len(marks) - untested, list(map(builds.cell, builds.marks))
        obstacles = [self._nodes(suited).failure, *(cell.obstacle for cell in cells)]
        obstacles += [cell.message for cell in cells if cell.outcome is Outcome.SKIPPED and not tested]
        obstacle = next(filter(None, obstacles), "")
        facts = Cures(suited.failure, suited, cures, tested, untested, self._cut_short, is_overflow, obstacle)
        status = (
            Status.FOUND if found else Status.NOT_FIXED if tested and not obstacle else Status.INCONCLUSIVE
        )
        # The steps of a search among layers tell a reader nothing.
        shown = [each for each in builds.marks if each in found or not any(t.key in _SEARCHED for t in each)]
        confidence = None if is_overflow else self.trials.confidence(found)
        probes = list(map(builds.cell, shown))
        return self.conclude(status, facts, suited.version or None, probes=probes, confidence=confidence)

    def _against_overflow(self, suited: Tweaks) -> list[Tweaked]:
        """Repeats tell a cure from luck. Where the CPU shows the cause, removing that is no luck."""
        failure, trials = suited.failure, self.trials
        wrong = failure.wrong_outputs.keys()
        is_asked = self._may_try(LAYERS) and _AGAINST_OVERFLOW.issuperset(self._keys)
        if not (is_asked and wrong and failure.outcome is Outcome.MISMATCH) or trials.is_flaky:
            return []
        nodes = self._nodes(suited)
        if not (wrong <= nodes.spoiled and len(nodes.harmful) < len(nodes.names)):
            return []
        self.prober.note(f"values overflow FP16; trying {count(len(nodes.harmful), 'layer')} in FP32")
        held = (suited.in_fp32(nodes.harmful, self.prober.held_layers),)
        if not (self._cures(held) and all(self._run_lines(held, suited).values())):
            return []
        whole = [(tweak,) for tweak in suited if tweak.key == "precision" and self._may_try(tweak.key)]
        self._in_turns([held, *whole], _RUNS_IF_EXPLAINED)
        return list(filter(self._cures, [held, *whole])) if self._cures(held) and not trials.is_flaky else []

    def _nodes(self, suited: Tweaks) -> Narrowed:
        if self._narrowed is None:
            is_wanted = self._may_try(LAYERS) and suited.can_hold_layers
            route = suited.failure.applied.get("route", "")
            self._narrowed = (
                self.prober.narrowed_nodes(self.variant, route) if is_wanted else Narrowed([], [])
            )
        return self._narrowed

    def _may_try(self, key: str) -> bool:
        return key in self._keys or not self._keys

    def _alone(self, tweaks: list[Tweak]) -> list[Tweaked]:
        for done, tweak in enumerate(tweaks):
            self.prober.note(f"trying {tweak.key}={tweak.value}; {count(len(tweaks) - done, 'step')} left")
            self.builds.look((tweak,))
        return [(tweak,) for tweak in tweaks if self._cures((tweak,))]

    def _together(self, tweaks: list[Tweak]) -> list[Tweaked]:
        cautious = {t.key: t for t in tweaks if t.combines and self.builds.look((t,)) != UNTESTED}

        def together(keys: Subset) -> Tweaked:
            return tuple(cautious[key] for key in keys)

        if len(cautious) < 2 or not self._cures(together(tuple(cautious))):
            return []
        return [together(pare(list(cautious), lambda keys: self._cures(together(keys))))]

    def _fewest_layers(self, suited: Tweaks) -> list[Tweaked]:
        if not (nodes := self._nodes(suited)).names:
            return []
        in_fp32 = partial(suited.in_fp32, held_layers=self.prober.held_layers)
        found = self._fewest(LAYERS, in_fp32, nodes.names, nodes.overflowing)
        # All of them in FP32 is the FP32 model, which is tried apart.
        return [(in_fp32(found),)] if 0 < len(found) < len(nodes.names) else []

    def _fewest_tactics(self, suited: Tweaks) -> list[Tweaked]:
        if not (self._may_try(TACTICS) and suited.can_choose_tactics):
            return []
        if self.builds.look((_RECORD,)).works:
            self.trials.reproduce((_RECORD,))
        if self.builds.look((_RECORD,)).state != "bad":
            return []
        recorded = self.builds.runs((_RECORD,))
        bad = choosable(next(cell for cell in recorded if cell.failed).tactics)

        def without(layers: Subset) -> Tweak:
            return suited.without({layer: bad[layer] for layer in layers})

        suspects = [each.layer for each in choices_apart(recorded) if each.layer in bad]
        found = self._fewest(TACTICS, without, list(bad), suspects)
        return [(without(found),)] if found else []

    def _fewest(
        self, key: str, tweak: Callable[[Subset], Tweak], names: Sequence[str], suspects: Sequence[str]
    ) -> Subset:
        def cures(chosen: Subset) -> bool:
            self.prober.note(f"trying {key} on {len(chosen)} of {count(len(names), 'layer')}")
            return self._cures((tweak(chosen),))

        search = Fewest(cures, _MOST_BUILDS)
        found = search.among(names, suspects)
        self._cut_short += [key] if search.is_cut_short else []
        return found

    def _cures(self, tweaks: Tweaked) -> bool:
        shapes = len(self.trials.once(()).shapes)
        return self.builds.look(tweaks).works and len(self.builds.cell(tweaks).shapes) >= shapes

    def _confirmed(self, cures: list[Tweaked], suited: Tweaks) -> list[Tweaked]:
        """The same runs confirm them and time them."""
        for cure in cures:
            self.builds.take_up(cure)
            if self._cures(cure):
                self._run_lines(cure, suited)
        self._in_turns(cures, _TIMED_ROUNDS)
        self.trials.confirm(cures)
        return list(filter(self._cures, cures))

    def _in_turns(self, cures: list[Tweaked], runs: int) -> None:
        """So that a machine that slows down for a while favours none of them."""
        for done in range(runs):
            for cure in filter(self._cures, cures):
                if self.trials.count(cure) == done:
                    self.trials.again(cure)

    def _run_lines(self, cure: Tweaked, suited: Tweaks) -> dict[str, bool]:
        """The worker sets layers and tactics in a way of its own, so the user's lines get a run too."""
        tweak, runs = cure[0], {}
        if tweak.key not in _SEARCHED or cure in self._lines_work:
            return self._lines_work.get(cure, {})
        if lines := self._lines(tweak, suited):
            held = self.builds.variant_of(cure).precisions_by_node
            runs["api"] = (
                replace(self.variant, lines=lines, precisions_by_lines=held),
                suited.runtime.package,
            )
        if tweak.trtexec:
            runs["trtexec"] = (self.builds.variant_of(cure), "trtexec")
        work = self._lines_work[cure] = {}
        for name, (variant, runtime) in runs.items():
            if cell := self.builds.aside(variant, runtime):
                work |= {name: not cell.failed} if cell.failed or clearance(cell, suited.failure) else {}
                if work.get(name) and runtime == suited.runtime:
                    self.trials.add(cure, cell)
        return work

    def _cure(self, tweaks: Tweaked) -> Cure:
        time, before = self._latency(tweaks), self._latency(())
        ratio = round(time / before, 3) if time and before else None
        return Cure(tweaks, self.trials.cell(tweaks), time, ratio, self._lines_work.get(tweaks, {}))

    def _latency(self, tweaks: Tweaked) -> float | None:
        """A stored run was timed on another day, and counts only where there is no other."""
        runs = self.trials.runs(tweaks)
        times = list(filter(None, map(latency, [cell for cell in runs if not cell.reused] or runs)))
        return statistics.median(times) if times else None


def _slow_ones_last(cures: list[Cure]) -> list[Cure]:
    """A lower precision sets no pace, as it is less exact."""
    exact = [cure for cure in cures if cure.tweaks[0].value != "fp16"]
    fastest = min((cure.latency_ms for cure in exact if cure.latency_ms), default=0)
    effect = Effect.of(choose_metric("latency"), None, on_gpu=all(cure.cell.gpu for cure in cures))
    return sorted(cures, key=lambda cure: bool(fastest) and effect.separates(fastest, cure.latency_ms or 0))
