"""Limits that are measured from the model. Faults are planted in stored outputs, so the runtime is real."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from harness import api
from harness.formats.errors import InputError
from harness.formats.matrix import load_case
from harness.models.child import noise
from harness.models.description import Mark
from harness.models.noise import Noise
from harness.models.reference import References
from harness.verdict.comparison import compare_outputs, loss_from_narrowing
from harness.verdict.tolerances import choose_limits
from tests import models
from tests.models import HOST

RANDOM = np.random.RandomState(0)
X = np.float32(RANDOM.standard_normal((32, 64)))
WEIGHTS = {f"w{index}": np.float32(RANDOM.standard_normal((64, 64)) / 6) for index in range(8)}
SIZES = np.float32([600] * 60 + [1] * 4)
DETECTOR = "g (float[32,64] x) => (float[32,64] y) { a = MatMul(x, w0) b = Sigmoid(a) y = Mul(b, sizes) }"
PAIR = "g (float[2] x) => (float[2] boxes, float[2] scores) { boxes = Neg(x) scores = Abs(x) }"


@pytest.fixture
def run(tmp_path, settings):
    def run(model, stored=None, **keys):
        folder = tmp_path / "case"
        folder.mkdir(exist_ok=True)
        if stored:
            np.savez(folder / "stored.npz", **stored)
            keys["reference"] = "stored.npz"
        (cell,) = api.run(
            [models.write_case(folder, model, **keys)], environments=[HOST], settings=settings
        ).cells
        return cell

    return run


def infer(model, x):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})[0]


def quantized():
    """Deep enough for one value that rounds the other way to change all that follow."""
    layers = " ".join(
        f"q{i}, s{i}, z{i} = DynamicQuantizeLinear(t{i}) d{i} = DequantizeLinear(q{i}, s{i}, z{i})"
        f" t{i + 1} = MatMul(d{i}, w{i})"
        for i in range(8)
    )
    graph = f"g (float[32,64] x) => (float[32,64] y) {{ t0 = Identity(x) {layers} y = Identity(t8) }}"
    return models.parse(graph, **WEIGHTS)


@pytest.mark.parametrize(
    ("factors", "outcome"),
    [(1, "pass"), (SIZES > 1, "mismatch"), (1.01, "mismatch")],
    ids=["healthy", "scores", "scale"],
)
def test_half_precision_is_held_to_its_own_noise(run, factors, outcome):
    model = models.parse(DETECTOR, w0=WEIGHTS["w0"], sizes=SIZES)
    cell = run(model, {"y": infer(model, X) * np.float32(factors)}, inputs={"x": X}, precision="fp16")
    assert cell.outcome == outcome
    assert outcome == "pass" or 1e-4 < cell.shapes[0].differences[0].noise_l2 < 2e-3


def test_tiny_outputs_are_not_excused_by_an_absolute_limit(run):
    model = models.parse("g (float[32,64] x) => (float[32,64] y) { y = Identity(x) }")
    assert run(model, {"y": X * 1e-5}, inputs={"x": X * 0}, precision="fp16").outcome == "mismatch"


def test_a_quantized_models_noise_is_no_fault_but_a_smaller_error_in_one_channel_is(run):
    model = quantized()
    noisy = run(model, {"y": infer(model, X * np.float32(1 + 3e-5 * X[::-1]))}, inputs={"x": X})
    y = infer(model, X)
    y[:, 5] += 0.1 * y.std()
    faulty = run(model, {"y": y}, inputs={"x": X})
    assert (noisy.outcome, faulty.outcome) == ("pass", "mismatch")
    assert faulty.shapes[0].differences[0].relative_l2 < noisy.shapes[0].differences[0].relative_l2
    assert any("A fault of that size would not show" in note for note in noisy.notes)


def test_fp16_as_close_as_the_converted_models_reference_needs_no_noise_runs(run, monkeypatch):
    monkeypatch.setattr(Noise, "sample", lambda *_: pytest.fail("the noise was measured"))
    model = models.parse("g (float[32,64] x) => (float[32,64] y) { y = MatMul(x, w0) }", w0=WEIGHTS["w0"])
    cell = run(model, inputs={"x": X}, precision="fp16")
    assert cell.outcome == "pass"
    assert 1e-4 < cell.shapes[0].differences[0].noise_l2 < 2e-3


def test_the_converted_models_reference_does_not_excuse_scores_that_it_lost_too():
    plain = np.abs(X) * SIZES
    narrow = {"rounded": np.float32(np.float16(plain)), "lost": plain * (SIZES > 1)}
    assert list(loss_from_narrowing(narrow, dict.fromkeys(narrow, plain))) == ["rounded"]


def test_an_output_that_is_all_noise_only_ran(run):
    model = models.parse(
        "g (float[32,64] x) => (float[32,64] y) { a = Add(x, big) y = Sub(a, big) }", big=np.float32([3e7])
    )
    cell = run(model, {"y": X}, inputs={"x": X})
    assert cell.outcome == "ran"
    assert "rounding alone could hide any fault" in cell.message


def test_values_are_no_fault_where_rounding_changes_even_their_number(run):
    graph = """g (float[32,64] x) => (float[n] y) {
        a = Div(x, three) b = Mul(a, three) up = Greater(b, x) flat = Reshape(up, line) y = Compress(x, flat)
    }"""
    model = models.parse(graph, three=np.float32([3]), line=np.int64([-1]))
    cell = run(model, {"y": infer(model, X)[::-1]}, inputs={"x": X})
    assert cell.outcome == "ran"
    assert "may be a fault or may be rounding" in cell.message


def test_sizes_that_are_worked_out_in_floats_get_no_noise(run):
    graph = """g (float[n,64] x) => (float[m,k] y) {
        s = Shape(x) f = Cast<to=1>(s) h = Mul(f, ratio) t = Cast<to=7>(h) e = Exp(x) y = Reshape(e, t)
    }"""
    model = models.parse(graph, ratio=np.float32([0.5, 2]))
    cell = run(model, {"y": infer(model, X) * 1.01}, inputs={"x": X})
    assert cell.outcome == "mismatch"
    assert cell.shapes[0].differences[0].noise_l2 < 1e-6


@pytest.mark.parametrize(
    ("rounding", "least", "most"),
    [
        ({"value": 2**-22}, 1e-8, 2e-6),
        ({"value": 2**-17, "operand": 2**-11}, 2e-4, 1e-3),
        ({"value": 2**-8}, 2e-3, 1e-2),
        ({"value": 2**-11, "operand": 2**-6, "is_calibrated": True}, 1e-2, 0.2),
    ],
    ids=["fp32", "tf32", "bf16", "calibrated"],
)
@pytest.mark.parametrize("opset", [9, 23])
def test_each_arithmetic_reaches_into_subgraphs(tmp_path, monkeypatch, opset, rounding, least, most):
    graph = """g (float[32,64] x) => (float[32,64] y) {
        yes = Constant<value=bool {1}>()
        y = If(yes) <
            then_branch = one () => (float[32,64] a) { a = MatMul(x, w0) },
            else_branch = other () => (float[32,64] b) { b = Neg(x) }
        >
    }"""
    model = models.parse(graph, opset, w0=WEIGHTS["w0"])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    np.save("x.npy", X)
    np.save("y.npy", y := infer(model, X))
    files = noise.measure("model.onnx", {"x": "x.npy"}, {"y": "y.npy"}, rounding, 2, 1, ".")
    one, other = np.load(files["y"])
    assert least < one.std() / y.std() < most
    assert not np.array_equal(one, other)


@pytest.mark.parametrize(("size", "outcome"), [(1, "pass"), (400, "ran")])
def test_fp16_that_was_computed_in_fp32_says_so_and_names_what_would_overflow(run, size, outcome):
    graph = """g (float[32,64] x) => (float[32,64] y) {
        [square] a = Mul(x, x) b = Sqrt(a) c = Add(b, mask) d = Exp(c) y = Add(b, d)
    }"""
    cell = run(models.parse(graph, mask=np.float32([-1e9])), inputs={"x": X * size}, precision="fp16")
    assert cell.outcome == outcome
    assert "computes in FP32" in cell.notes[0]
    assert ("square reaches" in cell.message and "65504" in cell.message) == (outcome == "ran")


@pytest.mark.parametrize(
    ("nodes", "outcome"),
    [
        ("[square] a = Mul(x, x) y = Sqrt(a)", "ran"),
        ("wide = Cast<to=1>(x) [square] a = Mul(wide, wide) b = Sqrt(a) y = Cast<to=10>(b)", "pass"),
    ],
)
def test_so_does_a_model_that_was_exported_in_fp16(run, nodes, outcome):
    model = models.parse(f"g (float16[2] x) => (float16[2] y) {{ {nodes} }}")
    cell = run(model, inputs={"x": np.float16([1, 300])})
    assert (cell.outcome, "square reaches" in cell.message) == (outcome, outcome == "ran")


def test_large_weights_get_their_noise_and_overflow_too(run):
    graph = "g (float[32,64] x) => (float[32,128] y) { [wide] a = MatMul(x, w) y = Sigmoid(a) }"
    model = models.parse(graph, w=np.hstack([WEIGHTS["w0"], WEIGHTS["w1"]]) * 100)
    assert run(model, {"y": infer(model, X) * 1.01}, inputs={"x": X}).shapes[0].differences[0].noise_l2
    assert "wide reaches" in run(model, inputs={"x": X * 1000}, precision="fp16").message


@pytest.mark.parametrize(("nodes", "is_asked"), [(2, True), (40, False)])
def test_agreement_gets_a_second_opinion_only_where_that_is_quick(run, monkeypatch, nodes, is_asked):
    compute, evaluators = References.compute, set()
    monkeypatch.setattr(References, "compute", lambda *given: evaluators.add(given[1]) or compute(*given))
    chain = " ".join(f"t{index + 1} = Neg(t{index})" for index in range(nodes))
    model = models.parse(f"g (float[512,64] t0) => (float[512,64] t{nodes}) {{ {chain} }}")
    assert (run(model).outcome, "onnx" in evaluators) == ("pass", is_asked)


def test_a_mean_that_an_overflow_passes_through_is_named_too(run):
    graph = """g (float[32,64] x) => (float[1,1] y) {
        [square] a = Mul(x, x) [mean] b = ReduceMean(a) y = Sqrt(b)
    }"""
    cell = run(models.parse(graph), inputs={"x": X * 400}, precision="fp16")
    assert any("It also overflows at mean." in note for note in cell.notes)


def test_a_weight_that_fp16_cannot_hold_is_not_cut_off(run):
    graph = "g (float[32,64] x) => (float[32,64] y) { y = BatchNormalization(x, one, one, one, variance) }"
    model = models.parse(graph, 15, one=np.ones(64), variance=np.full(64, 1e6))
    assert run(model, inputs={"x": X * 1000}, precision="fp16").outcome == "pass"


def test_a_tolerance_for_one_output_leaves_the_others_measured(run):
    model, x = models.parse(PAIR), np.float32([1, 2])
    keys = {"inputs": {"x": x}, "tolerance": {"scores": {"atol": 0.1}}}
    assert run(model, {"boxes": -x, "scores": x + 0.05}, **keys).outcome == "pass"
    assert run(model, {"boxes": 0.05 - x, "scores": x}, **keys).outcome == "mismatch"


@pytest.mark.parametrize(
    ("tolerance", "words"),
    [
        ({"score": {"atol": 1}}, r"no such output(.|\n)*scores"),
        ({"scores": {"atoll": 1}}, r"scores.atoll.*unknown key"),
    ],
)
def test_a_mistake_in_a_tolerance_is_explained(run, tolerance, words):
    with pytest.raises(InputError, match=words):
        run(models.parse(PAIR), tolerance=tolerance)


def test_one_quantized_layer_may_not_be_a_step_off_in_many_values(run):
    graph = """g (float[32,64] x) => (float[32,64] y) {
        p = QuantizeLinear(x, step, zero) a = DequantizeLinear(p, step, zero) b = MatMul(a, w0)
        q = QuantizeLinear(b, step, zero) y = DequantizeLinear(q, step, zero)
    }"""
    model = models.parse(graph, w0=WEIGHTS["w0"], step=np.float32(0.05), zero=np.int8(0))
    model_with_rounded_weights = models.parse(
        graph, w0=np.round(WEIGHTS["w0"] * 250) / 250, step=np.float32(0.05), zero=np.int8(0)
    )
    cell = run(
        model,
        {"y": infer(model_with_rounded_weights, X)},
        inputs={"x": X},
        options={"graph_optimization": "none"},
    )
    assert cell.outcome == "mismatch"
    assert cell.shapes[0].differences[0].max_abs == pytest.approx(0.05, rel=1e-3)


@pytest.fixture
def judge(tmp_path):
    """Holds X with this error against a noise of 0.01 in each value."""
    chance = np.random.RandomState(1)

    def sample(runs, gain):
        np.save(path := tmp_path / f"{runs}.npy", chance.normal(0, 0.01 * gain, (runs, *X.shape)))
        return {"y": path}

    def judge(error, marks=(), is_old=False):
        (variant,) = load_case(models.write_case(tmp_path / "case", models.parse(PAIR))).variants()
        limits = choose_limits(variant, "y", None, marks, on_gpu=True, is_old=is_old)
        (found,) = compare_outputs({"y": X + error}, {"y": X}, lambda _: limits, sample)
        return "mismatch" if found.sort else "ran" if found.is_undecided else "pass"

    return judge


@pytest.mark.parametrize(
    ("times", "keys", "outcome"),
    [
        (2.2, {}, "pass"),
        (7, {}, "mismatch"),
        (2.2, {"marks": [Mark.FP16]}, "ran"),
        (3.5, {"marks": [Mark.BF16]}, "pass"),
        (3.5, {"is_old": True}, "pass"),
        (12, {"is_old": True}, "mismatch"),
    ],
)
def test_tf32_has_headroom_and_what_was_not_measured_has_more(judge, times, keys, outcome):
    assert judge(np.random.RandomState(2).normal(0, 0.01 * times, X.shape), **keys) == outcome


@pytest.mark.parametrize(
    ("shape", "outcome"), [((32, 64), "pass"), ((64,), "mismatch"), ((32, 1), "mismatch")]
)
def test_a_quantized_outputs_error_may_not_be_alike_all_along_its_slices(judge, shape, outcome):
    assert judge(np.random.RandomState(2).choice([-0.016, 0.016], shape), marks=[Mark.INT8]) == outcome


@pytest.mark.parametrize(("group", "is_noisy"), [(1, True), (2, True), (4, False)])
def test_a_depthwise_convolution_gets_no_noise_of_tf32(tmp_path, monkeypatch, group, is_noisy):
    graph = f"g (float[1,4,8,8] x) => (float[1,4,6,6] y) {{ y = Conv<group={group}>(x, w) }}"
    model, x = models.parse(graph, w=models.normal(4, 4 // group, 3, 3)), X[:4].reshape(1, 4, 8, 8)
    monkeypatch.chdir(tmp_path)
    Path("model.onnx").write_bytes(model.SerializeToString())
    np.save("x.npy", x)
    np.save("y.npy", infer(model, x))
    rounding = {"value": 2.0**-22, "operand": 2.0**-11}
    files = noise.measure("model.onnx", {"x": "x.npy"}, {"y": "y.npy"}, rounding, 3, 1, ".")
    assert (np.load(files["y"]).std() > 1e-4) == is_noisy
