import numpy as np
import pytest

from harness.verdict import tolerances
from harness.verdict.comparison import compare_outputs, says_nothing

NOISE = np.random.RandomState(0).standard_normal((2, 100_000))
VALUES = NOISE[0].astype(np.float32)
DEFAULTS = [tolerances.FP32, tolerances.TF32, tolerances.FP16, tolerances.QDQ, tolerances.CALIBRATED]


def sort(actual, expected, limits=tolerances.FP32):
    return compare_outputs({"y": np.asarray(actual)}, {"y": np.asarray(expected)}, lambda _: limits)[0].sort


@pytest.mark.parametrize("scale", [1e-2, 1, 1e4, 1e20])
def test_tf32_noise_passes_on_a_gpu_only_and_at_any_scale(scale):
    noisy = (VALUES + 2.3e-3 * NOISE[1]) * scale
    assert sort(noisy, VALUES * np.float64(scale), tolerances.TF32) is None
    assert sort(noisy, VALUES * np.float64(scale), tolerances.FP32) == "values"


def test_one_wrong_value_among_many_is_found():
    wrong = VALUES.copy()
    wrong[7] += 1
    assert sort(wrong, VALUES, tolerances.TF32) == sort(wrong, VALUES, tolerances.FP16) == "values"


@pytest.mark.parametrize(("limits", "is_wrong"), [(tolerances.CALIBRATED, False), (tolerances.FP16, True)])
def test_a_calibrator_may_cut_off_more_than_the_noise_does(tmp_path, limits, is_wrong):
    def noise(runs, gain):
        np.save(tmp_path / f"{runs}.npy", 0.01 * gain * np.random.RandomState(0).randn(runs, VALUES.size))
        return {"y": tmp_path / f"{runs}.npy"}

    (found,) = compare_outputs({"y": VALUES.clip(-3, 3)}, {"y": VALUES}, lambda _: limits, noise)
    assert (bool(found.sort), found.is_undecided) == (is_wrong, not is_wrong)


def test_three_runs_clear_a_large_output_but_not_one_wrong_value_in_it(tmp_path):
    asked = []

    def noise(runs, gain):
        asked.append(runs)
        np.save(tmp_path / f"{runs}.npy", 0.01 * gain * np.random.RandomState(1).randn(runs, VALUES.size))
        return {"y": tmp_path / f"{runs}.npy"}

    def judge(actual):
        return compare_outputs({"y": actual}, {"y": VALUES}, lambda _: tolerances.QDQ, noise)[0]

    actual = VALUES + 0.01 * NOISE[1]
    assert (judge(actual).message, asked) == ("", [3])
    actual[7] += 0.5
    assert judge(actual).sort == "values"


def judge_beside(tmp_path, actual, expected, limits, spread):
    def noise(runs, gain):
        moves = spread * gain * np.random.RandomState(1).randn(runs, *expected.shape)
        np.save(tmp_path / f"{runs}.npy", moves)
        return {"y": tmp_path / f"{runs}.npy"}

    return compare_outputs({"y": actual}, {"y": expected}, lambda _: limits, noise)[0]


@pytest.mark.parametrize(("scale", "sort"), [(1, None), (1.05, "values")])
def test_a_wrong_scale_shows_under_a_quantized_models_noise(tmp_path, scale, sort):
    found = judge_beside(tmp_path, scale * VALUES + 0.05 * NOISE[1], VALUES, tolerances.QDQ, 0.05)
    assert (found.sort, found.is_undecided) == (sort, False)


@pytest.mark.parametrize(("factor", "sort"), [(1.00001, None), (0, "values"), (2, "values")])
def test_a_small_probability_is_held_to_its_own_noise(tmp_path, factor, sort):
    sure = np.float64([[1, 1e-5], [2e-5, 1]])
    found = judge_beside(tmp_path, sure * [[1, factor], [1, 1]], sure, tolerances.FP32, 1e-6 * sure)
    assert (found.sort, found.is_undecided) == (sort, False)


