"""What a run leaves behind. These are the keys of results.json: add to them, never change them."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from harness.formats.environment import environment_label
from harness.formats.outcomes import FAILURES, UNTESTED, Kind, Outcome, Reason, Reference, Stage
from harness.formats.variants import variant_label


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Record(BaseModel):
    """Unknown keys are dropped, so that files of a later release still open."""

    model_config = ConfigDict(extra="ignore", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Difference(Record):
    """How far one output is from the reference."""

    output: str
    sort: str | None = None
    """What is wrong: values, nan, shape, dtype or missing. Null when it agrees."""
    wrong: int = 0
    total: int = 0
    max_abs: float | None = None
    relative_l2: float | None = None
    actual: str = ""
    expected: str = ""
    """Where the shape or the dtype is wrong, the output's and the reference's."""
    tolerance: str = ""
    against: SkipJsonSchema[str] = Field(default="the reference", exclude=True)
    """What `message` calls the outputs that it was compared with."""
    message: str = ""
    noise_l2: float | None = None
    """The relative L2 error that rounding alone gives this output, where that was measured."""
    is_undecided: bool = False
    """Rounding and a fault cannot be told apart, for the reason in `message`."""
    is_noise_lost: bool = False
    """It is undecided because a run for its noise, or to check the model's conversion, was lost."""
    error_map: list[list[float]] = []
    """For wrong values: the output as a grid of at most 16 by 32, with the worst error over its limit."""
    error_axes: list[str] = []
    """What the rows and the columns of `error_map` run along. The first is empty for a single row."""


class ShapeResult(Record):
    inputs: dict[str, list[int]]
    data: str = ""
    """The user's set of inputs that it ran on, by its file's name."""
    made_up: list[str] = []
    """The inputs whose values the harness made up."""
    outcome: Outcome
    message: str = ""
    reference: Reference = Reference.NONE
    latency_ms: float | None = None
    """The median after warm-up."""
    spread_ms: float | None = None
    """The interquartile range."""
    samples_ms: list[float] = []
    differences: list[Difference] = []
    runs_checked: dict[str, int] = {}
    """Besides the first, by occasion: later, return (after other inputs) or threads."""
    unsteady: str | None = None
    """The occasion on which the outputs first did worse than those of the first inference."""
    has_lost_step: bool = False
    """It is `ran` because a step of the check on the CPU failed, as for lack of memory or time."""


def lost_step(shapes: list[ShapeResult]) -> str:
    """The message of the first that has one."""
    return next((shape.message for shape in shapes if shape.has_lost_step), "")


class Unsupported(Record):
    """An operator of the model for which a version has neither an importer nor a plugin."""

    op_type: str
    nodes: list[str] = []
    """By name, or by first output where a node has no name."""


class Choice(Record):
    """A layer for which the builder chose otherwise in the builds that failed."""

    layer: str
    bad: str
    good: list[str] = []
    """Empty where the good builds have no such layer, having fused it otherwise."""


