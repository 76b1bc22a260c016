"""`harness run`, `report` and `schema`."""

import contextlib
import shlex
import time
from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from harness.api.arguments import PathLike, choose_matrix, variants_of
from harness.environments.provider import describe_download
from harness.formats.case import CaseFile
from harness.formats.environment import flatten
from harness.formats.errors import BrokenError, ExitCode, HarnessError, InputError, suggest
from harness.formats.identity import request_key
from harness.formats.matrix import Matrix, MatrixFile, with_data
from harness.formats.out_folder import RESULTS, check_ours
from harness.formats.outcomes import UNTESTED, Outcome
from harness.formats.privacy import Mask
from harness.formats.results import Cell, Finding, LayerTrace, Results, Run
from harness.formats.schema import json_schema
from harness.formats.secrets import hide_arguments, redact
from harness.formats.selector import parse_filter, selects
from harness.formats.settings import Settings
from harness.formats.threads import in_background
from harness.formats.variants import Case
from harness.report.folder import ReportFolder, read_source
from harness.report.logs import bring_logs
from harness.report.merge import merge
from harness.runner import plan, selection
from harness.runner.lab import Lab
from harness.runner.observer import Observer
from harness.runner.plan import Task
from harness.runner.runs import MatrixRun, describe_cases
from harness.store.database import Store
from harness.store.results_file import mask_for, read_results

FORMATS: dict[str, type[BaseModel]] = {"matrix": MatrixFile, "case": CaseFile, "results": Results}


@dataclass(frozen=True)
class RunResult:
    results: Results
    exit_code: ExitCode
    downloads: list[str] = field(default_factory=list)
    """In a dry run, what would have to be fetched."""

    @property
    def cells(self) -> list[Cell]:
        return self.results.cells


def run(
    cases: Sequence[PathLike] = (),
    *,
    matrix: PathLike | None = None,
    environments: Sequence[str] = (),
    only: Sequence[str] = (),
    changes: Sequence[str] = (),
    inputs: Sequence[PathLike] = (),
    shapes: Sequence[str] = (),
    shard: str | None = None,
    failed: bool = False,
    dry_run: bool = False,
    resume: bool = False,
    repeat: int = 1,
    baseline: PathLike | None = None,
    bisect_new: bool = False,
    require_gpu: bool = False,
    strict: bool = False,
    allow_slower: bool = False,
    command: str = "",
    settings: Settings | None = None,
    observer: Observer | None = None,
) -> RunResult:
    """Runs every variant of every case in every environment, and writes the report.

    The arguments are the command's options: `environments` is --env, `changes` is --set, and `command` is
    the text that the report shows as having started the run.
    """
    if repeat < 1:
        raise InputError(f"--repeat is {repeat}", "Give 1 or more.")
    if bisect_new and baseline is None:
        raise InputError("--bisect-new has no baseline to tell what is new", "Add --baseline FILE.")
    chosen = choose_matrix(cases, matrix, environments)
    chosen = replace(chosen, cases=[with_data(case, inputs, shapes) for case in chosen.cases])
    settings = settings or Settings()
    # Read first: it may be the very results.json that this run replaces.
    earlier = read_results(Path(baseline)) if baseline else None
    if not dry_run:
        check_ours(settings.out)
    with Lab(settings, observer) as lab:
        _check_trust(chosen, lab)
        last = _last_results(lab, dry_run) if failed else None
        # Where nothing was interrupted, --failed runs the failures again and does not pass over them.
        resume = resume and not (last and last.run.complete)

        def choose_tasks(named: list[Case]) -> tuple[list[Task], list[Task]]:
            planned = plan.plan_matrix(chosen, variants_of(named, changes), lab.resolver, lab.planner.plan)
            tasks = selection.shard_tasks(selection.filter_tasks(planned, only), shard)
            tasks = selection.failed_last_time(tasks, last) if last else tasks
            tasks = plan.share_processes(tasks, repeat, [last, earlier]) if lab.settings.fork else tasks
            if not (dry_run or resume):
                lab.start_ahead(tasks)
            checked = [task.variant for task in tasks if not (dry_run and task.variant.has_script)]
            lab.check(checked, dry_run=dry_run)
            if require_gpu and not lab.has_gpu:
                raise BrokenError("--require-gpu found no GPU", "`harness doctor` says what is missing.")
            return planned, tasks

        planned, tasks = lab.with_report_names(chosen.cases, choose_tasks, claim=not dry_run)
        if last:
            is_idle = not (tasks or cases or matrix or only or shard)
            selection.mind_other_failures(last, planned, lab.note, is_idle=is_idle)
        if dry_run:
            return _dry_run(tasks, lab)
        folder = ReportFolder(lab.store)
        header = Run(command=_shown(command), strict=strict, allows_slower=allow_slower)
        results = _run_cells(lab, folder, tasks, header, repeat, resume)
        if earlier is None:
            folder.forget_baseline({task.cell.id for task in tasks})
        else:
            mask, chosen_ids = Mask(), {task.cell.id for task in tasks}
            left_out = {request_key(mask.record(t.cell)) for t in planned if t.cell.id not in chosen_ids}
            out = settings.out.resolve()
            is_own = Path(baseline or "").resolve() in (out, out / RESULTS)
            may_retire = not (is_own and (cases or environments or changes))
            results.baseline = folder.compare_with_baseline(results.cells, earlier, left_out, may_retire)
        folder.publish()
        if bisect_new and results.baseline and results.baseline.new_failures:
            from harness.report.answer import tell
            from harness.search import new_failures

            try:
                for conclusion in new_failures.bisect_new(lab, lab.resolver, tasks, results):
                    lab.store.add_finding(tell(conclusion, folder.read()))
                    results.findings = lab.store.findings()
            finally:
                folder.publish()
    return RunResult(results, exit_code(results, strict=strict))


