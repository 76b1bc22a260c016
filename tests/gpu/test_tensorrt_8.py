"""What TensorRT 8.5 and 8.6 really do. They are the newest whose libraries are on PyPI."""

import runpy
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

from harness import api
from harness.formats import shipped
from tests import models

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(3600)]

OLD, NEW = "tensorrt=8.5.3.1", "tensorrt=8.6.0"
on_both = pytest.mark.parametrize("stack", [OLD, NEW])


@pytest.fixture
def one(run, tmp_path):
    def one(stack, model, inputs=None, **settings):
        (cell,) = run([models.write_case(tmp_path / "case", model, inputs, **settings)], stack)
        return cell

    return one


def assert_passes(cell):
    assert cell.outcome == "pass", cell.message


@on_both
def test_static_inputs_with_outputs_whose_size_depends_on_the_data(one, stack):
    model = models.parse(
        """g (float[1,20,4] boxes, float[1,1,20] scores) => (int64[n,3] kept, int64[3,m] positive) {
            kept = NonMaxSuppression(boxes, scores, most, overlap)
            clipped = Relu(scores) positive = NonZero(clipped) }""",
        most=[10],
        overlap=[0.5],
    )
    assert_passes(one(stack, model))


@on_both
def test_sets_of_one_shape_give_outputs_of_their_own_sizes(run, stack, tmp_path):
    case = models.write_case(tmp_path, models.parse("g (float[4] x) => (int64[1,n] y) { y = NonZero(x) }"))
    (case / "case.yaml").write_text("inputs: [few.npz, many.npz]")
    np.savez(case / "few.npz", x=np.float32([0, 1, 0, 0]))
    np.savez(case / "many.npz", x=np.float32([1, 2, 0, 3]))
    (cell,) = run([case], stack)
    assert_passes(cell)
    assert [shape.differences[0].total for shape in cell.shapes] == [1, 3]
    assert ("return" in cell.shapes[0].runs_checked, cell.leak) == (True, 0)


@on_both
def test_a_size_that_depends_on_the_data_only_inside_the_model(one, stack):
    """trtexec gives this one no profile."""
    graph = """g (float[8] x) => (float[1] y) {
        found = NonZero(x) numbers = Cast<to=1>(found) y = ReduceMax<axes=[1], keepdims=0>(numbers) }"""
    assert_passes(one(stack, models.parse(graph), {"x": np.float32([0, 1, 0, 2, 3, 0, 0, 0])}))


@on_both
def test_a_calibrator_without_a_cache(one, stack):
    cell = one(stack, models.healthy(), precision="int8", quantization="calibrator")
    assert_passes(cell)
    assert cell.applied["route"] == "calibrator"
    assert cell.is_precision_unused == ("int8" not in cell.precisions)


@on_both
def test_a_calibrator_reads_its_cache(one, settings, stack, tmp_path):
    """The first line of a cache names the release, such as 8503."""
    major, minor, patch = map(int, stack.partition("=")[2].split(".")[:3])
    scale = np.array(4 / 127, ">f4").tobytes().hex()
    lines = [f"TRT-{major}{minor}{patch:02}-EntropyCalibration2", *(f"{name}: {scale}" for name in "xcy")]
    (tmp_path / "case").mkdir()
    (tmp_path / "case" / "table").write_text("\n".join(lines) + "\n")
    inputs = {"x": np.float32(models.normal(1, 4, 8, 8))}
    cell = one(stack, models.healthy(), inputs, precision="int8", calibration="table")
    assert_passes(cell)
    assert "Generated calibration scales using calibration cache" in (settings.out / cell.log).read_text()


@on_both
def test_added_qdq_nodes_suit_every_kind_of_convolution(one, stack):
    """None has a `kernel_shape`, and two share their weights."""
    model = models.parse(
        """g (float[1,32,16,16] x) => (float[1,16,24,24] y) {
            a = Conv(x, w) b = Relu(a) c = Conv(b, w) y = ConvTranspose<strides=[2,2]>(c, up) }""",
        w=models.normal(32, 32, 3, 3) / 17,
        up=models.normal(32, 16, 2, 2) / 6,
    )
    cell = one(stack, model, precision="int8", quantization="qdq")
    assert_passes(cell)
    assert "int8" in cell.precisions


@on_both
def test_a_model_that_only_quantizes(one, stack):
    graph = "g (float[1,4,8,8] x) => (int8[1,4,8,8] y) { y = QuantizeLinear(x, step, zero) }"
    assert_passes(one(stack, models.parse(graph, step=0.05, zero=np.int8(0))))


@on_both
def test_a_model_that_casts_to_fp16(one, stack):
    graph = "g (float[4,8] x) => (float[4,8] y) { h = Cast<to=10>(x) r = Relu(h) y = Cast<to=1>(r) }"
    assert_passes(one(stack, models.parse(graph)))


