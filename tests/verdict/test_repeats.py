"""What follows the first inference: later runs, a return to the first shape, threads, and memory."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from harness import api
from harness.verdict.assessor import Assessor
from harness.verdict.measurements import leak_per_run
from harness.worker.repeats import Repeats
from tests import models
from tests.models import HOST, normalized_residual, write_case


def labels():
    """ONNX Runtime: keeps every string that it is fed, until 1.21.0."""
    keys = {"keys_strings": ["cat", "dog"], "values_int64s": [1, 2], "domain": "ai.onnx.ml"}
    values = [
        [helper.make_tensor_value_info(name, code, [64])]
        for name, code in (("x", TensorProto.STRING), ("y", TensorProto.INT64))
    ]
    graph = helper.make_graph([helper.make_node("LabelEncoder", ["x"], ["y"], **keys)], "g", *values)
    opsets = [helper.make_opsetid("", 13), helper.make_opsetid("ai.onnx.ml", 2)]
    return helper.make_model(graph, ir_version=7, opset_imports=opsets)


def run(settings, *cases, environment=HOST):
    return api.run(cases, environments=[environment], settings=settings).cells


def test_a_wrong_second_inference_is_a_mismatch(tmp_path, settings):
    checked = write_case(tmp_path / "checked", normalized_residual())
    alone = write_case(tmp_path / "alone", normalized_residual(), reference="none")
    wrong, right, unsteady, steady = run(settings, checked, alone, environment="onnxruntime=1.18.1,1.19.2")
    assert [each.outcome for each in (wrong, right, unsteady, steady)] == ["mismatch", "pass", "ran", "pass"]
    assert wrong.message.startswith("on a later inference, output y:")
    assert "differ from the first run's" in unsteady.message
    assert (wrong.shapes[0].unsteady, right.shapes[0].unsteady) == ("later", None)


def test_threads_are_checked_unless_the_case_sets_them(tmp_path, settings):
    shapes = [{"x": [1, 4, 8, 8]}, {"x": [3, 4, 8, 8]}]
    usual = write_case(tmp_path / "usual", models.healthy(), shapes=shapes)
    single = write_case(tmp_path / "single", models.healthy(), shapes=shapes, options={"threads": 1})
    cells = run(settings, usual, single)
    assert [(cell.outcome, cell.leak) for cell in cells] == [("pass", 0)] * 2
    assert [[set(shape.runs_checked) for shape in cell.shapes] for cell in cells] == [
        [{"later", "return", "threads"}, {"later", "threads"}],
        [{"later", "return"}, {"later"}],
    ]


def test_random_numbers_are_no_fault(tmp_path, settings):
    model = models.parse("g (float[64] x) => (float[64] y) { y = RandomNormalLike(x) }")
    cells = run(
        settings, write_case(tmp_path / "a", model), write_case(tmp_path / "b", model, reference="none")
    )
    assert [(cell.outcome, cell.is_unsteady) for cell in cells] == [("ran", False), ("pass", False)]


@pytest.mark.parametrize(
    ("occasion", "scale", "outcome"),
    [("threads", 0.9, "mismatch"), ("return", 0, "mismatch"), ("threads", 1 + 2e-7, "pass")],
)
def test_a_repeat_is_judged_as_the_first_inference_is(
    tmp_path, settings, monkeypatch, occasion, scale, outcome
):
    """A race cannot be had on demand, so the outputs of a real run are changed on their way to the host."""

    def assess(self, prepared, reply, folder, real=Assessor.assess):
        first = next(event for event in reply.events if event["event"] == "inferred")
        np.save(folder / "again.npy", np.load(folder / first["outputs"]["y"]) * np.float32(scale))
        next(event for event in reply.events if event.get("occasion") == occasion)["outputs"] = {
            "y": "again.npy"
        }
        return real(self, prepared, reply, folder)

    monkeypatch.setattr(Assessor, "assess", assess)
    [cell] = run(settings, write_case(tmp_path / "case", models.healthy(), shapes=[{"n": 1}, {"n": 2}]))
    assert (cell.outcome, cell.shapes[0].unsteady) == (outcome, occasion if outcome == "mismatch" else None)


class Recorded(list):
    def emit(self, event, **fields):
        self.append(fields | {"event": event})


def test_of_many_runs_the_furthest_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = np.array([1, np.nan, 3], np.float32)
    feed, events = {"index": 0}, Recorded()
    repeats = Repeats([feed], events)
    repeats.follow(feed, lambda: 1000, lambda: {"y": right, "text": np.array(["a"], object)})
    assert events[-1]["outputs"] is None
    scales = itertools.cycle([1, 1.000001, 1, 0.5, 1, 0.99, 1])
    repeats.look(feed, "threads", lambda: 0, lambda: {"y": right * next(scales), "text": np.array(["a"])}, 60)
    assert (events[-1]["runs"], np.load(events[-1]["outputs"]["y"])[0]) == (50, 0.5)


@pytest.mark.parametrize(("busy_readings", "expected"), [(20, 0), (1000, None)])
def test_memory_that_grows_in_the_background_is_no_leak(tmp_path, monkeypatch, busy_readings, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("harness.worker.repeats._REST_SECONDS", 0)
    feed, events, readings = {"index": 0}, Recorded(), itertools.count()
    Repeats([feed], events, lambda: min(next(readings), busy_readings) << 20).follow(feed, lambda: 20, dict)
    (watched,) = (event["readings"] for event in events if event["event"] == "memory")
    assert leak_per_run(watched, 1) == expected


def test_a_leak_is_reported_and_bisected(tmp_path, settings):
    onnx.save(labels(), path := tmp_path / "labels.onnx")
    leaking, fixed = run(settings, path, environment="onnxruntime=1.20.1,1.21.0")
    assert 64 * 40 < leaking.leak < 64 * 100
    assert fixed.leak == 0
    summary = (settings.out / "summary.md").read_text()
    assert "labels leaks on ONNX Runtime 1.20.1: memory grows by" in summary
    assert "Leaks memory on ONNX Runtime 1.20.1" in summary
    assert "Use ONNX Runtime 1.21.0, whose memory did not grow." in summary
    finding = api.bisect(
        path,
        environment="onnxruntime=1.20.1",
        start="1.20.1",
        end="1.21.0",
        metric="memory-growth",
        settings=settings,
    )
    assert finding.headline == "A memory leak is fixed in ONNX Runtime 1.21.0"


@pytest.mark.parametrize(
    ("mebibytes", "expected"),
    [
        (lambda step: step, 1049),
        (lambda step: step // 2 * 2, 932),
        (lambda step: min(step, 6), 0),
        (lambda step: 100 * (1 - 0.8**step), 0),
        (lambda step: 64 * (step > 10), 0),
        (lambda step: step / 100, 0),
    ],
    ids=["steady", "in huge pages", "levels off", "slows down", "one jump", "too little"],
)
def test_warm_up_is_no_leak(mebibytes, expected):
    readings = [[step * 1000, int(mebibytes(step) * 2**20)] for step in range(1, 14)]
    assert (leak_per_run(readings, 0), leak_per_run(readings, 1)) == (expected, None)
