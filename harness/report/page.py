"""The report as one offline HTML file. Answers and grids need no script; search and details do."""

import base64
import gzip
import re
from functools import cache, partial
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple

from pydantic_core import to_json

from harness.formats.environment import flatten
from harness.formats.groups import group_by
from harness.formats.outcomes import Stage
from harness.formats.privacy import Mask
from harness.formats.results import CaseInfo, Cell, Finding, Results, ShapeResult
from harness.formats.values import format_shapes
from harness.formats.words import NAMES, name_of
from harness.report import grid, layers, stacks, summary
from harness.report.baseline import excuses
from harness.report.baseline_lines import baseline_changes
from harness.report.logs import log_file, read_excerpt
from harness.report.search_data import as_logged, for_script, knowledge, log_rules
from harness.report.stories import goes_along_releases, probes_by_release
from harness.report.strip import Stop, strip_of
from harness.report.wording import MARKS, render
from harness.verdict.transitions import failure_key

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("dom.js", "logs.js", "search.js", "known.js", "charts.js", "detail.js", "grid.js", "main.js")

# What the script knows of each cell is kept within a size that opens quickly.
LOG_BUDGET = 4_000_000
FAILURE_WEIGHT = 5
"""A failure's log gets this many shares of the budget, and any other log one."""
MAX_SHARE = 4_000
MAX_MESSAGE = 2_000
HISTORY_BUDGET = 50_000
MAX_HISTORY = 60
COMPRESS_ABOVE = 2_000_000

_UNUSED = {"id", "case_digest", "evidence", "shapes", "message", "environment", "runtime", "log"}


class Search(NamedTuple):
    finding: Finding
    probes: dict[str, str]
    """By release, the key of the cell that tried it."""
    is_outdated: bool
    strip: list[Stop]
    is_in_answer: bool


class Row(NamedTuple):
    """An answer on the page: a case's, or that for one of its failures, which only a search brings up."""

    case: summary.CaseSummary
    failure: str | None
    """The one failure that it answers for, if there is just one."""
    source: str
    searches: list[Search]


def render_page(results: Results, out: Path) -> str:
    cells, links = _distinct_cells(results)
    cases = summary.summarise(results)
    searches = group_by(_searches(results, links), lambda search: search.finding.case)
    rows = [row for case in cases for row in _rows(case, searches.get(case.name, []))]
    failed = sorted(
        (item for item in cells.items() if item[1].failed), key=lambda item: stacks.order(item[1])
    )
    failures = group_by(failed, lambda item: failure_key(item[1]))
    encoding, data = _pack(
        {
            "cells": _describe_cells(cells, results, out),
            "links": {link: key for link, key in links.items() if link != key},
            "cases": [(case.name, _about(case.info)) for case in cases],
            "copies": [
                *(render("markdown/case.md", case=row.case) for row in rows),
                *(render("markdown/upgrade.md", upgrade=each) for each in results.current_upgrades),
            ],
            "failures": [
                {"key": key} | seen for key, same in failures.items() if (seen := as_logged(same[0][1]))
            ],
            "logs": log_rules(),
            "marks": MARKS,
            "names": NAMES,
            "stages": list(Stage),
        }
    )
    outdated = {cell.id for cell in results.cells if results.is_outdated(cell)}
    shown, skipped = grid.without_skipped_stacks([c for c in results.cells if "build_in" not in c.variant])
    return render(
        "page/page.html",
        results=results,
        cases=cases,
        rows=rows,
        traces=[(each, layers.chart(each), layers.tables(each)) for each in results.current_traces],
        cell_ids=cells.keys(),
        only_searched=len(cells) - len({cell.id for cell in results.cells}),
        caveats=summary.caveats(results, beside_answers=True, as_banner=True),
        tally=summary.tally(results.cells or cells.values()),
        changes=baseline_changes(results),
        standings=_standings(results),
        grid=grid.main_grid(shown, outdated),
        skipped_grid=grid.main_grid(skipped, outdated),
        skip_reasons=grid.skip_reasons(skipped),
        builder_grids=grid.builder_grids(results.cells, outdated),
        failures=sorted(failures.values(), key=len, reverse=True),
        here=partial(stacks.with_out, out=_shown_folder(out)),
        encoding=encoding,
        data=data,
        knowledge=_packed_knowledge(),
        style=(ASSETS / "page.css").read_text(encoding="utf-8"),
        script="\n".join((ASSETS / name).read_text(encoding="utf-8") for name in SCRIPTS),
    )


def _shown_folder(out: Path) -> Path | None:
    """The report may be sent on, so it names its folder only from the current one."""
    out, here = out.resolve(), Path.cwd()
    return (
        Path(Mask().text(str(out.relative_to(here)))) if here != here.parent and here in out.parents else None
    )


def _link(probe: Cell) -> str:
    """The id is the same in every run. The outcome tells it from a run of that cell that went otherwise."""
    return f"{probe.id}@{probe.outcome}"


