"""`harness layers` on real faults of real runtimes."""

import dataclasses

import numpy as np
import pytest

from harness import api
from harness.api.layer_traces import exit_code
from harness.models.process import CallError, ChildProcess
from harness.report.folder import read_source
from tests import models
from tests.buried import bury
from tests.conftest import ending
from tests.models import HOST, normal, parse, write_case

FAULTY = "onnxruntime=1.20.1"


@pytest.fixture
def layers(tmp_path, settings):
    def run(model, environment=None, inputs=None, good=None, **case):
        folder = write_case(tmp_path / "case", model, inputs, **case)
        return api.layers(folder, environment=environment, good=good, settings=settings)

    return run


def test_a_buried_fusion_is_named_with_its_nodes_and_outlasts_a_later_run(cli, tmp_path, settings):
    case = write_case(tmp_path / "deep", bury(models.pad_average_pool(), after=2, blocks=4))
    done = cli("layers", case, "--env", FAULTY, "--isolation", "venv")
    assert done.code == 0
    assert ending(done.stdout).startswith("First wrong node: AveragePool 'fault/AveragePool_1'")
    assert "wrong <- first" in done.stdout
    api.run([write_case(tmp_path / "other", models.healthy())], environments=[HOST], settings=settings)
    (trace,) = read_source(settings.out).current_traces
    assert (trace.first.output, trace.span) == ("fault/y", ["fault/Pad_0", "fault/AveragePool_1"])
    assert (trace.hiding, trace.has_further_fault) == (["fault/padded"], False)
    assert not any(each.sort for each in trace.layers if each.place < trace.first.place)
    assert trace.headline.replace("'", "&#39;") in (settings.out / "index.html").read_text()


def test_two_versions_are_compared_where_there_is_no_reference(layers):
    model = models.pad_average_pool()
    assert layers(model, FAULTY, reference="none").ground == "no_reference"
    trace = layers(model, FAULTY, good=HOST, reference="none")
    assert (trace.first.op_type, trace.span) == ("AveragePool", ["padded", "y"])


@pytest.mark.parametrize("case", [{}, {"precision": "fp16"}, {"precision": "int8", "quantization": "qdq"}])
def test_a_healthy_model_has_no_wrong_node(layers, case):
    trace = layers(models.healthy(), HOST, shapes={"n": 2}, **case)
    assert (trace.first, trace.ground, trace.builds, exit_code(trace)) == (None, "right", 2, 0)
    assert [each.op_type for each in trace.layers] == ["Conv", "Relu"]


def test_a_tolerance_that_rounding_breaks_blames_no_node(layers):
    trace = layers(models.healthy(), HOST, shapes={"n": 2}, precision="fp16", tolerance={"atol": 1e-9})
    assert (trace.outcome, trace.first, trace.ground, exit_code(trace)) == ("mismatch", None, "lost", 4)
    assert "`tolerance`" in trace.advice


def test_an_error_points_to_reduce(layers):
    trace = layers(models.matmul_batchnorm(), FAULTY)
    assert (trace.first, trace.builds, exit_code(trace)) == (None, 1, 4)
    assert trace.next_command.startswith("harness reduce ")


def test_overflows_are_listed_in_order_with_no_environment(layers):
    graph = "g (float[4] x) => (float[4] y) { [square] a = Mul(x, x) [twice] b = Add(a, a) y = Sqrt(b) }"
    trace = layers(parse(graph), inputs={"x": np.float32([1, 2, 3, 300])})
    found = [(each.node, each.op_type, each.value) for each in trace.overflows]
    assert found == [("square", "Mul", 9e4), ("twice", "Add", 18e4)]
    assert (trace.headline, trace.builds) == ("FP16 overflows first at Mul 'square'", 0)
    small = layers(parse(graph), inputs={"x": np.float32(normal(4))})
    assert (small.overflows, small.ground, exit_code(small)) == ([], "fits", 0)


def test_a_model_exported_in_fp16_has_its_overflow_found_and_the_answer_can_be_dropped(layers, settings):
    model = parse(
        "g (float16[2] x) => (float16[2] y) { [gain] a = Mul(x, w) y = Sqrt(a) }", w=np.float16(400)
    )
    trace = layers(model, inputs={"x": np.float16([1, 300])})
    assert [(each.node, each.value) for each in trace.overflows] == [("gain", 12e4)]
    assert not api.report(drop=["case=case"], settings=settings).results.traces


