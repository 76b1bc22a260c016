import json

import pytest

from harness import api
from harness.catalog.error_facts import searchable_knowledge
from harness.catalog.faults import packaged_faults
from harness.catalog.names import names
from harness.catalog.operators import parsers
from harness.formats import shipped
from harness.formats.errors import InputError
from harness.formats.results import Finding, Release, Results, ShapeResult, Target
from harness.formats.settings import Settings
from harness.formats.yaml_file import yaml_text
from harness.logs.diagnosis import diagnose
from harness.report.summary import summarise
from harness.support.explain import explain_text
from tests.report import records

NEWEST = parsers("tensorrt")[-1].release
LAYER_NORM = "[E] [TRT] 3: getPluginCreator could not find plugin: LayerNormalization version: 1"
PAD = (
    "[E] Error[4]: [shuffleNode.cpp::symbolicExecute::389] Error Code 4: Internal Error (Reshape_3: "
    "IShuffleLayer applied to shape tensor must have 0 or 1 reshape dimensions: dimensions were [-1,2])"
)
BF16 = "AttributeError: type object 'tensorrt.tensorrt.BuilderFlag' has no attribute 'BF16'"
CRASH = "[I] [TRT] Detected 1 inputs and 1 output network tensors.\nSegmentation fault (core dumped)"


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(shipped, "CASES", tmp_path)


def on(version, log):
    return f"[I] TensorRT version: {version}\n{log}"


def no_attribute(owner, name):
    return f"AttributeError: 'tensorrt_bindings.tensorrt.{owner}' object has no attribute '{name}'"


def refused(operator, condition):
    return (
        f"ERROR: builtin_op_importers.cpp:9 In function import{operator}:\n[8] Assertion failed: {condition}"
    )


def sm(capability):
    return f"[E] API Usage Error (Target GPU SM {capability} is not supported by this TensorRT release.)"


def test_each_packaged_pattern_matches_its_example_and_gives_its_version():
    for fault in packaged_faults():
        assert fault.source.startswith("https://"), fault.title
        assert bool(fault.pattern) == bool(fault.example), fault.title
        if fault.example:
            explanation = explain_text(fault.example)
            assert fault.title in [known.title for known in explanation.known], fault.title
            assert explanation.versions[:1] == fault.facts() or not fault.facts(), fault.title


