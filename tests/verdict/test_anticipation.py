"""Noise that is measured while an engine builds. No GPU is needed for that, so the greeting is made up."""

from functools import partial

import pytest

from harness.catalog.gpu import Gpu
from harness.catalog.stack import Stack
from harness.environments.session import Greeting
from harness.formats.matrix import load_case
from harness.runner.lab import Lab
from harness.verdict import assessor
from harness.verdict.admission import Admission
from tests import models
from tests.report import records


@pytest.fixture
def lab(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    with Lab(settings) as lab:
        yield lab


@pytest.fixture
def background(monkeypatch):
    """What was to run there, for the test to run at the worst moment."""
    waiting = []
    monkeypatch.setattr(assessor, "in_background", lambda *call: waiting.append(partial(*call)))
    return waiting


@pytest.fixture
def anticipating(lab, tmp_path):
    def anticipating():
        (variant,) = load_case(models.write_case(tmp_path / "case", models.pad_average_pool())).variants()
        greeting, gpu = Greeting("tensorrt", {"tensorrt": "8.6.0"}, {}, ""), Gpu("", "H100", "9.0", "580")
        admission = Admission(records.cell(), variant, Stack(), greeting, [gpu])
        prepared = lab.preparer.prepare(variant, None)
        return assessor.Assessor(admission, lab.preparer.references, False).anticipating(prepared)

    return anticipating


def measured(lab):
    return list(lab.cache.root.glob("models/measure-*/result.json"))


def test_it_is_kept_for_the_cell_though_a_scratch_block_has_begun(lab, anticipating, background):
    with anticipating(), lab.preparer.scratch():
        background.pop()()
    assert len(measured(lab)) == 1


def test_none_is_begun_for_a_cell_that_is_over(lab, anticipating, background):
    with anticipating():
        pass
    background.pop()()
    assert not measured(lab)


def test_what_outlasts_its_scratch_block_leaves_nothing_and_spoils_no_reference(lab, tmp_path):
    (variant,) = load_case(models.write_case(tmp_path / "case", models.pad_average_pool())).variants()
    (feed,), model = lab.preparer.feeds(variant), lab.preparer.material(variant).model
    with lab.preparer.scratch():
        late = lab.preparer.references.for_background()
    before = set(lab.cache.root.glob("models/*"))
    assert late.compute("onnx", model.path, feed.files, 60).status == "unavailable"
    assert set(lab.cache.root.glob("models/*")) == before
    assert lab.preparer.references.compute("onnx", model.path, feed.files, 60).status == "ok"