def test_a_mask_does_not_hide_errors():
    expected = np.append(VALUES, np.float32(-3e38))
    assert sort(np.append(VALUES + 1, np.float32(-3e38)), expected) == "values"


@pytest.mark.parametrize("limits", DEFAULTS, ids=lambda limits: limits.name)
def test_no_tolerance_forgives_these(limits):
    assert sort([1.0, np.nan], [1.0, 2.0], limits) == sort([1.0, 2.0], [1.0, np.nan], limits) == "nan"
    assert sort([np.inf], [-np.inf], limits) == "nan"
    assert sort([2**62 + 1], [2**62], limits) == "values"
    assert sort(np.zeros((3, 2)), np.zeros((1, 3, 2)), limits) == "shape"
    assert sort([1], [1.0], limits) == "dtype"
    assert sort(np.zeros_like(VALUES), VALUES, limits) == "values"
    assert compare_outputs({}, {"y": VALUES}, lambda _: limits)[0].sort == "missing"


def test_these_agree():
    assert sort([np.nan, np.inf, 1.0], [np.nan, np.inf, 1.0]) is None
    assert sort(np.int32([5]), np.int64([5])) is None
    assert sort(np.zeros((0, 3)), np.zeros((0, 3))) is None
    assert sort(["a"], ["a"]) is None


def test_a_reference_of_nothing_but_nan_checks_nothing():
    assert says_nothing({"y": np.full(3, np.nan)})
    assert not says_nothing({"y": np.zeros(0)})


def test_small_values_beside_large_ones_have_their_own_scale():
    detections = np.float32(np.abs(NOISE[0, :600]).reshape(100, 6) * [600, 600, 600, 600, 0.5, 0.5])
    for expected in (detections, detections.T.ravel()):
        assert sort(expected.astype(np.float16), expected, tolerances.FP16) is None
        assert sort(np.where(expected < 2, 0, expected), expected, tolerances.FP16) == "values"


def test_noise_in_a_quiet_part_may_be_that_of_the_loud_ones():
    sound = VALUES[:4000] * np.repeat(np.float32([1, 0.002]), 2000)
    (found,) = compare_outputs(
        {"y": sound + 0.003 * NOISE[1, :4000]}, {"y": sound}, lambda _: tolerances.FP16
    )
    assert (found.sort, found.is_undecided) == (None, True)


def test_limits_that_nothing_could_exceed_decide_nothing():
    (found,) = compare_outputs({"y": VALUES * 0}, {"y": VALUES * 1e-6}, lambda _: tolerances.FP16)
    assert (found.sort, found.is_undecided) == (None, True)


def test_the_map_shows_where_the_error_lies():
    expected = VALUES[: 2 * 8 * 40 * 64].reshape(2, 8, 40, 64)
    actual = expected.copy()
    actual[:, 3, :, -1] = np.nan
    wrong, right = compare_outputs(
        {"y": actual, "z": expected}, {"y": expected, "z": expected}, lambda _: tolerances.FP32
    )
    assert wrong.error_axes == ["axis 1 (8)", "axis 3 (64)"]
    assert np.shape(wrong.error_map) == (8, 32)
    assert np.argwhere(np.array(wrong.error_map) > 1).tolist() == [[3, 31]]
    assert right.error_map == right.error_axes == []


@pytest.mark.parametrize(("actual", "expected"), [(1.0, 2.0), (True, False), ("a", "b"), ([1, 2], [1, 3])])
def test_any_wrong_values_have_a_map(actual, expected):
    (found,) = compare_outputs({"y": np.array(actual)}, {"y": np.array(expected)}, lambda _: tolerances.FP32)
    assert found.wrong == 1
    assert found.error_map[0][-1] > 1


def test_an_output_is_judged_whole_though_it_is_read_in_pieces():
    expected = np.tile(VALUES, (25, 1))
    actual = expected.copy()
    actual[-1, -1] += 1
    (found,) = compare_outputs({"y": actual}, {"y": expected}, lambda _: tolerances.FP32)
    assert (found.wrong, found.error_map[-1][-1] > 1) == (1, True)
