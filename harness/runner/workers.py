"""The workers of this machine: one is started for a cell, holds its GPU, and is kept for the next."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness.catalog.gpu import Gpu
from harness.environments.gpu_lock import Tenancy
from harness.environments.neighbours import Neighbours, watching
from harness.environments.session import Place, Reply, Session, SessionPool
from harness.formats.runtimes import RUNTIMES
from harness.runner.plan import Pace, Task

_QUICK_SECONDS = 10


class Finished(NamedTuple):
    reply: Reply
    folder: Path
    neighbours: Neighbours
    earlier_jobs: int
    """Those that its process had run."""


class Workers:
    def __init__(self, most_idle: int, memory: int) -> None:
        self.gpu_seconds = 0.0
        self._memory = memory
        self._forks = most_idle > 0
        self._pool = SessionPool(most_idle)
        self._tenancies: dict[Gpu, Tenancy] = {}
        self._lock = threading.Lock()

    def start(self, place: Place, task: Task, gpu: Gpu | None) -> contextlib.AbstractContextManager[Session]:
        """Takes an idle one where that was started in the same way."""
        kind = "command" if task.variant.case.spec.command else task.stack.runtime or ",".join(RUNTIMES)
        variables = task.variant.case.variables
        key = (task.stack, kind, gpu, frozenset(variables.items()))
        return self._pool.borrow(key, lambda: place.start(kind, gpu, variables))

    def start_process(self, worker: Session, task: Task, gpu: Gpu | None) -> None:
        """Where that takes long, and the task may run in a kept process."""
        if self._keeps(worker, task):
            # It may come before the run's clock starts, so it is not among `gpu_seconds`.
            with self._turn(gpu, worker, may_follow=False) if gpu else contextlib.nullcontext():
                worker.start_process(on_gpu=bool(gpu))

    @contextlib.contextmanager
    def run(self, worker: Session, job: dict[str, Any], task: Task, gpu: Gpu | None) -> Iterator[Finished]:
        """No job is on the GPU when the block begins. The job's folder lasts until it ends."""
        spec, keep = task.variant.case.spec, self._keeps(worker, task)
        with contextlib.ExitStack() as outputs:
            with self._holding(gpu, worker, keep, is_one_process=not spec.command) as neighbours:
                earlier = worker.earlier_jobs
                reply, folder = outputs.enter_context(worker.run(job, spec.timeout, self._memory, keep=keep))
                if task.pace is Pace.SHARED and not _was_quick(reply):
                    worker.end_kept_process()
            yield Finished(reply, folder, neighbours, earlier)

    def close(self) -> None:
        self._pool.close()
        for tenancy in list(self._tenancies.values()):
            tenancy.close()

    def _keeps(self, worker: Session, task: Task) -> bool:
        """Whatever code a job loads stays in its process, and an engine from elsewhere may bring some."""
        entry, options = RUNTIMES.get(worker.greeting.runtime), task.variant.options
        is_worth_it = self._forks and entry is not None and entry.is_slow_to_start
        has_engine = task.variant.case.spec.engine or task.builder or options.version_compatible
        return is_worth_it and task.pace is not Pace.FRESH and not (options.plugins or has_engine)

    def _turn(self, gpu: Gpu, worker: Session, may_follow: bool) -> contextlib.AbstractContextManager[None]:
        return self._tenancies.setdefault(gpu, Tenancy(gpu)).turn(worker, may_follow=may_follow)

    @contextlib.contextmanager
    def _holding(
        self, gpu: Gpu | None, worker: Session, may_follow: bool, *, is_one_process: bool
    ) -> Iterator[Neighbours]:
        if gpu is None:
            if not may_follow:
                worker.end_kept_process()
            yield Neighbours()
            return
        with (
            self._turn(gpu, worker, may_follow=may_follow),
            watching(gpu, is_one_process=is_one_process, is_kept=lambda: worker.has_process) as others,
        ):
            started = time.monotonic()
            yield others
        with self._lock:
            self.gpu_seconds += time.monotonic() - started


def _was_quick(reply: Reply) -> bool:
    """Slow builds come in groups, and there a failure's second run would cost more than a start saves."""
    begun = next((event["time"] for event in reply.events if event.get("stage") == "parse"), reply.ended)
    return reply.ended - begun < _QUICK_SECONDS
