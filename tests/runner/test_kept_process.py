"""Cells that share a process. Classic TensorRT needs a GPU, so here other real runtimes are kept."""

import subprocess
import sys
import threading
import time
import uuid
from dataclasses import replace
from unittest.mock import Mock

import pytest

from harness import api
from harness.catalog.gpu import Gpu
from harness.environments.gpu_lock import Tenancy, is_awaited
from harness.environments.session import SessionPool
from harness.formats.environment import parse_environment
from harness.formats.errors import BrokenError
from harness.formats.matrix import load_case
from harness.formats.runtimes import RUNTIMES
from harness.formats.threads import in_background
from harness.runner.lab import Lab
from tests import models
from tests.buried import bury
from tests.environments.test_gpus import TAKE
from tests.models import HOST

RTX, FAULTY = "tensorrt-rtx=1.4", "onnxruntime=1.20.1"
# A fault of state: statements that run before each session, which is counted within a process and over all.
SPOILER = """
import os, onnxruntime
make, mine, everyone = onnxruntime.InferenceSession, [], os.path.join(os.path.dirname(__file__), "sessions")
def spoil(model, settings, providers=None):
    if isinstance(model, bytes):  # the worker's own check
        return make(model, settings)
    mine.append(1)
    with open(everyone, "a") as file:
        file.write(".")
    own, total = len(mine), os.path.getsize(everyone)
    {}
    return make(model, settings)
onnxruntime.InferenceSession = spoil
"""
CRASH = "if {}: os.abort()"
# After its first session, a process hides the faults of the optimiser.
HIDE = "if own > 1: settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL"
SKEW = """if own == 4:
        session = make(model, settings)
        session.run = lambda *given, run=session.run: [output + 1 for output in run(*given)]
        return session"""
PARSER_SPOILER = """
import os, tensorrt_rtx
make, mine = tensorrt_rtx.OnnxParser, []
def spoil(*given):
    mine.append(1)
    return os.abort() if len(mine) == 2 else make(*given)
tensorrt_rtx.OnnxParser = spoil
"""
STARTER = """
import os, onnxruntime
make = onnxruntime.InferenceSession
def start(model, settings, providers=None):
    print("starting")
    {}
    return make(model, settings)
onnxruntime.InferenceSession = start
"""


@pytest.fixture(autouse=True)
def _kept(monkeypatch):
    for name in ("onnxruntime", "tensorrt-rtx"):
        monkeypatch.setitem(RUNTIMES, name, replace(RUNTIMES[name], is_slow_to_start=True))


@pytest.fixture
def run(tmp_path, settings):
    def run(each, environment=HOST, repeat=1, fork=True, **keys):
        cases = [models.write_case(tmp_path / f"case-{n}", model, **keys) for n, model in enumerate(each)]
        alone = replace(settings, jobs=1, fork=fork)
        return api.run(cases, environments=[environment], repeat=repeat, settings=alone).cells

    return run