def _shown(command: str) -> str:
    with contextlib.suppress(ValueError):
        words = shlex.split(command)
        if (hidden := list(map(hide_arguments, words))) != words:
            command = shlex.join(hidden)
    return redact(command)


def _run_cells(
    lab: Lab, folder: ReportFolder, tasks: list[Task], run: Run, repeat: int, resume: bool
) -> Results:
    """The results of these tasks alone, with the folder's findings."""
    if not tasks:
        return Results(run=Mask().record(run), findings=lab.store.findings())
    if resume and lab.store.contents.ids().isdisjoint(task.cell.id for task in tasks):
        lab.note("there is no earlier run of these cells to resume, so all of them run")
    matrix_run = MatrixRun(lab.store, lab.preparer, tasks, run, repeat, resume)
    # If this process is killed, the report must not say that all is well. Writing it beside the first cells
    # also takes the loading of its templates off the end of the run.
    marking_unfinished = in_background(folder.publish)
    try:
        started = time.monotonic()
        lab.observer.planned(len(matrix_run.left))
        for task, attempt in lab.run(matrix_run.left, repeat):
            if not task.cell.outcome:
                marking_unfinished.result()
            lab.observer.finished(matrix_run.add(task, attempt))
        marking_unfinished.result()
        matrix_run.complete(time.monotonic() - started, lab.executor.gpu_seconds)
    except BaseException:
        lab.executor.close()
        futures.wait([marking_unfinished])
        with contextlib.suppress(HarnessError):
            folder.publish()
        raise
    whole = folder.read()
    held = {cell.id: cell for cell in whole.cells}
    if any(task.cell.id not in held for task in tasks):
        # The report leaves out a cell that had no GPU, once it has run on one.
        held = {cell.id: cell for cell in lab.store.contents.cells()}
    cells = [held[task.cell.id] for task in tasks]
    history = {cell.id: whole.history[cell.id] for cell in cells if cell.id in whole.history}
    return Results(run=Mask().record(matrix_run.run), cells=cells, findings=whole.findings, history=history)


def exit_code(results: Results, *, strict: bool = False) -> ExitCode:
    cells, baseline = results.cells, results.baseline
    known = set(baseline.known if baseline else [])
    if any(cell.expected is False and (cell.id not in known if cell.failed else strict) for cell in cells):
        return ExitCode.FAILURE
    if baseline and baseline.slower and not results.run.allows_slower:
        return ExitCode.FAILURE
    nothing_ran = bool(cells) and all(cell.outcome in UNTESTED for cell in cells)
    has_gaps = not results.run.complete or (baseline and baseline.no_longer_run)
    is_broken = any(cell.outcome is Outcome.BROKEN for cell in cells)
    # With its noise, such an output might have been a mismatch.
    differences = (each for cell in cells for shape in cell.shapes for each in shape.differences)
    is_unjudged = any(each.is_noise_lost for each in differences)
    return ExitCode.NOT_RUN if nothing_ran or has_gaps or is_broken or is_unjudged else ExitCode.OK


