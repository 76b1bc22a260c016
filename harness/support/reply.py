"""The reply to a post, and which of a triage's findings it leads with."""

from harness.catalog.faults import VersionFact
from harness.formats.outcomes import UNTESTED
from harness.report.wording import settings_name
from harness.support.triage import Reproduction, Triage
from harness.support.wording import answer, reply


def write_reply(result: Triage) -> str:
    """Gives the result its headline and advice too."""
    assert result.cell is not None
    told = answer("triage", **dict(result), overflow_leads=result.overflow_leads)
    result.headline, result.advice = told.headline, told.advice
    is_tested = result.reproduction is not Reproduction.NOT_RUN or result.model_at_fault
    is_inferred = result.setup_problem or result.misfits or result.overflow_leads
    result.evidence = "inferred" if is_inferred else "measured" if is_tested else None
    if on_record := _leading_record(result):
        result.headline, result.evidence = on_record.headline, on_record.evidence
        result.advice = " ".join(filter(None, (on_record.reason, on_record.jetson)))
    releases = result.bisect.releases if result.bisect else []
    probes = result.workaround.probes if result.workaround else []
    # fp32 is said even of a model with Q/DQ nodes.
    labels = {key: value for key, value in result.cell.variant.items() if value != "fp32"}
    tried = {cell.id for cell in probes if cell.outcome not in UNTESTED and cell.id != probes[0].id}
    return reply(
        **dict(result),
        setting=settings_name(labels),
        failing_releases=[each.version for each in releases if each.state in ("bad", "other")],
        answer=result,
        on_record=on_record,
        changes_tried=len(tried),
    )


def _leading_record(result: Triage) -> VersionFact | None:
    """Where the post's error was not seen here. A missing library or an old engine is a matter of setup."""
    if not result.versions or result.reproduction is Reproduction.REPRODUCED or result.model_at_fault:
        return None
    return (
        None if result.misfits or (result.setup_problem and result.versions[0].only) else result.versions[0]
    )