class Cell(Record):
    """One variant in one environment on one kind of GPU."""

    id: str
    """The same in every run for one case, variant, environment as asked for, and kind of GPU."""
    case: str
    case_digest: str = ""
    """The case's `digest` when the cell ran. If that has changed since, the cell is outdated."""
    variant: dict[str, str] = {}
    environment: dict[str, Any] = {}
    """As asked for."""
    resolved: dict[str, str] = {}
    """The versions that the request was taken to mean, known before it runs."""
    versions: dict[str, str] = {}
    """As loaded."""
    runtime: str | None = None
    isolation: str | None = None
    """docker, venv or interpreter."""
    gpu: str | None = None
    driver: str | None = None
    outcome: Outcome | None = None
    """Null only in a dry run."""
    stage: Stage | None = None
    """The last stage reached."""
    kind: Kind | None = None
    signature: str | None = None
    """Opaque, and comparable only within one release of the harness."""
    message: str = ""
    """The first real error, or why the cell did not run or stopped at `built`."""
    evidence: str = ""
    """The failing stage's part of the log, from which the signature is made again on reading."""
    signal: str | None = None
    unsupported: list[Unsupported] = []
    """All of them, where the model was refused. The one that it failed on is first."""
    reference: Reference = Reference.NONE
    notes: list[str] = []
    """Caveats that a reader of the outcome should know."""
    reasons: dict[str, str] = {}
    """By code, doubts about a failure (no_gpu, references_disagree, made_up_inputs), or why it was
    skipped (no_such_combination, made_up_inputs)."""
    applied: dict[str, str] = {}
    """Settings as they took effect. `route` is flag, graph, calibrator or qdq."""
    precisions: list[str] = []
    """Those that the engine's tensors have, such as fp32 and fp16. Empty where the version cannot tell."""
    is_precision_unused: bool = False
    """The builder chose no kernel of the precision asked for, so the cell says nothing about it."""
    tactics: dict[str, str] = {}
    """By layer of the engine, what the builder chose, as opaque text. Only where that was recorded."""
    layer_ms: dict[str, float] = {}
    """With `profile_layers`, each layer's time at the first shape, measured apart from the latency."""
    is_gpu_shared: bool = False
    """Another program was computing on the GPU, so the cell's timings are not to be compared."""
    earlier_cells: int = 0
    """Those that its process had run before it."""
    has_borrowed_timings: SkipJsonSchema[bool] = Field(default=False, exclude=True)
    """In a search's trial: the builder had the timing cache of the trials before."""
    expected: bool | None = None
    """True where the case expects this outcome, false for an unexpected failure or pass."""
    reproduced: bool = False
    attempts: int = 0
    counts: dict[Outcome, int] = {}
    """The outcomes of the attempts."""
    seconds: dict[Stage, float] = {}
    build_seconds: list[float] = []
    """Of each attempt that got as far as this one, where there were several."""
    shapes: list[ShapeResult] = []
    guessed_shapes: list[str] = []
    """The inputs with a dynamic dimension that nobody gave, and whose size the harness chose."""
    unused_data: list[str] = []
    """Files beside the model that look like its inputs, and were not used. A note says why."""
    engine_bytes: int | None = None
    peak_memory_bytes: int | None = None
    gpu_memory_bytes: int | None = None
    leak_bytes: int | None = None
    """By how much the process's memory grows with each inference. Null where that was not watched."""
    gpu_leak_bytes: int | None = None
    choices: list[Choice] = []
    """In a flaky cell, where the tactics of its bad builds differ from those of the good."""
    replay: str = ""
    """The shell command that builds with those bad tactics, where that was seen to fail each time."""
    built_with: dict[str, str] = {}
    """The builder's versions, in a `build_in` case."""
    log: str | None = None
    """A path from the output folder."""
    rerun: str = ""
    """The shell command that runs this cell again."""
    finished: str | None = None
    reused: bool = False

    def doubt(self, reason: Reason, note: str) -> None:
        self.notes, self.reasons = [*self.notes, note], {str(reason): note} | self.reasons

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def is_unproven(self) -> bool:
        """It failed, but only on made-up inputs that the model may never meet."""
        return self.failed and Reason.MADE_UP_INPUTS in self.reasons

    @property
    def obstacle(self) -> str:
        """What this machine did to keep it from a verdict, which another try may reach."""
        if self.outcome is Outcome.RAN:
            return lost_step(self.shapes)
        return self.message if self.outcome is Outcome.BROKEN else ""

    @property
    def is_settled(self) -> bool:
        """It ran, and nothing on this machine kept it from a verdict."""
        return self.outcome not in UNTESTED and not self.obstacle

    @property
    def leak(self) -> int | None:
        """Bytes for each inference, on the host and the GPU together."""
        return None if self.leak_bytes is None else self.leak_bytes + (self.gpu_leak_bytes or 0)

    @property
    def first_wrong(self) -> tuple[ShapeResult, Difference] | None:
        """The output for which a mismatch is signed."""
        return next(((shape, each) for shape in self.shapes for each in shape.differences if each.sort), None)

    @property
    def wrong_outputs(self) -> dict[str, Difference]:
        """Each at the first shape at which it is wrong."""
        found = (each for shape in reversed(self.shapes) for each in shape.differences)
        return {each.output: each for each in found if each.sort}

    @property
    def is_unsteady(self) -> bool:
        return self.outcome is Outcome.FLAKY or any(shape.unsteady for shape in self.shapes)

    @property
    def first_latency_ms(self) -> float | None:
        """At the first shape, where it can be set beside another cell's."""
        return self.shapes[0].latency_ms if self.shapes and not self.is_gpu_shared else None

    @property
    def known_versions(self) -> dict[str, str]:
        """As loaded, or else as resolved."""
        return self.resolved | self.versions

    @property
    def variant_label(self) -> str:
        return variant_label(self.variant)

    @property
    def environment_label(self) -> str:
        return environment_label(self.environment)


