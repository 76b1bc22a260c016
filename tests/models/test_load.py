"""Models and inputs that are wrong are refused before anything is installed."""

import numpy as np
import onnx
import pytest

from harness import api
from tests import models
from tests.models import HOST


@pytest.fixture
def case(tmp_path):
    return models.write_case(tmp_path / "mon modèle", models.healthy())


@pytest.fixture
def refusal(settings):
    def refusal(case):
        with pytest.raises(api.InputError) as raised:
            api.run([case], environments=[HOST], settings=settings)
        assert not settings.out.exists()
        return str(raised.value)

    return refusal


def save_with_external_data(case, location="weights.bin"):
    onnx.save(
        models.healthy(),
        case / "model.onnx",
        save_as_external_data=True,
        location="weights.bin",
        size_threshold=0,
    )
    model = onnx.load(case / "model.onnx", load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location
    (case / "model.onnx").write_bytes(model.SerializeToString())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (models.healthy().SerializeToString()[:300], "truncated"),
        (b"", "empty"),
        (b"<!DOCTYPE html><title>404</title>", "not a whole ONNX model"),
    ],
    ids=["lfs", "truncated", "empty", "html"],
)
def test_a_file_that_is_no_model(case, refusal, content, said):
    (case / "model.onnx").write_bytes(content)
    assert said in refusal(case)


def test_external_data_is_used_and_a_change_in_it_is_noticed(case, settings):
    save_with_external_data(case)
    result = api.run([case], environments=[HOST], changes=["precision=fp16"], settings=settings)
    assert result.cells[0].outcome == "pass"
    (case / "weights.bin").write_bytes(b"\xff" * (case / "weights.bin").stat().st_size)
    (cell,) = api.run([case], environments=[HOST], settings=settings).cells
    assert cell.shapes[0].differences != result.cells[0].shapes[0].differences


def test_external_data_that_is_missing_or_short(case, refusal):
    save_with_external_data(case)
    (case / "weights.bin").write_bytes(b"short")
    assert "truncated" in refusal(case)
    (case / "weights.bin").unlink()
    assert "weights.bin, which is missing" in refusal(case)


@pytest.mark.parametrize("location", ["../outside.bin", "{outside}", "link.bin"])
def test_external_data_outside_the_folder(case, refusal, tmp_path, location):
    (tmp_path / "outside.bin").write_bytes(bytes(4096))
    (case / "link.bin").symlink_to(tmp_path / "outside.bin")
    save_with_external_data(case, location.format(outside=tmp_path / "outside.bin"))
    assert "outside its folder" in refusal(case)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"inputs": {"x": np.array([{}], object)}}, "pickled"),
        ({"inputs": {"X": np.zeros((1, 4, 8, 8))}}, "no input 'X'. Did you mean 'x'?"),
        ({"inputs": {"x": np.zeros((1, 4, 8, 8))}, "shapes": [{"x": "2x4x8x8"}]}, "none of the shapes"),
        ({"inputs": {"x": np.full((1, 4, 8, 8), "text")}}, "the model takes float32"),
        (
            {"profile": {"image": {"min": 1, "opt": 1, "max": 1}}},
            "case.yaml:3: profile.image: the model has no",
        ),
        ({"shapes": [{"sequence": 128}]}, "no input or dynamic dimension 'sequence'"),
        ({"shapes": [{"x": "1x3x8x8"}]}, "does not fit the model's x, nx4x8x8"),
    ],
)
def test_inputs_that_do_not_suit_the_model(case, refusal, keys, said):
    assert said in refusal(models.write_case(case, models.healthy(), **keys))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def build():\n    return 1 / 0", "model.py:2: ZeroDivisionError"),
        ("built = None", "Define build()"),
        ("import os; os.abort()", "SIGABRT"),
    ],
)
def test_a_script_that_gives_no_model(tmp_path, refusal, source, said):
    (tmp_path / "script").mkdir()
    (tmp_path / "script" / "model.py").write_text(source)
    assert said in refusal(tmp_path / "script")


def test_dimensions_of_one_name_get_one_size(tmp_path, settings):
    model = models.parse("g (float[n,2] a, float[n,3] b) => (float[n,5] y) { y = Concat<axis=1>(a, b) }")
    case = models.write_case(tmp_path / "case", model, shapes=[{"a": "4x2"}])
    (cell,) = api.run([case], environments=[HOST], settings=settings).cells
    assert (cell.outcome, cell.shapes[0].inputs) == ("pass", {"a": [4, 2], "b": [4, 3]})
