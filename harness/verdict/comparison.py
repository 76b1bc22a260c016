"""Compares outputs with the reference's, and tells a fault from the noise of rounding."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.formats.results import Difference
from harness.formats.values import format_dims
from harness.models.reference import LostError
from harness.verdict.float_errors import Errors, Excess
from harness.verdict.parts import Array, draw_map
from harness.verdict.tolerances import NARROWING, Limits

Sample = Callable[[int, float], Mapping[str, Path]]
"""As `Noise.sample`."""
Glance = Callable[[], Mapping[str, Array]]
"""The same as arrays, from quicker runs. They may understate the noise, as they only clear outputs."""
_Runs = tuple[int, float] | None
_Moves = Callable[[_Runs], Array | None]

# A few runs clear most outputs. Before one is called wrong there are more, and some with louder rounding.
FEW_RUNS = 3
_GLANCE, _FEW, _MANY, _LOUD = None, (FEW_RUNS, 1), (12, 1), (6, 3)
_NEAR_TIES = 0.01
# Outputs this close did not agree by chance, however wide their limits are.
_PLAIN_AGREEMENT = 0.1
# A sure fault is about four times the noise, so beside this much even an output of zeros would be none.
_BLINDING_NOISE = 0.25


def compare_outputs(
    actual: Mapping[str, Array],
    expected: Mapping[str, Array],
    limits: Callable[[str], Limits],
    noise: Sample | None = None,
    *,
    check_types: bool = True,
    glance: Glance = dict,
    against: str = "the reference",
) -> list[Difference]:
    """`limits` gives those of each output. `noise` is asked only for outputs that differ.

    An output is wrong if its difference has a `sort`. If it `is_undecided`, it is neither wrong nor right.
    """

    @functools.cache
    def sample(runs: _Runs) -> Mapping[str, Array]:
        files = noise(*runs) if noise and runs else {}
        return {name: np.load(path, mmap_mode="r") for name, path in files.items()} if runs else glance()

    def moves(name: str, runs: _Runs) -> Array | None:
        found = sample(runs).get(name) if limits(name).least else None
        # Stored outputs may have another shape than the model gives.
        return None if found is None or (len(found) and found.shape[1:] != expected[name].shape) else found

    def compare(name: str, array: Array) -> Difference:
        found = Difference(output=name, total=array.size, against=against)
        own = functools.partial(moves, name)
        try:
            return _compare(found, actual.get(name), array, limits(name), own, check_types)
        except LostError as error:
            # Fixed limits would both miss faults and invent them, and only on a machine that is short.
            size = f" by {found.relative_l2:.3g} (relative L2)" if found.relative_l2 else ""
            found.message = f"output {name} differs{size}"
            return leave_unjudged(found, f"and its noise could not be measured: {error.message}")

    with np.errstate(all="ignore"):
        return [compare(name, array) for name, array in expected.items()]


def leave_unjudged(found: Difference, why: str) -> Difference:
    """For an output that differs, where a step that its verdict needs was lost."""
    return _undecided(found, why).replace(is_noise_lost=True)


def loss_from_narrowing(narrow: Mapping[str, Array], plain: Mapping[str, Array]) -> dict[str, Array]:
    """How far the reference's outputs moved when the model was converted, as one run of noise."""
    moves = {}
    with np.errstate(all="ignore"):
        for name, before in plain.items():
            after = narrow.get(name)
            if after is not None and after.shape == before.shape and before.size and before.dtype.kind == "f":
                errors = Errors(after, before)
                if not (errors.not_numbers or errors.against_limits(NARROWING).is_over):
                    moves[name] = np.subtract(after, before)[None]
    return moves


def says_nothing(expected: Mapping[str, Array]) -> bool:
    """Whether the reference has no finite float, as when random inputs are out of a model's range."""
    floats = [array for array in expected.values() if array.size and array.dtype.kind == "f"]
    return bool(floats) and not any(np.isfinite(array).any() for array in floats)


