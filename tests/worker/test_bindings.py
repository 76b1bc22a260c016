"""The worker against the real Python bindings of each TensorRT. No network is built: see rehearsal.py."""

import json
import os
import subprocess
from pathlib import Path

import onnx
import pytest

from harness.catalog.features import features_of
from harness.environments.venv import choose_python, installed_pythons
from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.formats.runtimes import Runtime
from harness.formats.settings import Settings
from harness.formats.versions import version_key
from harness.report.remedies import python_lines
from harness.runner.lab import Lab
from harness.search.tweaks import Tweaks
from tests import models
from tests.search.histories import make_cell
from tests.worker import bindings
from tests.worker.jobs import job, profile

RELEASES = {
    "8.4.1.5": "nvidia-tensorrt",
    "8.5.3.1": "tensorrt",
    "8.6.1": "tensorrt-bindings",
    "10.0.1": "tensorrt-cu12-bindings",
    "10.16.1.11": "tensorrt-cu12-bindings",
    "11.4.0.106": "tensorrt-cu12-bindings",
}
ALL = (0,), (99,)
# What TensorRT 7.0 lacks, hidden on a later release to reach the code that serves it.
AFTER_7 = ["build_serialized_network", "set_memory_pool_limit", "parse_from_file", "execute_async_v3"]
HELD = {"layer": "conv", "inputs": ["x"], "outputs": ["y"], "precision": "fp32"}
TWO_PROFILES = {
    "profiles": [profile(size, size, size) for size in (1, 2)],
    "feeds": [job()["builds"][0]["feeds"][0] | {"profile": 1}],
}
# Each job, with the releases that can express it: from the first, and before the second.
JOBS = {
    "plain": (job(keep_engine="kept.plan"), *ALL),
    "engine": (job({"engine": "model.onnx"}), *ALL),
    "workspace": (job(options={"workspace": 5 << 30}), *ALL),
    "tf32": (job(options={"tf32": True}), *ALL),
    "no tf32": (job(options={"tf32": False}), *ALL),
    "plugins": (job(plugins=["./plugin.so"]), *ALL),
    "edge masks": (job(options={"tactic_sources": "-EDGE_MASK_CONVOLUTIONS"}), *ALL),
    "jit": (job(options={"tactic_sources": "-JIT_CONVOLUTIONS"}), (8, 5), (99,)),
    "libraries": (job(options={"tactic_sources": "+CUDNN,+CUBLAS,-CUBLAS_LT"}), (0,), (11,)),
    "level": (job(options={"optimization_level": 0}), (8, 6), (99,)),
    "strongly typed": (job(options={"strongly_typed": True}), (10,), (99,)),
    "fp16": (job(precision_flag="fp16"), (0,), (11,)),
    "bf16": (job(precision_flag="bf16"), (10,), (11,)),
    "qdq": (job(model_flags=["int8", "fp4"]), *ALL),
    "calibrator": (job(precision_flag="int8"), (0,), (11,)),
    "cache": (job(precision_flag="int8", cache="minmax.cache"), (0,), (11,)),
    "held": (job({"held_nodes": [HELD]}, options={"precision_constraints": "obey"}), (0,), (11,)),
    "recorded": (job(selects_tactics=True), *ALL),
    "replayed": (job(selects_tactics=True, tactics={"conv": ["5:0x7"]}), (0,), (11,)),
    "excluded": (job(selects_tactics=True, exclude_tactics={"conv": ["0xfffffffffffffffe"]}), (0,), (11,)),
    "layouts": (job(options={"input_formats": "chw,chw", "output_formats": "fp32:hwc+chw32"}), *ALL),
    "half outputs": (job(options={"output_formats": "fp16:chw"}), (0,), (11,)),
    "sparsity": (job(options={"sparsity": "enable"}), *ALL),
    "profiles": (job(TWO_PROFILES), *ALL),
    "timing cache": (job(timing_cache="timing.cache"), *ALL),
    "trial": (job(timings={"given": "timing.cache", "keep": "kept.cache"}, keep=True), *ALL),
    "version compatible": (job(options={"version_compatible": True}), (8, 6), (99,)),
    "ampere+": (job(options={"hardware_compatibility": "ampere+"}), (8, 6), (99,)),
    "same GPU": (job(options={"hardware_compatibility": "sameComputeCapability"}), (10, 9), (99,)),
    "dla": (job(options={"dla": 0, "gpu_fallback": True}), *ALL),
    "another dla": (job(options={"dla": 1}), (0,), (0,)),
    "another's timing cache": (job(timing_cache="minmax.cache"), (0,), (0,)),
    "profiled": (job(options={"profile_layers": True}), *ALL),
}
OTHERS = {
    "tactic not offered": job(selects_tactics=True, tactics={"conv": ["5:0x7/00000000"]}),
    "no other tactic": job(selects_tactics=True, exclude_tactics={"conv": ["0x7", "0xfffffffffffffffe"]}),
    "no such layer": job(selects_tactics=True, exclude_tactics={"pool": ["0x7"]}),
    "invalid": job({"model": "invalid.onnx"}),
    "two shapes": job({"feeds": [job()["builds"][0]["feeds"][0] | {"index": index} for index in (0, 1)]}),
    "static": job(inputs=["y"]),
    "misuse": job(misuse=True),
    "as 7": job(hidden=AFTER_7),
    "external data as 7": job({"model": "external.onnx"}, hidden=AFTER_7),
}