@pytest.mark.parametrize(
    ("log", "headline"),
    [
        (LAYER_NORM, "Supported since TensorRT 8.6"),
        (
            on("7.2.3", LAYER_NORM.replace("LayerNormalization", "EfficientNMS_TRT")),
            "Supported since TensorRT 8.0",
        ),
        (LAYER_NORM.replace("LayerNormalization", "Unique"), f"No TensorRT up to {NEWEST} supports Unique"),
        (
            "[E] ModelImporter.cpp:953: ERROR: onnxOpCheckers.cpp:976 In function checkSTFT:\n[8] false",
            "Supported since TensorRT 10.5",
        ),
        (
            "[E] [TRT] onnx2trt_utils.cpp:467: Found unsupported datatype (11) when importing initializer: a",
            "Needs TensorRT 7.2.3 or later",
        ),
        ("Unsupported ONNX data type: UINT8 (2)", "Supported since TensorRT 8.5"),
        (
            '[E] [TRT] ModelImporter.cpp:726: While parsing node number 892 [TopK -> "/TopK_1_output_0"]:\n'
            "[E] [TRT] ModelImporter.cpp:731: ERROR: onnx2trt_utils.cpp:23 In function notInvalidType:\n"
            "[8] Found invalid input type of INT32",
            "Supported since TensorRT 8.6",
        ),
        (no_attribute("ICudaEngine", "num_bindings"), "Removed in TensorRT 10.0"),
        (
            "AttributeError: 'tensorrt.tensorrt.ICudaEngine' object has no attribute 'num_io_tensors'",
            "Supported since TensorRT 8.5",
        ),
        (
            "AttributeError: 'tensorrt.tensorrt.Builder' object has no attribute 'build_cuda_engine'",
            "Removed in TensorRT 8.0",
        ),
        (
            "AttributeError: 'tensorrt.tensorrt.IConvolutionLayer' object has no attribute 'metadata'",
            "Supported since TensorRT 8.6",
        ),
        (
            "AttributeError: module 'tensorrt' has no attribute 'MemoryPoolType'",
            "Supported since TensorRT 8.4",
        ),
        (
            "AttributeError: module 'tensorrt_rtx' has no attribute 'IInt8Calibrator'",
            "Removed in TensorRT-RTX 1.5",
        ),
        (on("8.6.1", BF16), "Supported since TensorRT 9.0"),
        (on("11.0.0", BF16), "Removed in TensorRT 11.0"),
        (
            "error: \u2018class nvinfer1::ICudaEngine\u2019 has no member named \u2018getNbBindings\u2019",
            "Removed in TensorRT 10.0",
        ),
        ("a.cpp:3:54: error: 'kFP16' is not a member of 'nvinfer1::BuilderFlag'", "Removed in TensorRT 11.0"),
        (
            "a.cpp:3:4: error: no member named 'enqueueV3' in 'nvinfer1::IExecutionContext'",
            "Supported since TensorRT 8.5",
        ),
        (
            "a.cpp(3): error C2039: 'enqueueV2': is not a member of 'nvinfer1::IExecutionContext'",
            "Removed in TensorRT 10.0",
        ),
        ("a.cpp:7:10: fatal error: NvCaffeParser.h: No such file or directory", "Removed in TensorRT 9.0"),
        ("[E] Unknown option: --workspace 4096", "Removed in TensorRT 10.0"),
        ("[E] Unknown option: --memPoolSize workspace:4096", "Supported since TensorRT 8.4"),
        (
            "a.cpp(7): fatal error C1083: Cannot open include file: 'NvUtils.h': No such file or directory",
            "Removed in TensorRT 9.0",
        ),
        (f"ERROR\tTRT: 10: {PAD.partition(': ')[2]}", "Fixed in TensorRT 8.5"),
        (refused("Gather", "data.getType() != nvinfer1::DataType::kBOOL"), "Supported since TensorRT 8.5"),
        (refused("Slice", "data.getType() != nvinfer1::DataType::kBOOL"), "Supported since TensorRT 8.0"),
        (refused("Conv", "inputs.at(2).is_weights()"), "Supported since TensorRT 8.5"),
        (refused("Pad", "inputs.at(2).is_weights()"), "Supported since TensorRT 8.2"),
        (
            refused("Resize", 'false && "This version of TensorRT only supports floor nearest_mode!"'),
            "Supported since TensorRT 8.0",
        ),
        (
            "[E] [TRT] Found unsupported datatype (17) when importing initializer: a",
            "Supported since TensorRT 9.0",
        ),
        (refused("Tile", "input.getType() != nvinfer1::DataType::kBOOL"), "Supported since TensorRT 8.2"),
        (refused("Resize", "input.getType() != nvinfer1::DataType::kINT32"), "Supported since TensorRT 8.5"),
        (refused("ConvTranspose", "inputs.at(1).is_weights()"), "Supported since TensorRT 8.0"),
        (
            refused("Pad", 'false && "TensorRT does not support dynamic axes for pad!"'),
            "Supported since TensorRT 10.4",
        ),
        (
            on("11.0.0", LAYER_NORM.replace("LayerNormalization", "BatchedNMSDynamic_TRT")),
            "Removed in TensorRT 11.0",
        ),
        ("a.cpp:3:4: error: unknown type name 'IFullyConnectedLayer'", "Removed in TensorRT 10.0"),
        (
            "a.cpp:3: error: 'kNCHW' is not a member of 'nvinfer1::PluginFormat {aka TensorFormat}'",
            "Removed in TensorRT 8.0",
        ),
        (sm(120), "Needs TensorRT 10.8 or later"),
        (sm(70), "Removed in TensorRT 10.5"),
        (sm(61), "Removed in TensorRT 10.0"),
        (
            "[E] 1: [caskUtils.cpp::trtSmToCask::147] Error Code 1: Internal Error (Unsupported SM: 0x809)",
            "Needs TensorRT 8.5 or later",
        ),
        (
            "ImportError: libnvinfer.so.8: cannot open shared object file: No such file or directory",
            "Needs TensorRT 8, and no other",
        ),
        (
            "[TRT] [E] 6: The engine plan file is not compatible with this version of TensorRT, "
            "expecting library version 8.5.1.7 got 8.5.3.1, please rebuild.",
            "Needs TensorRT 8.5.3.1, and no other",
        ),
    ],
)
def test_an_error_gives_its_version(log, headline):
    assert explain_text(log).headline == headline


