"""What the harness, or another program, brings about is no fault of the model or the version."""

import json
import os
from dataclasses import replace

import numpy as np
import pytest
from onnx import TensorProto, helper

from harness import api
from harness.api.arguments import choose_variants
from harness.catalog.gpu import Gpu
from harness.catalog.stack import Stack
from harness.environments.neighbours import Neighbours
from harness.environments.session import Greeting, Reply
from harness.formats.matrix import load_case
from harness.formats.results import Cell
from harness.formats.runtimes import Runtime
from harness.models.child.describe import describe
from harness.report.baseline import compare
from harness.runner.lab import Lab
from harness.search.metrics import choose_metric
from harness.verdict.admission import Admission, flags_for_model
from harness.verdict.assessor import Assessor, is_unused, precisions_used
from harness.verdict.judge import excuse_neighbours, judge
from harness.verdict.trace import read_trace
from harness.worker.events import Events
from tests import models
from tests.report import records

RTX = "tensorrt-rtx=1.6"
QUANTIZE = "g (float[4] x) => (int8[4] y) { y = QuantizeLinear(x, step, zero) }"
FP8 = helper.tensor_dtype_to_np_dtype(TensorProto.FLOAT8E4M3FN)


@pytest.mark.parametrize(
    ("model", "version", "flags"),
    [
        (models.parse(QUANTIZE, step=0.1, zero=np.int8(0)), "8.5.3.1", ["int8"]),
        (models.parse(QUANTIZE, step=0.1, zero=np.int8(0)), "11.0", []),
        (models.parse(QUANTIZE, step=np.float16(0.1), zero=np.int8(0)), "10.3", ["fp16", "int8"]),
        # INT8 and FP8 together are refused.
        (models.parse(QUANTIZE, step=0.1, zero=np.zeros((), FP8)), "10.3", ["fp8"]),
        (models.parse("g (float[4] x) => (float16[4] y) { y = Cast<to=10>(x) }"), "8.5.3.1", ["fp16"]),
        (models.parse("g (float[4] x) => (float16[4] y) { y = Cast<to=10>(x) }"), "8.6.0", []),
        (models.healthy(), "8.5.3.1", []),
    ],
)
def test_a_model_gets_the_flags_that_it_would_be_refused_without(tmp_path, model, version, flags):
    (variant,) = choose_variants(models.write_case(tmp_path, model))
    info = describe(variant.model)
    assert flags_for_model(info, variant, Runtime.TENSORRT, version) == flags


def test_an_optional_input_is_given_like_any_other(tmp_path, settings):
    model = models.parse("g (optional(float[4]) x) => (float[4] y) { y = OptionalGetElement(x) }", 18, 8)
    case = models.write_case(tmp_path / "case", model, {"x": np.float32([1, 2, 3, 4])})
    assert api.run([case], environments=[models.HOST], settings=settings).cells[0].outcome == "pass"


def test_a_conversion_that_the_parser_refuses_is_no_failure(tmp_path, settings):
    """TensorRT-RTX reads a Celu of FP32, and not of FP16."""
    model = models.parse("g (float[1,2,8,8] x) => (float[1,2,8,8] y) { y = Celu(x) }")
    case = models.write_case(tmp_path / "case", model, precision=["fp32", "fp16"], reference="none")
    plain, converted = api.run([case], environments=[RTX], settings=settings).cells
    assert (plain.outcome, converted.outcome, converted.signature) == ("built", "skipped", None)
    assert "not the harness's conversion of it to FP16" in converted.message


def test_a_plugin_that_cannot_start_without_a_gpu_is_no_failure(tmp_path, settings):
    graph = "g (float[1,1,8,8] x) => (float[1,1,1,1] y) { y = RoiAlign(x, b, i) }"
    model = models.parse(graph, 16, b=np.float32([[0, 0, 4, 4]]), i=np.int64([0]))
    case = models.write_case(tmp_path / "case", model)
    (cell,) = api.run([case], environments=[RTX], settings=replace(settings, gpus="none")).cells
    assert (cell.outcome, cell.signature) == ("skipped", None)
    assert "needs a GPU" in cell.message