@on_both
def test_an_engine_without_the_precision_that_was_asked_for_says_so(one, stack):
    cell = one(
        stack, models.parse("g (float[1,4,8,8] x) => (float[1,4,8,8] y) { y = Relu(x) }"), precision="fp16"
    )
    assert_passes(cell)
    assert (cell.precisions, cell.is_precision_unused) == (["fp32"], True)
    assert cell.notes[0].startswith("FP16 was asked for, but")


@on_both
def test_an_engine_with_dynamic_shapes_tells_its_precisions(one, stack):
    cell = one(stack, models.healthy(), shapes=[{"x": "1x4x8x8"}, {"x": "3x4x8x8"}])
    assert (cell.outcome, cell.precisions) == ("pass", ["fp32"])


@on_both
def test_a_plugin_library(run, stack, tmp_path):
    inputs = {"x": np.float32(models.normal(2, 3, 4, 5))}
    model = models.parse("g (float[2,3,4,5] x) => (float[2,3,4,5] y) { y = HarnessCopy(x) }")
    options = {"plugins": ["copy.so"]}
    cases = [
        models.write_case(tmp_path / "with", model, inputs, reference="y.npz", options=options),
        models.write_case(tmp_path / "without", model, inputs, reference="none"),
    ]
    np.savez(cases[0] / "y.npz", y=inputs["x"])
    source = Path(__file__).with_name("copy_plugin.cpp")
    subprocess.run(["g++", "-shared", "-fPIC", source, "-o", cases[0] / "copy.so"], check=True)
    with_it, without = run(cases, stack)
    assert_passes(with_it)
    assert (without.kind, without.signature) == ("plugin_missing", "plugin_missing: HarnessCopy")


@on_both
def test_every_unsupported_operator_is_named(one, stack):
    """NonZero is supported, although the parser denies it, and so is the plugin that TensorRT brings."""
    model = models.parse(
        """g (float[3,3] x) => (float det, float[3,3] hard, int64[2,n] found, float[3,3] own) {
            det = Det(x) hard = Mish(x) found = NonZero(x) own = LReLU_TRT(x) }""",
        opset=18,
    )
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("long", [f"s{n}" for n in range(99)]))
    cell = one(stack, model, reference="none")
    assert cell.signature == "unsupported_op: Det"
    assert [(each.op_type, each.nodes) for each in cell.unsupported] == [("Det", ["det"]), ("Mish", ["hard"])]
    assert cell.message.startswith("This version has no operator or plugin for Det (node det) and Mish")


def test_a_workaround_for_a_computed_k(run, settings, tmp_path):
    model = runpy.run_path(shipped.CASES / "topk-dynamic-k" / "model.py")["build"]()
    case = models.write_case(tmp_path / "case", model, shapes=[{"logits": "300", "boxes": "300x4"}])
    assert run([case], OLD)[0].signature == "error: TopK with a computed K"
    (best, *_) = api.workaround(case, OLD, settings=settings).workarounds
    assert (best.settings, best.outcome) == ({"static_shapes": "true", "fold_constants": "true"}, "pass")


@on_both
def test_a_few_layers_in_fp32_cure_an_overflow(stack, settings, tmp_path):
    case = models.write_case(tmp_path / "case", models.overflowing_norm(), precision="fp16")
    (few,) = api.workaround(case, stack, keys=["layer_precisions"], settings=settings).workarounds
    assert (few.outcome, few.lines_run, few.layers) == ("pass", ["api"], ["squared", "mean", "root"])


def scatter(reduction):
    graph = f"""g (float[4,8] x, float[3,8] updates) => (float[4,8] y) {{
        a = Relu(x) b = Abs(updates) c = ScatterND<reduction="{reduction}">(a, rows, b) y = Neg(c) }}"""
    return models.parse(graph, opset=16, ir_version=8, rows=[[0], [1], [3]])


def test_an_ignored_reduction_is_reduced_to_its_node(run, settings, tmp_path):
    case = models.write_case(tmp_path / "case", scatter("add"))
    assert run([case], OLD)[0].outcome == "mismatch"
    result = api.reduce(case, environment=OLD, to=tmp_path / "small", settings=settings)
    assert (result.operators, result.cell.outcome) == (["ScatterND"], "mismatch")


@pytest.mark.parametrize(("reduction", "named"), [("add", "ScatterND"), ("none", None)])
def test_layers_names_an_ignored_reduction_and_no_healthy_node(settings, tmp_path, reduction, named):
    trace = api.layers(
        models.write_case(tmp_path / "case", scatter(reduction)), environment=OLD, settings=settings
    )
    assert (trace.ground, trace.first and trace.first.op_type) == ("node" if named else "right", named)