def test_what_a_half_precision_model_keeps_in_fp32_does_not_overflow(layers):
    graph = """g (float16[2] x) => (float16[2] y) {
        a = Cast<to=1>(x) b = Mul(a, a) c = Sqrt(b) y = Cast<to=10>(c) }"""
    assert layers(parse(graph), inputs={"x": np.float16([1, 300])}).ground == "fits"


def test_a_model_that_the_reference_refuses_is_not_said_to_fit(layers):
    trace = layers(models.fixed_batch_reshape(), shapes={"n": 2})
    assert (trace.ground, trace.evidence, exit_code(trace)) == ("no_reference", None, 4)


@pytest.mark.parametrize("step", ["find_overflows", "evaluate"])
def test_nor_is_one_whose_values_could_not_all_be_looked_at(layers, monkeypatch, tmp_path, step):
    def call(child, function, *given, **values):
        if function.endswith(step) and np.load(values["inputs"]["x"]).size > 3:
            raise CallError("no result within 600 s", raised=False)
        return real(child, function, *given, **values)

    real = ChildProcess.call
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(ChildProcess, "call", call)
    trace = layers(parse("g (float[n] x) => (float[n] y) { y = Exp(x) }"), shapes=[{"n": 3}, {"n": 5}])
    assert (trace.ground, exit_code(trace)) == ("no_reference", 4)
    assert "no result within 600 s" in " ".join(trace.details)


def test_an_overflow_is_found_in_a_model_whose_tensors_do_not_fit_in_memory_together(tmp_path, settings):
    chain = " ".join(f"t{index + 1} = Add(t{index}, one)" for index in range(200))
    graph = f"g (float[2000000] t0) => (float[2000000] y) {{ {chain} [square] y = Mul(t200, t200) }}"
    case = write_case(tmp_path / "deep", parse(graph, one=np.float32([1.5])))
    trace = api.layers(case, settings=dataclasses.replace(settings, memory=1 << 30))
    assert trace.headline == "FP16 overflows first at Mul 'square'"


def test_good_needs_another_stack(layers):
    with pytest.raises(api.InputError, match="--good needs"):
        layers(models.healthy(), good=HOST)


def large_max(layers, rest):
    """ONNX Runtime 1.21.0 gets the Max of int64 values just above 2**31 wrong."""
    graph = f"g (int64[8] x) => (int64[8] y) {{ [early] a = Max(x, three) b = Mul(a, nothing) {rest} }}"
    model = parse(graph, three=[3] * 8, nothing=0)
    return layers(model, "onnxruntime=1.21.0", {"x": 2**31 + np.arange(8)})


def test_a_fault_that_does_not_reach_the_outputs_is_named_as_such(layers):
    trace = large_max(layers, "y = Add(x, b)")
    assert (trace.outcome, trace.first.node, trace.is_inner_only) == ("pass", "early", True)


def test_a_wrong_node_of_no_effect_gives_way_to_the_cause(layers):
    trace = large_max(layers, "c = Abs(x) [cause] d = Max(c, three) y = Add(b, d)")
    assert (trace.harmless, trace.first.node, trace.has_further_fault) == (["early"], "cause", False)


def test_a_mark_that_the_runtime_loses_is_no_wrong_tensor(layers):
    """ONNX Runtime 1.12.1 fuses a DequantizeLinear that is an output, and pads ConvTranspose wrongly."""
    graph = """g (float[1,4,8,8] x) => (float[1,4,16,16] y) {
        a = Tanh(x) q = QuantizeLinear(a, step, zero) b = DequantizeLinear(q, step, zero)
        k = QuantizeLinear(x, step, zero) d = DequantizeLinear(k, step, zero) m = MatMul(b, d) c = Tanh(m)
        [cause] y = ConvTranspose<auto_pad="SAME_UPPER", strides=[2,2]>(c, w) }"""
    trace = layers(parse(graph, step=0.05, zero=np.int8(0), w=normal(4, 4, 3, 3)), "onnxruntime=1.12.1")
    assert (trace.ground, trace.first.node, trace.harmless) == ("node", "cause", [])


def test_triage_answers_nan_in_fp16_with_the_overflow(tmp_path, settings):
    model = parse("g (float[4] x) => (float[4] y) { [square] a = Mul(x, x) y = Sqrt(a) }")
    case = write_case(tmp_path / "theirs", model, {"x": np.float32([1, 2, 3, 300])})
    (post := tmp_path / "post.txt").write_text("FP16 gives NaN")
    result = api.triage(post, case, environment=HOST, to=tmp_path / "answer", settings=settings)
    assert (result.headline, result.evidence) == ("Likely cause: square overflows in FP16", "inferred")
    assert "`square` reaches 9e+04" in result.reply
