"""Judges the outputs that `record.py` kept, as they were and with faults planted in them. It needs no GPU.

pip install --no-deps openvino
python benchmarks/verdicts/score.py MODELS RECORDS --openvino
"""

import argparse
import json
import os
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import faults
import numpy as np
from record import inputs_of, processor_seconds, write_case

from harness.formats.groups import group_by
from harness.formats.results import Cell, Difference, ShapeResult
from harness.formats.runtimes import Runtime
from harness.formats.settings import Settings
from harness.models.inputs import Feed
from harness.runner.lab import Lab
from harness.verdict.outputs import Checker

UNSEEN = (
    *("convnext", "efficientnet", "vit", "face_refiner", "layout_detector"),
    *("e5", "speech_rater", "quantized_resnet", "quantized_vit"),
)
"""These models were first judged once the method was fixed."""
REAL_FAULTS = {
    "magika/*/tensorrt-rtx-1.6/fp16": "a sum overflows, and every file gets the same scores",
    "page_orientation/*/tensorrt-rtx-1.6/fp16": "the second row of the batch ignores its input",
    "speech_rater/real/tensorrt-rtx-1.6/fp16": "no value of its output is finite",
}
"""Their outputs are not healthy, so they set no healthy error and take no planted faults."""
LEAST_EFFECT = 5
PEER = "openvino"


@dataclass(frozen=True)
class Record:
    path: Path
    model: str
    data: str
    environment: str
    precision: str
    """A calibrator's INT8 is another arithmetic than that of Q/DQ nodes."""
    cell: Cell
    facts: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Record":
        cell = Cell.model_validate((facts := json.loads(path.read_text()))["cell"])
        precision = "calibrated" if cell.applied.get("route") == "calibrator" else path.stem
        return cls(path, *path.parts[-4:-1], precision, cell, facts)

    def outputs(self) -> dict[str, faults.Arrays]:
        """By occasion."""
        files = self.path.parent.glob(f"{self.path.stem}.*.npz")
        return {file.suffixes[0][1:]: dict(np.load(file)) for file in files}


@dataclass
class Trial:
    model: str
    data: str
    environment: str
    precision: str
    kind: str
    outcome: str
    size: float
    """The relative L2 error of a healthy cell, or the change that a fault made, in the worst output."""
    seconds: float = 0
    """The processor time that judging a healthy cell took."""


def outcome(differences: list[Difference]) -> str:
    if any(each.sort for each in differences):
        return "mismatch"
    return "ran" if any(each.is_undecided for each in differences) else "pass"


def distance(one: faults.Arrays, other: faults.Arrays, scale: faults.Arrays) -> float:
    norm = np.linalg.norm
    return max(
        float(norm(np.float64(one[name]) - other[name]) / (norm(np.float64(scale[name])) or 1))
        for name in scale
    )


