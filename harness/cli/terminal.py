"""What a command prints when it has ended: tables, and then its answer."""

import contextlib
import itertools
import shutil
import sys
import textwrap
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from harness.cli.progress import COLOURS
from harness.formats.errors import InputError
from harness.formats.groups import group_by
from harness.formats.outcomes import UNTESTED
from harness.formats.results import Answer, Cell, Finding, LayerTrace, Results, Upgrade
from harness.formats.text import one_line, printable
from harness.formats.variants import variant_label
from harness.report.baseline_lines import baseline_changes
from harness.report.grid import by_reason
from harness.report.stacks import cell_name, subject_name, with_out
from harness.report.strip import strip_of
from harness.report.summary import caveats, is_unexpected_pass, summarise_run, tally
from harness.report.wording import format_distance, format_ratio, render, word_answer
from harness.store.results_file import read_results

ENDING_LINES, ENDING_COLUMNS = 12, 80
_LARGEST_GRID = 600
_LONGEST_LIST = 20
_LONGEST_WORD = 16


def print_table(headers: Sequence[str], rows: Sequence[Sequence[str | Text]]) -> None:
    def column(header: str, *values: str | Text) -> Column:
        # Where the width is short, a column of single words keeps its room and those of sentences wrap.
        is_narrow = all(len(line) <= _LONGEST_WORD for line in (*header.splitlines(), *values))
        return Column(Text(header), overflow="fold", no_wrap=is_narrow)

    columns = itertools.starmap(column, zip(headers, *rows, strict=True))
    table = Table(*columns, box=None, pad_edge=False, header_style="bold")
    for row in rows:
        table.add_row(*(Text(one_line(value, 600)) if isinstance(value, str) else value for value in row))
    Console(width=_width()).print(table)


def print_plan(results: Results, downloads: Sequence[str]) -> None:
    _print_cells(results.cells)
    _print_list([f"to fetch: {what}" for what in downloads])
    print_answer(word_answer("plan", cells=results.cells, downloads=downloads))


def _print_cells(cells: list[Cell]) -> None:
    if len(cells) <= _LARGEST_GRID:
        _print_grid(cells)
    stopped = group_by(filter(_did_not_run, cells), lambda cell: cell.outcome or "would break")
    reasons = ((outcome, *item) for outcome, own in stopped.items() for item in by_reason(own).items())
    _print_list([f"{outcome} ({len(alike)}): {reason}" for outcome, reason, alike in reasons])


def print_results(results: Results, out: Path) -> None:
    """The grid and what did not run, then each case's answer."""
    cells, report = results.cells, Results()
    with contextlib.suppress(InputError):
        report = read_results(out) if any(cell.failed for cell in cells) else report
    cases = summarise_run(results, report)
    _print_cells(cells)
    if not (any(cell.finished for cell in cells) or results.run.unfinished or results.findings):
        print("", _report_line(out), sep="\n")
        return
    _print_list([f"unexpected pass: {cell_name(cell)}" for cell in cells if is_unexpected_pass(cell)])
    _print_list([f"{title}: {len(lines)}" for title, lines in baseline_changes(results).items()])
    _print_list(caveats(results, beside_answers=len(cases) == 1))
    totals = ", ".join(f"{count} {outcome}" for outcome, count in tally(cells).items())
    if len(cases) == 1:
        print_answer(cases[0].answer, totals, out=out)
    else:
        headlines = [f"{case.name}: {case.answer.headline}" for case in cases[:_LONGEST_LIST]]
        more = f"{len(cases) - _LONGEST_LIST} more cases are in the report." if cases[_LONGEST_LIST:] else ""
        _print_ending([], headlines, [more, totals, _report_line(out)])


def print_finding(finding: Finding, out: Path) -> None:
    """What was tried and the command that repeats it, then the answer."""
    print()
    if finding.releases:
        print_table([finding.axis or "", "result", ""], _release_rows(finding))
    else:
        label = attrgetter("variant_label" if finding.search == "workaround" else "environment_label")
        print_table(["tried", "result"], [[label(cell), str(cell.outcome)] for cell in finding.probes])
    for remedy in finding.workarounds:
        print("\n" + render("terminal/remedy.txt", remedy=remedy), end="")
    print(f"\nrepeat: {with_out(finding.command, out)}")
    print_answer(finding, out=out)


def print_upgrade(upgrade: Upgrade, out: Path) -> None:
    """For each variant its outputs and its costs, then the answer."""
    named = {f"{each.case} {variant_label(each.variant)}": each for each in upgrade.comparisons}
    outputs = [
        [
            *(name, each.change, str(each.old_outcome), str(each.new_outcome)),
            *map(format_distance, (each.relative_l2, each.old_relative_l2, each.new_relative_l2)),
        ]
        for name, each in named.items()
    ]
    print()
    print_table(["", "change", "old", "new", "L2 new\nto old", "L2 old\nto ref.", "L2 new\nto ref."], outputs)
    if costs := [
        [name, metric, f"{cost.old:.3g} {cost.unit}", f"{cost.new:.3g} {cost.unit}", format_ratio(cost)]
        for name, each in named.items()
        for metric, cost in each.ratios.items()
    ]:
        print()
        print_table(["", "cost", "old", "new", "new over old"], costs)
    print_answer(upgrade, out=out)


