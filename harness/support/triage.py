"""Takes a post and its model through every step. reply.py words what was found."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from harness.catalog.faults import VersionFact
from harness.catalog.lacks import find_lacks
from harness.catalog.operators import PRODUCTS, parser_of
from harness.catalog.resolver import Resolver
from harness.formats.checks import Lack
from harness.formats.destination import Draft
from harness.formats.environment import LIBRARIES, Environment
from harness.formats.errors import InputError
from harness.formats.matrix import load_case
from harness.formats.outcomes import UNTESTED, WORKING, Kind, Outcome, Reason, Reference, Stage
from harness.formats.results import Answer, Cell, Direction, Finding, Overflow, Status
from harness.formats.values import spell_shapes
from harness.formats.variants import Case, Variant
from harness.formats.words import name_of
from harness.formats.yaml_file import yaml_text
from harness.models.demands import demands_of
from harness.models.description import ModelInput
from harness.models.precisions import find_overflows
from harness.models.prepare import Material, Preparer
from harness.models.reference import LostError
from harness.report.answer import tell
from harness.report.remedies import python_lines
from harness.report.stacks import component, package_of
from harness.report.wording import brief, unverified
from harness.search.axis import choose_axis
from harness.search.bisect import Timeline, Turn, bisect_fault
from harness.search.conclusion import Conclusion, Prober
from harness.search.workaround import find_workarounds
from harness.support.case import fit_case, matrix_text
from harness.support.explain import Known
from harness.support.model import Misfit, ModelFault, batched_inputs, check_model, misfits, try_repair
from harness.support.nearest_stack import StackDifference, machine_differences, stacks_to_try
from harness.support.post import Post, Report
from harness.support.wording import advice, note
from harness.verdict.transitions import same_failure

_TRIES = 3
_LARGER_BATCH = 2
_ADVISED = (Kind.SHAPE_ERROR, Kind.PLUGIN_MISSING, Kind.OUT_OF_MEMORY, Kind.MODEL_TOO_NEW, Kind.NO_TACTIC)


class Reproduction(StrEnum):
    REPRODUCED = "reproduced"
    """The post's own error was seen."""
    OTHER_FAILURE = "other_failure"
    UNCONFIRMED = "unconfirmed"
    """It fails, but the post has no message to hold the failure against."""
    NOT_REPRODUCED = "not_reproduced"
    NOT_RUN = "not_run"


class Triage(Answer):
    """The keys of `harness triage --json`."""

    format: int = 1
    status: Status = Status.INCONCLUSIVE
    reproduction: Reproduction = Reproduction.NOT_RUN
    report: Report
    reported_error: str = ""
    cell: Cell | None = None
    """The run on which the answer rests."""
    differences: list[StackDifference] = Field(default_factory=list)
    """Between the reporter's machine and this one."""
    substituted: str | None = None
    """Why the reporter's stack was not the one used."""
    model_at_fault: bool | None = None
    """Null where the reference could not tell, or rejects the model for a cause that was not found."""
    model_fault: ModelFault | None = None
    guessed_shapes: dict[str, list[int]] | None = None
    """What was run, where neither the post nor the case gives every dynamic dimension."""
    needs_shapes: bool = False
    """The reference rejects every guess, so a failure here says nothing about the post."""
    has_random_inputs: bool = False
    needs_inputs: bool = False
    """The model refuses the inputs that were made up for it, which says nothing about the post."""
    setup_problem: str | None = None
    """Advice, where the post's error comes of an installation and was not seen here."""
    misfits: list[Misfit] = Field(default_factory=list)
    """Where the post's error is about shapes: those of its own that the model cannot take."""
    overflows: list[Overflow] = Field(default_factory=list)
    """Where the post is about wrong outputs in FP16: the values that it cannot hold, as in `layers`."""
    lacks: list[Lack] = Field(default_factory=list)
    """All that `lacking_release` is known to lack for the model, as in `check`."""
    lacking_release: str | None = None
    """The reporter's, or else the one that ran."""
    error_advice: str | None = None
    """What the kind of the post's error suggests, where that error was not seen."""
    not_carried: list[str] = Field(default_factory=list)
    """The post's settings that no run had, and that may matter."""
    is_about_speed: bool = False
    """The post speaks of a slowdown, which triage does not measure."""
    separate_problem: Cell | None = None
    """The run at a larger batch, where that has a fault and nothing ties it to the post."""
    broken_since: str | None = None
    fixed_in: str | None = None
    first_to_build: str | None = None
    """In place of `fixed_in`, where nothing could be inferred."""
    bisect: Finding | None = None
    workaround: Finding | None = None
    versions: list[VersionFact] = Field(default_factory=list)
    """What is on record for the post's error, as in `explain`."""
    known: list[Known] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    to_check: list[str] = Field(default_factory=list)
    """Those of the notes that are for whoever sends the reply, and are not in it."""
    to: Path
    reply: str = ""
    """Markdown, as in reply.md."""

    @property
    def overflow_leads(self) -> bool:
        """It does unless a release was seen to cure the fault, or the reference refuses the model."""
        return bool(self.overflows) and not (self.fixed_in or self.model_fault)