@pytest.fixture
def planted(tmp_path):
    """The keys of a case whose runtime has this code in it."""

    def keys(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        return {"options": {"threads": 1}, "env": {"PYTHONPATH": str(tmp_path)}}

    return keys


@pytest.fixture
def spoiled(run, planted):
    return lambda when: run([models.healthy()] * 2, **planted(spoiler(CRASH.format(when))))


def around_fault(nodes):
    """FAULTY gets a Pad and its Pool wrong."""
    nodes = nodes.replace("Pool", "AveragePool<kernel_shape=[3,3]>")
    graph = f"g (float[1,3,6,6] x) => (float[1,3,6,6] y) {{ {nodes} }}"
    return models.parse(graph, 11, 6, pads=[0, 0, 1, 1, 0, 0, 1, 1])


def spoiler(*statements):
    return SPOILER.format("\n    ".join(statements))


def summary(cells):
    return [(cell.outcome, cell.earlier_cells) for cell in cells]


def test_cells_follow_each_other_with_logs_of_their_own(run, settings):
    cells = run([models.healthy()] * 3)
    assert summary(cells) == [("pass", 0), ("pass", 1), ("pass", 2)]
    assert all((settings.out / cell.log).read_text().count("stage setup") == 1 for cell in cells)
    assert all(cell.peak_memory_bytes > 1 << 20 for cell in cells)


@pytest.mark.parametrize(
    "keys", [{"fork": False}, {"repeat": 2}, {"reported": "Error"}, {"expect": {"outcome": "error"}}]
)
def test_a_fresh_process_is_used_where_asked_for_or_where_a_failure_is_likely(run, keys):
    assert summary(run([models.healthy()] * 2, **keys)) == [("pass", 0)] * 2


@pytest.mark.parametrize(
    ("ending", "outcome"), [("pass", "pass"), ("os.abort()", "broken"), ("1/0", "broken")]
)
def test_what_the_runtime_does_as_it_starts_ahead_belongs_to_the_first_cell(
    run, settings, planted, ending, outcome
):
    (cell,) = run([models.healthy()], **planted(STARTER.format(ending)))
    assert summary([cell]) == [(outcome, 0)]
    assert "starting" in (settings.out / cell.log).read_text().partition("stage setup")[0]


def test_a_crash_counts_from_a_fresh_process_and_spares_the_next_cell(run):
    cells = run([models.healthy(), models.shared_attention(), models.healthy(), models.healthy()], RTX)
    assert summary(cells) == [("built", 0), ("crash", 0), ("built", 0), ("built", 1)]


@pytest.mark.docker
def test_a_process_is_kept_in_a_container_too(settings, tmp_path):
    each = [models.healthy(), models.healthy(), models.shared_attention(), models.healthy()]
    cases = [models.write_case(tmp_path / f"case-{n}", model) for n, model in enumerate(each)]
    cells = api.run(cases, environments=[RTX], settings=replace(settings, jobs=1, isolation="docker")).cells
    assert summary(cells) == [("built", 0), ("built", 1), ("crash", 0), ("built", 0)]


def test_wrong_outputs_count_from_a_fresh_process(run):
    cells = run([models.healthy(), models.pad_average_pool()], FAULTY)
    assert summary(cells) == [("pass", 0), ("mismatch", 0)]


def test_a_parsers_refusal_costs_no_new_process(run):
    det = models.parse("g (float[3,3] x) => (float y) { y = Det(x) }")
    cells = run([models.healthy(), det, models.healthy()], RTX)
    assert summary(cells) == [("built", 0), ("error", 1), ("built", 2)]
    assert cells[1].signature == "unsupported_op: Det"


def test_a_failure_that_an_earlier_cell_caused_is_not_the_models(spoiled):
    first, second = spoiled("own == 2")
    assert summary([first, second]) == [("pass", 0), ("pass", 0)]
    assert second.attempts == 4
    assert "not counted: SIGABRT" in second.notes[-1]


def test_a_flaky_fault_is_not_lost_to_one_fresh_pass(spoiled):
    _, second = spoiled("total in (2, 5)")
    assert (second.outcome, second.counts) == ("flaky", {"pass": 2, "crash": 1})


def test_a_worker_that_is_lost_after_other_cells_costs_no_result(spoiled):
    assert summary(spoiled("own == 2 and not os.kill(os.getppid(), 9)")) == [("pass", 0), ("pass", 0)]


def test_outputs_that_an_earlier_cell_made_unreadable_cost_no_result(spoiled):
    cells = spoiled("own == 2 and setattr(__import__('numpy'), 'save', lambda *_, **__: None)")
    assert summary(cells) == [("pass", 0), ("pass", 0)]


def test_an_inherited_crash_of_the_parser_is_not_blamed_on_a_conversion(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PARSER_SPOILER)
    cells = run([models.healthy()] * 2, RTX, precision="fp16", env={"PYTHONPATH": str(tmp_path)})
    assert summary(cells) == [("built", 0), ("built", 0)]


def test_a_search_takes_no_pass_that_followed_another_cell(run, settings, tmp_path):
    each = [models.parse(f"g (float[2] x) => (float[2] y) {{ y = {name}(x) }}") for name in ("Neg", "Abs")]
    assert summary(run(each, FAULTY)) == [("pass", 0), ("pass", 1)]
    with Lab(settings) as lab:
        variants = [load_case(tmp_path / f"case-{n}").variants()[0] for n in range(2)]
        cells = [lab.probe(variant, parse_environment(FAULTY)) for variant in variants]
    assert [cell.reused for cell in cells] == [True, False]


@pytest.mark.parametrize(("fork", "earlier_cells"), [(True, 1), (False, 0)])
def test_no_fork_resumes_no_pass_that_followed_another_cell(run, settings, tmp_path, fork, earlier_cells):
    before = run([models.healthy()] * 2)
    cases, settings = sorted(tmp_path.glob("case-*")), replace(settings, fork=fork)
    after = api.run(cases, environments=[HOST], resume=True, settings=settings).cells
    assert summary(after) == [("pass", 0), ("pass", earlier_cells)]
    assert [new.log == old.log for old, new in zip(before, after, strict=True)] == [True, fork]


@pytest.mark.parametrize("way", ["failed", "baseline"])
def test_a_known_failure_is_not_fixed_by_an_earlier_cell(run, planted, settings, tmp_path, way):
    run([models.pad_average_pool()] * 2, FAULTY, fork=False, **planted(spoiler(HIDE)))
    cases, given = sorted(tmp_path.glob("case-*")), {way: way == "failed" or settings.out}
    cells = api.run(cases, environments=[FAULTY], settings=replace(settings, jobs=1), **given).cells
    assert summary(cells) == [("mismatch", 0)] * 2


def test_a_bisect_tells_of_no_fix_that_followed_another_cell(run, planted, settings, tmp_path):
    cells = run([models.healthy(), models.matmul_batchnorm()], FAULTY, **planted(spoiler(HIDE)))
    assert summary(cells) == [("pass", 0), ("pass", 1)]
    finding = api.bisect(
        tmp_path / "case-1", over="onnxruntime", start="1.19.2", end="1.20.0", settings=settings
    )
    assert finding.headline == "Not fixed as of ONNX Runtime 1.20.0"


@pytest.mark.parametrize(
    ("code", "model"),
    [
        (spoiler(CRASH.format("own == 3")), bury(models.pad_average_pool(), after=1, blocks=2)),
        (
            spoiler(HIDE, CRASH.format("own == 9")),
            around_fault("a = Neg(x) b = Abs(a) c = Pad(b, pads) y = Pool(c)"),
        ),
        (spoiler(SKEW), around_fault("a = Pad(x, pads) b = Pool(a) c = Neg(b) y = Neg(c)")),
    ],
    ids=["a crash is no cure", "a check that ran alone shows nothing", "no second fault"],
)
def test_what_a_trial_inherits_does_not_change_a_reduction(planted, settings, tmp_path, code, model):
    case = models.write_case(tmp_path / "case", model, **planted(code))
    result = api.reduce(case, environment=FAULTY, to=tmp_path / "small", settings=settings)
    assert (result.operators, result.is_minimal) == (["Pad", "AveragePool"], True)
    assert not result.has_further_fault


def test_trials_share_a_process_and_a_probe_never_does(settings, tmp_path):
    (variant,) = load_case(models.write_case(tmp_path / "case", models.healthy())).variants()
    here = parse_environment(HOST)
    with Lab(settings) as lab:
        steps = [lab.trial, lab.trial, lab.probe, lab.trial]
        assert [step(variant, here).earlier_cells for step in steps] == [0, 1, 0, 0]


def test_closing_ends_a_worker_that_is_starting_and_starts_no_other(monkeypatch):
    monkeypatch.setattr("harness.environments.session._LAST_START_SECONDS", 50)
    pool, worker, is_starting = SessionPool(1), Mock(), threading.Event()

    def start():
        is_starting.set()
        while not pool._is_closed:
            time.sleep(0.01)
        return worker

    def borrow(start):
        with pool.borrow("key", start):
            pass

    borrowing = in_background(borrow, start)
    is_starting.wait()
    pool.close()
    assert worker.close.called
    assert isinstance(borrowing.exception(), BrokenError)
    with pytest.raises(BrokenError, match="stopped"):
        borrow(lambda: pytest.fail("it was started"))


def test_a_start_ahead_of_the_run_is_not_in_its_share_of_the_gpu(settings, tmp_path):
    (variant,) = load_case(models.write_case(tmp_path / "case", models.healthy())).variants()
    with Lab(settings) as lab:
        task = lab.planner.plan(variant, parse_environment(HOST)).in_a_run(1)
        lab.executor.warm_up(task := replace(task, gpus=(Gpu(f"test-{uuid.uuid4()}", "", "", ""),)))
        assert lab.executor.gpu_seconds == 0
        assert lab.executor.run(task, task.gpus[0]).cell.outcome == "pass"
        assert lab.executor.gpu_seconds > 0


class Worker:
    has_process = False

    def end_kept_process(self):
        self.has_process = False


def test_a_kept_process_makes_way_for_another_environment_and_for_another_harness(tmp_path):
    gpu, one, other = Gpu(f"test-{uuid.uuid4()}", "", "", ""), Worker(), Worker()
    tenancy = Tenancy(gpu)
    for expected in (False, True):
        with tenancy.turn(one, may_follow=True):
            assert one.has_process == expected
            one.has_process = True
    with tenancy.turn(other, may_follow=True):
        assert not one.has_process
        other.has_process = True
    assert not is_awaited(gpu)
    subprocess.run(
        [sys.executable, "-c", TAKE, gpu.uuid, __file__], check=True, capture_output=True, timeout=50
    )
    assert not other.has_process
