"""Runs many cells, each as soon as its environment and its model have been made in the background."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from typing import Protocol

from harness.catalog.gpu import Gpu
from harness.formats.groups import group_by
from harness.formats.threads import in_background
from harness.runner.cell import Attempt
from harness.runner.observer import Observer
from harness.runner.plan import Task

_DOWNLOADS_AT_ONCE = 3
_WORKER_START_SECONDS = 0.1


class Executes(Protocol):
    """This machine's Executor, or a cluster's."""

    def fetch(self, task: Task) -> None: ...
    def prepare(self, task: Task) -> None: ...
    def run(self, task: Task, gpu: Gpu | None, repeat: int) -> Attempt: ...


class Schedule:
    """One lane for each GPU and `cpu_lanes` for cells without one, with at most `most` cells at a time."""

    def __init__(self, executor: Executes, observer: Observer, cpu_lanes: int, most: int) -> None:
        self._executor = executor
        self._observer = observer
        self._cpu_lanes = cpu_lanes
        self._slots = threading.Semaphore(most)
        self._changed = threading.Condition()
        self._waiting: dict[Task, int] = {}
        self._ready: dict[Hashable, deque[Task]] = {}
        self._taken: dict[object, Hashable] = {}
        self._results: queue.SimpleQueue[tuple[Task, Attempt] | BaseException] = queue.SimpleQueue()
        self._is_over = False

    def run(self, tasks: Sequence[Task], repeat: int) -> Iterator[tuple[Task, Attempt]]:
        """Yields in the caller's thread, as each cell finishes."""
        self._waiting = dict.fromkeys(tasks, 2)
        fetch, prepare = self._executor.fetch, self._executor.prepare
        self._ahead(lambda task: (task.stack, task.variant.build_in), fetch, _DOWNLOADS_AT_ONCE)
        self._ahead(lambda task: (task.variant, task.route), prepare, self._cpu_lanes)
        gpus = dict.fromkeys(gpu for task in tasks for gpu in task.gpus)
        for gpu in [*gpus, *[None] * self._cpu_lanes]:
            self._start(self._lane, gpu, repeat)
        try:
            for _ in tasks:
                result = self._results.get()
                if isinstance(result, BaseException):
                    raise result
                yield result
        finally:
            with self._changed:
                self._is_over = True
                self._changed.notify_all()

    def _start(self, work: Callable[..., None], *arguments: object) -> None:
        in_background(work, *arguments).add_done_callback(self._report_error)

    def _report_error(self, done: Future[None]) -> None:
        if error := done.exception():
            self._results.put(error)

    def _ahead(self, key: Callable[[Task], Hashable], work: Callable[[Task], None], threads: int) -> None:
        """Does `work` once for each key, and counts it towards the readiness of all tasks with that key."""
        pending = iter(list(group_by(self._waiting, key).values()))

        def drain() -> None:
            for group in pending:
                if self._is_over:
                    return
                work(group[0])
                with self._changed:
                    for task in group:
                        self._waiting[task] -= 1
                        if not self._waiting[task]:
                            self._ready.setdefault((task.stack, task.gpus), deque()).append(task)
                    self._changed.notify_all()

        for _ in range(threads):
            self._start(drain)

    def _lane(self, gpu: Gpu | None, repeat: int) -> None:
        lane = object()
        while task := self._take(lane, gpu):
            with self._slots:
                if not self._is_over:
                    self._observer.started(task.cell)
                    self._results.put((task, self._executor.run(task, gpu, repeat)))

    def _take(self, lane: object, gpu: Gpu | None) -> Task | None:
        """Stays with one environment, whose worker is running, then prefers one that no other lane has."""
        with self._changed:
            if lane in self._taken:
                # Another lane may finish its last cells in less time than a second worker takes to start.
                self._changed.wait_for(lambda: not self._would_join(lane, gpu), _WORKER_START_SECONDS)
            while not self._is_over:
                if (key := self._choose(lane, gpu)) is not None:
                    self._taken[lane] = key
                    task = self._ready[key].popleft()
                    if not self._ready[key]:
                        del self._ready[key]
                    return task
                self._changed.wait()
        return None

    def _would_join(self, lane: object, gpu: Gpu | None) -> bool:
        key = self._choose(lane, gpu)
        return key != self._taken[lane] and key in self._taken.values()

    def _choose(self, lane: object, gpu: Gpu | None) -> Hashable | None:
        if self._taken.get(lane) in self._ready:
            return self._taken[lane]
        suitable = [key for key, tasks in self._ready.items() if gpu in (tasks[0].gpus or [None])]
        return min(suitable, key=lambda key: key in self._taken.values(), default=None)
