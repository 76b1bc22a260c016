"""Holds the outputs of each shape against the references."""

import contextlib
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from harness.catalog.features import Route
from harness.environments.session import open_output
from harness.formats.errors import BrokenError
from harness.formats.outcomes import Outcome, Reason, Reference
from harness.formats.results import Cell, Difference, ShapeResult
from harness.formats.runtimes import Runtime
from harness.formats.values import format_shapes
from harness.formats.variants import Variant
from harness.formats.words import few
from harness.models.description import FP16_MAX, Mark, Rounding
from harness.models.inputs import Feed
from harness.models.noise import Noise
from harness.models.prepare import SHORTEST_REFERENCE_SECONDS, Prepared
from harness.models.reference import LostError, References
from harness.verdict.made_up import excuse_differences
from harness.verdict.measurements import summarize_latency
from harness.verdict.tolerances import Limits, choose_limits, choose_rounding

Outputs = dict[int, dict[str, Any]]
"""By the index of each feed, the arrays of the inference that decided its result."""

_NOTED_ERROR = 0.01
_OCCASIONS = {
    "later": "on a later inference",
    "return": "after other inputs and back",
    "threads": "with several threads",
}


@dataclass
class Checker:
    variant: Variant
    prepared: Prepared
    runtime: Runtime
    references: References
    cell: Cell
    """It takes the notes."""
    is_trial: bool
    model_flags: list[str]
    is_old_gpu: bool = False
    _files: dict[int, dict[str, str]] = field(default_factory=dict)
    _is_noise_noted: bool = False

    def check(self, feed: Feed, inferred: dict[str, Any] | None, folder: Path) -> ShapeResult:
        expected = feed.expected
        result = ShapeResult(inputs=feed.shapes, outcome=Outcome.SKIPPED, reference=expected.status)
        result.data, result.made_up = feed.data, list(feed.made_up)
        if expected.status is Reference.REJECTED:
            self.cell.notes.append(
                f"The model may be invalid at {format_shapes(feed.shapes)}: the reference rejects it."
                f" {expected.message[:600]}" + ("" if feed.is_given else " (The inputs were made up.)")
            )
        if inferred is None:
            return result.model_copy(update={"message": "not inferred"})
        if inferred["outputs"] is not None:
            self._files[feed.index] = inferred["outputs"]
        update = summarize_latency(inferred["samples_ms"]) | {"inputs": inferred.get("inputs", feed.shapes)}
        if expected.status is Reference.NONE:
            update["outcome"] = Outcome.PASS
        elif reason := self._why_not_compared(feed, inferred):
            update |= {"outcome": Outcome.RAN, "message": reason, "has_lost_step": expected.is_lost}
        else:
            update |= self._compare(feed, inferred["outputs"], folder)
        return result.model_copy(update=update)

    def check_repeat(
        self, first: ShapeResult, feed: Feed, repeat: dict[str, Any], folder: Path
    ) -> ShapeResult:
        """Adds a later run to the feed's result. It has outputs only where they are not the first's."""
        occasion, files = repeat["occasion"], repeat["outputs"]
        result = first.replace(runs_checked=first.runs_checked | {occasion: repeat["runs"]})
        if files is None or first.outcome is Outcome.MISMATCH:
            return result
        is_compared = first.reference is Reference.OK and not self._why_not_compared(feed, repeat)
        later = result.replace(**self._compare(feed, files, folder)) if is_compared else result
        # A lost step leaves both at `ran`, however far apart they are.
        if not is_compared or (later.has_lost_step and later.outcome is first.outcome):
            now, then = (_read_outputs(folder, each) for each in (files, self._files[feed.index]))
            apart = self._beside(feed, now, then, "the first run's")
            if first.unsteady or not (apart.outcome is Outcome.MISMATCH or apart.has_lost_step):
                return result
            # A plugin or an engine may draw random numbers unseen, so only a reference can call it a fault.
            is_lost = later.has_lost_step or apart.has_lost_step
            later = later.replace(**_ran(apart.message, later.differences, is_lost))
        elif later.outcome in (Outcome.PASS, first.outcome):
            return result
        self._files[feed.index], when = files, _OCCASIONS[occasion]
        differences = [d.replace(message=f"{when}, {d.message}") if d.sort else d for d in later.differences]
        return later.replace(unsteady=occasion, message=f"{when}, {later.message}", differences=differences)

    def measure_noise(self, feed: Feed) -> None:
        """Takes the first step of its comparison ahead of that. The cache keeps the result."""
        from harness.verdict.comparison import FEW_RUNS

        noise, is_needed = self._noise(feed), any(self._limits(name).least for name in feed.expected.outputs)
        if noise and is_needed and not self._glance(feed, noise):
            noise.sample(FEW_RUNS)

    def outputs(self, folder: Path) -> Outputs:
        return {index: _read_outputs(folder, files) for index, files in self._files.items()}

    def against(self, counterpart: Outputs, folder: Path) -> list[ShapeResult]:
        """With another stack's outputs in the place of the reference's."""
        # That stack's builder may have used a precision which this one left out.
        either = replace(self, cell=self.cell.replace(is_precision_unused=False))
        return [
            either._beside(
                feed,
                _read_outputs(folder, self._files[feed.index]),
                counterpart[feed.index],
                "the old version's",
            )
            for feed in self.prepared.feeds
            if feed.index in self._files and feed.index in counterpart
        ]

    def _beside(self, feed: Feed, actual: dict[str, Any], other: dict[str, Any], whose: str) -> ShapeResult:
        from harness.verdict.comparison import says_nothing

        result = ShapeResult(inputs=feed.shapes, outcome=Outcome.RAN, made_up=list(feed.made_up))
        differences = self.differences(feed, actual, other, whose)
        wrong = next((each for each in differences if each.sort), None)
        if not wrong and (says_nothing(other) or not any(array.size for array in other.values())):
            return result.replace(message="they hold no finite value; give `inputs`")
        if not (odd := wrong or _first_undecided(differences)):
            return result.replace(outcome=Outcome.PASS, differences=differences)
        if feed.reference and feed.reference.info.is_random:
            return result.replace(message="the model draws random numbers")
        outcome = Outcome.MISMATCH if wrong else Outcome.RAN
        result = result.replace(outcome=outcome, message=odd.message, differences=differences)
        return excuse_differences(result.replace(has_lost_step=odd.is_noise_lost), feed)

    def _why_not_compared(self, feed: Feed, inferred: dict[str, Any]) -> str | None:
        if feed.expected.status is Reference.REJECTED:
            return "the model may be invalid at this shape: the reference rejects it"
        if feed.expected.status is Reference.UNAVAILABLE:
            return f"there is no reference: {feed.expected.message[:300]}"
        if inferred["outputs"] is None:
            return "this trtexec cannot take inputs and export outputs"
        if self.prepared.route == "calibrator" and self.variant.case.spec.calibration and not feed.is_given:
            return "random inputs are outside the ranges of the calibration cache; give `inputs`"
        return None

    def _compare(self, feed: Feed, files: dict[str, str], folder: Path) -> dict[str, Any]:
        # Imported here because a run that only builds never needs numpy.
        from harness.verdict.comparison import leave_unjudged, says_nothing

        actual = _read_outputs(folder, files)
        expected = _read_arrays(feed.expected.outputs)
        differences = self.differences(feed, actual, expected)
        wrong = next((each for each in differences if each.sort), None)
        if unchecked := sorted(actual.keys() - expected.keys()):
            self.cell.notes.append(f"The reference has nothing for these outputs: {', '.join(unchecked)}.")
        # A release of ONNX Runtime may share its fault with ours, so there even agreement is checked.
        doubts_agreement = self.runtime == "onnxruntime" and not self.is_trial
        second = self._second_opinion(feed, only_if_quick=not wrong) if wrong or doubts_agreement else None
        if second and any(each.sort for each in self.differences(feed, second, expected)):
            where = format_shapes(feed.shapes)
            note = f"The references disagree at {where}: ONNX's own evaluator differs from ONNX Runtime."
            self.cell.doubt(Reason.REFERENCES_DISAGREE, note)
            if wrong and not any(each.sort for each in self.differences(feed, actual, second)):
                message = "the references disagree, and the outputs match ONNX's own evaluator"
                return {"outcome": Outcome.RAN, "message": message}
        try:
            overflow, is_lost = self._note_fp16(feed, is_wrong=wrong is not None), False
        except LostError as error:
            overflow = f"this was computed in FP32, and the look for FP16 overflows failed: {error.message}"
            is_lost = True
        if wrong and (cause := self.prepared.lost_check):
            why = f"and the model's conversion could not be checked: {cause}"
            unjudged = [leave_unjudged(each, why) if each.sort else each for each in differences]
            return _ran(f"{wrong.message}, {why}", unjudged, is_lost=True)
        if wrong:
            return {"outcome": Outcome.MISMATCH, "message": wrong.message, "differences": differences}
        if says_nothing(expected):
            return {
                "outcome": Outcome.RAN,
                "message": "the reference has no finite value to compare; give `inputs`",
            }
        if overflow:
            return _ran(overflow, differences, is_lost)
        if undecided := _first_undecided(differences):
            return _ran(undecided.message, differences, undecided.is_noise_lost)
        self._note_noise(differences)
        return {"outcome": Outcome.PASS, "differences": differences}

    def differences(
        self, feed: Feed, actual: dict[str, Any], expected: dict[str, Any], against: str = "the reference"
    ) -> list[Difference]:
        """These outputs against those, under the noise of this cell's arithmetic on this feed."""
        from harness.verdict.comparison import compare_outputs

        noise, check_types = self._noise(feed), self.runtime != "trtexec"
        sample, glance = (noise.sample, partial(self._glance, feed, noise)) if noise else (None, dict)
        return compare_outputs(
            actual, expected, self._limits, sample, check_types=check_types, glance=glance, against=against
        )

    def _noise(self, feed: Feed) -> Noise | None:
        if feed.reference is None:
            return None
        on_gpu = not self.runtime.facts.on_cpu
        rounding = choose_rounding(self.variant, self._route, self.model_flags, on_gpu)
        timeout = max(self.variant.case.spec.timeout, SHORTEST_REFERENCE_SECONDS)
        return Noise(self.references, feed.reference, feed.files, rounding, timeout)

    def _glance(self, feed: Feed, noise: Noise) -> dict[str, Any]:
        """Runs that have only the larger part of the noise, where those are free or quick."""
        from harness.verdict.comparison import FEW_RUNS, loss_from_narrowing

        prepared = self.prepared
        built = next((each.model for each in prepared.builds if feed in each.feeds), None)
        if built and prepared.is_narrowed and prepared.route == "graph":
            # The converter has run both, to check its work.
            plain, narrow = (
                _read_arrays(each.plain.outputs) for each in (noise, replace(noise, model=built))
            )
            return loss_from_narrowing(narrow, plain)
        if any(Mark.INT8 in marks for marks in noise.model.info.marks.values()):
            with contextlib.suppress(LostError):
                return _read_arrays(replace(noise, rounding=Rounding(0)).sample(FEW_RUNS))
        return {}

    def _limits(self, output: str) -> Limits:
        by_output = next((feed.reference.info.marks for feed in self.prepared.feeds if feed.reference), {})
        # The members of a sequence are named output[0] and so on.
        marks = by_output.get(output) or by_output.get(output.rpartition("[")[0], [])
        # A flag lets the builder narrow any layer, and not only those that asked for it.
        allowed = [mark for mark in (Mark.FP16, Mark.BF16) if mark in self.model_flags]
        marks, on_gpu = [*marks, *allowed], not self.runtime.facts.on_cpu
        return choose_limits(self.variant, output, self._route, marks, on_gpu=on_gpu, is_old=self.is_old_gpu)

    @property
    def _route(self) -> Route | None:
        """An engine that took no INT8 from its calibrator is held to the far finer noise of its floats."""
        is_idle = self.prepared.route == "calibrator" and self.cell.is_precision_unused
        return None if is_idle else self.prepared.route

    def _note_noise(self, differences: list[Difference]) -> None:
        """A pass says what it covered."""
        worst = max(differences, key=lambda each: each.relative_l2 or 0, default=None)
        if worst and worst.noise_l2 and (worst.relative_l2 or 0) > _NOTED_ERROR and not self._is_noise_noted:
            self._is_noise_noted = True
            self.cell.notes.append(
                f"Output {worst.output} is {worst.relative_l2:.1%} from the reference, and rounding alone"
                f" moves it by {worst.noise_l2:.1%}. A fault of that size would not show."
            )

    def _note_fp16(self, feed: Feed, *, is_wrong: bool) -> str | None:
        """Says what FP16 cannot hold. Returns why a pass would then say nothing of FP16."""
        if self.variant.precision != "fp16" and not self.prepared.built_info.has_fp16:
            return None
        if self.runtime.facts.on_cpu:
            self.cell.notes.append(
                f"{self.runtime.facts.title} on a CPU computes in FP32 wherever it has no FP16 kernel,"
                " which is nearly everywhere. This result says little about FP16 on a GPU."
            )
        was_widened = self.runtime.facts.on_cpu or self.cell.is_precision_unused
        noise = self._noise(feed) if is_wrong or was_widened else None
        # Stored outputs may check a model that the CPU cannot run, such as one with a plugin.
        if noise is None or noise.plain_outputs() is None:
            return None
        # Our own conversion leaves large weights in FP32.
        by_node, is_narrowed = self.variant.precisions_by_node, self.prepared.is_narrowed
        narrows_all = is_narrowed or self.prepared.route == "flag"
        overflows = noise.overflows(by_node, in_weights=not is_narrowed, narrows_all=narrows_all)
        if not overflows:
            return None
        (place, value), *others = overflows
        first = f"{place} reaches {value:.3g}, and FP16 holds at most {FP16_MAX}"
        more = f" It also overflows at {few([place for place, _ in others])}." if others else ""
        self.cell.notes.append(f"The model overflows in FP16: {first}.{more} Keep such layers in FP32.")
        return f"this was computed in FP32: {first}"

    def _second_opinion(self, feed: Feed, *, only_if_quick: bool) -> dict[str, Any] | None:
        model = feed.reference
        if model is None or feed.stored or self.variant.case.spec.reference != "onnxruntime":
            return None
        second = self.references.second_opinion(model, feed.files, only_if_quick=only_if_quick)
        return _read_arrays(second.outputs)


def _first_undecided(differences: list[Difference]) -> Difference | None:
    """One whose noise was lost goes first, as the user can mend that."""
    undecided = (each for each in differences if each.is_undecided)
    return max(undecided, key=lambda each: each.is_noise_lost, default=None)


def _ran(why: str, differences: list[Difference], is_lost: bool) -> dict[str, Any]:
    return {"outcome": Outcome.RAN, "message": why, "differences": differences, "has_lost_step": is_lost}


def _read_outputs(folder: Path, files: dict[str, str]) -> dict[str, Any]:
    return {name: _read_array(folder, file) for name, file in files.items()}


def _read_arrays(files: dict[str, Path]) -> dict[str, Any]:
    return {name: _read_array(path.parent, path.name) for name, path in files.items()}


def _read_array(folder: Path, name: str) -> Any:
    import numpy as np

    with open_output(folder, name) as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except (ValueError, MemoryError) as error:
            raise BrokenError(f"the output {name} cannot be read: {error}") from None
