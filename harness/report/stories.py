"""What became of a failure across releases, by all the evidence: a run's cells and the searches' probes."""

import itertools
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from harness.formats.environment import flatten
from harness.formats.groups import group_by
from harness.formats.outcomes import Outcome
from harness.formats.results import Cell, Finding, Status
from harness.formats.words import MAX_LISTED, few, join_words, name_of
from harness.report.course import Course, Point, Step, follow
from harness.report.stacks import (
    command_for,
    comparable,
    component,
    is_later,
    order,
    package_of,
    release_name,
    runtime_of,
    version_of,
    was_tested,
)
from harness.report.wording import worth
from harness.verdict.transitions import clearance, failure_key, same_failure, went_past_build

_NOT_FAILING = (Outcome.PASS, Outcome.RAN, Outcome.BUILT)


class Working(NamedTuple):
    """The releases with one outcome that is no failure."""

    outcome: Outcome
    on: str
    routes: tuple[str, ...] = ()
    """Those by which they applied the precision, where the failure took `failing_route`."""
    failing_route: str = ""


@dataclass
class Story:
    """One failure of one variant, across the releases of one runtime on one kind of GPU."""

    track: list[Cell]
    """A cell for each release, oldest first."""
    target: Cell
    bisects: list[Finding]
    """Those of the case that went along a runtime's releases."""

    @cached_property
    def failing(self) -> list[Cell]:
        """A case's `reported` pattern may join failures that releases word differently."""
        is_reported = self.target.reproduced
        return [c for c in self.track if same_failure(c, self.target) or (is_reported and c.reproduced)]

    @property
    def outcome(self) -> Outcome | None:
        """None where the builder failed, so that no engine was loaded."""
        if "build_in" in self.target.variant and not any(map(went_past_build, self.track)):
            return None
        return self.target.outcome if len({cell.outcome for cell in self.failing}) == 1 else Outcome.ERROR

    @cached_property
    def broken_in(self) -> str:
        return releases(self.failing, self.track, named=True)

    @cached_property
    def failing_otherwise(self) -> str:
        followed = set(map(id, self.failing))
        return releases([cell for cell in self.track if cell.failed and id(cell) not in followed], self.track)

    @cached_property
    def working(self) -> list[Working]:
        route, found = self.target.applied.get("route", ""), []
        for outcome, cells in not_failing(self.track):
            routes = sorted({cell.applied.get("route", route) for cell in cells} - {route}) if route else []
            found.append(Working(outcome, releases(cells, self.track), tuple(routes), route))
        return found

    @cached_property
    def search(self) -> Finding | None:
        """The latest bisect that followed this failure."""
        own = (f for f in self.bisects if any(same_failure(p, self.target) and self.has(p) for p in f.probes))
        return max(own, key=lambda finding: finding.finished, default=None)

    def has(self, cell: Cell) -> bool:
        """Whether its track has that cell's place."""
        return track_key(cell) == track_key(self.target) and release_name(cell) in map(
            release_name, self.track
        )

    def fails_on(self, release: Cell) -> bool:
        return any(cell.failed and _release_key(cell) == _release_key(release) for cell in self.track)

    def ends_before(self, release: Cell) -> bool:
        """It has no fix, and was not followed as far as that release."""
        return not self.course.fix and is_later(release, self.course.last_failing.cell)

    def _was_searched(self, cell: Cell) -> bool:
        probes = self.search.probes if self.search else []
        return _release_key(cell) in map(_release_key, probes)

    @cached_property
    def course(self) -> Course:
        followed = set(map(id, self.failing))
        # A release that did not get as far as the failure says nothing about it.
        telling = [cell for cell in self.track if cell.failed or clearance(cell, self.target)]
        points = [Point(release_name(cell), cell, cell.failed, id(cell) in followed) for cell in telling]
        is_confirmed = self.search and self.search.status is not Status.INCONCLUSIVE
        may_be_luck = any(cell.outcome is Outcome.FLAKY for cell in self.failing) and not is_confirmed
        return follow(name_of(runtime_of(self.target)), points, self._step, may_be_luck=may_be_luck)

    def is_beyond(self, finding: Finding) -> bool:
        """Whether it rests on results that this search does not have."""
        own = {(_release_key(probe), probe.failed) for probe in finding.probes if was_tested(probe)}
        return any((_release_key(cell), cell.failed) not in own for cell in self.track)

    @property
    def narrowing_command(self) -> str:
        """The bisect that would tell more of its fix."""
        fix = self.course.fix
        # A release that came out after a search leaves a new range to narrow.
        if not fix or self._was_searched(fix.after.cell) or (fix.is_exact and not self.course.may_be_luck):
            return ""
        return command_for(
            "bisect", fix.before.cell if fix.before.has_fault else self.failing[-1], fix.after.cell
        )

    @property
    def spans_releases(self) -> bool:
        return is_later(self.track[-1], self.track[0]) and not self.target.built_with

    def _step(self, before: Point, after: Point) -> Step | None:
        pair = _release_key(before.cell), _release_key(after.cell)
        is_exact = any(pair in _neighbours(finding) for finding in self.bisects)
        # An engine belongs to its builder's release: a newer runtime is no more likely to load it.
        has_order = (is_exact or is_later(after.cell, before.cell)) and not after.cell.built_with
        return Step(before, after, is_exact) if has_order else None


