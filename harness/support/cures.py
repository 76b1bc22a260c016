"""Which version cures an error: by the store's runs, a team's own records and the catalog, in that order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.catalog import error_facts, platforms
from harness.catalog.faults import Fault, Sight, VersionFact
from harness.catalog.operators import PRODUCTS
from harness.formats.groups import group_by
from harness.formats.outcomes import Kind, Outcome
from harness.formats.results import Cell
from harness.formats.versions import agree, version_key
from harness.logs.diagnosis import Diagnosis, diagnose
from harness.logs.rules import wording
from harness.report.course import Course
from harness.report.stacks import component, package_of, version_of
from harness.report.summary import CaseSummary
from harness.report.wording import unverified
from harness.support.stack import read_stack
from harness.support.wording import note, stored_note

_ENDS = 20_000
"""A log names its versions within this many characters of its start or its end."""
# The oldest release that words an error so.
_WORDINGS = {
    r"Error Code \d+:": "8.0",
    r"tensorrt_bindings": "8.6.1",
    r"onnxOp(Importers|Checkers)\.cpp|importerUtils\.cpp|Target GPU SM": "10.0",
}
_JETSON = re.compile(r"(?i)jetson|jetpack|\btegra|\bl4t\b|\borin\b|\bxavier.nx|\bagx\b")
_MODULE = re.compile(r"(?i)\b(orin|thor|xavier|tx[12]|(?<=jetson.)nano)\b")


@dataclass(frozen=True)
class Shown:
    """What a log says of the stack on which it failed."""

    product: str = "tensorrt"
    version: str = ""
    oldest: str = ""
    """What the version is at least, by the log's wording."""
    jetson: str | None = None
    """The module, such as xavier. Empty for a Jetson whose module is not named."""

    def rules_out(self, fact: VersionFact) -> bool:
        """A cure that this version has already is no cure, and a removal after it is not the cause."""
        if fact.product != self.product:
            # TensorRT is only a guess for a log that names no version.
            is_sure = bool(self.version) or self.product != "tensorrt"
            return is_sure and {fact.product, self.product} == set(PRODUCTS)
        if fact.only:
            return bool(self.version) and agree(self.version, fact.only)
        named = version_key(fact.version)
        if fact.relation == "removed_in":
            return version_key(self.version) < named and not agree(self.version, fact.version)
        # A log does not tell a wheel's post-release from its release.
        is_repackaged = ".post" in fact.version and agree(self.version, fact.version)
        return named <= version_key(self.version or self.oldest) and not is_repackaged


def read_shown(log: str) -> Shown:
    text = log if len(log) < 2 * _ENDS else f"{log[:_ENDS]}\n{log[-_ENDS:]}"
    stack = read_stack(text)[0]
    if stack["tensorrt_rtx"] or re.search(r"(?i)tensorrt[-_ ]rtx", text):
        return Shown("tensorrt-rtx", stack["tensorrt_rtx"] or "")
    module = _MODULE.search(text)
    worded = [version for words, version in _WORDINGS.items() if re.search(words, text)]
    return Shown(
        version=stack["tensorrt"] or "",
        oldest=max(worded, key=version_key, default=""),
        jetson=(module[0].lower() if module else "") if _JETSON.search(text) else None,
    )


def versions_for(
    error: Diagnosis, log: str, faults: Sequence[Fault], cases: Sequence[CaseSummary], failing: Sequence[Cell]
) -> list[VersionFact]:
    """Best first. `faults`, `cases` and the cells in `failing` are those that have the error."""
    shown = read_shown(log)
    cases, failing = ([], []) if error.is_vague else (cases, failing)
    measured = [fact for case in cases for fact in found_by(case)]
    recorded = [
        *(fact for fault in faults for fact in fault.facts()),
        *error_facts.facts_about(error.message, log, shown.product),
        *error_facts.operator_facts(missing_operator(error, log), shown.product, shown.version),
    ]
    # A version on which the store has seen the error is no cure, whatever a source or another case says.
    seen = {Shown(package_of(cell), version_of(cell)) for cell in failing}
    facts: dict[tuple[str, str, str], VersionFact] = {}
    for fact in (*measured, *recorded):
        places = [each for each in seen if each.product == fact.product and fact.relation != "removed_in"]
        if not any(place.rules_out(fact) for place in (shown, *places)):
            facts.setdefault((fact.product, fact.relation, fact.version), _for_jetson(fact, shown.jetson))
    return list(facts.values())


def missing_operator(error: Diagnosis, log: str) -> str:
    """For TensorRT's ONNX parser only. Exporters, other parsers and engines miss operators too."""
    is_missing = error.kind in (Kind.UNSUPPORTED_OP, Kind.PLUGIN_MISSING)
    is_parser = wording("tensorrt_parser").search(log)
    is_engine = re.search(r"(?i)deserializ", log) and "While parsing node" not in log
    return (error.signature or "").partition(": ")[2] if is_missing and is_parser and not is_engine else ""


def logged_signature(cell: Cell) -> str | None:
    """A cell signs a crash by its signal and stage. A log has no stage, so it goes by the last words."""
    if cell.kind is not Kind.CRASH:
        return cell.signature
    return diagnose(f"{cell.evidence}\nProcess terminated by signal {cell.signal}").signature


def found_by(case: CaseSummary) -> Iterator[VersionFact]:
    """The report's fixes for one failure of a case: for each runtime, that of its worst story."""
    if (search := case.other_search) and case.other_course and not search.metric:
        yield from _as_fact(case, case.other_course, search.axis or "", search.command)
    for package, (story, *_) in group_by(case.stories, lambda story: package_of(story.target)).items():
        if not story.target.is_unproven:
            yield from _as_fact(case, story.course, package, story.search.command if story.search else "")


def _as_fact(case: CaseSummary, course: Course, product: str, command: str) -> Iterator[VersionFact]:
    if fix := course.lasting_fix:
        cell = fix.after.cell
        sight: Sight | None = (
            "build" if cell.outcome is Outcome.BUILT else "run" if unverified(cell) else None
        )
        yield VersionFact(
            # Getting further shows what it takes, and no fix.
            relation="needs_at_least" if sight else "fixed_in",
            version=component(cell, product) or fix.after.name,
            after=None if fix.is_exact else component(fix.before.cell, product) or fix.before.name,
            only_seen_to=sight,
            product=product.replace("_", "-"),
            evidence="measured",
            source=command or "stored results",
            reason=stored_note("cure", case.name, course),
        )


def _for_jetson(fact: VersionFact, module: str | None) -> VersionFact:
    if module is None or fact.product != "tensorrt" or fact.only:
        return fact
    jetpacks = platforms.platform_releases("jetpack")
    # A JetPack that is on record with 8.5.2 may or may not have 8.5.2.2.
    if any(fact.version.startswith(f"{row.tensorrt}.") for row in jetpacks):
        return fact
    first = platforms.first_with("jetpack", fact.version)
    ends = [row for row in jetpacks if module in row.last_for.lower().split()]
    last = ends[0] if ends and first and version_key(ends[0].version) < version_key(first.version) else None
    return fact.replace(jetson=note("on_jetson", fact, first, last))