def test_every_unsupported_operator_is_named_with_its_nodes(tmp_path, settings):
    model = models.parse(
        """g (float[3,3] x) => (float y, float[3,3] d) {
            y = Det(x) a = Relu(x) b = Own(a) c = Own(b) d = Own(c) }"""
    )
    (cell,) = api.run(
        [models.write_case(tmp_path / "case", model)], environments=[RTX], settings=settings
    ).cells
    assert [(each.op_type, each.nodes) for each in cell.unsupported] == [
        ("Det", ["y"]),
        ("Own", ["b", "c", "d"]),
    ]
    assert cell.message.startswith(
        "This version has no operator or plugin for Det (node y) and Own (nodes b, c and d)."
    )
    assert api.report(settings=settings).cells[0].message == cell.message


def judged(events, log="", **reply):
    events = [{"time": 0, "shape": None} | event for event in events]
    fields = {"signal": None, "stopped": None, "ended": 1, "peak_memory": 0, "libraries": {}} | reply
    return judge(Cell(id="a", case="a"), read_trace(Reply(events, log, **fields), 600), [])


def test_a_node_that_is_printed_at_length_keeps_its_operator():
    """As TensorRT 8.5.3.1 logs it."""
    tag = "[12/30/2026-07:34:01] [TRT] [E] ModelImporter.cpp:"
    log = "\n".join(
        [
            f'{tag}726: While parsing node number 0 [TfIdfVectorizer -> "y"]:',
            f"{tag}727: --- Begin node ---",
            f'{tag}728: input: "x"',
            *(f'  strings: "word {n}"' for n in range(200)),
            f"{tag}729: --- End node ---",
            f"{tag}732: ERROR: builtin_op_importers.cpp:5428 In function importFallbackPluginImporter:",
            '[8] Assertion failed: creator && "Plugin not found, are the plugin name, version, and namespace'
            ' correct?"',
        ]
    )
    events = [{"event": "stage", "stage": "parse"}, {"event": "failed", "message": "no"}, {"event": "end"}]
    assert judged(events, log).signature == "unsupported_op: TfIdfVectorizer"


@pytest.mark.parametrize(("is_after", "outcome"), [(False, "built"), (True, "crash")])
def test_a_crash_is_excused_only_within_an_aside(is_after, outcome):
    reading, writing = os.pipe()
    events = Events(writing)
    events.stage("build")
    events.emit("built")
    with events.aside():
        events.emit("inspected", layer_types=[], tensor_types=[])
        sent = os.read(reading, 1 << 16)
    sent += os.read(reading, 1 << 16) if is_after else b""
    os.close(reading)
    assert judged(map(json.loads, sent.splitlines()), signal="SIGSEGV").outcome == outcome


def test_a_deadline_on_a_busy_gpu_is_no_hang():
    hung = judged([{"event": "stage", "stage": "build"}], stopped="deadline")
    assert excuse_neighbours(hung, Neighbours(held_bytes=40 << 30)).outcome == "hang"
    cell = excuse_neighbours(hung, Neighbours(were_busy=True))
    assert (cell.outcome, cell.kind, cell.signature) == ("broken", "environment", None)


def test_memory_that_others_hold_is_no_fault():
    events = [{"event": "stage", "stage": "build"}, {"event": "failed", "message": "no"}, {"event": "end"}]
    full = judged(
        events, "[TRT] [E] 1: [defaultAllocator.cpp::allocate::21] Error Code 1: Cuda Runtime (out of memory)"
    )
    assert excuse_neighbours(full, Neighbours(were_busy=True)).kind == "out_of_memory"
    assert "held 40 GiB" in excuse_neighbours(full, Neighbours(held_bytes=40 << 30)).message


