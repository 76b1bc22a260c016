"""Runs cases with Polygraphy, inside the environment under test. It shares no code with the harness.

Takes an optimisation level, which may be empty, and case folders. It prints each stage and each result.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensorrt as trt
from polygraphy.backend import trt as backend
from polygraphy.comparator import Comparator, CompareFunc, IterationResult
from polygraphy.logger import G_LOGGER

TOLERANCE = 0.02


def stages(folder: Path, level: int | None) -> Iterator[str]:
    """Yields each stage before it starts, and then the outcome."""
    inputs, expected = (
        {name: np.array(array, order="C") for name, array in np.load(folder / file).items()}
        for file in ("inputs.npz", "outputs.npz")
    )
    yield "parse"
    builder, network, parser = backend.network_from_onnx_path(str(folder / "model.onnx"))
    yield "build"
    # What a user would give on the command line: the shapes, --int8 for Q/DQ nodes, and TensorRT's own TF32.
    profile = backend.Profile()
    for tensor in map(network.get_input, range(network.num_inputs)):
        array = inputs[tensor.name]
        profile.add(
            tensor.name, *[tuple(map(int, array.flat)) if tensor.is_shape_tensor else array.shape] * 3
        )
    has_qdq = any(layer.type in (trt.LayerType.QUANTIZE, trt.LayerType.DEQUANTIZE) for layer in network)
    config = backend.CreateConfig(
        profiles=[profile], int8=has_qdq, tf32=True, builder_optimization_level=level
    )
    plan = backend.engine_bytes_from_network((builder, network, parser), config)
    yield "infer"
    ((_, (actual,)),) = Comparator.run([backend.TrtRunner(backend.EngineFromBytes(plan))], [inputs])
    compare = CompareFunc.simple(rtol=TOLERANCE, atol=TOLERANCE)
    yield "pass" if all(compare(IterationResult(expected), actual).values()) else "mismatch"


def main() -> None:
    G_LOGGER.module_severity = G_LOGGER.ERROR
    # While one builder lives, the next does not spend seconds on loading its kernels.
    _builder = trt.Builder(backend.get_trt_logger())
    level = int(sys.argv[1]) if sys.argv[1] else None
    for folder in map(Path, sys.argv[2:]):
        try:
            for stage in stages(folder, level):
                print("\nSTAGE", json.dumps([folder.name, stage]), flush=True)
        except Exception as error:
            print(type(error).__name__, error, flush=True)


if __name__ == "__main__":
    main()