def _distinct_cells(results: Results) -> tuple[dict[str, Cell], dict[str, str]]:
    """Each cell once, by key, though a search tried it too; and the key for each probe's link and id."""

    def gist(cell: Cell) -> tuple[object, ...]:
        names = (stacks.subject_name(cell), stacks.place_name(cell))
        return *names, results.is_outdated(cell), cell.outcome, cell.signature

    cells = {cell.id: cell for cell in results.cells}
    links: dict[str, str] = {}
    keys = {gist(cell): key for key, cell in cells.items()}
    for probe in (p for finding in results.findings for p in finding.probes if stacks.was_tested(p)):
        key = keys.setdefault(gist(probe), _link(probe) if probe.id in cells else probe.id)
        cells.setdefault(key, probe)
        links |= {_link(probe): key} | ({} if probe.id in cells else {probe.id: key})
    return cells, links


def _searches(results: Results, links: dict[str, str]) -> list[Search]:
    return [
        Search(
            finding,
            {release: links[_link(probe)] for release, probe in probes_by_release(finding).items()},
            results.is_outdated(finding),
            strip_of(finding),
            goes_along_releases(finding),
        )
        for finding in results.findings
    ]


def _rows(case: summary.CaseSummary, searches: list[Search]) -> list[Row]:
    source = case.info.source if re.match(r"https?://", case.info.source, re.IGNORECASE) else ""
    failures = list(case.failures)
    if len(failures) == 1 and not case.is_unseen:
        return [Row(case, failures[0], source, searches)]
    by_failure = group_by(searches, lambda search: search.finding.target and search.finding.target.signature)
    asides = [Row(case.about(failure), failure, "", by_failure.get(failure, [])) for failure in failures]
    return [Row(case, None, source, searches), *asides]


def _about(info: CaseInfo) -> dict[str, object]:
    return {"title": info.title, "reported": info.reported and for_script(info.reported)}


def _describe_cells(cells: dict[str, Cell], results: Results, out: Path) -> dict[str, Any]:
    logs = {key: path for key, cell in cells.items() if (path := log_file(out, cell))}
    weights = {key: FAILURE_WEIGHT if cells[key].failed else 1 for key in logs}
    share = min(LOG_BUDGET // max(sum(weights.values()), 1), MAX_SHARE)
    runs = max(2, min(HISTORY_BUDGET // max(len(results.history), 1), MAX_HISTORY))
    described, mask, shown = {}, Mask(), _shown_folder(out)
    for key, cell in cells.items():
        described[key] = entry = _describe(cell)
        entry |= {key: stacks.with_out(entry[key], shown) for key in ("rerun", "replay") if entry.get(key)}
        entry["history"] = [
            (past.finished and past.finished[:16], past.outcome, past.version, past.latency_ms)
            for past in results.history.get(key, [])[-runs:]
        ]
        if key in logs:
            entry["log"] = cell.log
            entry["excerpt"] = read_excerpt(logs[key], cell, share * weights[key], mask)
    return described


def _pack(data: dict[str, Any]) -> tuple[str, str]:
    """An encoding, and text that is safe inside a script element. Small pages stay open to grep."""
    text = to_json(data, inf_nan_mode="strings")
    if len(text) > COMPRESS_ABOVE:
        return "gzip", _compress(text)
    return "json", text.decode().replace("<", "\\u003c")


def _compress(text: bytes) -> str:
    return base64.b64encode(gzip.compress(text, compresslevel=4, mtime=0)).decode()


@cache
def _packed_knowledge() -> str:
    return _compress(to_json(knowledge()))


def _describe(cell: Cell) -> dict[str, Any]:
    return cell.model_dump(exclude=_UNUSED, exclude_defaults=True) | {
        "subject": stacks.subject_name(cell),
        "place": stacks.place_name(cell),
        "release": stacks.release_name(cell),
        "runtime": name_of(stacks.runtime_of(cell)),
        "asked": flatten(cell.environment),
        "failed": cell.failed,
        "failure": failure_key(cell) if cell.failed else None,
        "message": cell.message[:MAX_MESSAGE],
        "shapes": [_describe_shape(shape) for shape in cell.shapes],
    }


def _describe_shape(shape: ShapeResult) -> dict[str, Any]:
    described = shape.model_dump(exclude={"inputs", "samples_ms"}, exclude_defaults=True)
    if len(shape.samples_ms) > 1:
        described["quartiles"] = [round(q, 5) for q in quantiles(shape.samples_ms, method="inclusive")[::2]]
    return described | {"inputs": format_shapes(shape.inputs) + (f" ({shape.data})" if shape.data else "")}


def _standings(results: Results) -> dict[str, str]:
    """By cell id, how its outcome stands to what the case and the baseline foresaw."""
    return (
        excuses(results)
        | {cell.id: "unexpected" for cell in results.cells if summary.is_unexpected_pass(cell)}
        | {cell.id: "reproduced" for cell in results.cells if cell.reproduced}
        | {cell.id: "outdated" for cell in results.cells if results.is_outdated(cell)}
        | dict.fromkeys(results.run.unfinished, "unfinished")
    )
