"""Where the parts are wired together for api/, to run cells on this machine or on a cluster."""

import contextlib
import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self, TypeVar

from harness.catalog.index import IndexSettings, PackageIndex
from harness.catalog.lacks import Demands
from harness.catalog.resolver import Resolver
from harness.catalog.stack import Stack
from harness.environments.cache import Cache
from harness.environments.gpus import find_gpus
from harness.environments.provider import Provider
from harness.formats.environment import Environment
from harness.formats.errors import HarnessError, InputError
from harness.formats.results import Cell, now
from harness.formats.settings import Settings
from harness.formats.threads import in_background
from harness.formats.variants import Case, Variant
from harness.models.demands import demands_of
from harness.models.precisions import Narrowed, held_layers, narrowed_nodes
from harness.models.prepare import Preparer
from harness.runner.case_names import with_report_names
from harness.runner.cell import Attempt, Executor
from harness.runner.observer import Observer
from harness.runner.plan import Pace, Planner, Task
from harness.runner.replay import replay_bad_build
from harness.runner.runs import reuse_key
from harness.runner.schedule import Schedule
from harness.store.database import Store
from harness.verdict.expectations import apply_expectations

if TYPE_CHECKING:
    from harness.runner.cluster.executor import ClusterExecutor, ClusterPlanner

T = TypeVar("T")
_MOST_DEFAULT_JOBS = 8


