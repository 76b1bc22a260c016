"""`harness layers`."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.api.arguments import PathLike, choose_variants, enter_in_report
from harness.formats.environment import Environment, parse_environment
from harness.formats.errors import ExitCode, InputError
from harness.formats.out_folder import check_ours
from harness.formats.outcomes import UNTESTED, WORKING, Outcome
from harness.formats.results import LayerTrace, Run
from harness.formats.settings import Settings
from harness.formats.variants import Variant
from harness.layers.marked import Judged
from harness.layers.overflows import add_overflows
from harness.layers.tracer import follow_error
from harness.report.folder import ReportFolder
from harness.report.layers import tell_trace
from harness.runner.cell import Attempt
from harness.runner.lab import Lab
from harness.runner.observer import Observer
from harness.runner.plan import Task, command_line
from harness.runner.runs import MatrixRun

_INFERRED = (*WORKING, Outcome.MISMATCH)


def layers(
    case: PathLike,
    *,
    environment: str | None = None,
    good: str | None = None,
    variant: str | None = None,
    changes: Sequence[str] = (),
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> LayerTrace:
    """Finds the first node whose output is wrong in `environment`, and the values that FP16 cannot hold.

    The arguments are the command's options: `environment` is --env and `changes` is --set. The answer is
    stored and reported.
    """
    variants, started = choose_variants(case, variant, changes, inputs, shapes), time.monotonic()
    if variants[0].model is None:
        raise InputError(
            f"{variants[0].case.name} has no ONNX model to look into", "Give a case with `model`."
        )
    held, working = (parse_environment(text) if text else None for text in (environment, good))
    if working and held in (None, working):
        raise InputError("--good needs another stack in --env", "Give the one where the outputs are wrong.")
    with Lab(settings or Settings(), observer) as lab:
        check_ours(lab.settings.out)
        variants, folder = enter_in_report(lab, variants), ReportFolder(lab.store)
        runs = _Runs(lab, held, working)
        try:
            chosen, judged = runs.most_telling(variants) if held else (variants[0], None)
            trace = LayerTrace(case=chosen.case.name, variant=chosen.labels, command=runs.command(chosen))
            trace.environment, trace.good = (each.as_json() if each else None for each in (held, working))
            obstacle = ""
            if judged:
                trace.cell, trace.outcome = judged.cell.id, judged.cell.outcome
                obstacle = follow_error(trace, chosen, judged, lab.preparer, runs.judge, lab.note)
            obstacle = add_overflows(trace, lab.preparer, chosen) or obstacle
            trace.builds, trace.seconds = runs.count, round(time.monotonic() - started, 2)
            model = lab.preparer.material(chosen).model
            is_random = bool(model and model.info.is_random)
            return folder.add_trace(tell_trace(trace, chosen, judged, obstacle, is_random=is_random))
        finally:
            lab.executor.close()
            folder.publish()


@dataclass
class _Runs:
    lab: Lab
    held: Environment | None
    good: Environment | None
    count: int = 0

    def most_telling(self, variants: list[Variant]) -> tuple[Variant, Judged]:
        """The first with wrong outputs, or else one that fails, or else one that ran."""
        tried = {}
        for variant in variants:
            judged = tried[variant] = self.judge(variant, is_trial=False)
            if judged.is_wrong:
                return variant, judged
        variant = max(tried, key=lambda each: (tried[each].cell.failed, tried[each].cell.outcome in WORKING))
        cell, good = tried[variant].cell, tried[variant].good
        if good and cell.outcome in _INFERRED and good.outcome not in _INFERRED:
            problem = f"the case gives no outputs in --good {self.good} ({good.outcome}: {good.message})"
            raise InputError(problem, "Find a version that works with `harness bisect`, or leave --good out.")
        return variant, tried[variant]

    def judge(self, variant: Variant, *, is_trial: bool = True) -> Judged:
        """Only the cells of the case itself go into the report."""
        assert self.held is not None
        if self.good is None:
            cell = self._run(self.lab.planner.plan(variant, self.held), is_trial).cell
            return Judged(cell, cell.shapes)
        old, new = (self.lab.planner.plan(variant, each) for each in (self.good, self.held))
        before = self._run(replace(old, keeps_outputs=True), is_trial)
        after = self._run(replace(new, counterpart=before.outputs), is_trial)
        return Judged(after.cell, after.between, before.cell)

    def command(self, variant: Variant) -> str:
        stacks = {"--env": self.held, "--good": self.good}
        words = [word for flag, stack in stacks.items() if stack for word in (flag, stack.as_argument())]
        return command_line("layers", variant, words, self.lab.settings)

    def _run(self, task: Task, is_trial: bool) -> Attempt:
        lab, started = self.lab, time.monotonic()
        lab.preparer.material(task.variant)
        task, header = replace(task, is_trial=is_trial), Run(command=self.command(task.variant))
        run = None if is_trial else MatrixRun(lab.store, lab.preparer, [task], header, repeat=1, resume=False)
        ((_, attempt),) = lab.run([task])
        if run:
            attempt.cell = run.add(task, attempt)
            run.complete(time.monotonic() - started, lab.executor.gpu_seconds)
        lab.observer.finished(attempt.cell)
        self.count += attempt.cell.outcome not in UNTESTED
        return attempt


def exit_code(trace: LayerTrace) -> ExitCode:
    if trace.ground == "not_run":
        return ExitCode.NOT_RUN
    is_answer = trace.ground in ("node", "fusion", "right", "fits", "overflows")
    return ExitCode.OK if is_answer else ExitCode.NO_ANSWER
