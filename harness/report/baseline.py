"""How the cells of a run differ from an earlier run's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from harness.formats.environment import VERSIONED, flatten
from harness.formats.files import digest
from harness.formats.groups import group_by
from harness.formats.identity import request_key
from harness.formats.outcomes import WORKING, Outcome
from harness.formats.results import Cell, CellChange, Comparison, Direction, Results
from harness.report.stacks import order, was_tested
from harness.verdict.transitions import direction, same_failure, was_compared, went_past_build

# The samples of one night share that night's clocks and neighbours, so a test of "any slower" fires on
# most nights. The test is therefore of "slower by more than this". A CPU is shared, and drifts further.
GPU_SLOWDOWN = 1.2
CPU_SLOWDOWN = 2.0
SMALLEST_LOSS_MS = 0.05
SIGNIFICANCE = 0.001
_LONG_MS = 500
_PINS = (*VERSIONED, "packages")


_Pair = tuple[Cell | None, Cell | None]


def compare(cells: list[Cell], baseline: list[Cell]) -> Comparison:
    """`baseline` must be judged by this release, and hold only cells that this run was to cover."""
    comparison = Comparison()
    pairs, replaced = _follow_pins(list(_pairs(cells, baseline)), baseline)
    comparison.replaced = [_change(None, old) for old in replaced]
    for cell, old in pairs:
        if cell and old and same_failure(cell, old):
            comparison.known.append(cell.id)
        if (changes := _list_for(cell, old, comparison)) is not None:
            changes.append(_change(cell, old))
        elif cell and old and (ratio := _slowdown(cell, old)):
            comparison.slower.append(_change(cell, old, ratio))
    return comparison


def _pairs(cells: list[Cell], baseline: list[Cell]) -> Iterator[_Pair]:
    """Cells on the same kind of GPU pair first, and those left over pair across kinds."""
    unpaired: dict[str, dict[str | None, Cell]] = defaultdict(dict)
    for old in baseline:
        unpaired[request_key(old)][old.gpu] = old
    exact = [unpaired[request_key(cell)].pop(cell.gpu, None) for cell in cells]
    for cell, match in zip(cells, exact, strict=True):
        others = unpaired[request_key(cell)]
        yield cell, match or (others.pop(next(iter(others))) if others else None)
    yield from ((None, old) for others in unpaired.values() for old in others.values())


def _follow_pins(pairs: list[_Pair], baseline: list[Cell]) -> tuple[list[_Pair], list[Cell]]:
    """A pin was bumped where a cell has come and one has gone that differ only in versions.

    Returns the pairs with those joined, and the cells that went.
    """
    families = group_by(sorted(baseline, key=order), _family)
    gone = group_by(sorted((old for cell, old in pairs if old and not cell), key=order), _family)
    come = group_by(sorted((cell for cell, old in pairs if cell and not old), key=order), _family)
    bumped = [family for family in come if family in gone]
    replaced = [old for family in bumped for old in gone[family][-len(come[family]) :]]
    # The nearest release, even if it stays: a fault that an older one had may have been fixed since.
    before = {cell.id: _nearest(cell, families[family]) for family in bumped for cell in come[family]}
    left = [(cell, old) for cell, old in pairs if cell or old not in replaced]
    return [(cell, old or (cell and before.get(cell.id))) for cell, old in left], replaced


def _family(cell: Cell) -> str:
    """Equal for cells that differ only in the versions that they ask for."""
    asked = flatten(cell.environment)
    unpinned = {key: None if key.partition(".")[0] in _PINS else value for key, value in asked.items()}
    image = re.sub(r"(:[^/@]+)?(@.*)?$", "", asked.get("image", ""), count=1)
    return digest(cell.case, cell.variant, unpinned | {"image": image}, cell.gpu)


def _nearest(cell: Cell, family: list[Cell]) -> Cell:
    return next((old for old in reversed(family) if order(old) <= order(cell)), family[0])


def _list_for(cell: Cell | None, old: Cell | None, lists: Comparison) -> list[CellChange] | None:
    if cell and cell.failed:
        return _list_for_failure(cell, old, lists)
    if old is None or not was_tested(old):
        return None
    if cell is None or not was_tested(cell) or (went_past_build(old) and not went_past_build(cell)):
        return lists.no_longer_run
    if old.failed and old.gpu not in (None, cell.gpu):
        # Many faults belong to one GPU, and that one was not tried again.
        return lists.no_longer_run
    if old.outcome is Outcome.FLAKY:
        return lists.flaky
    if old.failed:
        by_direction = {Direction.FIXED: lists.fixed, Direction.BUILDS: lists.now_builds}
        return by_direction.get(direction(old, cell) or Direction.CHANGED, lists.no_longer_checked)
    return lists.no_longer_checked if was_compared(old) and not was_compared(cell) else None


def _list_for_failure(cell: Cell, old: Cell | None, lists: Comparison) -> list[CellChange] | None:
    if old and old.failed and not same_failure(cell, old):
        return lists.changed_signature
    if cell.outcome is Outcome.FLAKY:
        return lists.flaky
    return None if cell.expected or (old and old.failed) else lists.new_failures


def _change(cell: Cell | None, old: Cell | None, ratio: float | None = None) -> CellChange:
    subject = cell or old
    assert subject is not None
    return CellChange(
        id=cell.id if cell else None,
        case=subject.case,
        variant=subject.variant,
        environment=subject.environment,
        gpu=(old or subject).gpu,
        outcome=cell.outcome if cell else None,
        was=old.outcome if old else None,
        versions=old.versions if old else {},
        message=old.message if old else "",
        ratio=ratio,
    )


def _slowdown(cell: Cell, old: Cell) -> float | None:
    """The largest significant ratio of median latencies at any shape."""
    is_disturbed = cell.is_gpu_shared or old.is_gpu_shared
    if cell.gpu != old.gpu or is_disturbed or not {cell.outcome, old.outcome} <= WORKING:
        return None
    # Sets of one shape may differ in speed. The first release had one set, and did not name it.
    earlier = {(digest(shape.inputs), shape.data): shape.samples_ms for shape in old.shapes}
    factor = GPU_SLOWDOWN if cell.gpu else CPU_SLOWDOWN
    pairs = [
        (shape.samples_ms, earlier.get((digest(shape.inputs), data), []))
        for shape in cell.shapes
        for data in {shape.data, ""}
    ]
    ratios = [median(now) / median(then) for now, then in pairs if _is_slower(now, then, factor)]
    return round(max(ratios), 2) if ratios else None


def _is_slower(samples: list[float], before: list[float], factor: float) -> bool:
    if not samples or not before or median(before) <= 0:
        return False
    allowed = [max(sample * factor, sample + SMALLEST_LOSS_MS) for sample in before]
    # A busy machine delays many samples, but seldom the quickest.
    if median(samples) <= median(allowed) or min(samples) <= min(allowed):
        return False
    # A slow model gives too few samples for any test, but each is too long for a hiccup to double it.
    if sum(samples) >= _LONG_MS and min(samples) > 2 * max(allowed):
        return True
    from scipy.stats import mannwhitneyu

    return bool(mannwhitneyu(samples, allowed, alternative="greater").pvalue < SIGNIFICANCE)


def absent(comparison: Comparison | None) -> set[str]:
    """The requests that the baseline had, and for which the run has no cell at all."""
    return {request_key(each) for each in (comparison or Comparison()).no_longer_run if not each.id}


def departed(comparison: Comparison | None) -> set[str]:
    """Those, and the ones whose pin was bumped."""
    return absent(comparison) | set(map(request_key, (comparison or Comparison()).replaced))


def excuses(results: Results) -> dict[str, str]:
    """By cell id, why a failure does not fail the run."""
    known = dict.fromkeys(results.baseline.known if results.baseline else [], "known")
    return known | {cell.id: "expected" for cell in results.cells if cell.failed and cell.expected}
