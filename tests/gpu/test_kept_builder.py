"""Cells of TensorRT 8.5 and 8.6 that share a process, and trials that share timings."""

import numpy as np
import pytest

from harness.formats.environment import parse_environment
from harness.formats.matrix import load_case
from harness.runner.lab import Lab
from tests import models

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(3600)]

on_both = pytest.mark.parametrize("stack", ["tensorrt=8.5.3.1", "tensorrt=8.6.0"])


@on_both
def test_an_illegal_memory_access_falls_on_its_own_cell(run, stack, tmp_path):
    reckless = models.parse(
        """g (float[4,1024] x, int64[1,1] at, float[1,1024] row) => (float[4,1024] y, float[1,1024] z) {
            y = ScatterND(x, at, row) z = GatherND(x, at) }"""
    )
    wild = {"x": np.ones((4, 1024), "f"), "at": np.int64([[400_000]]), "row": np.ones((1, 1024), "f")}
    cases = [
        models.write_case(tmp_path / "before", models.healthy()),
        models.write_case(tmp_path / "illegal", reckless, wild, reference="none"),
        models.write_case(tmp_path / "after", models.healthy()),
        models.write_case(tmp_path / "last", models.healthy()),
    ]
    before, illegal, after, last = run(cases, stack, jobs=1)
    assert (illegal.failed, illegal.kind, illegal.earlier_cells) == (True, "cuda_error", 0), illegal.message
    assert [(cell.outcome, cell.earlier_cells) for cell in (before, after, last)] == [
        ("pass", 0),
        ("pass", 0),
        ("pass", 1),
    ]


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
