"""The least that a check of `polygraphy debug` can do. It adds its verdict to the file `verdicts`.

check.py engine CASE      runs polygraphy_debug.engine on the case's inputs
check.py model [CACHE]    builds polygraphy_debug.onnx, and compares it with ONNX Runtime on random data
check.py parse            only parses that model
"""

import sys

import numpy as np
from polygraphy.backend import trt
from polygraphy.exception import PolygraphyException

MODEL = "polygraphy_debug.onnx"


def agrees(engine, feed, expected):
    with trt.TrtRunner(engine) as runner:
        found = runner.infer(feed)
        errors = {name: np.linalg.norm(found[name] - each.astype("d")) for name, each in expected.items()}
    return all(error <= 0.03 * np.linalg.norm(expected[name]) for name, error in errors.items())


def engine(case):
    with open("polygraphy_debug.engine", "rb") as file:
        loaded = trt.engine_from_bytes(file.read())
    return agrees(loaded, dict(np.load(f"{case}/inputs.npz")), dict(np.load(f"{case}/expected.npz")))


def model(cache=None):
    import onnxruntime

    session, random = onnxruntime.InferenceSession(MODEL), np.random.default_rng(0)
    feed = {each.name: random.random(each.shape, np.float32) for each in session.get_inputs()}
    expected = {
        each.name: array for each, array in zip(session.get_outputs(), session.run(None, feed), strict=True)
    }
    config = trt.CreateConfig(tf32=True, load_timing_cache=cache)
    built = trt.engine_from_network(trt.NetworkFromOnnxPath(MODEL), config, save_timing_cache=cache)
    return agrees(built, feed, expected)


def parse():
    try:
        trt.network_from_onnx_path(MODEL)
    except PolygraphyException:
        return False
    return True


if __name__ == "__main__":
    verdict = "broken"
    try:
        verdict = "pass" if globals()[sys.argv[1]](*sys.argv[2:]) else "fail"
    finally:
        with open("verdicts", "a") as file:
            print(verdict, file=file)
    sys.exit(3 if verdict == "fail" else 0)
