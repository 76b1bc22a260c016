"""The results as other programs take them: Markdown for a CI job or a forum, JUnit XML and CSV."""

import csv
import io
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from harness.formats.groups import group_by
from harness.formats.identity import UNKNOWN_CELLS, request_key
from harness.formats.outcomes import WORKING, Outcome, Stage
from harness.formats.results import Cell, Results
from harness.formats.text import first_line
from harness.report.baseline import excuses
from harness.report.baseline_lines import baseline_changes
from harness.report.stacks import component, describe, runtime_of, version_of, was_tested
from harness.report.summary import caveats, is_unexpected_pass, summarise, tally
from harness.report.wording import MARKS, render

# XML 1.0 cannot hold these, even escaped. Logs do: colour codes start with one.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOST_ROWS = 50
_CSV_HEADER = (
    "id,case,variant,environment,runtime,version,cuda,cudnn,gpu,driver,outcome,stage,kind,signature,"
    "message,reference,expected,reproduced,attempts,build_seconds,latency_ms,log"
)
# Where the list separator is a semicolon or a tab, a spreadsheet starts new cells within our fields.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def render_summary(results: Results) -> str:
    # The comparison lists the others.
    unlisted = set(results.baseline.not_compared) if results.baseline else {c.id for c in results.cells}
    unlisted -= excuses(results).keys()
    cases = summarise(results)
    return render(
        "markdown/summary.md",
        results=results,
        tally=tally(results.cells),
        caveats=caveats(results, beside_answers=len(cases) <= _MOST_ROWS),
        most_rows=_MOST_ROWS,
        changes=baseline_changes(results),
        cases=cases,
        unexpected=[cell for cell in results.cells if cell.failed and cell.id in unlisted],
    )


def render_junit(results: Results) -> str:
    """As Jenkins, GitLab and Surefire read it. Only a cell whose inference ran is a passed test."""
    excused, worse = excuses(results), _worse(results)
    lost = results.baseline.no_longer_run if results.baseline else []
    lost_ids = {change.id or "" for change in lost}
    missing = {(request_key(change), change.gpu): change for change in lost if not change.id}
    identity = {"case", "variant", "environment", "gpu"}
    absent = [Cell(id="", **change.model_dump(include=identity)) for change in missing.values()]
    shown = [cell for cell in results.cells if (request_key(cell), cell.gpu) not in missing] + absent
    unfinished = set(results.run.unfinished)
    if not results.run.complete and not unfinished.intersection(cell.id for cell in shown):
        variant = {"model": "the cells that did not run"}
        shown.append(Cell(id=UNKNOWN_CELLS, case="trt-harness", variant=variant))
        unfinished.add(UNKNOWN_CELLS)
    root = Element("testsuites", name="trt-harness")
    for case, cells in group_by(shown, lambda cell: cell.case).items():
        suite = SubElement(root, "testsuite", name=case)
        for cell in cells:
            flaw = "unfinished" if cell.id in unfinished else "no_longer_run" if cell.id in lost_ids else None
            if not flaw and results.run.strict and is_unexpected_pass(cell):
                flaw = "unexpected_pass"
            test = _test(cell, excused.get(cell.id), flaw, is_outdated=results.is_outdated(cell))
            if cell.id in worse and cell.outcome in WORKING and not flaw:
                test.insert(0, Element("failure", type="worse", message=worse[cell.id]))
            suite.append(test)
        _add_totals(suite)
        suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
    _add_totals(root)
    ElementTree.indent(root)
    text = _ILLEGAL.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _worse(results: Results) -> dict[str, str]:
    """By cell id, how it does worse than in the baseline or on the old stack of an upgrade."""
    slower = results.baseline.slower if results.baseline and not results.run.allows_slower else []
    compared = {
        each.new_cell: each for upgrade in results.current_upgrades[::-1] for each in upgrade.comparisons
    }
    worse = {cell_id: each.summary for cell_id, each in compared.items() if each.is_worse}
    return worse | {each.id or "": f"{each.ratio:g} times the baseline's latency" for each in slower}


def _test(cell: Cell, excuse: str | None, flaw: str | None, *, is_outdated: bool) -> Element:
    # Named as asked for, so that a CI server follows `latest` from night to night.
    environment = f"[{cell.environment_label}]" if cell.environment else ""
    name = " ".join(filter(None, (cell.variant_label, environment, cell.gpu)))
    test = Element("testcase", classname=cell.case, name=name, time=f"{sum(cell.seconds.values()):.3f}")
    outcome = str(cell.outcome or "not run")
    meaning = MARKS[cell.outcome][1] if cell.outcome else "this run has no result for it"
    headline = f"{outcome}: {first_line(cell.message) or meaning}"
    if cell.failed and not excuse:
        SubElement(test, "failure", type=outcome, message=headline).text = cell.message
    elif flaw == "unfinished":
        earlier = f"; the earlier result was {outcome}" if cell.outcome else ""
        SubElement(test, "error", type=flaw, message=f"the run ended before this cell did{earlier}")
    elif flaw == "no_longer_run":
        SubElement(test, "error", type=flaw, message=f"ran in the baseline; now {headline}")
    elif flaw:
        SubElement(test, "failure", type=flaw, message=f"{outcome}, but the case expects a failure")
    elif cell.outcome is Outcome.BROKEN:
        SubElement(test, "error", type=outcome, message=headline).text = cell.message
    elif is_outdated:
        SubElement(test, "skipped", message=f"{outcome}, before the case changed")
    elif cell.outcome not in WORKING:
        SubElement(test, "skipped", message=f"{excuse} {headline}" if excuse else headline)
    if was_tested(cell):
        facts = {"Outcome": outcome, "Loaded": describe(cell.versions), "Log": cell.log, "Rerun": cell.rerun}
        lines = [f"{label}: {value}" for label, value in facts.items() if value]
        SubElement(test, "system-out").text = "\n".join([*lines, *cell.notes])
    return test


def _add_totals(element: Element) -> None:
    tests = list(element.iter("testcase"))
    element.set("tests", str(len(tests)))
    for tag in ("failure", "error"):
        element.set(f"{tag}s", str(sum(test.find(tag) is not None for test in tests)))
    element.set("time", f"{sum(float(test.attrib['time']) for test in tests):.3f}")


def render_csv(cells: list[Cell]) -> str:
    """A row for each cell, safe to open in a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns := _CSV_HEADER.split(","))
    writer.writerows([_as_text(row[column]) for column in columns] for row in map(_row, cells))
    return text.getvalue()


def _row(cell: Cell) -> dict[str, object]:
    return dict(cell) | {
        "variant": cell.variant_label,
        "environment": cell.environment_label,
        "runtime": runtime_of(cell),
        "version": version_of(cell),
        "cuda": component(cell, "cuda"),
        "cudnn": component(cell, "cudnn"),
        "build_seconds": None if cell.is_gpu_shared else cell.seconds.get(Stage.BUILD),
        "latency_ms": cell.first_latency_ms,
    }


def _as_text(value: object) -> object:
    return _FORMULA_START.sub(r"\1'", value.replace("\0", "")) if isinstance(value, str) else value
