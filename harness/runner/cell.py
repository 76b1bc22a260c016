"""Takes one cell the whole way on this machine. `Executor._take_steps` lists the steps."""

import contextlib
from collections.abc import Iterator
from concurrent import futures
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.catalog.features import Route
from harness.catalog.gpu import Gpu
from harness.catalog.stack import Stack
from harness.environments.provider import Provider
from harness.environments.session import Place, WorkerError
from harness.formats.errors import HarnessError
from harness.formats.files import digest, source_digest
from harness.formats.outcomes import GOT_THROUGH, UNTESTED, Outcome, Stage
from harness.formats.results import Cell, ShapeResult, now
from harness.formats.secrets import redact
from harness.formats.settings import Settings
from harness.formats.threads import Once, in_background
from harness.models.prepare import Prepared, Preparer
from harness.runner.job import ENGINE, copy_output, write_job
from harness.runner.plan import Pace, Task
from harness.runner.secrets import mask_cell, secrets_of
from harness.runner.timings import Timings
from harness.runner.workers import Workers
from harness.verdict import judge
from harness.verdict.admission import Admission
from harness.verdict.assessor import Assessor
from harness.verdict.expectations import apply_expectations
from harness.verdict.outputs import Outputs

_MOST_TRIES = 4


@dataclass
class Attempt:
    cell: Cell
    log: str = ""
    route: Route | None = None
    engine: Path | None = None
    """Where it was built for another environment."""
    environment_key: str | None = None
    """None where the result must not be reused."""
    outputs: Outputs = field(default_factory=dict)
    """Where the task `keeps_outputs`."""
    between: list[ShapeResult] = field(default_factory=list)
    """Its outputs against the task's `counterpart`."""


