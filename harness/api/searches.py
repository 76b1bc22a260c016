"""`harness bisect`, `workaround` and `reduce`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.api.arguments import PathLike, choose_variants, enter_in_report
from harness.formats.destination import check_free, deliver
from harness.formats.environment import Environment, parse_environment
from harness.formats.errors import InputError
from harness.formats.matrix import load_case
from harness.formats.out_folder import check_ours
from harness.formats.privacy import Mask
from harness.formats.results import Finding
from harness.formats.settings import Settings
from harness.reduce.reducer import Reduction, reduce_case
from harness.reduce.trials import Request
from harness.report import reduction
from harness.report.answer import tell
from harness.report.folder import ReportFolder
from harness.report.remedies import python_lines
from harness.runner.lab import Lab
from harness.runner.observer import Observer
from harness.search.axis import choose_axis
from harness.search.bisect import bisect_fault
from harness.search.components import find_components
from harness.search.conclusion import Conclusion
from harness.search.metrics import bisect_metric, choose_metric
from harness.search.workaround import find_workarounds


def bisect(
    case: PathLike,
    *,
    over: str | None = None,
    environment: str | None = None,
    start: str | None = None,
    end: str | None = None,
    good: str | None = None,
    bad: str | None = None,
    scan_all: bool = False,
    metric: str | None = None,
    min_effect: float | None = None,
    variant: str | None = None,
    changes: Sequence[str] = (),
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    fresh: bool = False,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Finding:
    """Finds the releases that bring and fix a fault, or the component that tells `bad` from `good`.

    The arguments are the command's options: `start` is --from, `end` is --to, `scan_all` is --all and
    `changes` is --set. The finding is stored, and the report is written again.
    """
    along_axis = {"--over": over, "--from": start, "--to": end, "--all": scan_all, "--metric": metric}
    _check_options(good, bad, along_axis, min_effect)
    variants = choose_variants(case, variant, changes, inputs, shapes)
    held = parse_environment(environment) if environment else Environment(())
    measured = choose_metric(metric) if metric else None
    with Lab(settings or Settings(), observer) as lab:
        check_ours(lab.settings.out)
        variants = enter_in_report(lab, variants)
        if good and bad:
            stacks = (_on_top(held, good), _on_top(held, bad))
            return _keep(lab, find_components(lab, variants, *stacks, fresh=fresh))
        axis = choose_axis(lab.resolver, lab.note, over, held, start, end)
        if measured:
            return _keep(lab, bisect_metric(lab, variants, axis, measured, min_effect, scan_all))
        return _keep(lab, bisect_fault(lab, variants, axis, scan_all=scan_all, fresh=fresh))


def workaround(
    case: PathLike,
    environment: str,
    *,
    keys: Sequence[str] = (),
    variant: str | None = None,
    changes: Sequence[str] = (),
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    fresh: bool = False,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Finding:
    """Finds settings under which the case passes in `environment`. The finding is stored and reported.

    `keys` is --try: the only settings to change.
    """
    variants, held = choose_variants(case, variant, changes, inputs, shapes), parse_environment(environment)
    with Lab(settings or Settings(), observer) as lab:
        check_ours(lab.settings.out)
        variants = enter_in_report(lab, variants)
        return _keep(lab, find_workarounds(lab, variants, held, python_lines, keys=keys, fresh=fresh))


def _check_options(
    good: str | None, bad: str | None, along_axis: Mapping[str, object], min_effect: float | None
) -> None:
    if bool(good) != bool(bad):
        raise InputError("--good and --bad go together", "Give both, or use --over with --env.")
    if good and (flag := next(filter(along_axis.get, along_axis), None)):
        raise InputError(f"{flag} cannot be combined with --good and --bad", "Leave out one or the other.")
    if min_effect is not None and not (along_axis["--metric"] and 0 < min_effect < float("inf")):
        hint = "Example: --metric latency --min-effect 10"
        raise InputError("--min-effect needs --metric and a percentage above 0", hint)


def _on_top(held: Environment, text: str) -> Environment:
    return parse_environment(held.replace(dict(parse_environment(text).items)).as_argument())


def _keep(lab: Lab, conclusion: Conclusion) -> Finding:
    folder = ReportFolder(lab.store)
    finding = lab.store.add_finding(tell(conclusion, folder.read()))
    folder.publish()
    return finding


def reduce(
    case: PathLike,
    *,
    environment: str,
    to: PathLike,
    variant: str | None = None,
    changes: Sequence[str] = (),
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    anonymize: bool = False,
    good: str | None = None,
    repeat: int = 1,
    max_trials: int = 500,
    fresh: bool = False,
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> Reduction:
    """Writes the smallest case that still fails in the same way into `to`, which must be new or empty.

    The arguments are the command's options: `environment` is --env and `changes` is --set.
    """
    for flag, number in (("--repeat", repeat), ("--max-trials", max_trials)):
        if number < 1:
            raise InputError(f"{flag} is {number}", "Give 1 or more.")
    variants, settings = choose_variants(case, variant, changes, inputs, shapes), settings or Settings()
    if variants[0].model is None:
        raise InputError(f"{variants[0].case.name} has no ONNX model to reduce", "Give a case with `model`.")
    held, working = parse_environment(environment), parse_environment(good) if good else None
    check_free(Path(to), settings.out)
    with Lab(settings, observer) as lab:
        # The user's folder is not touched until the case is whole, so a kill leaves nothing there.
        place = lab.cache.new_scratch_folder() / Path(to).resolve().name
        with lab.warming_up(variants[0], held):
            lab.check(variants)
        request = Request(held, place, anonymize, working, repeat, max_trials, not fresh)
        result = Mask().record(reduce_case(lab, lab.preparer, variants, request))
        reduction.describe(result)
        if result.to and result.cell:
            reduction.write_report(result, held, lab.preparer)
            result.to = deliver(result.to, Path(to))
            delivered = lab.planner.plan(load_case(result.to.absolute()).variants()[0], held)
            result.cell = Mask().record(delivered.adopt(result.cell))
    return result