class Lab:
    """Use it in a `with` block, which ends every worker and container however it is left."""

    def __init__(self, settings: Settings, observer: Observer | None = None) -> None:
        self.settings = settings
        self.observer = observer or Observer()
        self.cache = Cache()
        self._jobs = settings.jobs or min(len(os.sched_getaffinity(0)), _MOST_DEFAULT_JOBS)
        self.index = PackageIndex(IndexSettings.read(settings), self.cache.root / "index")
        self.resolver = Resolver(self.index)
        self.provider = Provider(settings, self.cache, self.index.settings, self.observer.note)
        self.preparer = Preparer(self.cache, settings, self.provider, self._jobs)
        self.executor: Executor | ClusterExecutor
        self.planner: Planner | ClusterPlanner
        if settings.ray is None:
            self.gpus, self._cpu_lanes = find_gpus(settings.gpus), self._jobs
            self.executor = Executor(self.provider, self.preparer, settings, self._jobs + len(self.gpus))
            self.planner = self.local_planner = Planner(self.resolver, self.provider, self.gpus, settings)
        else:
            self._join_cluster()

    def _join_cluster(self) -> None:
        if importlib.util.find_spec("ray") is None:
            hint = "Install the extra `cluster`, or `pip install ray`."
            raise InputError("--ray needs Ray, which is not installed", hint)
        from harness.runner.cluster.executor import ClusterExecutor, ClusterPlanner

        self.executor = cluster = ClusterExecutor(self.preparer, self.settings, self.note)
        self.planner = ClusterPlanner(self.resolver, cluster.nodes, self.settings)
        self.gpus = [gpu for node in cluster.nodes for gpu in node.gpus]
        # A lane only puts a cell into Ray's queue, so there are enough to fill the cluster.
        self._cpu_lanes = self.settings.jobs or sum(node.cpus for node in cluster.nodes) or 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.ExitStack() as closing:
            closing.callback(self.cache.close)
            closing.callback(self.preparer.close)
            closing.callback(self.executor.close)
            if "store" in vars(self):
                closing.callback(self.store.close)

    @property
    def has_gpu(self) -> bool:
        return bool(self.gpus)

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.out)

    def check(self, variants: Iterable[Variant], *, dry_run: bool = False) -> None:
        """Raises InputError for any mistake in these cases' files, before anything is installed."""
        pool = ThreadPoolExecutor(self._jobs)
        try:
            list(
                pool.map(self.preparer.check if dry_run else self.preparer.material, dict.fromkeys(variants))
            )
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def with_report_names(
        self, cases: Sequence[Case], prepare: Callable[[list[Case]], T], *, claim: bool = True
    ) -> T:
        """Calls `prepare` with the cases under their names in the report. `claim` then stores those."""
        open_store, out = (lambda: self.store) if claim else None, self.settings.out
        return with_report_names(cases, prepare, self.preparer.fingerprint, out, open_store, self.note)

    def run(self, tasks: Sequence[Task], repeat: int = 1) -> Iterator[tuple[Task, Attempt]]:
        """Every task's result, as it comes. Nothing is stored."""
        for task in tasks:
            if task.cell.outcome:
                yield task, Attempt(task.cell.replace(finished=now()))
        if runnable := [task for task in tasks if not task.cell.outcome]:
            most = self.settings.jobs or self._cpu_lanes + len(self.gpus)
            lanes = min(self._cpu_lanes, len(runnable))
            for task, attempt in Schedule(self.executor, self.observer, lanes, most).run(runnable, repeat):
                again = partial(self._run_alone, task.environment)
                yield task, replace(attempt, cell=replay_bad_build(attempt.cell, task.variant, again))

    def _run_alone(self, environment: Environment, variant: Variant, repeat: int) -> Cell:
        task = replace(self.planner.plan(variant, environment), is_trial=True)
        if task.cell.outcome:
            return task.cell
        ((_, attempt),) = Schedule(self.executor, Observer(), 1, 1).run([task], repeat)
        return attempt.cell

    def probe(
        self, variant: Variant, environment: Environment, *, reuse: bool = True, keep: bool = True
    ) -> Cell:
        """One cell, for a search. `reuse` allows a stored result, and `keep` stores a new one."""
        self.preparer.material(variant)
        task = self.planner.plan(variant, environment)
        cell = self._stored(task) if reuse else None
        if cell is None:
            ((_, attempt),) = self.run([task])
            key = reuse_key(variant, attempt.environment_key, self.preparer)
            cell = self.store.add(attempt.cell, attempt.log, reuse_key=key) if keep else attempt.cell
        self.observer.finished(cell)
        return cell

    def trial(self, variant: Variant, environment: Environment, *, timings: bool = True) -> Cell:
        """A quick look, which is not stored. `timings` allows those that earlier trials' builders took."""
        self.preparer.material(variant)
        task, borrows = self.planner.plan(variant, environment), timings and self.settings.fork
        ((_, attempt),) = self.run([replace(task, is_trial=True, pace=Pace.QUICK, borrows_timings=borrows)])
        self.observer.finished(attempt.cell)
        return attempt.cell

    def foresee(self, variant: Variant, environment: Environment) -> Cell:
        return self.planner.plan(variant, environment).cell

    def demands(self, variant: Variant) -> Demands:
        return demands_of(variant, self.preparer)

    def held_layers(self, variant: Variant) -> dict[str, str]:
        return held_layers(self.preparer, variant)

    def narrowed_nodes(self, variant: Variant, route: str) -> Narrowed:
        return narrowed_nodes(self.preparer, variant, route)

    def is_dynamic(self, variant: Variant) -> bool:
        return bool(self.preparer.material(variant).plan.ranges)

    def note(self, text: str) -> None:
        self.observer.note(text)

    def is_at_hand(self, variant: Variant, environment: Environment) -> bool:
        """Whether probing it would download nothing."""
        task = self.planner.plan(variant, environment)
        with contextlib.suppress(HarnessError):
            return bool(task.cell.outcome) or self.executor.is_present(task, task.stack)
        return False

    def missing(self, tasks: Iterable[Task]) -> list[Stack]:
        """What running them would have to download."""
        runnable = [task for task in tasks if not task.cell.outcome]
        needs = {(each.stack, tuple(task.by_node)): task for task in runnable for each in task.with_builder}
        absent = (stack for (stack, _), task in needs.items() if not self.executor.is_present(task, stack))
        return list(dict.fromkeys(absent))

    def prefetch(self, variant: Variant, environment: Environment) -> None:
        """Starts making the environment, and returns at once."""
        in_background(self._ahead, variant, environment, self.executor.fetch)

    def start_ahead(self, tasks: Sequence[Task]) -> None:
        """Starts the first cell's runtime while the models are prepared, where all cells have the same."""
        runnable = [task for task in tasks if not task.cell.outcome]
        needs = {(task.stack, frozenset(task.variant.case.variables.items())) for task in runnable}
        if len(needs) == 1 and isinstance(self.executor, Executor):
            self.executor.start_ahead(runnable[0])

    @contextlib.contextmanager
    def warming_up(self, variant: Variant, environment: Environment) -> Iterator[None]:
        """Starts the cell's worker while the block runs. Nothing is installed."""
        starting = in_background(self._ahead, variant, environment, self.executor.warm_up)
        yield
        starting.result()

    def _ahead(self, variant: Variant, environment: Environment, work: Callable[[Task], None]) -> None:
        """A failure is left for the probe to meet and report."""
        with contextlib.suppress(HarnessError):
            if not (task := self.planner.plan(variant, environment)).cell.outcome:
                work(task)

    def _stored(self, task: Task) -> Cell | None:
        for environment_key in () if task.cell.outcome else self.executor.environment_keys(task):
            if stored := self.store.find(str(reuse_key(task.variant, environment_key, self.preparer))):
                return apply_expectations(task.adopt(stored), task.variant).replace(reused=True)
        return None
