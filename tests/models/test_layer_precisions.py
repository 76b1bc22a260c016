"""`layer_precisions` and `profile_layers`, on real runtimes."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

from harness import api
from harness.api.arguments import choose_variants
from harness.formats.environment import parse_environment
from harness.formats.values import parse_layer_precisions, precision_lookup, split_layer_precisions
from harness.models.child.convert import narrow
from harness.models.child.precisions import held_nodes
from harness.runner.lab import Lab
from tests import models

RTX = "tensorrt-rtx=1.6.1.120"


def norm(gain=500):
    """In FP16 the square overflows, and the tiny constant, which `shift` shares, is lost."""
    graph = """g (float[2,8] x) => (float[2,8] y) {
        tiny = Constant<value = float {1e-12}>()
        [lift] big = MatMul(x, w)
        [square] squared = Mul(big, big)
        mean = ReduceMean<axes=[1]>(squared)
        [guard] guarded = Add(mean, tiny)
        [root] size = Sqrt(guarded)
        [shift] moved = Add(big, tiny)
        [scale] y = Div(moved, size) }"""
    return models.parse(graph, w=models.normal(8, 8) * gain)


def converted(tmp_path, precision, by_node, model=None):
    onnx.save(model or norm(), tmp_path / "source.onnx")
    np.save(tmp_path / "x.npy", np.float32(models.normal(2, 8)))
    narrow(str(tmp_path / "source.onnx"), str(tmp_path), precision, {"x": str(tmp_path / "x.npy")}, by_node)
    onnx.checker.check_model(result := onnx.load(tmp_path / "model.onnx"), full_check=True)
    return result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a:fp32,b*:FP16", {"a": "fp32", "b*": "fp16"}),
        (" 'onnx::Add:0':float32 , \"*\":half, ", {"onnx::Add:0": "fp32", "*": "fp16"}),
        ("f(a, b):fp32", {"f(a, b)": "fp32"}),
    ],
)
def test_spellings(text, expected):
    assert split_layer_precisions(text) == expected


@pytest.mark.parametrize("name", ["x'", "'x'", " x", "a:0,b", "a:fp16,b", "{x}", '{"a": "b"}'])
def test_any_name_survives_being_written_as_text(name):
    asked = {name: "fp32", "next": "fp16"}
    assert split_layer_precisions(parse_layer_precisions(asked)) == asked


def test_a_name_goes_before_a_pattern_and_a_long_pattern_before_a_short_one():
    asked = {"*": "fp16", "h[0]/*": "fp32", "h[0]/out": "int8"}
    found = map(precision_lookup(asked), ("h0/in", "h[0]/in", "h[0]/out"))
    assert list(found) == ["fp16", "fp32", "int8"]


def test_kept_nodes_pass_fp32_to_each_other(tmp_path):
    """ONNX's own evaluator, since ONNX Runtime drops casts and computes FP16 nodes in FP32."""
    from onnx.reference import ReferenceEvaluator

    x = {"x": np.float32(models.normal(2, 8) * [[1], [0]])}
    (expected,) = ReferenceEvaluator(norm()).run(None, x)
    held = dict.fromkeys(["square", "mean", "guard", "root", "scale"], "fp32")
    with np.errstate(all="ignore"):
        wrong, right = (
            ReferenceEvaluator(converted(tmp_path, "fp16", each)).run(None, x)[0] for each in ({}, held)
        )
    assert not np.allclose(wrong[0], expected[0], atol=0.01)
    np.testing.assert_allclose(right[0], expected[0], atol=0.01)
    weights = onnx.load(tmp_path / "model.onnx").graph.initializer
    assert {each.name: each.data_type for each in weights} == {"w": 10, "guarded/fp32_input1": 1}


@pytest.mark.parametrize("precision", ["int8", "bf16"])
def test_a_kept_node_reads_its_own_weights(tmp_path, monkeypatch, precision):
    monkeypatch.chdir(tmp_path)
    graph = "g (float[2,8] x) => (float[2,8] y) { a = MatMul(x, v) y = MatMul(a, w) }"
    model = models.parse(graph, v=models.normal(8, 8), w=models.normal(8, 8))
    nodes = converted(tmp_path, precision, {"y": "fp32"}, model).graph.node
    first, second = (list(node.input) for node in nodes if node.op_type == "MatMul")
    assert (precision in first[1], second) == (True, ["a", "w"])


@pytest.mark.parametrize("environment", [models.HOST, RTX])
def test_a_map_and_a_change_reach_the_runtime(tmp_path, settings, environment):
    options = {"layer_precisions": {"s*": "fp32"}, "record_tactics": True}
    case = models.write_case(tmp_path / "case", norm(1), precision="fp16", options=options)
    (variant,) = choose_variants(case)
    assert variant.settings["layer_precisions"] == "s*:fp32"
    changes = ["layer_precisions=*:fp32,lift:fp16"]
    (cell,) = api.run([case], environments=[environment], changes=changes, settings=settings).cells
    assert cell.outcome in ("pass", "built"), cell.message
    assert (cell.applied["route"], cell.applied["layer_precisions"]) == ("graph", "*:fp32,lift:fp16")


def test_the_layers_of_a_node_as_a_real_parser_makes_them(tmp_path, settings):
    graph = """g (float[n,4,2] x) => (float[n,3] y, int64[2] size) {
        flat = Flatten(x) [head] sums = Gemm(flat, w, b) [head_1] a = Relu(sums)
        y = Softmax(a) size = Shape(y) }"""
    onnx.save(models.parse(graph, w=models.normal(8, 3), b=models.normal(3)), tmp_path / "model.onnx")
    asked = [{"head": "fp32"}, {"y": "fp32"}, {"*": "fp32"}]
    nodes = [[vars(node) for node in held_nodes(str(tmp_path / "model.onnx"), each)] for each in asked]
    script = f"""
import json, sys, tensorrt_rtx as trt
sys.path.append({str(Path(api.__file__).parents[1])!r})
from worker.tensorrt_layers import layers_of
builder = trt.Builder(logger := trt.Logger())
parser = trt.OnnxParser(network := builder.create_network(0), logger)
assert parser.parse_from_file("model.onnx")
layers = list(network)
print(json.dumps([[layers[at].type.name for at in sorted(layers_of(layers, each))] for each in {nodes}]))"""
    with Lab(settings) as lab:
        python = lab.provider.provide(lab.resolver.resolve(parse_environment(RTX))).python
    printed = subprocess.run([python, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    gemm, softmax, everything = json.loads(printed.stdout.splitlines()[-1])
    assert (gemm, softmax) == (["MATRIX_MULTIPLY", "SHUFFLE", "ELEMENTWISE"], ["SOFTMAX", "SHUFFLE"])
    assert everything == ["SHUFFLE", *gemm, "ACTIVATION", *softmax]


def test_onnx_runtime_times_each_layer(tmp_path, settings):
    case = models.write_case(tmp_path / "case", norm(), options={"profile_layers": True})
    (cell,) = api.run([case], environments=[models.HOST], settings=settings).cells
    assert cell.outcome == "pass"
    assert {"lift", "square", "root"} <= cell.layer_ms.keys()