class CaseInfo(Record):
    title: str = ""
    source: str = ""
    reported: str | None = None
    path: str = ""
    """The last two parts of its path."""
    digest: str = ""
    """Of its files, and of the settings that all its cells share. Empty where it is unknown."""
    place: list[str] = []
    """Digests of where it is, by which it is known again after an edit."""


class PastResult(Record):
    """A cell in an earlier run, or in this one."""

    finished: str | None = None
    outcome: Outcome | None = None
    version: str | None = None
    """Of the runtime, as loaded: it moves under `latest`."""
    latency_ms: float | None = None
    """At the first shape."""


class Run(Record):
    started: str = Field(default_factory=now)
    command: str = ""
    complete: bool = True
    """False while a cell that was planned has not run: the run was interrupted, or is still going."""
    unfinished: dict[str, str] = {}
    """By id, when each such cell was planned. It has its earlier result or no outcome. `*` is any id."""
    strict: bool = False
    """Whether an unexpected pass counts as a failure."""
    allows_slower: bool = False
    """Whether a cell may be slower than in the baseline without failing the run."""
    seconds: float | None = None
    gpu_busy_share: float | None = None
    """The share of the run's time in which its GPUs held a cell."""
    cases: dict[str, CaseInfo] = {}


class CellChange(Record):
    """A cell beside its match in the baseline."""

    id: str | None = None
    """Of the current cell. Null where this run has none."""
    case: str
    variant: dict[str, str] = {}
    environment: dict[str, Any] = {}
    gpu: str | None = None
    """The baseline's, where it has such a cell."""
    outcome: Outcome | None = None
    """In this run."""
    was: Outcome | None = None
    """In the baseline. Null where it has no such cell."""
    versions: dict[str, str] = {}
    """As loaded in the baseline."""
    message: str = ""
    """The baseline's."""
    ratio: float | None = None
    """Median latency over the baseline's, at the shape that slowed most."""


class Comparison(Record):
    """Each cell is in one list of changes at most."""

    new_failures: list[CellChange] = []
    fixed: list[CellChange] = []
    changed_signature: list[CellChange] = []
    slower: list[CellChange] = []
    flaky: list[CellChange] = []
    """Flaky now, or flaky then and not failing now: a lucky night is no fix."""
    no_longer_run: list[CellChange] = []
    now_builds: list[CellChange] = []
    """Failed to build then and builds now, with no inference to show a fix."""
    no_longer_checked: list[CellChange] = []
    """The outputs were compared with a reference then, and are not now."""
    replaced: list[CellChange] = []
    """The baseline's cells whose pin was bumped. They are not missing."""
    known: list[str] = []
    """Ids of the failures that the baseline has too, with the same signature."""
    not_compared: list[str] = []
    """Ids of the cells that came, or changed their result, after the comparison was made."""

    def changes(self) -> dict[str, list[CellChange]]:
        return {name: value for name, value in self if name not in ("known", "not_compared")}


class Status(StrEnum):
    FOUND = "found"
    NOT_FIXED = "not_fixed"
    NOT_REPRODUCED = "not_reproduced"
    INCONCLUSIVE = "inconclusive"

    @property
    def is_an_answer(self) -> bool:
        return self in (Status.FOUND, Status.NOT_FIXED)


class Direction(StrEnum):
    FIXED = "fixed"
    BUILDS = "builds"
    REGRESSED = "regressed"
    CHANGED = "changed"


class Target(Record):
    """The one failure that a search follows."""

    version: str | None = None
    outcome: Outcome | None = None
    stage: Stage | None = None
    kind: Kind | None = None
    signature: str | None = None
    message: str = ""


class LayerCost(Record):
    """Layers that do the same work in a faster version and in a slower one."""

    layers: list[str]
    """As the slower one names them."""
    fast_ms: float
    slow_ms: float


class Change(Record):
    before: str
    after: str
    direction: Direction
    untested: list[str] = []
    """Releases between the two, any of which may be the true boundary."""
    differs: dict[str, tuple[str | None, str | None]] = {}
    """All else that moved, as name to (before, after)."""
    ratio: float | None = None
    """After over before, in a search by metric."""
    slow_layers: list[LayerCost] = []
    """Those that account for a change of latency, the largest first."""


