"""Later results that belie a search along a library, or among components.

A search along a runtime's releases needs none of this: `stories.py` tells it together with all other results.
"""

from collections.abc import Iterable

from harness.formats.environment import flatten
from harness.formats.results import Cell, Finding
from harness.formats.versions import agree, version_key
from harness.report.stacks import was_tested
from harness.report.stories import goes_along_releases, probes_by_release, track_key


def contradiction(finding: Finding, cells: Iterable[Cell]) -> Cell | None:
    """A cell that has failed since, where the search found or presumed that the case works."""
    if finding.search == "workaround" or finding.metric or goes_along_releases(finding):
        return None
    later = (cell for cell in cells if cell.failed and (cell.finished or "") >= finding.finished)
    return next(
        (cell for cell in later if _was_seen_to_work(cell, finding) or _was_presumed_to(cell, finding)), None
    )


def _was_seen_to_work(cell: Cell, finding: Finding) -> bool:
    return any(was_tested(probe) and not probe.failed and _has_stack(cell, probe) for probe in finding.probes)


def _was_presumed_to(cell: Cell, finding: Finding) -> bool:
    """The fault is on a release that follows one which worked, and the next that was tried works too."""
    if not (finding.axis and finding.target and cell.signature == finding.target.signature):
        return False
    own = version_key(_setting(cell, finding.axis))
    tried = sorted(probes_by_release(finding).items(), key=lambda item: version_key(item[0]))
    before = [probe for release, probe in tried if version_key(release) < own]
    if not before or any(probe.failed for _, probe in tried[len(before) - 1 : len(before) + 1]):
        return False
    return _has_stack(cell, before[-1], but=finding.axis)


def _has_stack(cell: Cell, probe: Cell, but: str = "") -> bool:
    """In all that was asked of either. One may have been given by name what the other has by default."""
    asked = {key.removeprefix("packages.") for each in (cell, probe) for key in flatten(each.environment)}
    pairs = [(_setting(cell, key), _setting(probe, key)) for key in asked - {"runtime", "gpu", but}]
    return track_key(cell) == track_key(probe) and all(
        one == other or (version_key(one) and version_key(other) and agree(one, other))
        for one, other in pairs
    )


def _setting(cell: Cell, key: str) -> str:
    asked = flatten(cell.environment)
    return str(cell.known_versions.get(key) or asked.get(key) or asked.get(f"packages.{key}") or "")