class Executor:
    def __init__(self, provider: Provider, preparer: Preparer, settings: Settings, lanes: int) -> None:
        self._provider = provider
        self._preparer = preparer
        self._forks = settings.fork
        self._workers = Workers(lanes + 1 if settings.fork else 0, settings.memory_limit)
        self._places = Once[Place]()
        self._engines = Once[Attempt]()
        self._timings = Timings(preparer.staging.cache)
        self._ahead: dict[Gpu | None, futures.Future[None]] = {}

    def _take_steps(self, task: Task, gpu: Gpu | None, built: Attempt | None, attempt: Attempt) -> Prepared:
        """The steps of a cell: environment, worker, admission, model, job, verdict. Each adds to `attempt`.

        The model comes after the worker, since only that knows for certain which runtime an image has.
        """
        place = self._provide_environment(task)

        with self._workers.start(place, task, gpu) as worker:
            admission = Admission(task.cell, task.variant, task.stack, worker.greeting, task.gpus)
            attempt.cell = admission.cell
            route = admission.check_stack()

            prepared = self._preparer.prepare(task.variant, built.route if built else route)
            admission.check_model(prepared)

            timings = self._timings.file_for(task, gpu)
            job = write_job(task, prepared, worker.share, admission, built.engine if built else None, timings)
            assessor = Assessor(admission, self._preparer.references, task.is_trial)
            with (
                contextlib.nullcontext() if task.is_builder else assessor.anticipating(prepared),
                self._workers.run(worker, job, task, gpu) as (reply, folder, neighbours, earlier_cells),
            ):
                # First, as outputs that cannot be judged may be the doing of those cells too.
                attempt.log, admission.cell.earlier_cells = reply.log, earlier_cells

                cell = judge.excuse_neighbours(assessor.assess(prepared, reply, folder), neighbours)
                cell.has_borrowed_timings = bool(timings and job.get("timings") and timings.stat().st_size)
                attempt.cell, attempt.route = cell, prepared.route
                self._keep_files(task, assessor, folder, attempt)
                self._timings.take(task, gpu, folder)
        return prepared

    def _keep_files(self, task: Task, assessor: Assessor, folder: Path, attempt: Attempt) -> None:
        """Takes from the job's folder, which does not last, what a later cell needs."""
        if task.is_builder and attempt.cell.outcome is Outcome.BUILT:
            attempt.engine = copy_output(folder, ENGINE, self._preparer.staging.cache.new_scratch_folder())
        if task.keeps_outputs:
            attempt.outputs = assessor.outputs(folder)
        attempt.between = assessor.against(task.counterpart, folder)

    def run(self, task: Task, gpu: Gpu | None, repeat: int = 1) -> Attempt:
        """The cell's result over all its attempts, with its secrets masked."""
        if gpu in self._ahead:
            futures.wait([self._ahead[gpu]])
        attempts = self._try_until_it_counts(task, gpu)
        if attempts[0].cell.outcome not in UNTESTED:
            attempts += [self._try(task, gpu) for _ in range(repeat - 1)]
        cell, shown = judge.merge_attempts([attempt.cell for attempt in attempts])
        cell = apply_expectations(cell, task.variant).replace(finished=now())
        if repeat == 1 and not task.variant.options.record_tactics:
            cell.tactics = {}
        masked = mask_cell(cell, secrets := secrets_of(task))
        # A stored cell is held against its case again, for which a masked error would not do.
        # A search takes it for a run of its own, for which a pass after other cells would not.
        is_reusable = masked.evidence == cell.evidence and judge.is_independent(cell)
        key = self.environment_key(task) if is_reusable else None
        return replace(
            attempts[shown], cell=masked, log=redact(attempts[shown].log, secrets), environment_key=key
        )

    def fetch(self, task: Task) -> None:
        """Makes the task's environments ahead. A failure is kept for the task's own turn."""
        for each in task.with_builder:
            with contextlib.suppress(HarnessError):
                self._provide_environment(each)

    def prepare(self, task: Task) -> None:
        """Makes its model ahead, as far as the plan knows the runtime."""
        with contextlib.suppress(HarnessError):
            self._preparer.prepare(task.variant, (task.builder or task).route)

    def warm_up(self, task: Task) -> None:
        """Leaves a worker waiting for the task, unless its environment would have to be made first."""
        if self._forks and self.is_present(task, task.stack):
            gpu = next(iter(task.gpus), None)
            with self._workers.start(self._provide_environment(task), task, gpu) as worker:
                self._workers.start_process(worker, task, gpu)

    def start_ahead(self, task: Task) -> None:
        """As `warm_up`, in the background, and only once. A failure is left for the cell to meet."""
        if not self._ahead:
            self._ahead[next(iter(task.gpus), None)] = in_background(self.warm_up, task)

    def is_present(self, task: Task, stack: Stack) -> bool:
        """Whether the task's stack, or its builder's, needs no download where the task will run."""
        return self._provider.is_present(stack)

    def environment_key(self, task: Task) -> str | None:
        """Changes with anything outside the case that could change its result. None if that is unknown."""
        try:
            places = [self._provide_environment(each).identity for each in task.with_builder]
        except HarnessError:
            return None
        code = [source_digest(package) for package in ("worker", "catalog", "models", "logs", "verdict")]
        machine = (task.stack.runtime, task.stack.required, task.cell.gpu, task.cell.driver)
        return digest(places, machine, code) if all(places) else None

    def environment_keys(self, task: Task) -> Iterator[str]:
        """Those under which a result of this task may be stored."""
        return filter(None, [self.environment_key(task)])

    @property
    def gpu_seconds(self) -> float:
        return self._workers.gpu_seconds

    def close(self) -> None:
        self._workers.close()

    def _try_until_it_counts(self, task: Task, gpu: Gpu | None) -> list[Attempt]:
        first = self._try(task, gpu)
        if task.pace is not Pace.SHARED or not judge.may_be_inherited(first.cell):
            return [first]
        attempts = [self._try(task.without_sharing, gpu)]
        # Earlier cells were to blame, or the fault is flaky. More tries keep its chance to be seen.
        while first.cell.failed and attempts[-1].cell.outcome in GOT_THROUGH and len(attempts) < _MOST_TRIES:
            attempts.append(self._try(task.without_sharing, gpu))
        if first.cell.failed and not attempts[-1].cell.failed:
            attempts[0].cell = judge.note_uncounted(attempts[0].cell, first.cell)
        return attempts

    def _try(self, task: Task, gpu: Gpu | None) -> Attempt:
        built = self._build_elsewhere(task.builder, gpu) if task.builder else None
        if built and built.engine is None:
            return _inherit_failure(task, built)
        attempt = Attempt(task.cell)
        try:
            prepared = self._take_steps(task, gpu, built, attempt)
            cell, variant = attempt.cell, task.variant
            cell.built_with = built.cell.versions if built else {}
            is_unread = cell.failed and cell.stage is Stage.PARSE and not judge.may_be_inherited(cell)
            if prepared.is_narrowed and is_unread:
                unconverted = replace(task, variant=variant.replace(precision="fp32"), is_builder=False)
                control = self._try(replace(unconverted, pace=Pace.FRESH), gpu).cell
                attempt.cell = judge.excuse_conversion(cell, control, variant.precision)
        except WorkerError as error:
            # The cells before may be the reason that it was lost.
            cell = judge.not_run(attempt.cell, error).replace(earlier_cells=error.earlier_jobs)
            return Attempt(cell, error.log)
        except HarnessError as error:
            return Attempt(judge.not_run(attempt.cell, error), attempt.log)
        return attempt

    def _build_elsewhere(self, builder: Task, gpu: Gpu | None) -> Attempt:
        gpu = gpu if gpu in builder.gpus else next(iter(builder.gpus), None)
        return self._engines.get((builder.variant, builder.environment), lambda: self._try(builder, gpu))

    def _provide_environment(self, task: Task) -> Place:
        return self._places.get(task.stack, lambda: self._provider.provide(task.stack))


def _inherit_failure(task: Task, built: Attempt) -> Attempt:
    note = f"This is the result of building in {task.variant.build_in}. Nothing ran in {task.environment}."
    cell = task.adopt(built.cell).replace(versions={}, built_with=built.cell.versions)
    return Attempt(cell.replace(notes=[note, *built.cell.notes]), built.log)