class Release(Record):
    """One release on the searched axis."""

    version: str
    state: Literal["good", "built", "bad", "other", "untested", "not_tried"] = "not_tried"
    """bad is the target; other is another failure; untested was tried and could not run."""
    value: float | None = None
    """The median, in a search by metric."""


class Remedy(Record):
    """A change of settings under which the case passes."""

    title: str
    settings: dict[str, str] = {}
    """As in case.yaml."""
    outcome: Outcome
    unverified: str | None = None
    """Why its outputs are not known to be right."""
    latency_ms: float | None = None
    latency_ratio: float | None = None
    trtexec: str = ""
    api: str = ""
    layers: list[str] = []
    """The nodes to keep in FP32, or the layers whose tactic is left out."""
    lines_run: list[str] = []
    """For such a remedy, which of `trtexec` and `api` were run as they stand, and cured the fault."""


class Answer(Record):
    """The shape of every answer, on the page, in a terminal and in a reply."""

    headline: str = ""
    """At most 12 words, with no full stop."""
    evidence: Literal["measured", "documented", "inferred"] | None = None
    """What the headline rests on. Null where nothing could be tested."""
    advice: str = ""
    """What to do."""
    next_command: str = ""
    """The command that would tell more."""
    details: list[str] = []
    """The evidence in short sentences, the weightiest first."""


class Finding(Answer):
    format: int = 1
    search: Literal["bisect", "components", "workaround"] = "bisect"
    case: str
    case_digest: str = ""
    """As in a cell."""
    variant: dict[str, str] = {}
    environment: dict[str, Any] = {}
    """Where the search started."""
    axis: str | None = None
    metric: str | None = None
    status: Status
    target: Target | None = None
    changes: list[Change] = []
    releases: list[Release] = []
    components: dict[str, tuple[str | None, str | None]] = {}
    """The smallest set that matters, as name to (good, bad)."""
    workarounds: list[Remedy] = []
    failure_rate: float | None = None
    confidence: float | None = None
    builds: int | None = None
    """Of a workaround: every run that it took, from reproducing the fault to running the lines."""
    answer: str = ""
    """A few sentences to paste into a reply. The first can stand alone."""
    command: str = ""
    probes: list[Cell] = []
    finished: str = Field(default_factory=now)


class Ratio(Record):
    """A cost on the new stack over that on the old, from runs made in turns."""

    old: float
    new: float
    """The two medians."""
    unit: str
    ratio: float
    low: float
    high: float
    """The ends of the ratio's 90% confidence interval."""
    change: Literal["same", "better", "worse", "unknown"]
    """unknown is large enough to matter, and too noisy to confirm."""


UpgradeChange = Literal["same", "fixed", "regressed", "differs", "unknown"]


class CaseComparison(Record):
    """One variant on the two stacks of an upgrade."""

    case: str
    case_digest: str = ""
    """As in a cell."""
    variant: dict[str, str] = {}
    change: UpgradeChange
    ground: str = ""
    """A code for why, such as both_right or only_built."""
    summary: str = ""
    """The same in words."""
    is_safe: bool = False
    """Nothing got worse, and the new stack was seen to work by a check that could have failed."""
    old_cell: str = ""
    new_cell: str = ""
    """The ids of its two cells."""
    old_outcome: Outcome | None = None
    new_outcome: Outcome | None = None
    relative_l2: float | None = None
    """Of the new outputs against the old: the largest at any output and shape."""
    old_relative_l2: float | None = None
    new_relative_l2: float | None = None
    """Of each against the reference."""
    latency_ratio: float | None = None
    """New over old. Null unless both work and had the GPU to themselves."""
    ratios: dict[str, Ratio] = {}
    """By metric: latency, build-time and memory."""
    slow_layers: list[LayerCost] = []
    """Those that account for a worse latency, the largest first."""

    @property
    def is_worse(self) -> bool:
        """A difference that nothing shows to be right counts too."""
        return self.change in ("regressed", "differs")


class Upgrade(Answer):
    """What `harness compare` found."""

    format: int = 1
    old: dict[str, Any]
    new: dict[str, Any]
    """The two environments, as asked for."""
    is_safe: bool = False
    """Every one of its comparisons is."""
    comparisons: list[CaseComparison] = []
    command: str = ""
    finished: str = Field(default_factory=now)

    @property
    def cell_ids(self) -> list[str]:
        return [cell for each in self.comparisons for cell in (each.old_cell, each.new_cell)]