def goes_along_releases(finding: Finding) -> bool:
    """Whether its probes are the case as a run has it, in releases that have an order."""
    axes = {"ngc", *map(package_of, finding.probes)}
    return finding.search == "bisect" and not finding.metric and finding.axis in axes


def evidence_of(finding: Finding) -> list[Cell]:
    """Other searches change the case or mix stacks, so only one cell with their failure counts."""
    tested = [cell for cell in finding.probes if was_tested(cell) and cell.variant == finding.variant]
    if goes_along_releases(finding):
        return tested
    followed = finding.target and finding.target.signature
    return sorted(tested, key=lambda cell: (not cell.failed, cell.signature != followed))[:1]


def tracks_of(tested: Iterable[Cell]) -> list[list[Cell]]:
    """For each variant, runtime and GPU, a cell for each release. One failure outweighs any passes."""

    def weight(cell: Cell) -> tuple[object, ...]:
        return cell.failed, cell.reproduced, went_past_build(cell), cell.finished or ""

    by_track = group_by(tested, track_key).values()
    tracks = ([max(same, key=weight) for same in group_by(each, release_name).values()] for each in by_track)
    parts = (sorted(part, key=order) for track in tracks for part in comparable(track))
    return sorted(parts, key=lambda track: order(track[0])[:2])


def stories_of(
    tracks: list[list[Cell]], bisects: list[Finding], asked: Container[str], failure: str | None = None
) -> list[Story]:
    """One for each track with a failure, or with that failure. The first is the one to lead with.

    `asked` are the failures that a run showed or a search followed, unlike those that it met on its way.
    """
    stories = []
    for track in tracks:
        if failures := [cell for cell in track if cell.failed and failure in (None, failure_key(cell))]:
            # The reported error, or else the newest release's: an old refusal must not hide it.
            target = max(reversed(failures), key=lambda cell: (cell.reproduced, failure_key(cell) in asked))
            stories.append(Story(track, target, bisects))
    stories.sort(key=lambda story: not story.target.reproduced)
    peers = group_by(stories, lambda story: (story.target.reproduced, runtime_of(story.target))).values()
    return [story for group in peers for story in _worst_first(group)]


def _worst_first(peers: list[Story]) -> list[Story]:
    """Of one runtime's variants and GPUs, so that none is known to belie a fix in the headline."""
    cures = [fix.after.cell for story in peers if (fix := story.course.lasting_fix)]

    def how_bad(story: Story) -> tuple[object, ...]:
        if fix := story.course.fix:
            return int(not story.course.is_cured), order(fix.after.cell)[3:]
        return -1 if any(map(story.ends_before, cures)) else 2, story.spans_releases

    def since(story: Story) -> tuple[object, ...]:
        return order(story.course.arrival.before.cell)[3:] if story.course.arrival else ()

    return sorted(sorted(peers, key=since), key=how_bad, reverse=True)


def track_key(cell: Cell) -> tuple[str, str, str | None]:
    return cell.variant_label, runtime_of(cell), cell.gpu


def _release_key(cell: Cell) -> tuple[object, ...]:
    return runtime_of(cell), version_of(cell), cell.environment.get("ngc")


def _neighbours(bisect: Finding) -> set[tuple[object, object]]:
    """The pairs of releases that it tried, with none between them."""
    tried = probes_by_release(bisect)
    pairs = itertools.pairwise(tried.get(release.version) for release in bisect.releases)
    return {(_release_key(one), _release_key(other)) for one, other in pairs if one and other}


def probes_by_release(finding: Finding) -> dict[str, Cell]:
    def release(probe: Cell, axis: str) -> str:
        asked = flatten(probe.environment)
        return asked.get(axis) or asked.get(f"packages.{axis}") or component(probe, axis)

    return {release(probe, finding.axis or ""): probe for probe in finding.probes if was_tested(probe)}


def not_failing(cells: list[Cell]) -> list[tuple[Outcome, list[Cell]]]:
    by_outcome = group_by(cells, worth)
    return [(outcome, by_outcome[outcome]) for outcome in _NOT_FAILING if outcome in by_outcome]


def releases(cells: list[Cell], track: list[Cell], *, named: bool = False) -> str:
    """A span stands for many releases only if none of those tested within it did otherwise."""
    names = list(dict.fromkeys(map(release_name, cells)))
    runtime = f"{name_of(runtime_of(cells[0]))} ".lstrip() if named else ""
    if len(names) <= MAX_LISTED:
        return runtime + join_words(names)
    tested = list(dict.fromkeys(map(release_name, track)))
    is_span = tested.index(names[-1]) - tested.index(names[0]) == len(names) - 1
    if is_span and is_later(cells[-1], cells[0]):
        return f"{runtime}{names[0]} to {names[-1]} ({len(names)} tested)"
    return runtime + few(names)
