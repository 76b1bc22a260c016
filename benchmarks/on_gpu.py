"""On a GPU: whether --no-fork changes any outcome or latency, and how far healthy outputs are off.

python benchmarks/on_gpu.py tensorrt-rtx=1.4 tensorrt-rtx=1.6 [--wheels DIR]
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx

from harness import api

CASES = ["instancenorm-int8", "dynamic-width-conv", "unet-cublas", "resnet50-dynamic-batch"]


def write_perceptron(folder: Path) -> Path:
    """Deep, and of MatMuls, since the INT8 Convs of the shipped cases do not build in every release."""
    layers = " ".join(f"m{n} = MatMul(x{n}, w{n}) x{n + 1} = Relu(m{n})" for n in range(12))
    graph = f"g (float[64,512] x0) => (float[64,512] x12) {{ {layers} }}"
    model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["": 13]> {graph}')
    for n, weights in enumerate(np.random.RandomState(0).normal(0, 1 / 16, (12, 512, 512))):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(weights), f"w{n}"))
    onnx.save(model, folder / "model.onnx")
    (folder / "case.yaml").write_text("precision: [fp32, fp16, bf16, int8]")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", nargs="+")
    parser.add_argument("--wheels", type=Path, help="install from this folder, offline")
    arguments = parser.parse_args()

    def run(fork: bool) -> api.Results:
        with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as case:
            settings = api.Settings(
                out=out, fork=fork, wheels=arguments.wheels, offline=bool(arguments.wheels)
            )
            cases = [*CASES, write_perceptron(Path(case))]
            return api.run(cases, environments=arguments.environments, settings=settings).results

    forked, fresh = run(fork=True), run(fork=False)
    pairs = list(zip(forked.cells, fresh.cells, strict=True))
    changed = [(a, b) for a, b in pairs if (a.outcome, a.signature) != (b.outcome, b.signature)]
    for one, other in changed:
        print(one.case, one.variant, one.outcome, one.signature, "but fresh", other.outcome, other.signature)
    ratios = sorted(
        a.latency_ms / b.latency_ms
        for one, other in pairs
        for a, b in zip(one.shapes, other.shapes, strict=False)
        if a.latency_ms and b.latency_ms
    )
    print(f"{len(pairs)} cells on {forked.cells[-1].gpu}; {len(changed)} changed their outcome or signature")
    print(
        f"latency, forked over fresh, at {len(ratios)} shapes: median {statistics.median(ratios):.3f},"
        f" from {ratios[0]:.3f} to {ratios[-1]:.3f}"
    )
    for name, results in (("forked", forked), ("fresh", fresh)):
        print(f"{name}: {results.run.seconds} s, GPU busy {results.run.gpu_busy_share:.0%}")

    errors = defaultdict(list)
    for cell in forked.cells:
        for difference in (each for shape in cell.shapes for each in shape.differences):
            errors[difference.tolerance].append((difference.relative_l2, difference.sort))
    for tolerance, found in errors.items():
        wrong = sum(sort is not None for _, sort in found)
        print(f"{tolerance}: {len(found)} outputs, {wrong} wrong, relative L2 up to {max(found)[0]:.2g}")


if __name__ == "__main__":
    main()
