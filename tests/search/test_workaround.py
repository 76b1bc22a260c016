from dataclasses import replace

import pytest

from harness import api
from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.report.remedies import python_lines, spell
from harness.runner.lab import Lab
from harness.search.tweaks import Tweaks
from tests import models
from tests.conftest import ending
from tests.models.test_layer_precisions import norm
from tests.search.histories import make_cell


def test_wrong_outputs_are_cured_by_less_optimisation_and_not_by_a_looser_tolerance(cli, tmp_path):
    case = models.write_case(tmp_path / "pad", models.pad_average_pool())
    done = cli("workaround", case, "--env", "onnxruntime=1.20.1", "--json")
    assert (done.code, done.json["status"]) == (0, "found")
    remedy = done.json["workarounds"][0]
    assert (remedy["settings"], remedy["outcome"]) == ({"graph_optimization": "none"}, "pass")
    assert "ORT_DISABLE_ALL" in remedy["api"]
    assert remedy["latency_ms"] > 0
    assert remedy["latency_ratio"] > 0
    assert {cell["variant"]["precision"] for cell in done.json["probes"]} == {"fp32"}
    assert "ORT_DISABLE_ALL" in ending(cli("workaround", case, "--env", "onnxruntime=1.20.1").stdout)


def test_the_lines_given_for_folding_make_a_model_that_passes(tmp_path, settings, monkeypatch):
    case = models.write_case(tmp_path / "case", models.pad_average_pool())
    remedies = api.workaround(case, "onnxruntime=1.20.1", settings=settings).workarounds
    (remedy,) = [each for each in remedies if "fold_constants" in each.settings]
    monkeypatch.chdir(case)
    exec("import onnx, onnxruntime\n" + remedy.api, {})
    (cell,) = api.run(["folded.onnx"], environments=["onnxruntime=1.20.1"], settings=settings).cells
    assert cell.outcome == "pass"


def test_a_fault_in_a_kernel_has_no_workaround(tmp_path, settings):
    case = models.write_case(tmp_path / "einsum", models.empty_einsum())
    finding = api.workaround(case, "onnxruntime=1.20.1", settings=settings)
    assert (finding.status, finding.workarounds) == ("not_fixed", [])
    assert finding.answer.startswith("No workaround was found on ONNX Runtime 1.20.1.")


def test_a_remedy_that_only_builds_is_said_to_be_unverified(tmp_path, settings):
    graph = "g (float[2] x) => (float[2] y) { scale = Det(w) y = Mul(x, scale) }"
    case = models.write_case(tmp_path / "det", models.parse(graph, w=models.normal(3, 3)))
    finding = api.workaround(case, "tensorrt-rtx=1.5", settings=settings)
    assert [(each.settings, each.outcome) for each in finding.workarounds] == [
        ({"fold_constants": "true"}, "built")
    ]
    assert "unverified" in finding.answer


def test_a_case_that_passes_or_has_no_model_needs_none(tmp_path, settings):
    healthy = models.write_case(tmp_path / "healthy", models.healthy())
    assert api.workaround(healthy, models.HOST, settings=settings).status == "not_reproduced"
    with pytest.raises(api.InputError, match="no settings"):
        api.workaround(models.script_case(tmp_path / "script", ""), models.HOST, settings=settings)


@pytest.mark.parametrize(
    ("version", "present", "absent"),
    [
        ("7.0.0.11", ["--workspace=4096", "max_workspace_size", "--fp16"], ["tactic", "TF32", "builderOpt"]),
        ("7.2.3.4", ["--tacticSources=-cublasLt ", "--noTF32"], ["CUDNN"]),
        ("8.0.1.6", ["--tacticSources=-CUDNN ", "--workspace="], ["EDGE_MASK", "memPoolSize"]),
        ("8.6.1.6", ["--memPoolSize=workspace:4096", "Level=0", "+CUDNN", "_0805"], ["--workspace"]),
        ("11.0.0", ["-JIT_CONVOLUTIONS", "float16"], ["CUDNN", "CUBLAS", "--fp16"]),
    ],
)
def test_flags_are_spelled_for_the_version(tmp_path, version, present, absent):
    (variant,) = load_case(models.write_case(tmp_path / "case", models.healthy())).variants()
    failure = make_cell("error", runtime="tensorrt", versions={"tensorrt": version}, gpu="T4")
    tweaks = list(suited := Tweaks(variant, failure, is_dynamic=True))
    text = " ".join(f"{tweak.trtexec} {spell(tweak, suited)[1]}" for tweak in tweaks)
    assert [word for word in present if word not in text] == []
    assert [word for word in absent if word in text] == []
    assert len({str(variant.replace(**{tweak.key: tweak.value})) for tweak in tweaks}) == len(tweaks)


