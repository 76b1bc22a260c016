"""The changes since a baseline, as the lines that a report shows."""

from typing import NamedTuple

from harness.formats.environment import environment_label
from harness.formats.results import Cell, CellChange, Results
from harness.formats.runtimes import RUNTIME_PACKAGES
from harness.formats.text import first_line
from harness.formats.variants import variant_label
from harness.report.stacks import package_of, place_name, subject_name
from harness.report.wording import sentences

_WORST_FIRST = (
    *("new_failures", "changed_signature", "no_longer_run", "flaky"),
    *("slower", "no_longer_checked", "fixed", "now_builds"),
)


class ChangeLine(NamedTuple):
    id: str | None
    subject: str
    place: str
    change: str
    message: str


def baseline_changes(results: Results) -> dict[str, list[ChangeLine]]:
    """The changes since the baseline under their titles, the worst first."""
    cells = {cell.id: cell for cell in results.cells}
    return {
        key.replace("_", " ").capitalize(): [_line(change, cells.get(change.id)) for change in changes]
        for key in _WORST_FIRST
        if (changes := getattr(results.baseline, key, None))
    }


def _line(change: CellChange, cell: Cell | None) -> ChangeLine:
    packages = [package_of(cell)] if cell else RUNTIME_PACKAGES
    version = next((change.versions[key] for key in packages if key in change.versions), None)
    (told,) = sentences("baseline", change=change, cell=cell, version=version)
    if cell is None:
        subject = f"{change.case} {variant_label(change.variant)}".strip()
        place = environment_label(change.environment) + (f" on {change.gpu}" if change.gpu else "")
        return ChangeLine(None, subject, place, told, "")
    return ChangeLine(cell.id, subject_name(cell), place_name(cell), told, first_line(cell.message))