def print_trace(trace: LayerTrace, out: Path) -> None:
    from harness.report.layers import tables

    for headers, *rows in tables(trace):
        print()
        print_table(headers, rows)
    print_answer(trace, out=out)


def _report_line(out: Path) -> str:
    return f"report: {out / 'index.html'}"


def print_answer(answer: Answer, *last: str, out: Path | None = None, stderr: bool = False) -> None:
    """How a command ends. `last` are further lines, and `out` is the report that it wrote."""
    headline = answer.headline + (f" ({answer.evidence})" if answer.evidence else "")
    command = answer.next_command and f"next: {with_out(answer.next_command, out)}"
    last = (*last, _report_line(out)) if out else last
    details = [f"- {line}" for line in answer.details]
    _print_ending([headline, answer.advice], details, [command, *last], stderr=stderr)


def print_text(text: str, answer: Answer) -> None:
    """For text that opens with its answer. Where that would scroll away, it closes with it too."""
    print(text.rstrip())
    if sum(len(_wrap(line)) or 1 for line in text.rstrip().splitlines()) > ENDING_LINES:
        print_answer(answer)


def _print_ending(head: list[str], body: list[str], foot: list[str], *, stderr: bool = False) -> None:
    """In half a screen. What of the body does not fit goes above it, with the rest of the evidence."""
    head, body = ([one_line(line, 1200) for line in part if line] for part in (head, body))
    foot = [printable(line) for line in foot if line]
    room = ENDING_LINES - sum(len(_wrap(line)) for line in head + foot)
    kept = sum(height <= room for height in itertools.accumulate(len(_wrap(line)) for line in body))
    console = Console(stderr=stderr, soft_wrap=True)

    def show(lines: list[str], style: str = "") -> None:
        for line in lines:
            console.print(Text("\n".join(_wrap(line)) if console.is_terminal else line, style))

    show(["", *body[kept:]] if body[kept:] else [])
    console.print()
    show(head[:1], "bold")
    show(head[1:] + body[:kept])
    # A command or a path is not broken, so that it can be copied.
    for line in foot:
        console.print(Text(line))


def _wrap(line: str) -> list[str]:
    return textwrap.wrap(line, ENDING_COLUMNS, subsequent_indent="  ", break_on_hyphens=False)


def _release_rows(finding: Finding) -> list[list[str]]:
    rows = []
    for state, group in itertools.groupby(strip_of(finding), lambda release: release.state):
        releases = list(group)
        if state == "not_tried" or (state == "untested" and len(releases) > 1):
            rows.append(["...", f"{len(releases)} {state.replace('_', ' ')}", ""])
            continue
        for release in releases:
            value = "" if release.value is None else f" ({release.value:.3g})"
            result = state.replace("other", "another failure") + value
            rows.append([release.version, result, release.tag and f"<- {release.tag}"])
    return rows


def _did_not_run(cell: Cell) -> bool:
    return cell.outcome in UNTESTED or (cell.outcome is None and bool(cell.message))


def _print_list(lines: list[str]) -> None:
    more = [f"and {len(lines) - _LONGEST_LIST} more"] if len(lines) > _LONGEST_LIST else []
    if lines:
        print("\n" + "\n".join(one_line(line, 1200) for line in lines[:_LONGEST_LIST] + more))


def _print_grid(cells: list[Cell]) -> None:
    """Cases down and environments across, in as many blocks as the width takes."""
    columns = group_by(cells, lambda cell: cell.environment_label)
    idle = [label for label, group in columns.items() if all(cell.outcome in UNTESTED for cell in group)]
    shown = [label for label in columns if label not in idle]
    by_subject = group_by(cells, subject_name)
    rows = {name: {cell.environment_label: cell for cell in row} for name, row in by_subject.items()}
    room = _width() - min(max(map(len, rows), default=0), 60)
    while shown:
        widths = [max(*map(len, _header(label).split()), 9) + 2 for label in shown]
        count = max(sum(sum(widths[: end + 1]) <= room for end in range(len(widths))), 1)
        block, shown = shown[:count], shown[count:]
        headers = ["", *map(_header, block)]
        print()
        print_table(headers, [[name, *map(_mark, map(row.get, block))] for name, row in rows.items()])
    if any(cell.failed and cell.expected for cell in cells):
        print("* as the case expects")
    _print_list([f"cannot run here: {'; '.join(idle)}"] if idle else [])


def _header(label: str) -> str:
    return one_line(label, 80).replace("=", "\n", 1).replace(",", "\n")


def _mark(cell: Cell | None) -> Text:
    if cell is None or cell.outcome is None:
        return Text("" if cell is None else "to run")
    star = "*" if cell.failed and cell.expected else ""
    return Text(cell.outcome + star, COLOURS.get(cell.outcome, "red"))


def _width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 160
