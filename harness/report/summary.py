"""The answer for each case, and what a reader must know before trusting it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from harness.formats.groups import group_by
from harness.formats.outcomes import UNTESTED, WORKING, Outcome, Reason, Reference, Stage
from harness.formats.results import (
    Answer,
    CaseComparison,
    CaseInfo,
    Cell,
    Finding,
    Results,
    ShapeResult,
    Status,
)
from harness.formats.text import first_line
from harness.formats.words import few
from harness.report.contradictions import contradiction
from harness.report.course import Course, searched_course
from harness.report.stacks import (
    cell_name,
    command_for,
    describe,
    order,
    other_settings,
    package_of,
    runtime_of,
    stack_name,
    subject_name,
    version_of,
    was_tested,
)
from harness.report.stories import (
    Story,
    evidence_of,
    goes_along_releases,
    not_failing,
    probes_by_release,
    releases,
    stories_of,
    track_key,
    tracks_of,
)
from harness.report.wording import sentences, settings_name, word_answer, worth
from harness.verdict.transitions import failure_key, went_past_build


class Told(NamedTuple):
    story: Story
    scope: str
    """Its variants and its GPU, where those tell it from the rest."""
    broken_in: str


class Setback(NamedTuple):
    """What `compare` found to be worse."""

    found: CaseComparison
    old: Cell
    new: Cell


@dataclass
class CaseSummary:
    """All that a report knows of one case, or of one of its failures."""

    name: str
    info: CaseInfo
    cells: list[Cell]
    findings: list[Finding]
    """Those of the case as it is now, oldest first."""
    setback: Setback | None = None
    failure: str | None = None
    """The `failure_key` to answer for, in place of the one that matters most."""

    @cached_property
    def tracks(self) -> list[list[Cell]]:
        probes = (cell for finding in self.findings for cell in evidence_of(finding))
        return tracks_of([*filter(was_tested, self.cells), *probes])

    @cached_property
    def tested(self) -> list[Cell]:
        return [cell for track in self.tracks for cell in track]

    @cached_property
    def stories(self) -> list[Story]:
        asked = {failure_key(cell) for cell in self.cells if cell.failed}
        asked |= {each.target.signature or "" for each in self.findings if each.target}
        return stories_of(self.tracks, list(filter(goes_along_releases, self.findings)), asked, self.failure)

    @property
    def lead(self) -> Story | None:
        return self.stories[0] if self.stories else None

    @cached_property
    def told(self) -> list[Told]:
        """Variants with one story are joined, and so are runtimes on which the same ones only ever fail."""
        variants = {cell.variant_label for cell in self.tested}

        def gist(story: Story) -> tuple[object, ...]:
            told = (story.outcome, story.broken_in, story.failing_otherwise, *story.working)
            return story.target.gpu, story.target.reproduced, *told

        def scope(alike: list[Story]) -> str:
            names = [settings_name(s.target.variant) for s in alike] if len(alike) < len(variants) else []
            return " on ".join(filter(None, (few(names), self._telling_gpu(alike[0].target))))

        def kin(told: Told) -> object:
            story = told.story
            is_all_failing = len(story.failing) == len(story.track)
            return (told.scope, story.outcome, story.target.reproduced) if is_all_failing else id(story)

        by_story = group_by(self.stories, gist).values()
        joined = group_by((Told(each[0], scope(each), each[0].broken_in) for each in by_story), kin).values()
        return [each[0]._replace(broken_in="; ".join(told.broken_in for told in each)) for each in joined]

    def _telling_gpu(self, cell: Cell) -> str | None:
        """Its GPU, if its runtime was tested on another too."""
        others = (track[0] for track in self.tracks if runtime_of(track[0]) == runtime_of(cell))
        return cell.gpu if any(other.gpu != cell.gpu for other in others) else None

    @cached_property
    def answer(self) -> Answer:
        other = self.other_search
        answer = word_answer(
            "case",
            case=self,
            other=other,
            control=self._control(),
            rejected=[cell for cell in self.tested if cell.reference is Reference.REJECTED],
            homebound=self._homebound(),
            controls=self._controls(),
            fails_there=[self._difference(story) for story in self._doubters(Story.fails_on)],
            untried_there=[self._difference(story) for story in self._doubters(Story.ends_before)],
            asides=[each for each in self.findings if not goes_along_releases(each) and each is not other],
            **self._untested(),
        )
        if other:
            return answer.replace(evidence=other.evidence, next_command=other.next_command)
        answer.evidence = "measured" if self.tested else None
        answer.next_command = self._next_command() if self.lead else ""
        return answer

    @property
    def failures(self) -> dict[str, Cell]:
        """By `failure_key`, a cell that has it."""
        return {failure_key(cell): cell for cell in self.tested if cell.failed}

    def about(self, failure: str) -> "CaseSummary":
        narrowed = replace(self, failure=failure)
        narrowed.tracks = self.tracks
        return narrowed

    @property
    def is_unseen(self) -> bool:
        """The case names an error, and no cell showed it."""
        return bool(
            self.info.reported and not self.failure and not (self.lead and self.lead.target.reproduced)
        )

    @property
    def is_invalid(self) -> bool:
        """The reference rejects the model too, and no release was seen to do better."""
        cells = self.lead.failing if self.lead else self.tested
        is_cured = self.lead and self.lead.course.fixes
        return any(cell.reference is Reference.REJECTED for cell in cells) and not is_cured

    @cached_property
    def other_search(self) -> Finding | None:
        """One that answers where the runtime's releases do not: along a library, say, or by speed."""
        if self.lead and (self.lead.course.fixes or self.is_invalid):
            return None
        others = [each for each in self.findings if each.headline and not goes_along_releases(each)]
        others = [each for each in others if not self.belying(each)]
        if self.lead:
            # The cure of one failure must not stand for another.
            own = set(map(failure_key, self.lead.failing))
            others = [f for f in others if (f.target.signature in own if f.target else not self.failure)]
        if self.cells or any(map(goes_along_releases, self.findings)):
            others = [f for f in others if f.status is Status.FOUND and f.search != "workaround"]
            others = [each for each in others if not (each.metric and self.lead)]
        return others[-1] if others else None

    def belying(self, finding: Finding) -> Cell | None:
        """A later result for which the search's answer is withdrawn."""
        return contradiction(finding, self.cells)

    @cached_property
    def other_course(self) -> Course | None:
        other = self.other_search
        return searched_course(other, probes_by_release(other)) if other else None

    def _doubters(self, doubts: Callable[[Story, Cell], bool]) -> list[Story]:
        """The other stories that cast a doubt on the release that the lead advises."""
        advised = self.lead and self.lead.course.advised
        return [story for story in self.stories[1:] if advised and doubts(story, advised.cell)]

    def _difference(self, story: Story) -> str:
        """What sets it apart from the lead."""
        own, lead = story.target, self.stories[0].target
        variant = settings_name(own.variant) if own.variant != lead.variant else None
        parts = (variant, own.gpu if own.gpu != lead.gpu else None)
        return " on ".join(filter(None, parts)) or describe(other_settings(own)) or "the usual libraries"

    def _homebound(self) -> str:
        """The releases of a builder-by-runtime grid that works on its diagonal and fails everywhere else."""
        tested = sorted(self.tested, key=order)
        at_home = group_by(tested, lambda cell: cell.built_with.get(package_of(cell)) == version_of(cell))
        is_homebound = (
            len(at_home) == 2
            and len(set(map(runtime_of, tested))) == 1
            and all(cell.outcome in WORKING for cell in at_home[True])
            and all(cell.built_with and cell.failed and went_past_build(cell) for cell in at_home[False])
        )
        return releases(tested, tested, named=True) if is_homebound else ""

    def _healthy(self) -> list[Cell]:
        """Where nothing fails: with a failure, only for the variant that has it."""
        healthy = [cell for track in self.tracks if not any(c.failed for c in track) for cell in track]
        return [cell for cell in healthy if not self.lead or cell.variant == self.lead.target.variant]

    def _control(self) -> Cell | None:
        """The newest other stack that passes on the lead's GPU. Another runtime on the CPU is no way out."""
        if not (lead := self.lead):
            return None
        beside = [c for c in self.tested if track_key(c) == track_key(lead.target) and not lead.has(c)]
        others = beside or [cell for cell in self._healthy() if cell.gpu and cell.gpu == lead.target.gpu]
        return max((cell for cell in others if worth(cell) is Outcome.PASS), key=order, default=None)

    def _controls(self) -> dict[Outcome, list[str]]:
        healthy = self._healthy()
        found: dict[Outcome, list[str]] = {}
        places = group_by(sorted(healthy, key=order), lambda c: (runtime_of(c), self._telling_gpu(c)))
        for (_, gpu), cells in places.items():
            for outcome, alike in not_failing(cells):
                place = releases(alike, cells, named=True) + (f" with {gpu}" if gpu else "")
                found.setdefault(outcome, []).append(place)
        best_first = [(outcome, found[outcome]) for outcome in Outcome if outcome in found]
        return dict(best_first[:1] if self.lead else best_first)

    @cached_property
    def shapes(self) -> list[ShapeResult]:
        """The runs of inference on which the answer rests."""
        own = _inferred(self.lead.track if self.lead else self.tested)
        return own or [shape for shape in _inferred(self.tested) if shape.made_up]

    @property
    def working_variants(self) -> list[str]:
        """The others that pass on the very stack on which the lead fails."""
        place = (stack_name(self.lead.target), self.lead.target.gpu) if self.lead else None
        passing = (cell for cell in self.tested if worth(cell) is Outcome.PASS)
        return [settings_name(cell.variant) for cell in passing if (stack_name(cell), cell.gpu) == place]

    def _untested(self) -> dict[str, object]:
        """What did not run, since the answer may lie there: single variants, and whole stacks."""
        done = {(cell.variant_label, stack_name(cell)) for cell in self.tested}
        covered = {stack for _, stack in done} | {c.environment_label for c in self.cells if was_tested(c)}
        missed = [c for c in self.cells if not was_tested(c) and (c.variant_label, stack_name(c)) not in done]
        split = group_by(missed, lambda c: not covered.isdisjoint((stack_name(c), c.environment_label)))
        absent = split.get(False, []) if self.cells else [c for f in self.findings for c in f.probes[:1]]
        absent = [cell for cell in absent if not was_tested(cell)]
        return {
            "gaps": split.get(True, []),
            "absent": absent,
            "reasons": [reason for reason, _ in Counter(map(reason_of, absent)).most_common()],
        }

    def _next_command(self) -> str:
        story = self.stories[0]
        course, last = story.course, story.failing[-1]
        if self.is_invalid or "build_in" in last.variant:
            return ""
        if course.fix:
            untried = (each for each in self._doubters(Story.ends_before) if not each.search)
            bisects = (command_for("bisect", each.failing[-1]) for each in untried)
            return story.narrowing_command or next(bisects, "")
        if not story.search:
            return command_for("bisect", last)
        is_tried = any(each.search == "workaround" for each in self.findings)
        return "" if is_tried else command_for("workaround", last)


