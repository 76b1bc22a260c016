"""No answer is surer than its evidence when a step on the CPU lacks memory or time."""

import itertools

import numpy as np
import pytest
from onnx.helper import tensor_dtype_to_np_dtype
from onnx.reference import ReferenceEvaluator

from harness import api
from harness.api import layer_traces
from harness.formats.outcomes import Reference
from harness.models.process import CallError, ChildProcess
from harness.models.reference import Expected, References
from tests.models import HOST, normal, normalized_residual, pad_average_pool, parse, write_case

FAULTY = "onnxruntime=1.20.1"
CAUSE = "no result within 600 s"


@pytest.fixture
def lose(monkeypatch):
    """Makes a function of the child process time out from its call number `after` on, cached or not."""
    real_call, real_remember = ChildProcess.call, ChildProcess.remember

    def start(name, after=0):
        calls = itertools.count()

        def guarded(real):
            def method(child, function, *given, **values):
                if function.endswith(f":{name}") and next(calls) >= after:
                    raise CallError(CAUSE, raised=False)
                return real(child, function, *given, **values)

            return method

        is_cached = name in ("evaluate", "measure", "find_overflows", "agree", "restructure", "held_nodes")
        monkeypatch.setattr(ChildProcess, "call", real_call if is_cached else guarded(real_call))
        monkeypatch.setattr(ChildProcess, "remember", guarded(real_remember) if is_cached else real_remember)

    return start


@pytest.fixture
def case(tmp_path):
    return lambda model, **keys: write_case(tmp_path / "case", model, **keys)


@pytest.fixture
def reference_gives(monkeypatch):
    """Stands in for each of ONNX Runtime's runs as the reference. Stored outputs are still read."""
    real = References.compute

    def start(expected):
        def compute(references, evaluator, *given):
            return expected if evaluator == "onnxruntime" else real(references, evaluator, *given)

        monkeypatch.setattr(References, "compute", compute)

    return start


@pytest.fixture
def with_stored_outputs(case):
    def write(model, **keys):
        given = model.graph.input[0].type.tensor_type
        x = normal(*(dim.dim_value for dim in given.shape.dim)).astype(
            tensor_dtype_to_np_dtype(given.elem_type)
        )
        folder = case(model, inputs={"x": x}, reference="stored.npz", **keys)
        np.savez(folder / "stored.npz", y=ReferenceEvaluator(model).run(None, {"x": x})[0])
        return folder

    return write


def noisy():
    """Healthy, and in FP16 beyond the fixed limits."""
    graph = """g (float[16,16] x) => (float[16,16] y) {
        raised = Add(x, offset) turned = Transpose(raised) flat = Flatten(turned) y = Sub(flat, offset) }"""
    return parse(graph, offset=400.0)


def faint_fault():
    """Wrong in FAULTY, and in FP16 within the fixed limits."""
    graph = """g (float[1,3,6,6] x) => (float[1,3,6,6] y) {
        padded = Pad(x, pads) pooled = AveragePool<kernel_shape=[3,3]>(padded)
        faint = Mul(pooled, share) y = Add(faint, x) }"""
    return parse(graph, 11, 6, pads=[0, 0, 1, 1, 0, 0, 1, 1], share=0.05)


def overflowing():
    return parse("g (float[4] x) => (float[4] y) { a = Add(x, big) b = Mul(a, a) y = Sqrt(b) }", big=400.0)


@pytest.mark.parametrize(
    ("model", "stack", "truth"),
    [(noisy, HOST, "pass"), (faint_fault, FAULTY, "mismatch")],
    ids=["healthy", "faulty"],
)
def test_lost_noise_gives_no_verdict_and_is_not_resumed(lose, case, settings, model, stack, truth):
    folder = case(model(), precision="fp16")
    lose("measure")
    results = api.run([folder], environments=[stack], settings=settings)
    assert (results.cells[0].outcome, results.exit_code) == ("ran", 3)
    assert CAUSE in results.cells[0].message
    lose("nothing")
    assert api.run([folder], environments=[stack], resume=True, settings=settings).cells[0].outcome == truth


