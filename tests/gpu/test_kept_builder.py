"""Cells of TensorRT 8.5 and 8.6 that share a process, and trials that share timings."""

from dataclasses import replace

import pytest

from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.runner.lab import Lab
from harness.runner.plan import Pace
from tests import models
from tests.gpu.test_stacks import WRITE_TO_NOWHERE

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(3600)]

on_both = pytest.mark.parametrize("stack", ["tensorrt=8.5.3.1", "tensorrt=8.6.0"])


@on_both
def test_an_illegal_memory_access_falls_on_its_own_cell(settings, stack, tmp_path):
    """Wild indices in ScatterND and GatherND cause none here, so a kernel of our own does, before a build."""
    (healthy,) = load_case(models.write_case(tmp_path / "case", models.healthy())).variants()
    illegal = replace(healthy, lines=WRITE_TO_NOWHERE.partition("sys.exit")[0])
    with Lab(settings) as lab:
        plans = [lab.planner.plan(each, parse_environment(stack)) for each in (healthy, illegal, healthy)]
        tasks = [replace(task, pace=Pace.SHARED) for task in plans]
        before, during, after = (attempt.cell for task in tasks for _, attempt in lab.run([task]))
    if before.outcome == "skipped":
        pytest.skip(before.message)
    assert (before.outcome, during.failed, after.outcome) == ("pass", True, "pass"), during.message
    assert (during.earlier_cells, after.earlier_cells) == (0, 0)


@on_both
def test_a_trial_borrows_timings_and_a_probe_does_not(settings, stack, tmp_path):
    case = models.write_case(tmp_path / "case", models.healthy())
    (variant,) = load_case(case).variants()
    with Lab(settings) as lab:
        cells = [step(variant, parse_environment(stack)) for step in (lab.trial, lab.trial, lab.probe)]
    if cells[0].outcome == "skipped":
        pytest.skip(cells[0].message)
    assert [(cell.outcome, cell.earlier_cells, cell.has_borrowed_timings) for cell in cells] == [
        ("pass", 0, False),
        ("pass", 1, True),
        ("pass", 0, False),
    ]