def _inferred(cells: list[Cell]) -> list[ShapeResult]:
    return [shape for cell in cells for shape in cell.shapes if shape.outcome not in UNTESTED]


def summarise(results: Results) -> list[CaseSummary]:
    """For each case, those with a failure first."""
    # A result of the case as it was, beside one of the case as it is, would look like a fix.
    cells = group_by((_as_untested(cell, results) for cell in results.cells), lambda cell: cell.case)
    findings = group_by(sorted(results.findings, key=lambda each: each.finished), lambda each: each.case)
    summaries, setbacks = [], _setbacks(results)
    for name in cells | findings:
        current = [finding for finding in findings.get(name, []) if not results.is_outdated(finding)]
        own = cells.get(name, [])
        if not (own or current):
            own = [_as_changed(cell) for cell in findings[name][-1].probes[:1]]
        info = results.run.cases.get(name, CaseInfo())
        summaries.append(CaseSummary(name, info, own, current, setbacks.get(name)))
    return sorted(
        summaries,
        key=lambda each: (not each.lead, not (each.lead and each.lead.target.reproduced), not each.setback),
    )


def summarise_run(run: Results, report: Results) -> list[CaseSummary]:
    """For the run's own cases. A variant that failed is answered by all that the report has of it."""
    failing, own = {subject_name(cell) for cell in run.cells if cell.failed}, {cell.id for cell in run.cells}
    earlier = [cell for cell in report.cells if subject_name(cell) in failing and cell.id not in own]
    earlier = [cell for cell in earlier if was_tested(cell) and not report.is_outdated(cell)]
    cases = summarise(run.replace(cells=[*run.cells, *earlier]))
    return [case for case in cases if case.cells or case.name in run.run.cases] or cases