class Layer(Record):
    """A node, and how far a tensor is from what it should be. The rest is as in a `Difference`."""

    node: str
    """By name, or by first output where it has no name."""
    op_type: str
    output: str
    """The tensor. After a quantized node, it is that of the Q/DQ pair which follows."""
    place: int
    """In the graph's order, from 0."""
    sort: str | None = None
    is_undecided: bool = False
    relative_l2: float | None = None
    noise_l2: float | None = None
    max_abs: float | None = None


class Overflow(Record):
    """A value beyond FP16's range."""

    node: str
    """By name, or by first output where it has no name. An input and a weight are described."""
    op_type: str | None = None
    value: float


class LayerTrace(Answer):
    """What `harness layers` found."""

    format: int = 1
    case: str
    case_digest: str = ""
    """As in a cell."""
    variant: dict[str, str] = {}
    environment: dict[str, Any] | None = None
    good: dict[str, Any] | None = None
    """The two environments, as asked for."""
    cell: str | None = None
    outcome: Outcome | None = None
    """The id and the outcome of the case's own cell in `environment`."""
    ground: str = ""
    """A code for the answer. docs/layers.md lists them."""
    first: Layer | None = None
    span: list[str] = []
    """The nodes from the last tensors that were not wrong to the first that was."""
    hiding: list[str] = []
    """Tensors within `span`. With any one of them as an output, the fault was seen to go."""
    is_inner_only: bool = False
    """The model's own outputs were not seen to be wrong. The span was, also when it ran alone."""
    has_doubtful_input: bool = False
    """The span reads a tensor that is neither right nor wrong."""
    has_further_fault: bool | None = None
    """With the first wrong tensor corrected, the outputs are still wrong. Null where that was not run."""
    harmless: list[str] = []
    """Earlier nodes that go wrong too, but only slightly or to no effect."""
    layers: list[Layer] = []
    """Each tensor that was compared, in the graph's order."""
    nodes: int = 0
    overflows: list[Overflow] = []
    """In the graph's order."""
    is_fp16: bool = False
    """By its precision or its model. If not, `overflows` says only what FP16 would do."""
    has_made_up_inputs: bool = False
    builds: int = 0
    seconds: float = 0
    command: str = ""
    finished: str = Field(default_factory=now)


class Results(Record):
    """results.json: the latest result of each cell and of each search in its output folder."""

    format: int = 1
    run: Run = Field(default_factory=Run)
    cells: list[Cell] = []
    findings: list[Finding] = []
    upgrades: list[Upgrade] = []
    """The latest answer of `compare` for each pair of stacks and set of cases, oldest first."""
    traces: list[LayerTrace] = []
    """The latest answer of `layers` for each variant and its stacks, oldest first."""
    history: dict[str, list[PastResult]] = {}
    """By cell id, oldest first."""
    baseline: Comparison | None = None
    """How the cells differ from those of --baseline."""

    def all_cells(self) -> list[Cell]:
        """With those that the searches tried."""
        return [*self.cells, *(probe for finding in self.findings for probe in finding.probes)]

    def is_outdated(self, record: Cell | Finding | CaseComparison | LayerTrace) -> bool:
        """Whether its case has changed since."""
        current = self.run.cases[record.case].digest if record.case in self.run.cases else ""
        return bool(current and record.case_digest) and current != record.case_digest

    @property
    def current_upgrades(self) -> list[Upgrade]:
        """Newest first, without those of which a case has changed, or a cell is due or went otherwise."""
        latest = {cell.id: None if cell.id in self.run.unfinished else cell.outcome for cell in self.cells}

        def holds(each: CaseComparison) -> bool:
            then = {each.old_cell: each.old_outcome, each.new_cell: each.new_outcome}
            return not self.is_outdated(each) and all(
                latest.get(key, was) == was for key, was in then.items()
            )

        return [each for each in reversed(self.upgrades) if all(map(holds, each.comparisons))]

    @property
    def current_traces(self) -> list[LayerTrace]:
        """Newest first, without those whose case has changed, or whose cell has gone otherwise since."""
        latest: dict[str | None, Outcome | None] = {cell.id: cell.outcome for cell in self.cells}
        held = (each for each in reversed(self.traces) if not self.is_outdated(each))
        return [each for each in held if latest.get(each.cell, each.outcome) == each.outcome]