@pytest.mark.parametrize(
    "log",
    [
        "[E] Error Code 10: Internal Error (Could not find any implementation for node {ForeignNode[a]}.)",
        "[E] Error[1]: Error Code 1: Myelin (CUDA error 700)",
        "[E] Error Code 2: Internal Error (Assertion engine != nullptr failed. )",
        CRASH,
        on("8.6.1", LAYER_NORM),
        on("8.5.3", PAD),
        on("8.5.3", no_attribute("ICudaEngine", "num_bindings")),
        on(
            "8.2.1", "ImportError: libnvinfer.so.8: cannot open shared object file: No such file or directory"
        ),
        no_attribute("ICudaEngine", "num_io_tensors"),
        "AttributeError: 'NoneType' object has no attribute 'num_bindings'",
        "AttributeError: module 'tensorrt' has no attribute 'Logger'",
        "/usr/include/NvUffParser.h:12:3: error: expected ';' before 'x'",
        'Unsupported ONNX data type: UINT8 (2)\nWhile parsing node number 108 [Cast -> "292"]:',
        "a.cpp:7:10: fatal error: NvInferRuntime.h: No such file or directory",
        "AttributeError: module 'numpy' has no attribute 'bool'.",
        on("10.3.0", LAYER_NORM.replace("LayerNormalization", "BatchedNMSDynamic_TRT")),
        refused("ScatterND", '!attrs.count("reduction")') + '\n  s: "add"',
        sm(87),
        sm(89),
        LAYER_NORM.replace("LayerNormalization", "EfficientNMS_TRT"),
        LAYER_NORM.replace("LayerNormalization", "ScatterND") + "\n[E] [TRT] Engine deserialization failed.",
        "INVALID_GRAPH : Error No Op registered for LayerNormalization with domain_version of 13",
        f"&&&& RUNNING TensorRT-RTX.tensorrt_rtx\n{PAD}",
    ],
)
def test_no_version_is_better_than_a_wrong_one(log):
    explanation = explain_text(log)
    assert (explanation.headline, explanation.versions) == ("No version is known to fix this", [])


@pytest.mark.parametrize(
    ("log", "successor"),
    [
        (no_attribute("IBuilderConfig", "max_workspace_size"), "set_memory_pool_limit"),
        (no_attribute("IExecutionContext", "execute_async_v2"), "execute_async_v3"),
        ("[E] Unknown option: --buildOnly", "--skipInference"),
    ],
)
def test_a_removed_name_gives_its_successor(log, successor):
    assert explain_text(log).versions[0].reason.endswith(f"Use {successor}.")


@pytest.mark.parametrize(("shown", "versions"), [("7.1.3", ["7.2.2", "8.0"]), ("7.2.3", ["8.0"])])
def test_the_open_source_parser_may_have_an_operator_before_a_release_does(shown, versions):
    explanation = explain_text(on(shown, LAYER_NORM.replace("LayerNormalization", "CumSum")))
    assert [fact.version for fact in explanation.versions] == versions
    assert "open-source parser at tag 21.02" in explanation.known[0].title


def test_a_python_name_from_before_its_source_was_public_is_inferred():
    [fact] = explain_text("AttributeError: module 'tensorrt' has no attribute 'TacticSource'").versions
    assert (fact.version, fact.evidence) == ("7.2", "inferred")
    assert fact.source.endswith("/release/7.2/include")


