"""Decides, before anything is installed, which cells a run has, and where each will run or why it cannot."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Literal, Protocol

from harness.catalog.features import Feature, Route, choose_route, features_of, needs_gpu
from harness.catalog.gpu import Gpu, gpu_obstacle, gpu_warning
from harness.catalog.resolver import Resolver
from harness.catalog.stack import Stack
from harness.formats.environment import MAX_CELLS, Environment
from harness.formats.errors import BrokenError, HarnessError, InputError, SkipError
from harness.formats.groups import group_by
from harness.formats.identity import cell_id, request_key
from harness.formats.matrix import Matrix
from harness.formats.outcomes import Outcome
from harness.formats.privacy import Mask
from harness.formats.results import Cell, Results
from harness.formats.secrets import hide_arguments, is_hidden
from harness.formats.selector import names_gpu
from harness.formats.settings import Settings
from harness.formats.threads import Once
from harness.formats.variants import Variant
from harness.verdict.expectations import is_selected
from harness.verdict.judge import is_refusal, not_run
from harness.verdict.outputs import Outputs


class Pace(Enum):
    """Whether a cell may run in a process that has run others, where a runtime is slow to start."""

    FRESH = auto()
    SHARED = auto()
    """It may, but a failure counts only when a fresh process has it too."""
    QUICK = auto()
    """It may, and the search that asked confirms what it needs."""


@dataclass(frozen=True, eq=False)
class Task:
    variant: Variant
    environment: Environment
    cell: Cell
    """With an outcome if it cannot run."""
    stack: Stack
    gpus: tuple[Gpu, ...] = ()
    """It runs on any one of these, which are all of a kind."""
    route: Route | None = None
    builder: "Task | None" = None
    by_node: Mapping[str, "Task"] = field(default_factory=dict)
    """On a cluster, the task as planned for each node that suits it, the best first."""
    is_builder: bool = False
    """It only builds an engine, which another task runs."""
    is_trial: bool = False
    """Only its outcome will be read, so work that could only add a note is left out."""
    pace: Pace = Pace.FRESH
    borrows_timings: bool = False
    """Its build may take the timings of the last trials' tactics, and passes its own on."""
    keeps_outputs: bool = False
    """Its outputs come back with its result, to be another task's `counterpart`."""
    counterpart: Outputs = field(default_factory=dict)
    """The outputs of the same variant on another stack, to hold its own against."""

    @property
    def with_builder(self) -> list["Task"]:
        """Those whose environments it needs."""
        return [self.builder, self] if self.builder else [self]

    def in_a_run(self, repeat: int) -> "Task":
        """It may share a process, unless repeats are asked for or a failure is likely."""
        spec = self.variant.case.spec
        return self if repeat > 1 or spec.reported or spec.expect else replace(self, pace=Pace.SHARED)

    @property
    def without_sharing(self) -> "Task":
        return replace(self, pace=Pace.FRESH) if self.pace is Pace.SHARED else self

    def adopt(self, result: Cell) -> Cell:
        """A result that was reached under another name, under this task's own."""
        names = ("id", "case", "variant", "environment", "resolved", "rerun")
        return result.model_copy(update={name: getattr(self.cell, name) for name in names})


@dataclass(frozen=True)
class Target:
    """An environment on this machine."""

    stack: Stack
    gpus: tuple[Gpu, ...] = ()
    obstacle: HarnessError | None = None

    @property
    def warning(self) -> str | None:
        return gpu_warning(self.stack, self.gpus[0]) if self.gpus else None


def takes_gpu(variant: Variant) -> bool:
    """Whether the case may use a GPU itself, whatever the runtime."""
    return bool(variant.case.spec.command or variant.case.spec.requires_gpu)


def planned_route(variant: Variant, stack: Stack) -> Route | None:
    """How the variant gets its precision, as far as that can be told from outside the environment."""
    if not stack.runtime or variant.case.spec.command:
        return None
    return choose_route(variant, stack.runtime, stack.versions.get(stack.runtime.package, ""))


class Preflight(Protocol):
    """This machine's Provider, or a node of a cluster."""

    def preflight(self, stack: Stack) -> str: ...