def _check_trust(matrix: Matrix, lab: Lab) -> None:
    """A stranger's matrix.yaml must not undo the confinement of their case."""
    loose = next((each for each in matrix.environments if each.runs_on_host or each.get("dockerfile")), None)
    if matrix.unasked and loose and lab.provider.uses_docker():
        problem = f"the case's own matrix.yaml asks for {loose}, which runs code unconfined"
        raise InputError(problem, f"Give --env. Or read the file, and give --matrix {matrix.unasked}.")


def _last_results(lab: Lab, dry_run: bool) -> Results:
    out = lab.settings.out
    if Store.exists(out) or (out / RESULTS).is_file():
        last = read_source(out) if dry_run else ReportFolder(lab.store).read()
        if last.cells:
            return last
    raise InputError(f"--failed found no earlier run in {out}", "Run once without it.")


def _dry_run(tasks: list[Task], lab: Lab) -> RunResult:
    cells = [task.cell for task in tasks]
    code = exit_code(Results(cells=cells))
    downloads = [describe_download(stack) for stack in lab.missing(tasks)]
    # What would break keeps its message, but a dry run gives no outcome other than skipped.
    cells = [c.replace(outcome=None) if c.outcome is Outcome.BROKEN else c for c in cells]
    results = Results(run=Run(complete=False, cases=describe_cases(tasks)), cells=cells)
    return RunResult(Mask().record(results), code, downloads)


def report(
    sources: Sequence[PathLike] = (),
    *,
    baseline: PathLike | None = None,
    strict: bool = False,
    allow_slower: bool = False,
    drop: Sequence[str] = (),
    settings: Settings | None = None,
) -> RunResult:
    """Adds `sources` to the output folder's report, and writes that again. Runs nothing.

    A source is an output folder or a results.json. The result is of the sources, or without any of the
    whole report, and its exit code is what `run` gives for those cells. `drop` takes filters, and removes
    what they select from the report.
    """
    out, paths = (settings or Settings()).out, [Path(source) for source in sources]
    if drop and paths:
        raise InputError("--drop cannot be combined with sources", "Merge first, then drop.")
    # All is read before anything is written, since the output folder may be one of the inputs.
    selectors, earlier = list(map(parse_filter, drop)), read_results(Path(baseline)) if baseline else None
    parts = list(map(read_source, paths))
    if not (parts or Store.exists(out) or (out / RESULTS).is_file()):
        raise InputError(f"there are no results in {out}", "Run `harness run` first, or give its --out.")
    check_ours(out)
    # A folder that only ever gets reports needs no store: results.json holds it all.
    with contextlib.closing(Store(out, in_memory=not Store.exists(out))) as store:
        folder, own_mask = ReportFolder(store), mask_for(out)
        for part, path in zip(parts, paths, strict=True):
            bring_logs(part, path if path.is_dir() else path.parent, out, mask_for(path))
        if selectors and not folder.drop(lambda each: any(selects(one, *_facts(each)) for one in selectors)):
            problem = f"--drop {' --drop '.join(drop)} selects nothing"
            raise InputError(problem, "Check it against the report.")
        added = folder.add(merge(parts)) if parts else None
        whole = folder.read()
        bring_logs(whole, out, out, own_mask)
        if earlier is not None:
            subject = added or whole
            subject.baseline = folder.compare_with_baseline(subject.cells, earlier, may_retire=bool(added))
        whole = folder.publish(strict=strict, allows_slower=allow_slower)
    results = added or whole
    results.run.strict |= strict
    results.run.allows_slower |= allow_slower
    if not whole.run.complete:
        # Finished sources do not finish what the folder itself was running.
        results.run.complete, results.run.unfinished = False, whole.run.unfinished | results.run.unfinished
    return RunResult(results, exit_code(results, strict=results.run.strict))


def _facts(record: Cell | Finding | LayerTrace) -> list[dict[str, str]]:
    asked = {"case": record.case} | record.variant | flatten(record.environment or {})
    if not isinstance(record, Cell):
        return [asked]
    return [asked, record.known_versions | {"runtime": record.runtime or "", "gpu": record.gpu or "none"}]


def schema(name: str) -> dict[str, Any]:
    """The JSON Schema of `matrix`, `case` or `results`, made from the type that reads it."""
    if name not in FORMATS:
        raise InputError(f"there is no schema '{name}'", suggest(name, FORMATS))
    return json_schema(FORMATS[name], RESULTS if name == "results" else f"{name}.yaml")
