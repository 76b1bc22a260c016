"""When two cases, two cells or two searches are the same one."""

import itertools
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any, TypeVar

from harness.formats.files import digest
from harness.formats.results import CaseInfo, Cell, CellChange, Finding, LayerTrace, Upgrade

_Dated = TypeVar("_Dated", Upgrade, LayerTrace)

UNKNOWN_CELLS = "*"
"""In place of the ids that an unfinished run of the first release did not record."""

_SCOPE_FLAGS = ("--from", "--to", "--good")


def cell_id(case: str, variant: Mapping[str, str], environment: Mapping[str, Any], gpu: str | None) -> str:
    # A report spells the home folder `~`, and its commands must come back to the same cell.
    asked = {key: os.path.expanduser(v) if isinstance(v, str) else v for key, v in environment.items()}
    return digest(case, variant, asked, gpu)[:12]


def request_key(cell: Cell | CellChange) -> str:
    """Equal for cells of one case, variant and environment as asked for, whatever the GPU."""
    return digest(cell.case, cell.variant, cell.environment)


def question(finding: Finding) -> str:
    """Equal for searches of which the later answers for the earlier."""
    try:
        words = shlex.split(finding.command)
    except ValueError:
        words = []
    scope = {flag: value for flag, value in itertools.pairwise(words) if flag in _SCOPE_FLAGS}
    gpus = sorted({probe.gpu for probe in finding.probes if probe.gpu})
    subject = (finding.case, finding.variant, finding.environment)
    return digest(finding.search, subject, finding.axis, finding.metric, scope, gpus)


def latest_upgrades(upgrades: Iterable[Upgrade]) -> list[Upgrade]:
    """The last for each pair of stacks and set of variants, oldest first."""
    return _latest(upgrades, lambda each: digest(each.old, sorted(each.cell_ids)))


def latest_traces(traces: Iterable[LayerTrace]) -> list[LayerTrace]:
    """The last for each variant and its stacks, oldest first."""
    return _latest(traces, lambda each: digest(each.case, each.variant, each.cell, each.good))


def _latest(answers: Iterable[_Dated], key: Callable[[_Dated], str]) -> list[_Dated]:
    latest = {key(each): each for each in sorted(answers, key=lambda each: each.finished)}
    return sorted(latest.values(), key=lambda each: each.finished)


def name_cases(
    new: Mapping[str, CaseInfo], known: Mapping[str, CaseInfo], *, by_place: bool = True
) -> dict[str, str]:
    """The name that each new case takes in a report that has the known ones.

    A case is a known one if it is in the same place, or has the same content and file name. Any other
    case whose name is taken gets a longer one.
    """
    rules: list[Callable[[str, str], bool]] = [
        lambda mine, theirs: _is_in_place(new[mine], known[theirs]) and _is_copy(new[mine], known[theirs]),
        lambda mine, theirs: by_place and _is_in_place(new[mine], known[theirs]),
        lambda mine, theirs: mine == theirs and _may_be_equal(new[mine], known[theirs]),
        lambda mine, theirs: _is_copy(new[mine], known[theirs]),
    ]
    names: dict[str, str] = {}
    free = dict(known)
    for rule in rules:
        for mine in (name for name in new if name not in names):
            if match := next((theirs for theirs in free if rule(mine, theirs)), None):
                names[mine] = match
                del free[match]
    names |= {name: name for name in new if name not in names and name not in known}
    for mine in (name for name in new if name not in names):
        choices = itertools.chain([new[mine].path], (f"{mine}-{number}" for number in itertools.count(2)))
        taken = {"", *known, *names.values()}
        names[mine] = next(choice for choice in choices if choice not in taken)
    return names


def _is_in_place(one: CaseInfo, other: CaseInfo) -> bool:
    return not set(one.place).isdisjoint(other.place)


def _may_be_equal(one: CaseInfo, other: CaseInfo) -> bool:
    """The first release recorded no content, so its cases are known by name alone."""
    return one.digest == other.digest or not (one.digest and other.digest)


def _is_copy(one: CaseInfo, other: CaseInfo) -> bool:
    is_alike = PurePosixPath(one.path).name == PurePosixPath(other.path).name
    return bool(one.digest) and one.digest == other.digest and is_alike
