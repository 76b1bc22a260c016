"""After the job: fills in a cell from what its worker said."""

import contextlib
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.catalog import features
from harness.catalog.features import Feature
from harness.environments.session import Reply
from harness.formats.errors import SkipError
from harness.formats.files import data_of
from harness.formats.outcomes import Kind, Outcome, Reason, Stage
from harness.formats.results import Cell, ShapeResult
from harness.formats.runtimes import Runtime
from harness.formats.threads import in_background
from harness.formats.words import join_words
from harness.logs.rules import says
from harness.models.prepare import Prepared
from harness.models.reference import References
from harness.verdict.admission import Admission, check_versions, loaded_versions
from harness.verdict.judge import MISSING_OPERATOR, describe_unsupported, find_unsupported, judge, sign
from harness.verdict.made_up import excuse_differences, excuse_stops, weigh_made_up
from harness.verdict.measurements import leak_per_run
from harness.verdict.outputs import Checker, Outputs
from harness.verdict.trace import Trace, printed_failure, read_trace

_INSPECTOR = data_of(__file__)
_SPELLINGS, _COMPILED, _UNKNOWN = (_INSPECTOR[key] for key in ("precisions", "compiled", "unknown"))
# Cells that fail at once must not fill every child process with noise that nobody will ask for.
_ONE_AHEAD = threading.Lock()