def python_for(lab, version):
    newest = 10 if version_key(version) < (8, 6) else 11 if version_key(version) < (10,) else 12
    python = choose_python([f"3.{minor}" for minor in range(9, newest + 1)], list(installed_pythons()))
    if python is None:
        pytest.skip(f"the bindings of {version} need a Python from 3.9 to 3.{newest}")
    stack = lab.resolver.resolve(parse_environment(f"numpy=1.26.4,python={python}"))
    return python, lab.provider.provide(stack).python


def remedy_lines(folder, version):
    (variant,) = load_case(folder / "model.onnx").variants()
    failure = make_cell(
        "mismatch", runtime="tensorrt", versions={"tensorrt": version}, applied={"route": "flag"}
    )
    suited = Tweaks(variant, failure, is_dynamic=False)
    held = suited.in_fp32(["conv", "it's"], lambda variant: variant.options.precisions_by_node)
    tweaks = held, suited.without({"conv": "5:0xfffffffffffffffe/00000000"})
    return {tweak.key: python_lines(tweak, suited) for tweak in tweaks}


def write_files(folder, version):
    onnx.save(models.healthy(), folder / "model.onnx")
    onnx.save(models.healthy(), folder / "external.onnx", save_as_external_data=True, size_threshold=0)
    (folder / "minmax.cache").write_text("TRT-8401-MinMaxCalibration\nx: 3c010a14\n")
    (folder / "timing.cache").write_text("times")
    source = "void *getCreators(void) { return 0; }"
    subprocess.run(
        ["gcc", "-shared", "-xc", "-", "-o", folder / "plugin.so"], input=source.encode(), check=True
    )
    jobs = {name: each for name, (each, _, _) in JOBS.items()} | OTHERS
    jobs |= {f"lines for {key}": job(lines=lines) for key, lines in remedy_lines(folder, version).items()}
    features = {"features": features_of(Runtime.TENSORRT, version)}
    (folder / "jobs.json").write_text(json.dumps({name: each | features for name, each in jobs.items()}))