@dataclass
class Planner:
    resolver: Resolver
    provider: Preflight
    gpus: list[Gpu]
    settings: Settings
    machine: str = "this machine"
    _targets: Once[Target] = field(default_factory=Once)
    _isolations: Once[str] = field(default_factory=Once)

    def plan(self, variant: Variant, environment: Environment) -> Task:
        """Raises InputError where the environment names a release that does not exist."""
        target = self.target(environment, takes_gpu=takes_gpu(variant))
        cell = self._blank_cell(variant, environment, target)
        case = variant.case
        # An image has packages of its own, which only a requirements.txt may replace.
        stack = target.stack.with_requirements(
            case.requirements or (() if target.stack.origin else case.imports)
        )
        task = Task(variant, environment, cell, stack, target.gpus)
        try:
            if target.obstacle:
                raise target.obstacle.with_traceback(None)
            return self._check(task)
        except (SkipError, BrokenError) as error:
            return replace(task, cell=not_run(task.cell, error))

    def target(self, environment: Environment, *, takes_gpu: bool = False) -> Target:
        """ONNX Runtime runs on the CPU, and gets a GPU only if the case `takes_gpu` for itself."""
        return self._targets.get((environment, takes_gpu), lambda: self._target(environment, takes_gpu))

    def gpus_for(self, environment: Environment, takes_gpu: bool) -> list[Gpu]:
        """Those that it asks for, whether or not it can run on them."""
        wanted = _wanted_gpu(environment, takes_gpu)
        return [gpu for gpu in self.gpus if wanted is None or names_gpu(wanted, gpu.name)]

    def _target(self, environment: Environment, takes_gpu: bool) -> Target:
        wanted = _wanted_gpu(environment, takes_gpu)
        kinds = group_by(self.gpus_for(environment, takes_gpu), lambda gpu: gpu.name)
        refused = []
        try:
            for gpus in kinds.values():
                stack = self.resolver.resolve(environment, gpus[0])
                if (obstacle := gpu_obstacle(stack, gpus[0])) is None:
                    return Target(stack, tuple(gpus))
                refused.append(Target(stack, tuple(gpus), SkipError(obstacle)))
            stack = refused[0].stack if refused else self.resolver.resolve(environment)
        except (SkipError, BrokenError) as error:
            return Target(Stack(), obstacle=error)
        if wanted and wanted.lower() != "none" and not kinds:
            return Target(stack, obstacle=SkipError(f"{self.machine} has no GPU named {wanted}"))
        return refused[0] if refused else Target(stack)

    def _check(self, task: Task) -> Task:
        variant, stack, spec = task.variant, task.stack, task.variant.case.spec
        # A command may do without the GPU, but that hope is not worth pulling an image for.
        may_try = bool(spec.command) and not spec.requires_gpu and stack.origin is None
        if not task.gpus and needs_gpu(variant, stack.runtime) and not may_try:
            raise SkipError("this needs a GPU, and there is none")
        if variant.build_in:
            task = replace(task, builder=self._builder(variant, variant.build_in, stack))
        route = planned_route(variant, stack)
        if not (stack.runtime or stack.origin or spec.command):
            hint = "Name one, such as onnxruntime=latest."
            raise SkipError("this environment has no runtime for a model", hint)
        isolation = self._isolations.get(stack, lambda: self.provider.preflight(stack))
        return replace(task, route=route, cell=task.cell.replace(isolation=isolation))

    def _builder(self, variant: Variant, build_in: Environment, stack: Stack) -> Task:
        if any(map(is_hidden, build_in.group("args").values())):
            raise SkipError("`build_in` lacks a secret build argument", "Write its value over the ****.")
        builder = self.plan(variant.without_builder, build_in)
        if builder.cell.outcome:
            error = SkipError if builder.cell.outcome is Outcome.SKIPPED else BrokenError
            raise error(f"the engine cannot be built in {build_in}: {builder.cell.message}")
        if build_in.runs_on_host and self.provider.preflight(stack) == "docker":
            problem = f"the case asks to build on the host, in {build_in}, and this cell is confined"
            raise SkipError(problem, "Give `build_in` a release or an image, with no `packages`.")
        recipe = build_in.path("dockerfile") if build_in.get("dockerfile") else None
        if recipe and recipe.resolve().is_relative_to(variant.case.folder.resolve()):
            hint = "Read it, build it, and give `build_in` that image."
            raise SkipError("the case brings a Dockerfile, whose build would have the host's network", hint)
        return replace(builder, is_builder=True)

    def _blank_cell(self, variant: Variant, environment: Environment, target: Target) -> Cell:
        gpu = target.gpus[0] if target.gpus else None
        unset = [name for name in variant.case.spec.env if name not in variant.case.variables]
        notes = [target.warning, unset and f"Named under `env`, but not set: {', '.join(unset)}."]
        if variant.case.requirements and environment.get("interpreter"):
            notes.append("requirements.txt was not installed, since an `interpreter` is used as it is.")
        return Cell(
            id=cell_id(variant.case.name, variant.labels, environment.as_json(), gpu.name if gpu else None),
            case=variant.case.name,
            variant=variant.labels,
            environment=environment.as_json(),
            resolved=target.stack.versions,
            runtime=target.stack.runtime,
            gpu=gpu.name if gpu else None,
            driver=gpu.driver if gpu else None,
            notes=[note for note in notes if note],
            rerun=command_line("run", variant, ["--env", environment.as_argument()], self.settings),
        )


