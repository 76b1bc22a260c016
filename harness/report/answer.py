"""Puts what a search concluded into words. The words themselves are in templates/answers."""

from harness.formats.identity import question
from harness.formats.outcomes import Reference
from harness.formats.results import Cell, Finding, Results, Upgrade, now
from harness.report.course import searched_course
from harness.report.remedies import remedy
from harness.report.stacks import command_for, was_tested
from harness.report.stories import Story, goes_along_releases
from harness.report.summary import summarise
from harness.report.wording import as_answer, marked, word_answer
from harness.search.bisect import Timeline
from harness.search.conclusion import Conclusion
from harness.search.upgrade import Pair
from harness.search.workaround import Cures
from harness.verdict.judge import is_independent
from harness.verdict.transitions import failure_key


def tell(conclusion: Conclusion, report: Results | None = None) -> Finding:
    """The finding with its text, ready to be stored. A bisect answers from the report that it joins too."""
    finding, facts, target = conclusion.finding, conclusion.facts, conclusion.target
    if isinstance(facts, Cures) and facts.suited:
        remedies = [remedy(cure, facts.suited) for cure in facts.found]
        finding.workarounds = sorted(remedies, key=lambda each: each.unverified is not None)
    course = wider = None
    if target and isinstance(facts, Timeline):
        wider = _wider_story(finding, target, report) if report else None
        probes = {each.version: each.cell for each in facts.tested}
        course = wider.course if wider else searched_course(finding, probes)
    template = "metric" if finding.metric else finding.search
    parts = marked(template, course=course, wider=wider, **vars(conclusion))
    answer = as_answer(parts)
    finding.headline, finding.advice, finding.details = answer.headline, answer.advice, answer.details
    finding.answer = " ".join(text for mark, text in parts if mark in "-=")
    finding.evidence = "measured" if any(map(was_tested, finding.probes)) else None
    finding.next_command = wider.narrowing_command if wider else ""
    if target and course and not course.fixes and target.reference is not Reference.REJECTED:
        is_model = conclusion.variant.case.spec.model and not conclusion.variant.case.spec.command
        finding.next_command = command_for("workaround", target) if is_model else ""
    return finding


def tell_upgrade(upgrade: Upgrade, pairs: list[Pair]) -> Upgrade:
    """With its comparisons and their text, ready to be stored."""
    comparisons = [pair.comparison for pair in pairs]
    for pair in pairs:
        pair.comparison.summary = " ".join(word_answer("comparison", pair=pair).details)
    pairs = sorted(pairs, key=lambda pair: (not pair.comparison.is_worse, pair.comparison.is_safe))
    first = pairs[0]
    answer = word_answer("upgrade", pairs=pairs, gist=word_answer("comparison", pair=first).headline)
    answer.evidence = (
        "measured" if any(was_tested(pair.old) and was_tested(pair.new) for pair in pairs) else None
    )
    if first.comparison.is_worse and first.new.failed and "build_in" not in first.new.variant:
        answer.next_command = command_for("bisect", first.new)
    is_safe = all(each.is_safe for each in comparisons)
    return upgrade.replace(**dict(answer), is_safe=is_safe, comparisons=comparisons, finished=now())


def _wider_story(finding: Finding, target: Cell, report: Results) -> Story | None:
    """That of the search's target, if the report knows more of it than the search does."""
    if not goes_along_releases(finding):
        return None
    kept = [each for each in report.findings if question(each) != question(finding)]
    cells = list(filter(is_independent, report.cells))
    cases = summarise(report.replace(cells=cells, findings=[*kept, finding]))
    stories = next(case for case in cases if case.name == finding.case).about(failure_key(target)).stories
    own = (story for story in stories if story.has(target))
    return next((story for story in own if story.is_beyond(finding)), None)
