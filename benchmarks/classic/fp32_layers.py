"""Finds the layers to keep in FP32 with `harness workaround` and with `polygraphy debug precision`.

    python benchmarks/classic/fp32_layers.py PYTHON MODELS/resnet --batch 64
    python benchmarks/classic/fp32_layers.py PYTHON MODELS/bert --fault norm

MODELS is from benchmarks/verdicts/trained_models.py. The parts:

    case        only writes the case, for --keep
    fp16        one run, to see that it is really wrong
    harness     `harness workaround --try layer_precisions`
    fp32        one run, for the latency that the remedy must beat
    polygraphy  with a timing cache, and a check that only runs the engine
"""

import re

from contestants import Contest, arguments
from faults import Trained

FAULTS = {"weights": Trained.scale_weights, "norm": Trained.scale_norm}


def once(contest, precision):
    result = contest.harness("run", "--set", f"precision={precision}")
    for cell in result.answer.get("cells", []):
        latency = sum(shape.get("latency_ms") or 0 for shape in cell.get("shapes", []))
        told = f"{cell['outcome']}, {latency:.3f} ms, stages {cell.get('seconds')}. {cell.get('message', '')}"
        print(f"{precision}: {result.time}, {told}", flush=True)
    if not result.answer.get("cells"):
        result.show_end()


def workaround(contest):
    result = contest.harness("workaround", "--try=layer_precisions")
    answer = result.answer
    print(f"harness: {result.time}, {answer.get('builds')} builds, {answer.get('status')}", flush=True)
    for each in answer.get("workarounds", []):
        print(f"  {each['title']}: {each['outcome']}, {each.get('latency_ms')} ms", end=" ")
        print(f"{each.get('layers')}, lines run: {each.get('lines_run')}", flush=True)
    if not answer.get("workarounds"):
        result.show_end()


def polygraphy(contest):
    cache = ["--load-timing-cache", "timings", "--save-timing-cache", "timings"]
    result = contest.polygraphy(
        "precision", "--mode", "bisect", "--fp16", "--tf32", *cache, check=["engine", contest.case]
    )
    log = result.text("stdout") + result.text("stderr")
    held = [int(count) for count in re.findall(r"Selecting first (\d+) layer", log)]
    steps = list(zip(held, result.verdicts, strict=False))
    fewest = min((count for count, verdict in steps if verdict == "pass"), default=None)
    print(f"polygraphy: {result.time}, {len(held)} builds, {fewest} of {max(held, default=0)} layers in FP32")
    print(f"  {steps}", flush=True)
    if fewest is None or len(steps) < len(held) or "broken" in result.verdicts:
        result.show_end()


def main():
    parser = arguments(__doc__, ["case", "fp16", "harness", "fp32", "polygraphy"])
    parser.add_argument("--fault", choices=FAULTS, default="weights")
    parser.add_argument("--batch", type=int, help="repeat the real inputs to so many")
    options = parser.parse_args()
    contest, model = Contest(options), Trained(options.model)
    FAULTS[options.fault](model)
    model.write(contest.case, "fp16", options.batch)
    for part in options.only or ["harness", "fp32", "polygraphy"]:
        if part in ("fp16", "fp32"):
            once(contest, part)
        elif part == "harness":
            workaround(contest)
        elif part == "polygraphy":
            polygraphy(contest)


if __name__ == "__main__":
    main()
