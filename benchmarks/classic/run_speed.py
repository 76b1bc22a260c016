"""On a GPU: `harness run` beside `polygraphy run` and one bare process, on the same TensorRT.

    python benchmarks/classic/run_speed.py PYTHON              # 20 small models
    python benchmarks/classic/run_speed.py PYTHON FOLDER...    # each with model.onnx and real.npz

PYTHON has TensorRT, Polygraphy and ONNX Runtime. Both tools compare with ONNX Runtime on the same inputs, and
the harness starts with an empty cache. The bare process only builds and loads.
"""

import argparse
import base64
import io
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
from contestants import add_lead, polygraphy_variables

WAYS = ["harness", "bare", "polygraphy"]
STAGES = ["setup", "parse", "build", "load", "infer", "compare"]
BARE = """
import sys, numpy as np, tensorrt as trt
logger = trt.Logger(trt.Logger.ERROR)
builder, runtime = trt.Builder(logger), trt.Runtime(logger)
for folder in sys.argv[1:]:
    network, config = builder.create_network(1), builder.create_builder_config()
    parser = trt.OnnxParser(network, logger)
    assert parser.parse_from_file(folder + "/model.onnx")
    profile = builder.create_optimization_profile()
    for name, array in np.load(folder + "/inputs.npz").items():
        profile.set_shape(name, *[array.shape] * 3)
    config.add_optimization_profile(profile)
    assert runtime.deserialize_cuda_engine(builder.build_serialized_network(network, config))
"""


def write_small_models() -> list[Path]:
    """A MatMul and a Relu, at 20 widths. Other activations are compiled, which takes seconds for each."""
    random, folders = np.random.RandomState(0), []
    for width in range(16, 176, 8):
        graph = f"g (float[8,{width}] x) => (float[8,{width}] y) {{ h = MatMul(x, w) y = Relu(h) }}"
        model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["": 13]> {graph}')
        weights = np.float32(random.normal(0, width**-0.5, (width, width)))
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
        (folder := Path(f"width-{width}")).mkdir()
        onnx.save(model, folder / "model.onnx")
        np.savez(folder / "inputs.npz", x=np.float32(random.normal(size=(8, width))))
        folders.append(folder)
    return folders


def copy_model(source: Path) -> Path:
    (folder := Path(source.name)).mkdir()
    shutil.copyfile(source / "model.onnx", folder / "model.onnx")
    shutil.copyfile(source / "real.npz", folder / "inputs.npz")
    return folder


def call(*command: object, **variables: str) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | variables)
    if done.returncode:
        print(f"{command} failed:\n{done.stdout[-1500:]}{done.stderr[-1500:]}", flush=True)
    return done.stdout


def polygraphy_command(python: str, folder: Path) -> list[object]:
    """With TensorRT's own TF32, as the harness has it."""

    def as_json(array: np.ndarray) -> dict[str, str]:
        np.save(file := io.BytesIO(), array)
        return {"array": base64.b64encode(file.getvalue()).decode(), "polygraphy_class": "ndarray"}

    inputs = dict(np.load(folder / "inputs.npz"))
    (data := folder.with_suffix(".json")).write_text(json.dumps([{k: as_json(v) for k, v in inputs.items()}]))
    shapes = [f"{name}:{list(array.shape)}".replace(" ", "") for name, array in inputs.items()]
    both = ["--trt", "--tf32", "--onnxrt", "--atol", "0.02", "--rtol", "0.02"]
    program = Path(python).with_name("polygraphy")
    return [program, "run", folder / "model.onnx", *both, "--load-inputs", data, "--input-shapes", *shapes]


def with_harness(python: str, folders: list[Path]) -> None:
    call(sys.executable, "-m", "harness", "run", *folders, "--env", f"interpreter={python},runtime=tensorrt")


def with_polygraphy(python: str, commands: list[list[object]], limit: float) -> None:
    started = time.monotonic()
    for done, command in enumerate(commands):
        if time.monotonic() - started > limit:
            print(f"  Polygraphy was stopped after {done} of {len(commands)} models", flush=True)
            return
        call(*command, **polygraphy_variables(python))


def compare(python: str, folders: list[Path], only: list[str], lead: float) -> None:
    commands = [polygraphy_command(python, folder) for folder in folders]
    ways = {
        "harness": lambda: with_harness(python, folders),
        "bare": lambda: call(python, "-c", BARE, *folders),
        "polygraphy": lambda: with_polygraphy(python, commands, lead * seconds.get("harness", math.inf)),
    }
    title, seconds = folders[0] if len(folders) == 1 else f"{len(folders)} models", {}
    for name in only:
        started = time.monotonic()
        ways[name]()
        seconds[name] = time.monotonic() - started
        ratio = (
            f", {seconds[name] / seconds['harness']:.2f} times the harness's" if "harness" in seconds else ""
        )
        print(f"{title}: {name} {seconds[name]:.1f} s{ratio}", flush=True)
        if name == "harness":
            print(f"  {describe_cells(folders)}", flush=True)


def describe_cells(folders: list[Path]) -> str:
    cells = json.loads(Path("reports/results.json").read_text())["cells"]
    ours = [cell for cell in cells if Path(cell["case"]) in folders]
    passed = sum(cell["outcome"] == "pass" for cell in ours)
    starts = sum(not cell["earlier_cells"] for cell in ours)
    stages = {stage: round(sum(cell["seconds"].get(stage, 0) for cell in ours), 1) for stage in STAGES}
    return f"{passed} pass, in {starts} processes. Seconds: {stages}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=os.path.abspath)
    parser.add_argument("models", type=lambda text: Path(text).resolve(), nargs="*")
    parser.add_argument("--only", nargs="+", choices=WAYS, default=WAYS)
    add_lead(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HARNESS_CACHE=f"{folder}/cache", ORT_DISABLE_TELEMETRY="1")
        # No way pays for reading the libraries from disk.
        call(arguments.python, "-c", "import tensorrt as trt; trt.Builder(trt.Logger())")
        for group in [[copy_model(model)] for model in arguments.models] or [write_small_models()]:
            compare(arguments.python, group, arguments.only, arguments.lead)


if __name__ == "__main__":
    main()
