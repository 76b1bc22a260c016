import tracemalloc

import numpy as np
import onnx
import pytest

from harness import api
from harness.catalog.releases import ngc_images, tensorrt_releases
from harness.models.child.demands import read_demands
from harness.search.history import Logistics
from harness.search.survey import expected_boundaries, lacking
from tests.search.histories import search

GRAPHS = {
    "plain": "(float[2] a) => (float[2] b) {b = Relu(a)}",
    "norm": "(float[2,2] a, float[2] s) => (float[2,2] b) {[norm] b = LayerNormalization(a, s, s)}",
    "instance": "(float[1,2,2,2] a, float[2] s) => (float[1,2,2,2] b) {b = InstanceNormalization(a, s, s)}",
    "nonzero": "(float[2] a) => (int64[1,N] b) {b = NonZero(a)}",
    "swish": "(float[2] a) => (float[2] b) {b = Swish(a)}",
    "custom": "(float[2] a) => (float[2] b) {b = own.Mine(a)}",
    "sampled": """(float[1,1,2,2] a, float[1,2,2,2] g) => (float[1,1,2,2] b) {
        b = GridSample<mode="linear">(a, g)}""",
    "asymmetric": """(float[2] a) => (float[2] c) <float s = {1}, int8 z = {3}> {
        b = QuantizeLinear(a, s, z) c = DequantizeLinear(b, s, z)}""",
    "quantised": """(float[2,2] a) => (float[2,2] b) <int8[2,2] w = {1, 2, 3, 4}> {
        q, s, z = DynamicQuantizeLinear(a) m = MatMulInteger(q, w, z) b = Cast<to=1>(m)}""",
}


@pytest.fixture
def models(tmp_path):
    for name, graph in GRAPHS.items():
        header = f'<ir_version: 9, opset_import: ["": {24 if name == "swish" else 20}, "own": 1]> g '
        onnx.save(onnx.parser.parse_model(header + graph), tmp_path / f"{name}.onnx")
    return {name: tmp_path / f"{name}.onnx" for name in GRAPHS}


def test_a_jetpack_stands_for_its_tensorrt(models):
    checks = api.check(models["norm"], environments=["jetpack=5.1.2", "jetpack=6.0"]).checks
    assert [(each.release, bool(each.unsupported)) for each in checks] == [("8.5", True), ("8.6.1", False)]


def test_the_command_names_the_oldest_release_and_a_lower_opset(cli, models, tmp_path):
    done = cli("check", models["norm"], "--env", "ngc=22.12", "--json")
    (check,) = done.json["checks"]
    (lack,) = check["unsupported"]
    assert (done.code, check["case"], check["environment"]) == (1, "norm", {"ngc": "22.12"})
    assert done.json["headline"] == "Needs TensorRT 8.6 or later: 8.5 cannot take its LayerNormalization"
    assert (lack["op_type"], lack["nodes"]) == ("LayerNormalization", ["norm"])
    assert lack["supported_since"] == check["minimum"] == "8.6"
    assert lack["source"].startswith("https://github.com/onnx/onnx-tensorrt/")
    assert "Export at opset 16 or lower." in done.json["answer"]
    assert not (tmp_path / "reports").exists()


def test_every_release_is_checked_by_default(models):
    result = api.check(list(models.values()))
    assert (result.headline, result.exit_code) == ("No known release can take 2 of 9 models", 1)
    assert all(len(check.headline.split()) <= 12 for check in result.checks)
    checks = {(check.case, check.release): check for check in result.checks}
    assert checks["plain", "7.0"].headline == "Nothing known against it on TensorRT 7.0."
    assert (checks["swish", "10.3"].minimum, checks["swish", "1.4"].minimum) == ("11.0", "1.5")
    lacks = checks["quantised", "1.7"].unsupported
    assert [lack.op_type for lack in lacks] == ["DynamicQuantizeLinear", "MatMulInteger"]
    assert all(lack.instead.startswith("Use the unquantised model") for lack in lacks)
    # The fault is known up to 11.1, and its end is not.
    assert (
        checks["sampled", "10.3"].minimum is checks["sampled", "10.3"].unsupported[0].supported_since is None
    )
    assert checks["sampled", "11.2"].headline.startswith("Unknown")


@pytest.mark.parametrize(
    ("name", "environment", "code", "headline"),
    [
        ("norm", [], 0, "Nothing known against it on TensorRT 8.6 to 11.4"),
        ("nonzero", [], 0, "No TensorRT-RTX takes it; nothing known against TensorRT 8.5 to 11.4"),
        ("quantised", [], 1, "No known TensorRT or TensorRT-RTX can take this model"),
        (
            "asymmetric",
            "tensorrt=10.3",
            1,
            "TensorRT 10.3 cannot take 2 operators; which release can is unknown",
        ),
        ("sampled", "tensorrt=11.2", 4, "Unknown for TensorRT 11.2: other releases cannot take this model"),
    ],
)
def test_headlines(models, name, environment, code, headline):
    result = api.check(models[name], environments=environment)
    assert (result.exit_code, result.headline) == (code, headline)


