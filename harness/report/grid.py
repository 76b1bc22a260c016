"""Lay cells out as variants against environments, and mark where the outcome changes."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import groupby

from harness.formats.environment import LIBRARIES
from harness.formats.groups import group_by
from harness.formats.outcomes import Outcome
from harness.formats.results import Cell, Direction
from harness.formats.variants import variant_label
from harness.formats.words import count, name_of
from harness.report import stacks
from harness.report.stacks import runtime_of, stack_name, version_of, was_tested
from harness.report.wording import change_tag
from harness.verdict.transitions import clearance, direction

RowKey = tuple[str, str]
Slot = tuple[Cell | None, str | None]
_VERSION = re.compile(r"(\d+(?:\.\d+)+)")
_DEPTHS = (Outcome.BUILT, Outcome.RAN, Outcome.PASS)


@dataclass
class Column:
    """One environment on one kind of GPU. Its heading is read from `first`."""

    first: Cell
    cells: dict[RowKey, Cell] = field(default_factory=dict)

    @property
    def runtime(self) -> str:
        return name_of(runtime_of(self.first)) or "Other"

    @property
    def version(self) -> str:
        return version_of(self.first)

    @property
    def is_tested(self) -> bool:
        return was_tested(self.first)

    @property
    def facts(self) -> list[str]:
        libraries = {key: stacks.component(self.first, key) for key in LIBRARIES}
        settings = stacks.other_settings(self.first)
        if "cublas" not in settings:
            del libraries["cublas"]
        # A column in which nothing ran should take little room.
        known = {
            key: version if self.is_tested or key in settings else ".".join(version.split(".")[:2])
            for key, version in libraries.items()
            if version
        }
        return [f"{name_of(key)} {value}" for key, value in (settings | known).items()]

    @property
    def device(self) -> str:
        if self.first.gpu or not self.is_tested:
            return self.first.gpu or ""
        return "CPU" if runtime_of(self.first) == "onnxruntime" else "no GPU"

    def takes(self, cell: Cell) -> bool:
        if _row_key(cell) in self.cells:
            return False
        if not was_tested(cell):
            return cell.gpu in (None, self.first.gpu)
        return (cell.gpu, version_of(cell)) == (self.first.gpu, self.version)


@dataclass(frozen=True)
class Row:
    case: str
    variant: str
    slots: list[Slot]
    """For each column, its cell and how that differs from the tested one to its left."""


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    rows: list[Row]

    @property
    def runtimes(self) -> list[tuple[str, int]]:
        """Each runtime with the number of its columns."""
        return [(name, len(list(run))) for name, run in groupby(c.runtime for c in self.columns)]


def main_grid(cells: list[Cell], outdated: Container[str] = ()) -> Grid:
    return _grid([cell for cell in cells if "build_in" not in cell.variant], outdated)


def without_skipped_stacks(cells: list[Cell]) -> tuple[list[Cell], list[Cell]]:
    """The cells to show, and apart from them those of environments in which every cell was skipped."""
    live = {cell.environment_label for cell in cells if cell.outcome is not Outcome.SKIPPED}
    parts = group_by(cells, lambda cell: cell.environment_label in live)
    return parts.get(True, []), parts.get(False, [])


def skip_reasons(cells: list[Cell]) -> dict[str, list[Cell]]:
    """A cell of each stack, under the stack's commonest reason."""
    by_stack = group_by(cells, stack_name).values()
    return by_reason([max(group_by(own, lambda cell: cell.message).values(), key=len)[0] for own in by_stack])


def by_reason(cells: list[Cell]) -> dict[str, list[Cell]]:
    """Messages that differ only in versions are one: the newest release's stands for the rest."""
    found = {}
    for alike in group_by(cells, lambda cell: tuple(_VERSION.split(cell.message)[::2])).values():
        reason, others = max(alike, key=stacks.order).message, len({cell.message for cell in alike}) - 1
        found[
            f"{reason.rstrip('.')}. Likewise for {count(others, 'other version')}." if others else reason
        ] = alike
    return found


def builder_grids(cells: list[Cell], outdated: Container[str] = ()) -> dict[str, Grid]:
    """By case, a row for each builder and a column for each environment that loads its engine."""
    by_case = group_by((cell for cell in cells if "build_in" in cell.variant), lambda cell: cell.case)
    return {case: _grid(group, outdated) for case, group in by_case.items()}


def _grid(cells: list[Cell], outdated: Container[str]) -> Grid:
    columns = _columns(cells)
    rows = [
        Row(key[0], _row_label(group), _slots([column.cells.get(key) for column in columns], outdated))
        for of_case in group_by(cells, lambda cell: cell.case).values()
        for key, group in group_by(of_case, _row_key).items()
    ]
    return Grid(columns, rows)


def _columns(cells: list[Cell]) -> list[Column]:
    by_environment: dict[str, list[Column]] = defaultdict(list)
    # Tested cells go first, since they know what was loaded and on which GPU.
    for cell in sorted(cells, key=lambda cell: not was_tested(cell)):
        columns = by_environment[cell.environment_label]
        column = next((column for column in columns if column.takes(cell)), None)
        if column is None:
            columns.append(column := Column(cell))
        column.cells[_row_key(cell)] = cell
    found = [column for columns in by_environment.values() for column in columns]
    gpus = {runtime_of(column.first): column.first.gpu for column in found if column.first.gpu}
    tested = {runtime_of(column.first) for column in found if column.is_tested}

    def place(column: Column) -> tuple[object, ...]:
        runtime = runtime_of(column.first)
        # A skipped release has no GPU, yet belongs between its neighbours.
        gpu = column.first.gpu or (None if column.is_tested else gpus.get(runtime))
        return runtime not in tested, stacks.order(column.first.replace(gpu=gpu))

    return sorted(found, key=place)


def _row_key(cell: Cell) -> RowKey:
    return cell.case, cell.variant_label


def _row_label(cells: list[Cell]) -> str:
    settings = dict(cells[0].variant)
    builder = settings.pop("build_in", None)
    return " · ".join(filter(None, (builder, variant_label(settings))))


def _slots(cells: list[Cell | None], outdated: Container[str]) -> list[Slot]:
    tested = (c for c in cells if c and was_tested(c) and runtime_of(c) and c.id not in outdated)
    changes = {}
    for place in group_by(tested, lambda cell: (runtime_of(cell), cell.gpu)).values():
        lines = {id(cell): line for line, own in enumerate(stacks.comparable(place)) for cell in own}
        for index, cell in enumerate(place):
            left = [each for each in reversed(place[:index]) if _can_compare(each, cell)]
            # An earlier release on a like stack, or else the same release on another.
            like = (each for each in left if lines[id(each)] == lines[id(cell)])
            before = next(like, None) or next((c for c in left if not stacks.have_order(c, cell)), None)
            changes[id(cell)] = _change(before, cell) if before else None
    return [(cell, changes.get(id(cell))) for cell in cells]


def _can_compare(one: Cell, other: Cell) -> bool:
    """A cell that did not get as far as the other's failure may have it too."""
    if one.failed == other.failed:
        return one.failed or _DEPTHS.index(one.outcome) >= _DEPTHS.index(other.outcome)
    return bool(clearance(other, one) if one.failed else clearance(one, other))


def _change(before: Cell, after: Cell) -> str | None:
    change = direction(before, after) if before.failed or after.failed else None
    is_next_release = stacks.is_later(after, before) and "build_in" not in after.variant
    return change and (change_tag(change, after) if is_next_release else Direction.CHANGED)