@pytest.mark.parametrize(
    ("model", "stack", "exit_code"),
    [(noisy, HOST, 3), (faint_fault, FAULTY, 3), (overflowing, HOST, 0)],
    ids=["healthy", "faulty", "overflowing"],
)
def test_stored_outputs_give_no_verdict_if_the_run_that_noise_starts_from_is_lost(
    reference_gives, with_stored_outputs, settings, model, stack, exit_code
):
    reference_gives(Expected(Reference.UNAVAILABLE, message=CAUSE, is_lost=True))
    results = api.run(
        [with_stored_outputs(model(), precision="fp16")], environments=[stack], settings=settings
    )
    assert (results.cells[0].outcome, results.exit_code) == ("ran", exit_code)
    assert CAUSE in results.cells[0].message


def test_a_pass_elsewhere_does_not_hide_an_unjudged_version_in_the_headline(lose, case, settings):
    lose("measure")
    api.run([case(pad_average_pool())], environments=[HOST, FAULTY], settings=settings)
    summary = (settings.out / "summary.md").read_text()
    assert "No failure seen, but ONNX Runtime 1.20.1 is not verified" in summary


@pytest.mark.parametrize("step", ["measure", "evaluate"])
def test_an_upgrade_is_not_safe_for_lack_of_noise(lose, case, settings, step):
    lose(step)
    upgrade = api.compare([case(faint_fault(), precision="fp16")], old=HOST, new=FAULTY, settings=settings)
    assert [(each.change, each.is_safe) for each in upgrade.comparisons] == [("unknown", False)]
    assert CAUSE in upgrade.comparisons[0].summary


@pytest.mark.parametrize("reference", ["none", "onnxruntime", "stored"])
def test_a_later_inference_that_differs_is_not_overlooked_for_lack_of_noise(
    reference_gives, case, with_stored_outputs, settings, reference
):
    reference_gives(Expected(Reference.UNAVAILABLE, message=CAUSE, is_lost=True))
    model = normalized_residual()
    folder = with_stored_outputs(model) if reference == "stored" else case(model, reference=reference)
    upgrade = api.compare([folder], old="onnxruntime=1.19.2", new="onnxruntime=1.18.1", settings=settings)
    (found,) = upgrade.comparisons
    assert (found.change, found.is_safe, found.new_outcome) == ("unknown", False, "ran")
    assert CAUSE in found.summary


def test_half_of_a_model_does_not_pass_for_the_whole(case, settings, monkeypatch):
    def compute(references, evaluator, model, inputs, timeout):
        lost = Expected(Reference.UNAVAILABLE, message=CAUSE, is_lost=True)
        return real(references, evaluator, model, inputs, timeout) if np.load(inputs["flag"]) else lost

    real = References.compute
    monkeypatch.setattr(References, "compute", compute)
    model = parse("g (float[4] x, bool flag) => (float[4] y) { minus = Neg(x) y = Where(flag, x, minus) }")
    (cell,) = api.run([case(model)], environments=[HOST], settings=settings).cells
    assert [shape.outcome for shape in cell.shapes] == ["pass", "ran"]
    assert CAUSE in cell.obstacle


def test_fp16_computed_in_fp32_is_no_pass_without_the_look_for_overflows(lose, case, settings, tmp_path):
    folder = case(overflowing(), precision="fp16")
    lose("find_overflows")
    trace = api.layers(folder, environment=HOST, settings=settings)
    assert (trace.outcome, trace.ground, layer_traces.exit_code(trace)) == ("ran", "unfinished", 4)
    (post := tmp_path / "post.txt").write_text("Wrong results and NaN.\ntrtexec --onnx=model.onnx --fp16\n")
    result = api.triage(post, folder / "model.onnx", environment=HOST, to=tmp_path / "to", settings=settings)
    assert result.status == "inconclusive"
    assert CAUSE in result.reply


def test_stored_outputs_still_pass_a_model_that_the_reference_cannot_run(
    lose, reference_gives, with_stored_outputs, settings
):
    reference_gives(Expected.unavailable("no such operator"))
    lose("find_overflows")
    folder = with_stored_outputs(parse("g (float16[2] x) => (float16[2] y) { y = Neg(x) }"))
    assert api.run([folder], environments=[HOST], settings=settings).cells[0].outcome == "pass"


def test_a_conversion_that_could_not_be_checked_says_so(lose, case, settings):
    lose("agree")
    (cell,) = api.run([case(noisy(), options={"opset": 17})], environments=[HOST], settings=settings).cells
    assert cell.message.endswith(f"the result could not be checked: {CAUSE}")


