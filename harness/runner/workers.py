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
from harness.environments.session import Place, Reply, Session, SessionPool, brings_code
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

    @contextlib.contextmanager
    def run(self, worker: Session, job: dict[str, Any], task: Task, gpu: Gpu | None) -> Iterator[Finished]:
        """No job is on the GPU when the block begins. The job's folder lasts until it ends."""
        spec = task.variant.case.spec
        keep = self._forks and task.pace is not Pace.FRESH and _suits_kept_process(worker, job)
        with contextlib.ExitStack() as outputs:
            with self._holding(gpu, worker, keep, is_one_process=not spec.command) as neighbours:
                earlier, job = worker.earlier_jobs, job | {"holds_kernels": keep}
                reply, folder = outputs.enter_context(worker.run(job, spec.timeout, self._memory, keep=keep))
                if task.pace is Pace.SHARED and not _was_quick(reply):
                    worker.end_kept_process()
            yield Finished(reply, folder, neighbours, earlier)

    def close(self) -> None:
        self._pool.close()
        for tenancy in list(self._tenancies.values()):
            tenancy.close()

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
            self._tenancies.setdefault(gpu, Tenancy(gpu)).turn(worker, may_follow=may_follow),
            watching(gpu, is_one_process=is_one_process, is_kept=lambda: worker.earlier_jobs > 0) as others,
        ):
            started = time.monotonic()
            yield others
        with self._lock:
            self.gpu_seconds += time.monotonic() - started


def _suits_kept_process(worker: Session, job: dict[str, Any]) -> bool:
    """Whatever code a job loads stays in its process, and a version-compatible engine brings a runtime."""
    entry = RUNTIMES.get(worker.greeting.runtime)
    is_worth_it = entry is not None and entry.is_slow_to_start
    return is_worth_it and not (brings_code(job) or job["options"].get("version_compatible"))


def _was_quick(reply: Reply) -> bool:
    """Slow builds come in groups, and there a failure's second run would cost more than a start saves."""
    begun = next((event["time"] for event in reply.events if event.get("stage") == "parse"), reply.ended)
    return reply.ended - begun < _QUICK_SECONDS