def _compare(
    found: Difference, actual: Array | None, expected: Array, limits: Limits, moves: _Moves, check_types: bool
) -> Difference:
    def unlike(sort: str, what: str, own: str, theirs: str) -> Difference:
        message = f"output {found.output} has {what} {own}, and {found.against} {theirs}"
        return found.replace(sort=sort, actual=own, expected=theirs, message=message)

    if actual is None:
        return found.replace(sort="missing", message=f"output {found.output} is missing")
    if actual.shape != expected.shape:
        shape = unlike("shape", "shape", format_dims(actual.shape), format_dims(expected.shape))
        is_near = actual.ndim == expected.ndim and abs(actual.size - expected.size) <= max(
            expected.size / 10, *(expected.size // max(each, 1) for each in expected.shape[:2]), 1
        )
        kept = moves(_LOUD) if is_near else None
        is_unsteady = kept is not None and len(kept) < _LOUD[0]
        return _undecided(shape, "and rounding alone changes its shape") if is_unsteady else shape
    kinds = {array.dtype.kind.replace("u", "i") for array in (actual, expected)}
    # Widths may differ: TensorRT narrows INT64 before version 10, and FP64 always.
    if len(kinds) > 1 and (check_types or not kinds <= set("bif")):
        return unlike("dtype", "type", str(actual.dtype), str(expected.dtype))
    if expected.dtype.kind != "f":
        return _compare_exactly(found, actual, expected, limits, moves)
    found.tolerance = limits.name
    return _compare_floats(found, actual, expected, limits, moves) if expected.size else found


def _compare_exactly(
    found: Difference, actual: Array, expected: Array, limits: Limits, moves: _Moves
) -> Difference:
    differs = np.atleast_1d(actual != expected)
    found.tolerance, found.wrong = "exact", int(np.count_nonzero(differs))
    if not found.wrong:
        return found
    if expected.dtype.kind in "biu":
        pair = (np.atleast_1d(each)[differs].astype(np.float64) for each in (actual, expected))
        found.max_abs = float(np.abs(np.subtract(*pair)).max())
    found = _wrong(found, "values", differs * np.float32(2))
    if limits.has_ties and found.wrong <= _NEAR_TIES * found.total:
        return _undecided(found, "which near ties could explain")
    runs = moves(_LOUD)
    if runs is None or found.wrong > max(map(np.count_nonzero, runs), default=0):
        return found
    # Indices may jump anywhere at a tie, but a rounded number only as far as it was seen to.
    is_in_reach = limits.has_ties or (found.max_abs or 0) <= np.abs(runs).max()
    return _undecided(found, "which near ties could explain") if is_in_reach else found


def _compare_floats(
    found: Difference, actual: Array, expected: Array, limits: Limits, moves: _Moves
) -> Difference:
    errors = Errors(actual, expected)
    found.max_abs, found.relative_l2 = _finite(errors.largest), _finite(errors.relative_l2)
    if errors.not_numbers:
        over = errors.against_limits(limits).over
        over[np.atleast_1d(~(np.isfinite(actual) & np.isfinite(expected)) & (actual != expected))] = math.inf
        over[np.atleast_1d(np.isnan(actual) & np.isnan(expected))] = 0
        found.wrong = int(np.count_nonzero(over > 1))
        return _wrong(found, "nan", over)
    if limits.least and errors.are_within(limits.least):
        return found
    excess = _excess(errors, limits, moves)
    found.tolerance += ", fixed limits" if limits.least and not excess.is_measured else ""
    found.noise_l2, found.wrong = _finite(excess.noise_l2), int(np.count_nonzero(excess.over > 1))
    if excess.is_over:
        found = _wrong(found, "values", excess.over)
        return found if excess.is_fault else _undecided(found, "which may be a fault or may be rounding")
    # A user's own tolerance says what is good enough.
    if limits.least and errors.relative_l2 > _PLAIN_AGREEMENT and _hides_zeros(expected, limits, excess):
        found.message = f"output {found.output}: relative L2 error {errors.relative_l2:.3g}"
        return _undecided(found, "and rounding alone could hide any fault in it")
    return found


def _hides_zeros(expected: Array, limits: Limits, excess: Excess) -> bool:
    if excess.noise_l2 is not None:
        return excess.noise_l2 * limits.headroom > _BLINDING_NOISE
    return not Errors(np.where(np.isfinite(expected), 0, expected), expected).against_limits(limits).is_fault


def _excess(errors: Errors, limits: Limits, moves: _Moves) -> Excess:
    if limits.least:
        against = functools.partial(errors.against_noise, limits)
        for step in (_GLANCE, _FEW, _MANY):
            runs = moves(step)
            if runs is None and step is not _GLANCE:
                break
            if runs is not None and len(runs) and not (excess := against(runs, None)).is_over:
                return excess
        if runs is not None:
            if len(runs) < FEW_RUNS:
                # Rounding changes even its shape, so no limit holds for its values.
                return replace(errors.against_limits(limits), is_fault=False)
            excess = against(runs, moves(_LOUD))
            excess.is_fault &= not limits.is_rough or errors.against_limits(limits).is_over
            return excess
    return errors.against_limits(limits)


def _wrong(found: Difference, sort: str, over: Array) -> Difference:
    counted = f"{found.wrong:,} of {found.total:,} values differ from {found.against}"
    if sort == "nan":
        counted += ", with NaN or infinity where the other has a number"
    elif not found.wrong:
        counted = f"relative L2 error {found.relative_l2 or math.inf:.3g} against {found.against}"
    largest = f", largest difference {found.max_abs:.4g}" if found.max_abs else ""
    found.sort, found.message = sort, f"output {found.output}: {counted}{largest}"
    found.error_map, found.error_axes = draw_map(over)
    return found


def _undecided(found: Difference, why: str) -> Difference:
    update = {"sort": None, "is_undecided": True, "message": f"{found.message}, {why}"}
    return found.model_copy(update=update | {"error_map": [], "error_axes": []})


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None