@dataclass
class Triager:
    """Fills in the result, and writes the case into its folder."""

    post: Post
    result: Triage
    folder: Draft
    prober: Prober
    preparer: Preparer
    resolver: Resolver
    enter: Callable[[list[Variant]], list[Variant]]
    """Checks the files of a case's variants, and gives them under the case's name in the report."""
    has_gpu: bool
    fresh: bool

    def run(self, given: Case, asked: Environment | None) -> None:
        result, settings = self.result, self.post.settings
        model = self.preparer.model(given, given.file(given.spec.model[0])).info
        # The written case has no secrets, and its runs need them.
        self._variables = given.variables
        draft, inputs = fit_case(self.post, given, model), model.inputs
        lost = [each for each in settings.not_carried.items() if each[0] not in settings.needless]
        result.to_check += [*self.post.notes, *(note("not_carried", *each) + "." for each in lost)]
        result.notes += [*result.to_check, *draft.notes]
        result.notes += [note("script_not_run")] if self.post.script else []
        result.not_carried = [name for name, _ in lost]
        variants = self._guess_shapes(self._write_case(draft.data), inputs)
        environment, variant, cell = self._reproduce(variants, asked)
        result.needs_shapes &= not self._is_posted_error(cell)
        batched = batched_inputs(inputs)
        has_shapes = draft.data.keys() & {"profile", "shapes"} or _has_data(self.preparer.material(variant))
        if batched and not (cell.failed or has_shapes or result.needs_shapes):
            environment, variant, larger = self._reproduce(self._with_larger_batch(variant, batched), asked)
            is_theirs = self._is_posted_error(larger) or self.post.symptoms & {"larger_batch", "bad_reshape"}
            if is_theirs or not (larger.failed or check_model(self.preparer, variant)[1]):
                cell = larger
            else:
                result.separate_problem = larger
        self.folder.write("matrix.yaml", matrix_text(environment.as_json()))
        self._note_limits(variant, cell, inputs)
        self._list_lacks(variant, cell)
        result.cell, result.reproduction = cell, self._judge(cell)
        has_run = _has_run(cell)
        result.differences = machine_differences(self.post.report, cell) if has_run else []
        if result.needs_shapes or result.needs_inputs:
            result.model_fault = check_model(self.preparer, variant)[1]
            return
        self._check_model(variant, environment if has_run else None)
        if variant.precision == "fp16" and self._is_about_outputs():
            with contextlib.suppress(LostError):
                result.overflows = find_overflows(self.preparer, variant)
        if cell.failed:
            self._search(variant, environment)
        result.status = self._status()

    def _guess_shapes(self, variants: list[Variant], inputs: list[ModelInput]) -> list[Variant]:
        """With the first sizes that a run would guess, but a batch of 1 if the reference accepts that."""
        result, data = self.result, self._data
        material = self.preparer.material(variants[0])
        if not (plan := material.plan).guessed:
            return variants
        if not (data.keys() & {"profile", "shapes"} or _has_data(material)):
            first = {name: list(plan.runs[0][name]) for name in plan.guessed}
            single = first | {name: [1, *first[name][1:]] for name in batched_inputs(inputs) if name in first}
            variants = self._write_case(data | {"shapes": [spell_shapes(single)]})
            if single != first and check_model(self.preparer, variants[0])[1]:
                variants = self._write_case(data | {"shapes": [spell_shapes(first)]})
        result.needs_shapes = check_model(self.preparer, variants[0])[1] is not None
        run = self.preparer.material(variants[0]).plan.runs[0]
        result.guessed_shapes = {name: list(run[name]) for name in plan.ranges}
        return variants

    def _write_case(self, data: dict[str, Any]) -> list[Variant]:
        self._data = data
        path = self.folder.write("case.yaml", yaml_text(data))
        case = load_case(path.parent if path.stem == "case" else path)
        return self.enter(replace(case, variables=self._variables).variants())

    def _with_larger_batch(self, variant: Variant, batched: list[str]) -> list[Variant]:
        """A model that is only valid at batch 1 is the commonest fault that a post without shapes hides."""
        run = self.preparer.material(variant).plan.runs[0]
        (sized,) = self._data.get("shapes", [{}])
        batches = ({name: [size, *run[name][1:]] for name in batched} for size in (1, _LARGER_BATCH))
        shapes = [sized | spell_shapes(each) for each in batches]
        self.result.notes.append(note("batches_tried", _LARGER_BATCH))
        return self._write_case(self._data | {"shapes": shapes})

    def _reproduce(
        self, variants: list[Variant], asked: Environment | None
    ) -> tuple[Environment, Variant, Cell]:
        """In the first environment that runs here. If none does, the first one's reason is the answer."""
        attempts = []
        stacks = stacks_to_try(self.post.report, self.has_gpu, partial(self._may_run, variants))
        for environment in [asked] if asked else stacks:
            try:
                attempts.append((environment, *self._most_telling(variants, environment)))
            except InputError as error:
                if asked:
                    raise
                self.result.substituted = self.result.substituted or brief(error.message, 300)
                continue
            if _has_run(cell := attempts[-1][2]):
                return attempts[-1]
            self.result.substituted = self.result.substituted or brief(cell.message, 300)
        if not attempts:
            raise InputError(f"no stack like the post's exists: {self.result.substituted}", "Give --env.")
        self.result.substituted = None
        return attempts[0]

    def _may_run(self, variants: Sequence[Variant], environment: Environment) -> bool:
        with contextlib.suppress(InputError):
            return any(self.prober.foresee(each, environment).outcome is None for each in variants)
        return False

    def _most_telling(self, variants: Sequence[Variant], environment: Environment) -> tuple[Variant, Cell]:
        cells: dict[Variant, Cell] = {}
        for variant in variants:
            cell = self.prober.probe(variant, environment, reuse=not self.fresh)
            # A fault at inference may come and go with the tactics that a build picks.
            for _ in range(_TRIES - 1):
                if cell.outcome in WORKING:
                    cell = self.prober.probe(variant, environment, reuse=False)
            cells[variant] = cell
            if self._is_posted_error(cell):
                return variant, cell
        return max(cells.items(), key=lambda pair: _how_telling(pair[1]))

    def _is_posted_error(self, cell: Cell) -> bool:
        error = self.post.error
        is_alike = self._names_a_cause() and cell.signature == error.signature
        return cell.failed and (cell.reproduced or is_alike)

    def _names_a_cause(self) -> bool:
        """Two crashes, or two builds that merely failed, may have nothing else in common."""
        return self.post.error.kind not in (Kind.NONE, Kind.CRASH) and not self.post.error.is_vague

    def _is_about_outputs(self) -> bool:
        return bool(self.post.symptoms & {"wrong_results", "not_a_number"}) and not self._names_a_cause()

    def _note_limits(self, variant: Variant, cell: Cell, inputs: list[ModelInput]) -> None:
        """What keeps this run from speaking to the post."""
        result = self.result
        unused = self.preparer.material(variant).unused
        for notes in (result.notes, result.to_check):
            notes += [note("data_not_used", *each) for each in unused.items()]
        result.notes += [cell.reasons[Reason.MADE_UP_INPUTS]] if cell.is_unproven else []
        result.has_random_inputs = bool(inputs) and not _has_data(self.preparer.material(variant))
        if self._is_posted_error(cell):
            return
        # No model causes these.
        if (kind := self.post.error.kind) in (Kind.ENVIRONMENT, Kind.ENGINE_VERSION_MISMATCH):
            result.setup_problem = advice(kind)
        elif kind in _ADVISED and self._names_a_cause():
            result.misfits = misfits(self.post.report.all_shapes, inputs) if kind is Kind.SHAPE_ERROR else []
            result.error_advice = advice(kind)
        result.is_about_speed = "slow" in self.post.symptoms and not self._names_a_cause()
        if result.is_about_speed:
            result.notes.append(note("speed_not_compared"))
        result.needs_inputs = Reason.MADE_UP_INPUTS in cell.reasons and cell.outcome is Outcome.SKIPPED
        result.needs_inputs &= not result.needs_shapes

    def _list_lacks(self, variant: Variant, cell: Cell) -> None:
        """A parser stops at the first operator that it refuses, and the reporter needs them all."""
        product, version = self.post.report.runtime
        if not version:
            product, version = package_of(cell), component(cell, package_of(cell))
        if product in PRODUCTS and (parser := parser_of(product, version)):
            with contextlib.suppress(InputError):
                self.result.lacks = find_lacks(demands_of(variant, self.preparer), product)[parser.release]
                self.result.lacking_release = f"{name_of(product)} {version}"

    def _judge(self, cell: Cell) -> Reproduction:
        if self.result.needs_shapes or self.result.needs_inputs:
            return Reproduction.NOT_RUN
        if not cell.failed:
            is_untested = cell.outcome in UNTESTED or (cell.obstacle and not self._names_a_cause())
            return Reproduction.NOT_RUN if is_untested else Reproduction.NOT_REPRODUCED
        if self._is_posted_error(cell):
            return Reproduction.REPRODUCED
        kind, is_building = self.post.error.kind, cell.stage in (Stage.PARSE, Stage.BUILD)
        if kind is Kind.NONE:
            may_be_theirs = not (is_building and self.post.gets_past_the_build)
        elif kind is Kind.CRASH:
            may_be_theirs = cell.outcome is Outcome.CRASH
        else:
            may_be_theirs = self.post.error.is_vague and cell.outcome is Outcome.ERROR
        return Reproduction.UNCONFIRMED if may_be_theirs else Reproduction.OTHER_FAILURE

    def _check_model(self, variant: Variant, environment: Environment | None) -> None:
        result = self.result
        verdict, result.model_fault = check_model(self.preparer, variant)
        if result.model_fault:
            self.prober.note("The reference rejects the model; looking for the cause")
            repaired = try_repair(self.preparer, variant, result.model_fault, self._data, self.folder)
            if repaired and environment:
                result.model_fault.repaired_cell = self.prober.probe(repaired, environment, reuse=False)
            is_separate = result.separate_problem or result.setup_problem
            result.model_at_fault = True if result.model_fault.repairs and not is_separate else None
        elif verdict is Reference.OK:
            result.model_at_fault = False

    def _search(self, variant: Variant, environment: Environment) -> None:
        result = self.result
        try:
            conclusion = self._bisect(variant, environment)
        except InputError as error:
            result.notes.append(note("no_other_version", error.message))
        else:
            # The reply says itself whether the failure is the post's, and knows more than the case's pattern.
            if target := conclusion.target:
                conclusion = replace(conclusion, target=target.replace(reproduced=True))
            result.bisect = tell(conclusion)
            is_clear = result.bisect.status is not Status.INCONCLUSIVE and not result.model_fault
            if is_clear and conclusion.target and isinstance(conclusion.facts, Timeline):
                self._name_releases(conclusion.facts)
        if not result.model_at_fault:
            found = find_workarounds(self.prober, [variant], environment, python_lines, fresh=self.fresh)
            result.workaround = tell(found)

    def _name_releases(self, timeline: Timeline) -> None:
        fix, arrival = timeline.fix, timeline.arrival
        if arrival and _is_exact(arrival, Direction.REGRESSED):
            self.result.broken_since = arrival.after.version
        if fix and _is_exact(fix, Direction.BUILDS):
            self.result.first_to_build = fix.after.version
        if fix and _is_exact(fix, Direction.FIXED) and not unverified(fix.after.cell):
            self.result.fixed_in = fix.after.version

    def _bisect(self, variant: Variant, environment: Environment) -> Conclusion:
        def search(start: Environment) -> Conclusion:
            axis = choose_axis(self.resolver, self.prober.note, None, start)
            return bisect_fault(self.prober, [variant], axis, fresh=self.fresh)

        own, unpinned = search(environment), environment.replace(dict.fromkeys(LIBRARIES))
        # Releases that need another CUDA than the reporter's may still have the fix.
        is_cut_short = own.finding.releases[-1].state == "untested" and own.finding.status is not Status.FOUND
        if is_cut_short and unpinned != environment and own.target:
            wider = search(unpinned)
            return wider if wider.target and same_failure(wider.target, own.target) else own
        return own

    def _status(self) -> Status:
        result = self.result
        statuses = [each.status for each in (result.bisect, result.workaround) if each]
        if result.model_at_fault or result.overflow_leads or Status.FOUND in statuses:
            return Status.FOUND
        if result.reproduction is Reproduction.NOT_REPRODUCED:
            return Status.NOT_REPRODUCED
        return Status.NOT_FIXED if Status.NOT_FIXED in statuses else Status.INCONCLUSIVE


def _has_run(cell: Cell) -> bool:
    """Another stack would not mend inputs that the model refuses."""
    return cell.outcome not in UNTESTED or Reason.MADE_UP_INPUTS in cell.reasons


def _has_data(material: Material) -> bool:
    return any(data.shapes for data in material.sets)


def _how_telling(cell: Cell) -> tuple[bool, ...]:
    return cell.failed, cell.reference is Reference.REJECTED, cell.outcome not in UNTESTED


def _is_exact(turn: Turn, direction: Direction) -> bool:
    """No untested release lies between its sides, which could be the true one."""
    return turn.direction is direction and turn.after.place == turn.before.place + 1