def test_a_lone_release_that_takes_a_model_is_not_accused_and_is_no_lower_bound(models):
    old, lone = api.check(models["instance"], environments=["tensorrt=8.5", "tensorrt=8.6.0"]).checks
    assert old.headline.startswith("Needs TensorRT 10.0 or later")
    assert (old.unsupported[0].supported_since, lone.unsupported) == ("10.0", [])


def test_nothing_is_claimed_of_a_release_newer_than_the_data(models):
    result = api.check(models["custom"], environments="tensorrt=99.1")
    assert result.headline.startswith("TensorRT 99.1 is outside the data")
    assert (result.exit_code, result.checks[0].is_known, result.checks[0].unsupported) == (4, False, [])


def test_a_case_is_checked_as_its_options_leave_it(models, tmp_path):
    graph = "(float[4] a) => (float[2] v, int64[2] i) <int64[1] o = {1}> {k = Add(o, o) v, i = TopK(a, k)}"
    onnx.save(
        onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]> g' + graph), tmp_path / "k.onnx"
    )
    (tmp_path / "k.yaml").write_text(
        "model: k.onnx\nprecision: [fp32, fp16]\noptions: {fold_constants: [false, true]}"
    )
    (tmp_path / "mine.so").write_bytes(b"\x7fELF")
    (tmp_path / "p.yaml").write_text("model: custom.onnx\noptions: {plugins: mine.so}")
    checks = api.check([tmp_path / "k.yaml", tmp_path / "p.yaml"], environments="tensorrt=8.5").checks
    assert [len(check.unsupported) for check in checks] == [1, 0, 0]
    assert "Mine" in checks[2].notes[0]


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ("onnxruntime=1.20", "names no release of TensorRT"),
        ("image=ubuntu", "names no release of TensorRT"),
        ("tensorrt=8.3", "The nearest are 8.2, 8.4"),
        ("tensorrt>=99", "the data has no TensorRT"),
        ("ngc=99.01", "is not known"),
        ("jetpack=5", "is not known"),
    ],
)
def test_an_environment_must_name_a_release(models, environment, message):
    with pytest.raises(api.InputError, match=message):
        api.check(models["plain"], environments=environment)


def test_large_weights_are_never_read_and_a_cut_file_is_refused(models):
    model, path = onnx.load(models["norm"]), str(models["norm"])
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(1 << 20, "float32"), "s"))
    onnx.save(model, path)
    read_demands(path)
    tracemalloc.start()
    (use,) = read_demands(path).uses
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
    assert use.facts["x"][1]["shape"] == [1 << 20]
    assert "is_zero" not in use.facts["x"][1]
    for content in (models["norm"].read_bytes()[: 1 << 20], b"", b"<html>not a model</html>"):
        models["norm"].write_bytes(content)
        with pytest.raises(api.InputError, match="not a whole ONNX model"):
            read_demands(path)


def test_the_catalog_expects_a_boundary_on_either_axis(models):
    demands = read_demands(str(models["norm"]))
    for key, versions, start, pair in (
        ("tensorrt", [each.version for each in tensorrt_releases()], "8.2.1.8", ("8.6.0", "8.5.3.1")),
        ("ngc", [each.tag for each in ngc_images()], "21.08", ("23.04", "23.03")),
    ):
        (found,) = expected_boundaries(lacking(demands, key, versions), versions.index(start))
        assert tuple(versions[place] for place in found) == pair
        assert expected_boundaries(lacking(demands, key, versions), versions.index(pair[0])) == []


class Expecting(Logistics):
    def expected(self, start):
        return [(20, 19)]


@pytest.mark.parametrize("fixed", [5, 19, 20, 21, 35])
def test_a_bisect_tries_the_expected_boundary_first_and_finds_the_true_one(fixed):
    letters = "X" * fixed + "." * (40 - fixed)
    found = search(letters, 0, logistics=Expecting())
    assert list(found.trials.marks)[1] == 20
    assert found.changes == [(fixed - 1, fixed, "fixed")]
    if fixed == 20:
        assert list(found.trials.marks) == [0, 20, 19, 39]


def test_a_real_bisect_starts_where_the_operator_came(models, settings):
    finding = api.bisect(models["swish"], environment="tensorrt-rtx=1.4", end="1.6", settings=settings)
    assert [cell.versions["tensorrt-rtx"][:3] for cell in finding.probes] == ["1.4", "1.5", "1.6"]
    assert [(change.before[:3], change.after[:3]) for change in finding.changes] == [("1.4", "1.5")]