@pytest.mark.parametrize("is_shared", [False, True])
def test_timings_from_a_busy_gpu_are_compared_with_nothing(is_shared):
    before = records.cell(gpu="H100", shapes=[records.timed([1.0] * 20)])
    cell = records.cell(gpu="H100", shapes=[records.timed([9.0] * 20)], is_gpu_shared=is_shared)
    assert bool(compare([cell], [before]).slower) != is_shared
    assert choose_metric("latency").value(cell) == cell.first_latency_ms == (None if is_shared else 9)


@pytest.mark.parametrize(
    ("layers", "tensors", "used", "lacks_fp16"),
    [
        (["CaskConvolution"], ["Row major linear FP32"], ["fp32"], True),
        (["Reformat"], ["Row major linear FP32", "Channel major FP16 format"], ["fp32", "fp16"], False),
        (["kgen"], ["Float", "BFloat16", "Int8", "Int32"], ["fp32", "bf16", "int8"], True),
        (["Myelin"], ["Row major linear FP32"], ["fp32"], False),
        (["Shuffle"], ["Row major linear FP32", "N/A due to dynamic shapes"], ["fp32"], False),
        ([], [], [], False),
    ],
)
def test_a_precision_is_called_unused_only_where_every_layer_was_seen(layers, tensors, used, lacks_fp16):
    engines = [{"layer_types": layers, "tensor_types": tensors}]
    assert (precisions_used(engines), is_unused("fp16", engines)) == (used, lacks_fp16)


@pytest.mark.parametrize(
    ("version", "tensor", "unseen_engines", "outcome"),
    [
        ("8.6.0", "FP32", 0, "mismatch"),
        ("8.6.0", "FP32", 1, "pass"),
        ("8.6.0", "Int8", 0, "pass"),
        ("10.3.0", "FP32", 0, "pass"),
    ],
)
def test_an_engine_that_took_no_int8_from_its_calibrator_is_judged_as_fp32(
    settings, tmp_path, version, tensor, unseen_engines, outcome
):
    """As BERT on 8.6.0, all of which is compiled. The worker's reply is made up, with an error of 1%."""
    case = models.write_case(tmp_path / "case", models.healthy(), precision="int8", shapes=[{"x": "1x4x8x8"}])
    (variant,) = load_case(case).variants()
    greeting, gpu = Greeting("tensorrt", {"tensorrt": version}, {}, ""), Gpu("", "H100", "9.0", "580")
    with Lab(settings) as lab:
        prepared = lab.preparer.prepare(variant, "calibrator")
        unseen = [replace(prepared.builds[0], feeds=[])] * unseen_engines
        prepared = replace(prepared, builds=prepared.builds + unseen)
        np.save(tmp_path / "y.npy", np.load(prepared.feeds[0].expected.outputs["y"]) * np.float32(1.01))
        events = [
            {"event": "built"},
            {"event": "stage", "stage": "infer", "shape": 0, "time": 0},
            {"event": "inferred", "shape": 0, "outputs": {"y": "y.npy"}, "samples_ms": [1]},
            {"event": "inspected", "layer_types": ["Myelin"], "tensor_types": [tensor]},
            {"event": "end"},
        ]
        admission = Admission(records.cell(), variant, Stack(), greeting, [gpu])
        reply = Reply(events, "", None, None, 0, 0, {})
        cell = (assessor := Assessor(admission, lab.preparer.references, False)).assess(
            prepared, reply, tmp_path
        )
        # Another version's engine may well have INT8.
        (beside,) = assessor.against({0: {"y": np.load(tmp_path / "y.npy") * np.float32(1.01)}}, tmp_path)
    assert beside.outcome == "pass"
    assert (cell.outcome, cell.is_precision_unused) == (outcome, outcome == "mismatch")


def test_a_bisect_does_not_list_the_releases_that_cannot_run(cli):
    done = cli("bisect", "topk-dynamic-k", "--over", "tensorrt", "--to", "8.6.0", "--isolation", "venv")
    assert "could not be tested" in done.stdout
    assert done.stderr == ""