@pytest.fixture(scope="module", params=RELEASES)
def rehearsed(gcc, request, tmp_path_factory):
    version, folder = request.param, tmp_path_factory.mktemp("rehearsal")
    write_files(folder, version)
    with Lab(Settings(isolation="venv", gpus="none")) as lab:
        python, interpreter = python_for(lab, version)
        real = lab.cache.once(
            "files",
            f"bindings-{version}-{python}",
            lambda target: bindings.fetch(lab.index.settings, RELEASES[version], version, python, target),
        )
    module = next(real.glob("*/tensorrt.so")).parent.name
    done = subprocess.run(
        [interpreter, Path(__file__).with_name("rehearsal.py"), module, "jobs.json"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(real), "LD_LIBRARY_PATH": str(real / "empty")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return version_key(version), json.loads(done.stdout.splitlines()[-1])


def last_word(result):
    return [
        event
        for event in result["events"]
        if event["event"] not in ("aside", "inspected", "stage", "repeated", "tactics", "profiled")
    ][-1]


def first(result, name):
    return next(event for event in result["events"] if event["event"] == name)


def test_the_lines_of_a_remedy_speak_each_version(rehearsed):
    version, results = rehearsed
    for key, name in {
        "layer_precisions": "ILayer.precision=",
        "exclude_tactics": "IAlgorithmVariant.tactic",
    }.items():
        result = results[f"lines for {key}"]
        assert (last_word(result)["event"] == "inferred" and name in result["used"]) == (version < (11,)), (
            result
        )


def test_a_trial_passes_its_timings_on(rehearsed):
    _, results = rehearsed
    assert {"IBuilderConfig.get_timing_cache", "ITimingCache.serialize"} <= set(results["trial"]["used"])


def test_each_setting_is_spoken_or_known_to_be_missing(rehearsed):
    version, results = rehearsed
    for name, (_, start, end) in JOBS.items():
        last = last_word(results[name])
        assert last["event"] == ("inferred" if start <= version < end else "unsupported"), (name, last)


def test_the_first_shape_is_inferred_again_after_the_others(rehearsed):
    events = [each for each in rehearsed[1]["two shapes"]["events"] if each["event"] == "repeated"]
    assert [(each["shape"], each["occasion"]) for each in events] == [
        (0, "later"),
        (1, "later"),
        (0, "return"),
    ]


def test_an_output_sized_by_the_data_is_sized_anew_for_each_feed(rehearsed):
    version, results = rehearsed
    sizes = [each["sizes"].get("found") for each in results["two shapes"]["events"] if "sizes" in each]
    assert sizes == ([1, 2] if version >= (8, 5) else [None, None])


def test_an_output_that_updates_an_input_gets_its_address(rehearsed):
    version, results = rehearsed
    addresses = results["plain"]["addresses"]
    assert ("y" in addresses and addresses["y"] == addresses["x"]) == (version >= (10, 15))


def test_the_rehearsal_catches_a_wrong_argument(rehearsed):
    (event,) = rehearsed[1]["misuse"]["events"]
    assert event["event"] == "broken"
    assert "IBuilderConfig.set_flag does not take" in event["message"]


def test_each_release_gets_its_own_way_to_infer(rehearsed):
    version, results = rehearsed
    by_name = {"set_input_shape", "set_tensor_address", "set_output_allocator", "execute_async_v3"}
    by_index = {"set_binding_shape", "set_shape_input", "execute_async_v2"}
    used = {name.removeprefix("IExecutionContext.") for name in results["plain"]["used"]}
    assert used & (by_name | by_index) == (by_name if version >= (8, 5) else by_index)
    assert "IOptimizationProfile.set_shape_input" in used
    assert ("infer_shapes" in used) == (version >= (9,))


def test_settings_reach_the_builder(rehearsed):
    version, results = rehearsed
    assert "IBuilderConfig.set_memory_pool_limit" in results["workspace"]["used"]
    assert ("IPluginRegistry.load_library" in results["plugins"]["used"]) == (version >= (8, 6))
    if version < (11,):
        assert {"IInt8EntropyCalibrator2", "IBuilderConfig.set_calibration_profile"} <= set(
            results["calibrator"]["used"]
        )
        assert "IInt8MinMaxCalibrator" in results["cache"]["used"]
    if (8, 6) <= version < (10,):
        assert "IBuilderConfig.set_preview_feature" in results["libraries"]["used"]


def test_a_refused_model_is_an_error_in_the_parsers_words(rehearsed):
    last = rehearsed[1]["invalid"]["events"][-1]
    assert (last["event"], last["message"]) == ("failed", "the parser's own words")


def test_a_refused_model_lists_what_neither_the_parser_nor_a_plugin_knows(rehearsed):
    assert rehearsed[1]["invalid"]["events"][-2] == {"event": "lacks", "operators": ["Det", "NonZero"]}


def test_a_network_with_static_inputs_gets_a_profile(rehearsed):
    assert "IBuilderConfig.add_optimization_profile" in rehearsed[1]["static"]["used"]


def test_the_engine_is_asked_for_the_types_of_its_tensors(rehearsed):
    plain = rehearsed[1]["plain"]
    assert "IBuilderConfig.profiling_verbosity=" in plain["used"]
    assert first(plain, "inspected") == {
        "event": "inspected",
        "layer_types": ["Shuffle"],
        "tensor_types": ["Half"],
    }
    assert first(plain, "tactics")["chosen"] == {"flat": "Shuffle:0x3e8"}
    assert "IBuilderConfig.algorithm_selector=" not in plain["used"]


def test_tactics_are_recorded_replayed_and_left_out(rehearsed):
    version, results = rehearsed
    if version >= (11,):
        pytest.skip("it has no selector")
    chosen = [
        first(results[name], "tactics")["chosen"]["conv"] for name in ("recorded", "replayed", "excluded")
    ]
    assert [text.partition("/")[0] for text in chosen] == [
        "5:0xfffffffffffffffe",
        *["5:0x0000000000000007"] * 2,
    ]
    assert "ILayer.precision=" in results["held"]["used"]
    for name, words in (
        ("tactic not offered", "does not offer the tactic asked for"),
        ("no other tactic", "does not offer another tactic"),
        ("no such layer", "has no layer 'pool'"),
    ):
        assert words in first(results[name], "unsupported")["message"]


def test_a_feed_runs_in_its_own_profile(rehearsed):
    results = rehearsed[1]
    assert "IExecutionContext.set_optimization_profile_async" in results["profiles"]["used"]
    assert "IExecutionContext.set_optimization_profile_async" not in results["plain"]["used"]
    assert "y" in first(results["profiles"], "inferred")["outputs"]


def test_layers_are_timed_only_when_asked_for(rehearsed):
    assert first(rehearsed[1]["profiled"], "profiled")["layer_ms"] == {"conv": 1, "in a loop": 4}
    assert "IExecutionContext.profiler=" not in rehearsed[1]["plain"]["used"]


def test_the_calls_for_tensorrt_7_fit_the_releases_that_still_have_them(rehearsed):
    version, results = rehearsed
    if version >= (10,):
        assert results["as 7"]["events"][-1]["event"] == "broken"
        return
    old = {"Builder.build_engine", "IBuilderConfig.max_workspace_size=", "OnnxParser.parse"}
    assert last_word(results["as 7"])["event"] == "inferred"
    assert old <= set(results["as 7"]["used"])
    assert results["external data as 7"]["events"][-1]["event"] == "unsupported"
