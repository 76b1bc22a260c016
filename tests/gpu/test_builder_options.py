"""The builder's options on TensorRT 8.5 and 8.6."""

import itertools
import json
import re

import numpy as np
import pytest

from tests import models
from tests.models.test_layer_precisions import norm
from tests.models.test_options import profile

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(3600)]

OLD, NEW = "tensorrt=8.5.3.1", "tensorrt=8.6.0"
on_both = pytest.mark.parametrize("stack", [OLD, NEW])
_WRITE_TIMING_CACHE = """
import tensorrt as trt
builder = trt.Builder(logger := trt.Logger())
parser = trt.OnnxParser(network := builder.create_network(1), logger)
assert parser.parse_from_file("model.onnx")
config = builder.create_builder_config()
config.set_timing_cache(cache := config.create_timing_cache(b""), False)
assert builder.build_serialized_network(network, config)
print("\\nCACHE", bytes(cache.serialize()).hex(), flush=True)
"""


def convolution():
    """Wide enough to have many kernels, with two of every four weights zero, as sparse ones need."""
    graph = "g (float[1,32,16,16] x) => (float[1,32,14,14] y) { [conv] c = Conv(x, w) y = Relu(c) }"
    return models.parse(graph, w=models.normal(32, 32, 3, 3) / 12 * (np.arange(32) % 2)[:, None, None])


@pytest.fixture
def one(run, tmp_path):
    """Skips the test only where the stack cannot run a plain case, so that a wrongly skipped option fails."""
    numbers = itertools.count()

    def one(stack, model, folder=None, **settings):
        plain = models.write_case(tmp_path / "plain", models.healthy())
        case = models.write_case(folder or tmp_path / f"case-{next(numbers)}", model, **settings)
        return next(cell for cell in run([plain, case], stack) if cell.case == case.name)

    return one


def assert_passes(cell):
    assert cell.outcome == "pass", cell.message


@on_both
def test_layers_are_held_in_the_precision_asked_for(one, stack):
    """A small network may get FP32 kernels by itself, so the failing build demands FP16."""
    narrow = one(stack, norm(), precision="fp16", options={"layer_precisions": "*:fp16"})
    assert narrow.outcome == "mismatch", narrow.message
    # Both releases refuse to hold the square of `norm` in FP32, with Polygraphy too.
    around = {"layer_precisions": "squared:fp32,mean:fp32,root:fp32"}
    held = one(stack, models.overflowing_norm(), precision="fp16", options=around)
    assert_passes(held)
    assert held.applied["precision_constraints"] == "obey"


@on_both
def test_shape_and_integer_layers_get_no_float_type(one, stack):
    graph = """g (float[n,4,2] x) => (float[n,8] y, int64[n,1] best) {
        flat = Flatten(x) size = Shape(flat) same = Reshape(x, size)
        y = Softmax(same) best = ArgMax<axis=1>(flat) }"""
    assert_passes(one(stack, models.parse(graph), precision="fp16", options={"layer_precisions": "*:fp32"}))


@on_both
def test_a_tactic_is_recorded_left_out_and_replayed(one, stack):
    def chosen(**options):
        assert_passes(cell := one(stack, convolution(), options={"record_tactics": True} | options))
        return cell.tactics

    first = chosen()
    layer = next(name for name in first if name.startswith("conv"))
    other = chosen(exclude_tactics={layer: first[layer]})
    assert other[layer].partition("/")[0] != first[layer].partition("/")[0]
    # The builder would not pick these by itself.
    assert chosen(tactics=json.dumps(other))[layer] == other[layer]
    assert one(stack, convolution(), options={"tactics": {layer: "0x123"}}).outcome == "skipped"


@on_both
def test_layers_are_timed(one, stack):
    cell = one(stack, convolution(), options={"profile_layers": True})
    assert_passes(cell)
    assert any(name.startswith("conv") and milliseconds > 0 for name, milliseconds in cell.layer_ms.items())


@on_both
def test_each_shape_runs_in_its_profile(one, stack):
    cell = one(stack, models.healthy(), profiles=[profile(1, 2), profile(4, 8)])
    assert_passes(cell)
    assert [shape.inputs["x"][0] for shape in cell.shapes] == [1, 2, 4, 8]


@pytest.mark.parametrize(
    ("stack", "options", "outcome"),
    [
        (OLD, {"input_formats": "fp16:chw", "output_formats": "fp16:chw"}, "pass"),
        (OLD, {"input_formats": "fp16:hwc8"}, "built"),
        (OLD, {"sparsity": "enable"}, "pass"),
        (OLD, {"layer_precisions": "conv:fp32", "precision_constraints": "prefer"}, "pass"),
        (OLD, {"dla": 0, "gpu_fallback": True}, "skipped"),
        (NEW, {"fp8": True}, "skipped"),
        (NEW, {"hardware_compatibility": "ampere+"}, "pass"),
        (NEW, {"version_compatible": True}, "pass"),
    ],
)
def test_options(one, stack, options, outcome):
    cell = one(stack, convolution(), precision="fp16", options=options)
    if cell.outcome == "broken" and "libnvinfer_lean" in cell.message:
        pytest.skip(cell.message)
    assert cell.outcome == outcome, cell.message


def test_a_timing_cache_is_read_and_never_written(one, run, settings, tmp_path):
    case = models.write_case(tmp_path / "cached", convolution())
    cache, options = case / "timing.cache", {"timing_cache": "timing.cache"}
    cache.write_text("no cache")
    assert "holds nothing" in one(OLD, convolution(), case, options=options).message
    script = models.script_case(tmp_path / "script", _WRITE_TIMING_CACHE, requires_gpu=True)
    (script / "model.onnx").write_bytes(convolution().SerializeToString())
    (made,) = (cell for cell in run([script], OLD) if cell.case == "script")
    cache.write_bytes(bytes.fromhex(re.search(r"CACHE (\w+)", (settings.out / made.log).read_text())[1]))
    before = cache.read_bytes()
    assert_passes(one(OLD, convolution(), case, options=options))
    assert cache.read_bytes() == before