def test_each_removed_or_added_python_name_is_recognised():
    for name in names().values():
        if (name.product, name.language) == ("tensorrt", "python") and name.name.startswith("ICudaEngine."):
            log = (
                f"AttributeError: 'tensorrt.tensorrt.ICudaEngine' object has no attribute '{name.name[12:]}'"
            )
            assert explain_text(log).versions == name.facts()


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ("Selected Device: Orin", "On a Jetson, that takes JetPack 6.0 or later."),
        ("Jetson Orin Nano, JetPack 5.1.2", "On a Jetson, that takes JetPack 6.0 or later."),
        (
            "Jetson Nano",
            "On a Jetson, that takes JetPack 6.0 or later, and this module ends at JetPack 4.6.6.",
        ),
        ("Selected Device: Tesla T4", None),
    ],
)
def test_a_jetson_is_told_its_jetpack(device, words):
    assert explain_text(f"[I] {device}\n{LAYER_NORM}").versions[0].jetson == words


def test_no_jetpack_is_named_for_a_patch_of_one():
    log = "Xavier NX\n[E] [TRT] Assertion failed. Unknown embedded device detected: {{1794, 6, 16}, 12653}"
    assert [(fact.version, fact.jetson) for fact in explain_text(log).versions] == [("8.2.1.9", None)]


@pytest.mark.parametrize(("gpu", "version"), [("RTX 3060", "7.2"), ("RTX 4090", "8.5"), ("RTX 5080", "10.8")])
def test_the_gpus_name_decides_where_the_error_gives_no_capability(gpu, version):
    log = (
        f"GPU Type: {gpu}\n[E] [TRT] caskUtils.cpp (98) - Assertion Error in trtSmToCask: 0 (Unsupported SM.)"
    )
    assert [fact.version for fact in explain_text(on("7.1.3", log)).versions] == [version]


def test_a_jetpack_that_has_the_cure_already_is_not_given_it():
    assert explain_text(f"JetPack 6.0\n{LAYER_NORM}").versions == []


def cell(version, log=None, outcome="pass", **fields):
    if log:
        error = diagnose(log)
        outcome, fields = "error", {"signature": error.signature, "message": error.message} | fields
    return records.cell(f"tensorrt={version}", outcome, **fields)


def finding(*probes):
    """A bisect over these releases, with none between them."""
    return Finding(
        case="conv",
        variant=probes[0].variant,
        axis="tensorrt",
        status="found",
        target=Target(signature=probes[0].signature),
        releases=[Release(version=probe.environment["tensorrt"]) for probe in probes],
        probes=probes,
        command="harness bisect conv",
    )


def stored(log, *cells, findings=()):
    return explain_text(log, results=records.results(*cells, findings=findings))


def test_a_stored_finding_comes_first():
    best = stored(PAD, findings=[finding(cell("8.4.1", PAD), cell("8.4.3"))]).versions[0]
    assert (best.version, best.evidence, best.source) == ("8.4.3", "measured", "harness bisect conv")


UNCHECKED = {"reference": "none", "shapes": [ShapeResult(inputs={}, outcome="pass")]}


@pytest.mark.parametrize(
    ("later", "relation", "headline"),
    [
        ({}, "fixed_in", "Fixed after TensorRT 10.9, no later than 10.10"),
        ({"outcome": "built"}, "needs_at_least", "Builds on TensorRT 10.10, but was not run"),
        ({"outcome": "ran"}, "needs_at_least", "Runs on TensorRT 10.10, but is not verified"),
        (UNCHECKED, "needs_at_least", "Runs on TensorRT 10.10, but is not verified"),
    ],
)
def test_explain_and_known_say_what_the_report_says(tmp_path, later, relation, headline):
    search = finding(cell("10.8", PAD), cell("10.9", PAD))
    results = records.results(cell("10.10", **later), findings=[search])
    (tmp_path / "results.json").write_text(results.model_dump_json())
    (tmp_path / "team.yaml").write_text(yaml_text(api.known(settings=Settings(out=tmp_path))))
    own, shared = explain_text(PAD, results=results), explain_text(PAD, files=[tmp_path / "team.yaml"])
    assert own.headline == shared.headline == summarise(results)[0].answer.headline == headline
    assert own.versions[0] == shared.versions[0]
    assert (own.versions[0].relation, own.versions[0].after) == (relation, "10.9")