def _setbacks(results: Results) -> dict[str, Setback]:
    """By case, the latest that no failure shows."""
    cells = {cell.id: cell for cell in results.cells if not cell.failed}
    return {
        each.case: Setback(each, cells[each.old_cell], cells[each.new_cell])
        for upgrade in reversed(results.current_upgrades)
        for each in upgrade.comparisons
        if each.is_worse and cells.keys() >= {each.old_cell, each.new_cell}
    }


def reason_of(cell: Cell) -> str:
    """Why it did not run, in its first sentence."""
    return first_line(cell.message.partition(". ")[0], 120).rstrip(".")


def _as_changed(cell: Cell) -> Cell:
    return cell.replace(outcome=None, message="the case has changed since")


def _as_untested(cell: Cell, results: Results) -> Cell:
    if results.is_outdated(cell):
        return _as_changed(cell)
    if cell.outcome is None and cell.id in results.run.unfinished:
        return cell.replace(message="the run is unfinished")
    return cell


def caveats(results: Results, *, beside_answers: bool = False, as_banner: bool = False) -> list[str]:
    """A case's whole answer already says which data it ran on. A banner is no place for what is as asked."""
    cells = results.cells
    return sentences(
        "caveats",
        results=results,
        due=[cell_name(cell) for cell in cells if cell.id in results.run.unfinished],
        runtimes={runtime_of(cell) for cell in cells if was_tested(cell)},
        tells_of_gpu=not as_banner or any(runtime_of(cell) not in ("onnxruntime", "") for cell in cells),
        used_gpu=any(cell.gpu and went_past_build(cell) and cell.stage is not Stage.LOAD for cell in cells),
        outcomes=Counter(cell.outcome for cell in cells),
        made_up={} if beside_answers else _made_up_shapes(cells),
        unused={cell.case: cell.unused_data for cell in cells if cell.unused_data},
        unproven={cell.case: cell.reasons[Reason.MADE_UP_INPUTS] for cell in cells if cell.is_unproven},
        leaks=group_by((cell for cell in cells if cell.leak), lambda cell: cell.case),
        surprises=sum(map(is_unexpected_pass, cells)),
        outdated=sum(map(results.is_outdated, cells)),
    )


def _made_up_shapes(cells: list[Cell]) -> dict[str, list[ShapeResult]]:
    """By case, the runs of inference on made-up data."""
    by_case = group_by(cells, lambda cell: cell.case).items()
    return {
        case: made for case, own in by_case if (made := [each for each in _inferred(own) if each.made_up])
    }


def is_unexpected_pass(cell: Cell) -> bool:
    return cell.expected is False and was_tested(cell) and not cell.failed


def tally(cells: Iterable[Cell]) -> dict[Outcome, int]:
    """The outcomes that occur, in their usual order."""
    counts = Counter(cell.outcome for cell in cells)
    return {outcome: counts[outcome] for outcome in Outcome if counts[outcome]}
