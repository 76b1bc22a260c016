"""Trials share a process and timings only on a GPU. Here they lie, as that sharing might make them."""

import pytest

from harness import api
from harness.runner.lab import Lab
from tests import models
from tests.buried import bury


@pytest.mark.parametrize("lie", ["hides", "shows"])
def test_a_search_that_its_shortcuts_misled_starts_again(tmp_path, settings, monkeypatch, lie):
    case = models.write_case(tmp_path / "case", bury(models.matmul_batchnorm(), after=1, blocks=2))
    (fault,) = api.run([case], environments=["onnxruntime=1.20.1"], settings=settings).cells
    told = fault if lie == "shows" else fault.replace(outcome="ran")
    monkeypatch.setattr(Lab, "trial", lambda *_, **__: told.replace(has_borrowed_timings=True))
    result = api.reduce(case, environment="onnxruntime=1.20.1", to=tmp_path / "small", settings=settings)
    assert (result.status, result.operators) == ("found", ["MatMul", "BatchNormalization"])


def test_a_fault_that_shows_with_borrowed_timings_may_still_hide_in_a_used_process(
    tmp_path, settings, monkeypatch
):
    case = models.write_case(tmp_path / "case", bury(models.matmul_batchnorm(), after=1, blocks=2))
    real, cells = Lab.trial, []

    def trial(*arguments, **keys):
        cell = real(*arguments, **keys).replace(has_borrowed_timings=True)
        is_used = any(each.failed for each in cells)
        cells.append(cell.replace(outcome="ran", earlier_cells=1) if is_used else cell)
        return cells[-1]

    monkeypatch.setattr(Lab, "trial", trial)
    result = api.reduce(case, environment="onnxruntime=1.20.1", to=tmp_path / "small", settings=settings)
    assert (result.status, result.operators) == ("found", ["MatMul", "BatchNormalization"])
