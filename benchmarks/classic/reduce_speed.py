"""Reduces a fault in the middle of a trained model with `harness reduce` and `polygraphy debug reduce`.

    python benchmarks/classic/reduce_speed.py PYTHON MODELS/resnet [--fault mismatch|error]

MODELS is from benchmarks/verdicts/trained_models.py. Both faults are real in TensorRT 8.5 and 8.6. The parts:

    case        only writes the case, for --keep
    harness     with its first run of the model, and its check of the result
    polygraphy  with a check that builds and compares, or for the error only parses
    cached      Polygraphy again, with a timing cache in its check. It runs only if asked for
"""

import onnx
from contestants import Contest, arguments
from faults import Trained

FAULTS = {"mismatch": Trained.add_scatter, "error": Trained.add_det}


def harness(contest):
    result = contest.harness("reduce", "--to", "small")
    answer = result.answer
    contest.set_pace(result)
    print(
        f"harness: {result.time}, {answer.get('trials')} trials, left {answer.get('operators')}", flush=True
    )
    if answer.get("status") != "found":
        result.show_end()


def polygraphy(contest, name, check):
    result = contest.polygraphy(
        "reduce", "-o", "small.onnx", "--mode", "bisect", "--fail-code", "3", check=check
    )
    small, verdicts = result.folder / "small.onnx", result.verdicts
    left = [node.op_type for node in onnx.load(small).graph.node] if small.exists() else None
    print(f"{name}: {result.time}, {len(verdicts)} trials, left {left}\n  {' '.join(verdicts)}", flush=True)
    if (left is None and not result.is_stopped) or "broken" in verdicts:
        result.show_end()


def main():
    parser = arguments(__doc__, ["case", "harness", "polygraphy", "cached"])
    parser.add_argument("--fault", choices=FAULTS, default="mismatch")
    options = parser.parse_args()
    contest, model = Contest(options), Trained(options.model)
    FAULTS[options.fault](model)
    model.write(contest.case, "fp32")
    checks = {"polygraphy": ["model"], "cached": ["model", "timings"]}
    for part in options.only or ["harness", "polygraphy"]:
        if part == "harness":
            harness(contest)
        elif part in checks:
            polygraphy(contest, part, ["parse"] if options.fault == "error" else checks[part])


if __name__ == "__main__":
    main()
