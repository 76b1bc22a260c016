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

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import faults
import numpy as np
from record import inputs_of, write_case

from harness.formats.results import Cell, Difference
from harness.formats.runtimes import Runtime
from harness.formats.settings import Settings
from harness.runner.lab import Lab
from harness.verdict.outputs import Checker

UNSEEN = ("dinov2", "face_detector", "pitch_tracker", "quantized_reranker", "speech_quality")
"""These models were first judged once the method was fixed."""
LEAST_EFFECT = 5
PEER = "openvino"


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


def judge(
    lab: Lab, record: Path, changes: dict[object, list], options: argparse.Namespace
) -> Iterator[Trial]:
    """`changes` keeps what the faults inside a model did, which is the same for each release."""
    (name, data, environment), precision = record.parts[-4:-1], record.stem
    facts, model = json.loads(record.read_text()), options.models / name
    cell, inputs = Cell.model_validate(facts["cell"]), inputs_of(lab, model, data, record.parents[3])
    with tempfile.TemporaryDirectory() as scratch:
        variant = write_case(Path(scratch, "case"), model, [inputs], facts["settings"])
        prepared = lab.preparer.prepare(variant, cell.applied.get("route"))
    flags = list(filter(None, cell.applied.get("model_flags", "").split(",")))
    checker = Checker(variant, prepared, Runtime(cell.runtime), lab.preparer.references, cell, False, flags)
    (feed,), arrays = prepared.feeds, dict(np.load(inputs))
    expected = {each: np.load(file) for each, file in feed.expected.outputs.items()}

    def healthy(engine: str, outputs: faults.Arrays) -> Trial:
        found, error = checker.differences(feed, outputs, expected), distance(outputs, expected, expected)
        said = [outcome(found), f"{error:.2g}", *(each.message for each in found if each.message)]
        print(name, data, engine, precision, *said, flush=True)
        return Trial(name, data, engine, precision, "healthy", outcome(found), error)

    yield healthy(environment, outputs := dict(np.load(record.with_suffix(".first.npz"))))
    if (key := (name, data, precision, feed.reference.path)) not in changes:
        changes[key] = list(faults.in_model(feed.reference.path, arrays))
        if options.openvino:
            yield healthy(PEER, run_peer(prepared.builds[0].model.path, arrays))
    moved = [(kind, {each: outputs[each] + change[each] for each in change}) for kind, change in changes[key]]
    for kind, faulty in [*faults.in_outputs(outputs), *moved]:
        if not (options.seen and kind in faults.UNSEEN):
            judged = outcome(checker.differences(feed, faulty, expected))
            yield Trial(name, data, environment, precision, kind, judged, distance(faulty, outputs, expected))


def tally(title: str, trials: list[Trial]) -> None:
    counts = Counter(each.outcome for each in trials)
    caught = f"{counts['mismatch']} ({counts['mismatch'] / max(len(trials), 1):.1%})"
    print(f"| {title} | {len(trials)} | {counts['pass']} | {counts['ran']} | {caught} |")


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
    tally("Faults, all seen", [e for e in planted if e.model not in UNSEEN and e.kind not in faults.UNSEEN])
    tally("Faults, unseen models", [each for each in planted if each.model in UNSEEN])
    tally("Faults, unseen kinds", [each for each in planted if each.kind in faults.UNSEEN])
    tally("All faults", planted)
    for precision in sorted({each.precision for each in planted}):
        tally(f"Faults in {precision}", [each for each in planted if each.precision == precision])
    tally("Healthy error from the same inputs only", counted(trials, "model", "precision", "data"))
    without_peer = [each for each in trials if each.environment != PEER]
    tally("Healthy error without OpenVINO", counted(without_peer, "model", "precision"))


def report_cost(records: list[Path]) -> None:
    groups = defaultdict(list)
    for path in records:
        record = json.loads(path.read_text())
        groups[path.stem, "first" if record["is_first"] else "later"].append(record["seconds"])
    print("| Judging adds, median and most | to building and running | with preparing |\n|---|---|---|")
    for (precision, which), cells in sorted(groups.items()):
        shares = (
            [each["judging"] / (sum(each[step] for step in steps) or 1) for each in cells]
            for steps in (["running"], ["running", "preparing"])
        )
        figures = " | ".join(f"{statistics.median(each):.0%}, {max(each):.0%}" for each in shares)
        print(f"| {precision}, {len(cells)} {which} cells | {figures} |")
    print("Outcomes as recorded:", Counter(json.loads(p.read_text())["cell"]["outcome"] for p in records))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("records", type=Path)
    parser.add_argument("--seen", action="store_true", help="leave out what is held back")
    parser.add_argument("--openvino", action="store_true", help="take its outputs as healthy ones too")
    options, trials, changes = parser.parse_args(), [], {}
    found = sorted(options.records.glob("*/*/*/*.json"))
    records = [each for each in found if not (options.seen and each.parts[-4] in UNSEEN)]
    with tempfile.TemporaryDirectory() as scratch, Lab(Settings(out=Path(scratch))) as lab:
        for record in records:
            if record.with_suffix(".first.npz").exists():
                trials += judge(lab, record, changes, options)
    report(trials)
    report_cost(records)


if __name__ == "__main__":
    main()