def _wanted_gpu(environment: Environment, takes_gpu: bool) -> str | None:
    is_on_cpu = environment.runtime and environment.runtime.facts.on_cpu
    return "none" if is_on_cpu and not takes_gpu else environment.get("gpu")


def share_processes(tasks: list[Task], repeat: int, earlier: Iterable[Results | None]) -> list[Task]:
    """A pass would call an earlier failure fixed, so that cell keeps a process of its own."""
    cells, mask = [cell for results in earlier if results for cell in results.cells], Mask()
    failed = {request_key(cell) for cell in cells if cell.failed and not is_refusal(cell)}
    return [t if failed and request_key(mask.record(t.cell)) in failed else t.in_a_run(repeat) for t in tasks]


def command_line(command: str, variant: Variant, arguments: list[str], settings: Settings) -> str:
    """A shell command about one variant."""
    words = ["harness", command, variant.case.argument, *variant.case.data_arguments]
    words += [*variant.arguments, *arguments, *settings.arguments]
    return shlex.join(map(hide_arguments, words))


@dataclass(frozen=True)
class ListedRelease:
    """What a release could do on this machine, whatever the case."""

    axis: str
    version: str
    runs: Literal["yes", "builds", "no"]
    """`builds` means that engines can be built, with no GPU to run them on."""
    reason: str
    stack: dict[str, str]


def plan_release(planner: Planner, axis: str, version: str, held: Environment) -> ListedRelease:
    stack: dict[str, str] = {}
    try:
        target = planner.target(held.replace({axis: version}))
        stack = {name: value for name, value in target.stack.versions.items() if name != axis}
        runtime = target.stack.runtime
        if target.obstacle:
            return ListedRelease(axis, version, "no", target.obstacle.message, stack)
        if not target.gpus and runtime and Feature.BUILDS_WITHOUT_GPU not in features_of(runtime):
            return ListedRelease(axis, version, "no", "needs a GPU", stack)
        planner.provider.preflight(target.stack)
    except HarnessError as error:
        return ListedRelease(axis, version, "no", error.message, stack)
    if not target.gpus and runtime and not runtime.facts.on_cpu:
        return ListedRelease(axis, version, "builds", "there is no GPU for inference", stack)
    return ListedRelease(axis, version, "yes", target.warning or "", stack)


def plan_matrix(
    matrix: Matrix, variants: list[Variant], resolver: Resolver, plan: Callable[[Variant, Environment], Task]
) -> list[Task]:
    _check_count(len(variants) * len(matrix.environments))
    environments = dict.fromkeys(each for asked in matrix.environments for each in resolver.expand(asked))
    _check_count(len(variants) * len(environments))
    variants = [each for variant in variants for each in _expand_builder(variant, resolver)]
    tasks = (plan(variant, environment) for variant in variants for environment in environments)
    return [t for t in tasks if not any(is_selected(rule, t.cell, t.variant) for rule in matrix.exclude)]


def _check_count(cells: int) -> None:
    if cells > MAX_CELLS:
        problem = f"the matrix has {cells:,} cells, and the limit is {MAX_CELLS:,}"
        raise InputError(problem, "Shorten its lists.")


def _expand_builder(variant: Variant, resolver: Resolver) -> list[Variant]:
    builders = resolver.expand(variant.build_in) if variant.build_in else []
    return [variant.built_in(builder) for builder in builders] or [variant]