class Assessor:
    def __init__(self, admission: Admission, references: References, is_trial: bool) -> None:
        self._admission, self._references, self._is_trial = admission, references, is_trial
        self.cell, self._variant, self._runtime = admission.cell, admission.variant, admission.runtime
        self._checker: Checker | None = None

    @contextlib.contextmanager
    def anticipating(self, prepared: Prepared) -> Iterator[None]:
        """A builder that times kernels on the GPU leaves the CPU idle, so the noise is measured meanwhile.

        A cell that fails early does not wait for it, and no more is begun once the block has ended.
        """
        admission, runtime, is_over = self._admission, self._runtime, threading.Event()

        def measure(checker: Checker) -> None:
            for feed in prepared.feeds:
                with _ONE_AHEAD:
                    if not is_over.is_set():
                        checker.measure_noise(feed)

        is_inferred = admission.has_gpu and not admission.why_only_built(prepared)
        if runtime and runtime.facts.is_slow_to_start and is_inferred:
            checker = self._new_checker(prepared, runtime)
            in_background(measure, replace(checker, references=self._references.for_background()))
        try:
            yield
        finally:
            is_over.set()

    def assess(self, prepared: Prepared, reply: Reply, folder: Path) -> Cell:
        cell, variant, required = self.cell, self._variant, self._admission.stack.required
        started, trace = time.monotonic(), read_trace(reply, variant.case.spec.timeout)
        cell.versions = loaded_versions(self._admission.greeting, reply.libraries, required)
        cell.notes = [*cell.notes, *prepared.notes, *check_versions(cell.versions, required)]
        shapes = []
        if self._runtime:
            self._record_settings(prepared, self._runtime)
            self._record_precisions(trace, prepared)
            self._record_layers(trace)
            checker = self._new_checker(prepared, self._runtime)
            shapes = [checker.check(feed, trace.inferred.get(feed.index), folder) for feed in prepared.feeds]
            for repeat in trace.repeats:
                index = repeat["shape"]
                shapes[index] = checker.check_repeat(shapes[index], prepared.feeds[index], repeat, folder)
            shapes = list(map(excuse_differences, shapes, prepared.feeds))
            self._checker = checker
            cell.notes = list(dict.fromkeys(cell.notes))
        if any(shape.differences for shape in shapes):
            cell.seconds = {Stage.COMPARE: round(time.monotonic() - started, 4)}
        cell.engine_bytes = (trace.built or {}).get("engine_bytes")
        cell.peak_memory_bytes = reply.peak_memory
        used = [inferred["gpu_memory"] for inferred in trace.inferred.values() if "gpu_memory" in inferred]
        cell.gpu_memory_bytes = max(used, default=None)
        cell.leak_bytes, cell.gpu_leak_bytes = (leak_per_run(trace.memory, gauge) for gauge in (0, 1))
        cell.guessed_shapes, cell.unused_data = prepared.material.plan.guessed, list(prepared.material.unused)
        reported = variant.case.spec.reported
        if self._runtime:
            trace.stops = excuse_stops(trace.stops, prepared, reported)
        elif reported and not trace.stops:
            trace.stops = printed_failure(reply.log, reported)
        cell = weigh_made_up(judge(cell, trace, shapes), prepared)
        if self._runtime and cell.failed and cell.stage is Stage.PARSE:
            denied = features.denied_operators(self._runtime, self._admission.version)
            cell = _with_unsupported(cell, prepared, set(trace.unknown_operators) - set(denied))
        if cell.outcome is Outcome.BUILT:
            cell.message = cell.message or self._admission.why_only_built(prepared) or ""
        return cell if self._admission.has_gpu or self._admission.is_on_cpu else self._without_gpu(cell)

    def outputs(self, folder: Path) -> Outputs:
        """Those of the job that was assessed."""
        return self._checker.outputs(folder) if self._checker else {}

    def against(self, counterpart: Outputs, folder: Path) -> list[ShapeResult]:
        """Its outputs against another stack's, at each shape that both inferred."""
        return self._checker.against(counterpart, folder) if self._checker else []

    def _new_checker(self, prepared: Prepared, runtime: Runtime) -> Checker:
        flags = self._admission.model_flags(prepared)
        is_old = any(gpu.is_before_ampere for gpu in self._admission.gpus)
        return Checker(
            self._variant, prepared, runtime, self._references, self.cell, self._is_trial, flags, is_old
        )

    def _record_settings(self, prepared: Prepared, runtime: Runtime) -> None:
        variant = self._variant
        ignored = features.foreign_options(variant, runtime)
        options = variant.options.model_dump(exclude_defaults=True, exclude=set(ignored))
        precision, flags = (
            variant.precision if variant.model else None,
            ",".join(self._admission.model_flags(prepared)),
        )
        applied = {"precision": precision, "route": prepared.route, "model_flags": flags or None} | options
        applied["precision_constraints"] = self._admission.builder_options(prepared).get(
            "precision_constraints"
        )
        self.cell.applied = {name: str(value) for name, value in applied.items() if value is not None}
        if options.get("fp8") and "fp8" not in prepared.built_info.quantized_precisions:
            self.cell.notes.append("`fp8` changes nothing here, since the model has no FP8 Q/DQ nodes.")
        if ignored:
            self.cell.notes.append(f"Not settings of {runtime}, and so left out: {', '.join(ignored)}.")

    def _record_precisions(self, trace: Trace, prepared: Prepared) -> None:
        cell, asked = self.cell, self._variant.precision
        cell.precisions = precisions_used(trace.engines)
        is_in_sight = (
            prepared.route == "calibrator" and Feature.CALIBRATES_IN_SIGHT in self._admission.features
        )
        # The inspector may fail on the very engine that has it.
        may_tell = asked != "fp32" and len(trace.engines) >= len(prepared.builds)
        cell.is_precision_unused = may_tell and is_unused(asked, trace.engines, is_in_sight=is_in_sight)
        if cell.is_precision_unused:
            used = join_words([name.upper() for name in cell.precisions])
            cell.notes.append(
                f"{asked.upper()} was asked for, but the engine's tensors are all {used}."
                f" This result may say nothing about {asked.upper()}."
            )

    def _record_layers(self, trace: Trace) -> None:
        cell, options = self.cell, self._variant.options
        cell.tactics, cell.layer_ms = trace.tactics, trace.layer_ms
        if options.record_tactics and trace.built and not cell.tactics:
            cell.notes.append("No tactics were recorded: this runtime did not tell them.")
        if options.profile_layers and trace.built and not cell.layer_ms:
            cell.notes.append("The layers were not timed: that needs inferences that work, and a profiler.")

    def _without_gpu(self, cell: Cell) -> Cell:
        has_worked = cell.outcome in (Outcome.PASS, Outcome.BUILT)
        if cell.outcome is Outcome.BUILT and not (cell.message or self._variant.case.spec.build_only):
            cell.message = "there is no GPU to run the engine on"
        elif not has_worked and features.needs_gpu(self._variant, self._admission.stack.runtime):
            raise SkipError(f"TensorRT needs a GPU, and without one the command failed: {cell.message}")
        elif self._runtime and says("plugin_needs_gpu", cell.evidence):
            raise SkipError("a plugin that this model uses needs a GPU, and there is none")
        elif cell.kind is Kind.CUDA_ERROR:
            note = "There was no GPU, and this CUDA error may not occur on a machine that has one."
            cell.doubt(Reason.NO_GPU, note)
        return cell


def _with_unsupported(cell: Cell, prepared: Prepared, unknown: set[str]) -> Cell:
    cell.unsupported = find_unsupported(cell, prepared.built_info.nodes, unknown)
    if cell.unsupported and cell.kind not in MISSING_OPERATOR:
        cell.notes.append(describe_unsupported(cell.unsupported))
    return sign(cell)


def precisions_used(engines: list[dict[str, Any]]) -> list[str]:
    """Those of the tensors between the layers. Empty where the version does not tell."""
    types = " ".join(name for engine in engines for name in engine["tensor_types"])
    return [name for name, spelling in _SPELLINGS.items() if re.search(rf"(?i)\b(?:{spelling})\b", types)]


def is_unused(precision: str, engines: list[dict[str, Any]], *, is_in_sight: bool = False) -> bool:
    """Only where every layer could be seen. A flag merely allows a precision: the fastest kernels win."""
    used = precisions_used(engines)
    types = [name for engine in engines for name in engine["layer_types"] + engine["tensor_types"]]
    is_opaque = any(name.startswith(_UNKNOWN if is_in_sight else (_COMPILED, _UNKNOWN)) for name in types)
    return bool(used) and precision not in used and not is_opaque