@pytest.mark.parametrize(("axis", "outcome", "exit_code"), [(1, "ran", 3), (2, "pass", 0)])
def test_a_conversion_whose_runs_were_lost_is_not_blamed_on_the_runtime(
    reference_gives, with_stored_outputs, settings, axis, outcome, exit_code
):
    """Converted to opset 11, only a Softmax over the last axis stays the same."""
    reference_gives(Expected(Reference.UNAVAILABLE, message=CAUSE, is_lost=True))
    model = parse(f"g (float[2,3,4] x) => (float[2,3,4] y) {{ y = Softmax<axis={axis}>(x) }}")
    folder = with_stored_outputs(model, options={"opset": 11}, tolerance={"rtol": 0.01, "atol": 0.01})
    results = api.run([folder], environments=[HOST], settings=settings)
    assert (results.cells[0].outcome, results.exit_code) == (outcome, exit_code)
    assert (CAUSE in results.cells[0].message) == (outcome == "ran")


@pytest.mark.parametrize("step", ["restructure", "agree"])
def test_nothing_helps_only_if_the_conversions_were_made(lose, case, settings, step):
    lose(step)
    finding = api.workaround(case(pad_average_pool()), FAULTY, keys=["threads", "opset"], settings=settings)
    assert (finding.status, finding.headline[:9]) == ("inconclusive", "No answer")
    assert CAUSE in finding.answer


def test_searches_have_no_answer_without_the_reference_and_a_later_one_has(lose, case, settings, tmp_path):
    folder = case(pad_average_pool())
    lose("evaluate")
    for finding in (
        api.workaround(folder, FAULTY, settings=settings),
        api.bisect(folder, environment=FAULTY, settings=settings),
    ):
        assert (finding.status, finding.headline[:9]) == ("inconclusive", "No answer")
        assert CAUSE in finding.answer
    with pytest.raises(api.BrokenError, match=CAUSE):
        api.reduce(folder, environment=FAULTY, to=tmp_path / "small", settings=settings)
    lose("nothing")
    result = api.reduce(folder, environment=FAULTY, to=tmp_path / "small", settings=settings)
    assert (result.status, result.is_flaky) == ("found", False)


@pytest.mark.parametrize("step", ["narrowed_nodes", "find_overflows", "held_nodes"])
def test_nothing_helps_only_if_the_layers_were_tried(lose, case, settings, step):
    graph = """g (float[4,4] x) => (float[4,4] y) {
        a = Add(x, big) b = Mul(a, a) turned = Transpose(b) flat = Flatten(turned) y = Sqrt(flat) }"""
    folder = case(parse(graph, big=400.0), precision="fp16")
    lose(step)
    finding = api.workaround(folder, HOST, keys=["threads", "layer_precisions"], settings=settings)
    assert (finding.status, finding.workarounds, finding.headline[:9]) == ("inconclusive", [], "No answer")
    assert CAUSE in finding.answer


@pytest.mark.parametrize(("step", "after"), [("cut", 0), ("measure", 3)])
def test_layers_that_were_not_compared_are_not_said_to_agree(lose, case, settings, step, after):
    lose(step, after)
    trace = api.layers(case(faint_fault()), environment=FAULTY, settings=settings)
    assert (trace.outcome, trace.first, trace.ground) == ("mismatch", None, "unfinished")
    assert CAUSE in " ".join(trace.details)


def test_a_node_is_not_called_the_first_when_those_before_could_not_be_cut(case, settings, monkeypatch):
    def call(child, function, *given, **values):
        if function.endswith(":cut") and len(values["part"]["outputs"]) > 1:
            raise CallError(CAUSE, raised=False)
        return real(child, function, *given, **values)

    real = ChildProcess.call
    monkeypatch.setattr(ChildProcess, "call", call)
    trace = api.layers(case(faint_fault()), environment=FAULTY, settings=settings)
    assert (trace.first.op_type, trace.ground) == ("Add", "narrowed")


@pytest.mark.parametrize(
    ("step", "after", "words"), [("cut", 0, "could not be written"), ("measure", 3, "could not be judged")]
)
def test_a_reduction_that_is_cut_short_gives_the_cause(lose, case, settings, tmp_path, step, after, words):
    lose(step, after)
    with pytest.raises(api.BrokenError, match=f"{words}: .*{CAUSE}"):
        api.reduce(case(faint_fault()), environment=FAULTY, to=tmp_path / "small", settings=settings)