def run_peer(model: Path, inputs: faults.Arrays) -> faults.Arrays:
    """Releases of ONNX Runtime share their kernels with the reference, and so often every last bit."""
    import openvino

    # Its INT8 kernels give zeros for `text_detector`, which is no healthy result.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "LP_TRANSFORMS_MODE": "NO", "INFERENCE_NUM_THREADS": 1}
    settings["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = 0
    results = openvino.Core().compile_model(model, "CPU", settings)(inputs)
    return {name: array for output, array in results.items() for name in output.names}


def check(checker: Checker, feed: Feed, outputs: dict[str, faults.Arrays]) -> list[ShapeResult]:
    """As in a cell: the result of the first inference, and what each later one makes of it."""
    with tempfile.TemporaryDirectory() as folder:
        events = {}
        for occasion, arrays in outputs.items():
            files = {name: f"{occasion}-{number}.npy" for number, name in enumerate(arrays)}
            for name, file in files.items():
                np.save(Path(folder, file), arrays[name])
            events[occasion] = {"occasion": occasion, "outputs": files, "runs": 1, "samples_ms": [1]}
        first = checker.check(feed, events.pop("first"), Path(folder))
        return [first, *(checker.check_repeat(first, feed, each, Path(folder)) for each in events.values())]


def judge(lab: Lab, records: list[Record], folder: Path, options: argparse.Namespace) -> Iterator[Trial]:
    """These records have the same model as it was built, and the same inputs."""
    some, model = records[0], options.models / records[0].model
    inputs = inputs_of(lab, model, some.data, some.path.parents[3])
    variant = write_case(folder / "case", model, [inputs], some.facts["settings"])
    prepared = lab.preparer.prepare(variant, some.cell.applied.get("route"))
    (feed,), arrays = prepared.feeds, dict(np.load(inputs))
    expected = {each: np.load(file) for each, file in feed.expected.outputs.items()}

    def trial(environment: str, *facts: Any) -> Trial:
        return Trial(some.model, some.data, environment, some.precision, *facts)

    def has_real_fault(environment: str) -> bool:
        return any(map(Path(some.model, some.data, environment, some.precision).match, REAL_FAULTS))

    def healthy(checker: Checker, environment: str, outputs: dict[str, faults.Arrays]) -> Iterator[Trial]:
        started, (first, *later) = processor_seconds(), check(checker, feed, outputs)
        seconds, error = processor_seconds() - started, distance(outputs["first"], expected, expected)
        said = [first.outcome, f"{error:.2g}", *{each.message for each in (first, *later)}]
        print(some.model, some.data, environment, some.precision, *said, flush=True)
        is_faulty = has_real_fault(environment)
        yield trial(
            environment, "real" if is_faulty else "healthy", first.outcome, error * (not is_faulty), seconds
        )
        yield from (trial(environment, "later", each.outcome, 0) for each in later)

    for record in records:
        cell, outputs = record.cell, record.outputs()
        flags = list(filter(None, cell.applied.get("model_flags", "").split(",")))
        checker = Checker(
            variant, prepared, Runtime(cell.runtime), lab.preparer.references, cell, True, flags
        )
        yield from healthy(checker, record.environment, outputs)
    if options.openvino:
        yield from healthy(checker, PEER, {"first": run_peer(prepared.builds[0].model.path, arrays)})
    if has_real_fault(record.environment):
        return
    # In the last release alone: the others would count each fault again.
    first, changes = outputs["first"], faults.in_model(feed.reference.path, arrays)
    moved = [(kind, {each: first[each] + change[each] for each in change}) for kind, change in changes]
    for kind, faulty in [*faults.in_outputs(first), *moved]:
        if not (options.seen and kind in faults.UNSEEN):
            judged = outcome(checker.differences(feed, faulty, expected))
            yield trial(record.environment, kind, judged, distance(faulty, first, expected))


def tally(title: str, trials: list[Trial]) -> None:
    counts = Counter(each.outcome for each in trials)
    caught = f"{counts['mismatch']:,} ({counts['mismatch'] / max(len(trials), 1):.1%})"
    print(f"| {title} | {len(trials):,} | {counts['pass']} | {counts['ran']} | {caught} |")


def counted(trials: list[Trial], *keys: str) -> list[Trial]:
    """The faults that are large beside the largest healthy error of the cells that share these keys."""
    # Two results can be no closer than FP32's step, unless they come from the same kernels.
    errors = defaultdict(lambda: 1e-7)
    groups = [(each, tuple(getattr(each, key) for key in keys)) for each in trials]
    for each, group in groups:
        errors[group] = max(errors[group], each.size * (each.kind == "healthy"))
    return [each for each, group in groups if each.size >= LEAST_EFFECT * errors[group]]


def report(trials: list[Trial]) -> None:
    healthy, planted = [e for e in trials if e.kind == "healthy"], counted(trials, "model", "precision")
    for each in planted:
        if each.outcome != "mismatch":
            print("not caught:", each)
    print("| | Comparisons | `pass` | `ran` | `mismatch` |\n|---|---|---|---|---|")
    tally("Healthy, seen models", [each for each in healthy if each.model not in UNSEEN])
    tally("Healthy, unseen models", [each for each in healthy if each.model in UNSEEN])
    tally("Real faults", [each for each in trials if each.kind == "real"])
    tally("Later inferences that differ from the first", [each for each in trials if each.kind == "later"])
    tally("Faults, all seen", [e for e in planted if e.model not in UNSEEN and e.kind not in faults.UNSEEN])
    tally("Faults, unseen models", [each for each in planted if each.model in UNSEEN])
    tally("Faults, unseen kinds", [each for each in planted if each.kind in faults.UNSEEN])
    tally("All faults", planted)
    for key in ("precision", "environment"):
        for value in sorted({getattr(each, key) for each in planted}):
            tally(f"Faults in {value}", [each for each in planted if getattr(each, key) == value])
    tally("Healthy error from the same inputs only", counted(trials, "model", "precision", "data"))
    tally("Healthy error from the same runtime only", counted(trials, "model", "precision", "environment"))
    without_peer = [each for each in trials if each.environment != PEER]
    tally("Healthy error without OpenVINO", counted(without_peer, "model", "precision"))


def report_cost(records: list[Record], trials: list[Trial]) -> None:
    """A CPU's cell is timed by its processor, and a GPU's by the clock. The GPU's is judged here, anew."""
    here = {
        (e.model, e.data, e.environment, e.precision): e.seconds
        for e in trials
        if e.kind in ("healthy", "real")
    }
    groups = defaultdict(list)
    for each in records:
        if each.cell.gpu:
            judging = here[each.model, each.data, each.environment, each.precision]
            title = f"{each.environment}, {'shared' if each.facts['shares_gpu'] else 'alone'}"
            groups[title, each.precision].append(each.facts["wall_seconds"] | {"judging": judging})
        elif each.facts["is_judged"]:
            groups["first" if each.facts["is_first"] else "later", each.precision].append(
                each.facts["seconds"]
            )
    print("| Judging adds: median, most, in all | to building and running | with preparing | median s |")
    print("|---|---|---|---|")
    for title, cells in sorted(groups.items()):
        judging, figures = np.array([each["judging"] for each in cells]), []
        for steps in (["running"], ["running", "preparing"]):
            rest = np.array([sum(each[step] for step in steps) for each in cells])
            shares = (np.median(judging / rest), max(judging / rest), sum(judging) / sum(rest))
            figures.append(", ".join(f"{share:.0%}" for share in shares))
        running = statistics.median(each["running"] for each in cells)
        print(f"| {', '.join(title)}, {len(cells)} cells | {' | '.join(figures)} | {running:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("records", type=Path, help="of CPUs or of GPUs, as they have other healthy errors")
    parser.add_argument("--seen", action="store_true", help="leave out what is held back")
    parser.add_argument("--openvino", action="store_true", help="take its outputs as healthy ones too")
    options, trials = parser.parse_args(), []
    found = map(Record.read, sorted(options.records.glob("*/*/*/*.json")))
    records = [each for each in found if not (options.seen and each.model in UNSEEN)]
    inferred = [each for each in records if each.path.with_suffix(".first.npz").exists()]

    def subject(each: Record) -> tuple[Any, ...]:
        return each.model, each.data, *each.facts["settings"], each.cell.gpu and each.environment

    with tempfile.TemporaryDirectory() as out, Lab(Settings(out=Path(out))) as lab:
        for alike in group_by(inferred, subject).values():
            # Nothing stays cached, so that judging costs what it does in a model's first cell.
            with lab.preparer.scratch() as folder:
                trials += judge(lab, alike, folder, options)
    report(trials)
    report_cost(inferred, trials)
    print("Outcomes as recorded:", Counter(each.cell.outcome.value for each in records))


if __name__ == "__main__":
    main()