@pytest.mark.parametrize(("version", "is_needed"), [("8.6.1.6", True), ("9.3.0", True), ("10.0.1", False)])
def test_turning_library_tactics_on_needs_a_preview_flag_until_10(tmp_path, version, is_needed):
    (variant,) = load_case(models.write_case(tmp_path / "case", models.healthy())).variants()
    failure = make_cell("error", runtime="tensorrt", versions={"tensorrt": version}, gpu="T4")
    lines = [tweak.trtexec for tweak in Tweaks(variant, failure, is_dynamic=False)]
    expected = "--tacticSources=+CUDNN,+CUBLAS_LT,+CUBLAS"
    expected += " --preview=-disableExternalTacticSourcesForCore0805" if is_needed else ""
    assert [line for line in lines if "+CU" in line or "--preview" in line] == [expected]


def test_the_fewest_layers_to_keep_in_fp32_are_those_around_an_overflow(tmp_path, settings):
    """A CPU computes in FP32, but what two nodes in a row only move is really cut to FP16."""
    graph = """g (float[4,4] x) => (float[4,4] y) {
        a = Tanh(x) b = Add(a, offset) squared = Mul(b, b) turned = Transpose(squared)
        flat = Flatten(turned) root = Sqrt(flat) c = Neg(root) y = Abs(c) }"""
    case = models.write_case(tmp_path / "case", models.parse(graph, offset=400.0), precision="fp16")
    keys = ["layer_precisions", "precision"]
    finding = api.workaround(case, models.HOST, keys=keys, settings=settings)
    layers, whole = finding.workarounds
    assert (layers.layers, layers.outcome) == (["squared", "turned", "flat", "root"], "pass")
    assert whole.settings == {"precision": "fp32"}
    assert finding.headline == "Workaround: keep 4 layers in FP32"
    assert "squared, turned, flat and root" in finding.advice
    assert "times that of all FP32" in finding.answer
    assert (finding.builds, finding.confidence) == (5, None)
    assert "on the CPU, letting it overflow" in finding.answer


def test_an_overflow_that_a_remedys_lines_prevent_casts_no_doubt_on_their_run(tmp_path, settings):
    (variant,) = load_case(models.write_case(tmp_path / "case", norm(), precision="fp16")).variants()
    with Lab(settings) as lab:
        plain, held = (
            lab.trial(replace(variant, precisions_by_lines=each), parse_environment(models.HOST))
            for each in ({}, {"*": "fp32"})
        )
    assert [any("overflows" in note for note in cell.notes) for cell in (plain, held)] == [True, False]


def test_an_overflow_that_does_no_harm_is_told_from_one_that_does(tmp_path, settings):
    graph = """g (float[4,4] x) => (float[4,4] gate, float[4,4] y) {
        b = Add(x, offset) power = Exp(b) sum = Add(power, offset) share = Div(offset, sum)
        gate = Add(share, offset) up = Pow(b, four) kept = Relu(up) y = Sqrt(kept) }"""
    model = models.parse(graph, offset=20.0, four=4.0)
    (variant,) = load_case(models.write_case(tmp_path / "case", model, precision="fp16")).variants()
    with Lab(settings) as lab:
        nodes = lab.narrowed_nodes(variant, "flag")
    assert nodes.overflowing == ["power", "sum", "share", "up", "kept", "y"]
    assert (nodes.harmful, nodes.spoiled) == (["up", "kept", "y"], {"y"})


def test_the_lines_for_nodes_name_the_layers_of_tensorrt(tmp_path, settings):
    graph = "g (float[4] x) => (float[4] y) { [head] a = Exp(x) b = Neg(a) y = Abs(b) }"
    options = {"layer_precisions": "he*:fp32"}
    case = models.write_case(tmp_path, models.parse(graph), precision="fp16", options=options)
    failure = make_cell(
        "mismatch", runtime="tensorrt", versions={"tensorrt": "8.5.3"}, applied={"route": "flag"}
    )
    suited = Tweaks(load_case(case).variants()[0], failure, is_dynamic=False)
    with Lab(settings) as lab:
        tweak = suited.in_fp32(["b"], lab.held_layers)
    assert tweak.trtexec == "--precisionConstraints=obey --layerPrecisions=head:fp32,node_of_b:fp32"
    assert "in ['head', 'node_of_b']:" in python_lines(tweak, suited)


def test_a_setting_that_cannot_be_tried_is_refused(tmp_path, settings):
    case = models.write_case(tmp_path / "case", models.healthy())
    with pytest.raises(api.InputError, match="layer_precisions"):
        api.workaround(case, models.HOST, keys=["layer_precision"], settings=settings)