@pytest.mark.parametrize("ending", ["\nFatal Python error: Segmentation fault\n", ""])
def test_a_stored_crash_is_matched_by_its_last_words(ending):
    evidence = CRASH.partition("\n")[0] + ending
    crashed = cell("8.4.1", outcome="crash", kind="crash", signal="SIGSEGV", evidence=evidence)
    found = [finding(crashed, cell("8.4.3"))]
    assert stored(CRASH, findings=found).headline == "Fixed in TensorRT 8.4.3"
    assert stored(CRASH, crashed, cell("8.5.1")).headline == "Fixed after TensorRT 8.4.1, no later than 8.5.1"
    assert stored(CRASH.replace("Detected", "Loaded"), findings=found).versions == []


@pytest.mark.parametrize("later", [{}, {"precision": "int8"}, {"case": "another"}])
def test_a_fault_that_a_later_release_has_too_has_no_cure(later):
    found = [finding(cell("8.4.1", PAD), cell("8.4.3"))]
    assert stored(PAD, cell("10.0.1", PAD, **later), findings=found).versions == []


def test_stored_cells_overrule_a_source():
    cells = [cell("8.2.1"), cell("8.4.1", PAD), cell("8.5.3", PAD)]
    assert stored(PAD, *cells).versions == []
    versions = stored(PAD, *cells, cell("10.3.0"), cell("8.6.1")).versions
    assert [(each.after, each.version, each.evidence) for each in versions] == [
        ("8.5.3", "8.6.1", "measured")
    ]


def test_a_bisect_along_a_library_gives_that_library():
    probes = [cell("8.0,cudnn=8.1", PAD), cell("8.0,cudnn=8.2")]
    releases = [Release(version="8.1", state="bad"), Release(version="8.2", state="good")]
    found = finding(*probes).replace(axis="cudnn", releases=releases, headline="Fixed in cuDNN 8.2")
    assert stored(PAD, findings=[found]).headline == "Fixed in cuDNN 8.2"


@pytest.mark.parametrize("has_results", [False, True])
def test_an_export_with_no_findings_says_how_to_get_some(tmp_path, has_results):
    if has_results:
        (tmp_path / "results.json").write_text(Results().model_dump_json())
    with pytest.raises(InputError, match="holds no findings"):
        api.known(settings=Settings(out=tmp_path))


def test_a_model_is_not_taken_for_a_log():
    with pytest.raises(InputError, match="is a model, not a text"):
        api.explain("model.onnx")


def test_a_teams_file_comes_before_the_packaged_one(tmp_path):
    fault = "{title: Ours, pattern: shape tensor, fixed_in: 8.10, source: our wiki}"
    (tmp_path / "team.yaml").write_text(f"faults: [{fault}]")
    assert [each.version for each in explain_text(PAD, files=[tmp_path / "team.yaml"]).versions] == [
        "8.10",
        "8.5",
    ]


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("pattern: x, fixed_in: 8.6", "a version needs a source"),
        ("pattern: x, fixed_in: '>=8', source: s", "is not one version"),
        ("pattern: x, fixed_in: latest, source: s", "is not one version"),
        ("pattern: '.*', fixed_in: 8.6, source: s", "it matches every error"),
        ("pattern: x, fixd_in: 8.6", "unknown key"),
        ("kind: crash", "pattern: this key is missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, keys, problem):
    (tmp_path / "team.yaml").write_text(f"faults:\n  - {{title: Ours, {keys}}}")
    with pytest.raises(InputError, match=f"team.yaml:2.*{problem}"):
        explain_text("all is well", files=[tmp_path / "team.yaml"])


@pytest.mark.parametrize("title", ["Raë Sövâ-Buçmînü", "郴工肥敬", "Done ✅"])
def test_a_short_file_in_utf8_is_read_as_that(tmp_path, title):
    text = f"format: 1\nfaults:\n  - title: {title}\n    pattern: 'find plugin: LayerNormalization'\n"
    (tmp_path / "team.yaml").write_text(text, encoding="utf-8")
    assert explain_text(LAYER_NORM, files=[tmp_path / "team.yaml"]).known[0].title == title


def test_the_knowledge_can_be_embedded_in_a_page():
    entries = json.loads(json.dumps(searchable_knowledge()))
    assert {each["headline"] for each in entries if each["name"] == "num_bindings"} == {
        "Removed in TensorRT 10.0"
    }
    assert any("reshape dimensions" in each.get("pattern", "") for each in entries)
    assert all(each["source"] and each["evidence"] for each in entries)
