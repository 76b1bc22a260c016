"""Holds the errors of one float output against its limits, value by value and part by part."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import EllipsisType

import numpy as np

from harness.verdict.parts import Array, counts_by_part, size_around, sizes_by_part
from harness.verdict.tolerances import Limits

# How many times its noise an error may be: that of the whole output, of a part, and of one value.
_WHOLE, _PART, _VALUE = 2, 3, 6
# An error is no noise once it is this far over its limit, and further than any of the louder runs.
_FAIR, _SURE = 0.75, 1.3
# A few runs may understate the noise at one place by this much.
_UNDERSTATED = 3
# The chance that so few runs understate it by more at any place, which only costs further runs.
_UNLUCKY = 0.1
# No part is held to a finer scale than this share of the whole's.
_FINEST = 1e-3
# A faint value, such as a small probability, may have a noise as faint. The floor that the values around it
# give it is then at most so many times that noise, but at least this share of the whole.
_FLOOR_OVER_NOISE, _FAINTEST = 200, 1e-6
# An output is plainly right only if at most this share of its values is off by this share of themselves.
_SLIGHT = 0.01
# The share of the noise that may all go one way.
_BIAS = 0.25
_QUIETEST = 0.5
_FEW_VALUES, _FEW_IN_A_SLICE = 4, 8
_MASK = 1e9
_BLOCK = 1 << 21

Block = tuple[slice | EllipsisType, ...]


@dataclass
class Excess:
    over: Array
    """Each value's error over its limit, or that of a part that it is in, whichever is more."""
    is_over: bool = False
    is_fault: bool = False
    """It is too far over to be noise."""
    is_measured: bool = False
    noise_l2: float | None = None


class Errors:
    """NaN, infinity and masks such as -1e9 are compared apart, since they would swamp any scale."""

    def __init__(self, actual: Array, expected: Array) -> None:
        self._actual, self._expected = np.atleast_1d(actual, expected)
        self.not_numbers = 0
        self.largest = 0.0
        pieces = (self._expected[block] for block in self._blocks())
        self._top = max(float(np.abs(each[np.isfinite(each)]).max(initial=0)) for each in pieces)
        # Squares are taken in this unit, since they could overflow. Dividing by a power of 2 is exact.
        self._unit = math.ldexp(0.5, math.frexp(self._top)[1])
        self._energy = error_energy = 0.0
        for block in self._blocks():
            a, b = self._actual[block], self._expected[block]
            finite = np.isfinite(a) & np.isfinite(b)
            self.not_numbers += int(np.count_nonzero(~finite & (a != b) & ~(np.isnan(a) & np.isnan(b))))
            error, size, _ = self._read(block)
            self.largest = max(self.largest, float(error.max()) * self._unit)
            self._energy += float(np.square(size).sum())
            error_energy += float(np.square(error).sum())
        self.relative_l2 = math.sqrt(error_energy / self._energy) if self._energy else 0

    def against_limits(self, limits: Limits) -> Excess:
        excess, far, sure = Excess(np.empty(self._expected.shape, np.float32)), 0, 0
        for block in self._blocks():
            error, size, masks = self._read(block)
            own = limits.atol / self._unit + limits.rtol * (size + masks)
            if limits.scaled:
                whole, around = _scales(size)
                limit = own + limits.scaled * around
                # A small part may have the noise of the large ones, as the silence in a sound does.
                widest = np.minimum(own + limits.scaled * whole, limit + 8 * np.median(error))
            else:
                limit = widest = own
            excess.over[block] = _ratio(error, limit)
            far += int(np.count_nonzero(error > limit))
            sure += int(np.count_nonzero(error > widest))
        allowed = limits.outliers * self._expected.size
        is_off = self.relative_l2 > limits.relative_l2 and self.largest > limits.atol
        excess.is_over, excess.is_fault = bool(is_off or far > allowed), bool(is_off or sure > allowed)
        return excess

    def are_within(self, least: Limits) -> bool:
        """Whether no noise is needed to explain them."""
        for block in self._blocks() if self.largest else ():
            error, size, masks = self._read(block)
            whole, around = _scales(size)
            if (error > self._floor(least, size + masks, least.scaled * around)).any():
                return False
            if (error > self._floor(least, masks, _SLIGHT * size + _FAINTEST * whole)).mean() > _SLIGHT:
                return False
        return True

    def against_noise(self, given: Limits, moves: Array, louder: Array | None) -> Excess:
        """`moves` has how far the output moved in each run, and `louder` the same for more rounding."""
        least, headroom = given.least or given, given.headroom
        excess, energy = Excess(np.empty(self._expected.shape, np.float32), is_measured=True), 0.0
        for block in self._blocks():
            error, size, masks = self._read(block)
            runs = list(self._runs(moves, block, masks))
            variance = sum(map(np.square, runs[1:]), np.square(runs[0])) / len(runs)
            energy += float(variance.sum())
            limits = self._noise_limits(least, size, masks, variance, runs)
            ratios = _ratios(error / headroom, masks, limits)
            loud = np.zeros((1, len(limits)))
            if louder is not None and len(louder):
                scored = (_ratios(run, masks, limits) for run in self._runs(louder, block, masks))
                loud = np.array([[each.max() for each in run] for run in scored])
            # Noise has long tails after a step or an exponential. The louder runs show how long.
            fair = np.clip(np.median(loud, axis=0) * _FAIR, 1, _UNDERSTATED)
            sure = _SURE * np.maximum(fair, loud.max(axis=0))
            worst = np.array([each.max() for each in ratios])
            excess.is_over |= bool((worst > fair).any())
            excess.is_fault |= bool((worst > sure).any())
            excess.over[block] = _locate([ratio / each for ratio, each in zip(ratios, fair, strict=True)])
        excess.noise_l2 = math.sqrt(energy / self._energy) if self._energy else None
        if given.is_unbiased and excess.noise_l2 and not excess.is_fault:
            bias = _BIAS * excess.noise_l2 + least.rtol
            self._add_leaning(excess, moves, () if louder is None else louder, bias, headroom)
        return excess

    def _add_leaning(
        self, excess: Excess, moves: Array, louder: Iterable[Array], bias: float, headroom: float
    ) -> None:
        own, *runs = self._leanings([self._actual - self._expected, *moves, *louder])
        usual = np.sqrt(np.square(runs[: len(moves)]).mean(axis=0))
        limit = np.array([_VALUE, *[_WHOLE] * (len(usual) - 1)]) * usual + bias
        if (over := own / headroom / limit).max() > 1:
            sure = _SURE * np.maximum(np.max(runs, axis=0) / limit, 1)
            excess.is_over, excess.is_fault = True, bool((over > sure).any())
            np.maximum(excess.over, over.max(), out=excess.over)

    def _leanings(self, moves: list[Array]) -> Array:
        """What is left of each move in sums, which is little of noise and all of a wrong scale or bias.

        First the share by which it scales the output, then how far it shifts the slices along each axis.
        """
        shape, count = self._expected.shape, self._expected.size
        # The mean of few slices, or of few values in each, is too much a matter of chance.
        axes = [axis for axis, length in enumerate(shape) if _FEW_VALUES <= length <= count / _FEW_IN_A_SLICE]
        products, sums = np.zeros(len(moves)), {axis: np.zeros((len(moves), shape[axis])) for axis in axes}
        for block in self._blocks():
            _, size, masks = self._read(block)
            values = np.copysign(size, self._expected[block])
            for number, step in enumerate(self._steps(moves, block, masks)):
                products[number] += np.sum(values * step)
                for axis in axes:
                    part = block[axis] if axis == len(block) - 2 else ...
                    sums[axis][number, part] += step.sum(tuple({*range(len(shape))} - {axis}))
        shifts = (np.square(sums[axis]).sum(axis=1) * shape[axis] / count / self._energy for axis in axes)
        return np.column_stack([np.abs(products) / self._energy, *map(np.sqrt, shifts)])

    def _noise_limits(
        self, least: Limits, size: Array, masks: Array, variance: Array, runs: list[Array]
    ) -> list[Array]:
        """For the whole, for the parts along each axis, and last for each value."""
        (whole, *parts), sizes = sizes_by_part(variance), sizes_by_part(np.square(size))
        own, around = np.sqrt(variance), size_around([whole, *parts])
        # An error over the noise of n runs has Student's t distribution, whose tail falls with power n.
        understated = max(_UNDERSTATED, (self._expected.size / _UNLUCKY) ** (1 / len(runs)) / _VALUE)
        # A value that stood still is behind a clamp or between two steps, which hides its noise.
        value = np.maximum(own, np.where(np.all(runs, axis=0), np.minimum(around, understated * own), around))
        # A channel that a ReLU has all but silenced is a few values, whose errors do not average out.
        factors = (np.where(each < _FEW_VALUES, _VALUE, _PART) for each in counts_by_part(variance)[1:])
        in_parts = map(np.multiply, factors, sizes_by_part(np.square(value))[1:])
        noises = [_WHOLE * whole, *in_parts, _VALUE * value]
        most = np.maximum(_FLOOR_OVER_NOISE * value, _FAINTEST * sizes[0])
        floors = [
            *(self._floor(least, each, least.scaled * each) for each in sizes),
            self._floor(least, size + masks, np.minimum(least.scaled * _scales(size)[1], most)),
        ]
        return [
            np.hypot(np.maximum(noise, _FINEST * whole), floor)
            for noise, floor in zip(noises, floors, strict=True)
        ]

    def _floor(self, least: Limits, size: Array, more: Array) -> Array:
        # Zeros have no scale, so FP32's step at 1 stands in.
        atol = least.atol if self._energy else max(least.atol, 2.0**-23)
        return atol / self._unit + least.rtol * size + more

    def _read(self, block: Block) -> tuple[Array, Array, Array]:
        """The errors, the sizes of the ordinary values, and the sizes of the masks."""
        a, b = (
            np.divide(each[block], self._unit, dtype=np.float64) for each in (self._actual, self._expected)
        )
        finite = np.isfinite(a) & np.isfinite(b)
        error, size = np.abs(a - b), np.abs(b)
        if not finite.all():
            error, size = np.where(finite, error, 0), np.where(np.isfinite(b), size, 0)
        if self._top >= _MASK:
            is_mask = size >= _MASK / self._unit
            if size[~is_mask].any() and size[~is_mask].max() < _MASK / 1000 / self._unit:
                return error, np.where(is_mask, 0, size), np.where(is_mask, size, 0)
        return error, size, np.zeros(1)

    def _runs(self, moves: Array, block: Block, masks: Array) -> Iterator[Array]:
        return map(np.abs, self._steps(moves, block, masks))

    def _steps(self, moves: Iterable[Array], block: Block, masks: Array) -> Iterator[Array]:
        for run in moves:
            move = np.divide(np.atleast_1d(run)[block], self._unit, dtype=np.float64)
            yield np.where(np.isfinite(move) & (masks == 0), move, 0)

    def _blocks(self) -> Iterator[Block]:
        """A large output is judged in pieces, cut across its longest axis, so that it is not held in FP64."""
        shape = self._expected.shape
        axis = int(np.argmax(shape))
        step = max(_BLOCK * shape[axis] // math.prod(shape), 1)
        for start in range(0, shape[axis], step):
            yield (*[slice(None)] * axis, slice(start, start + step), ...)


def _scales(size: Array) -> tuple[Array, Array]:
    """That of the whole, and that around each value."""
    squares = np.square(size)
    whole, *parts = sizes_by_part(squares)
    # What is left of a part after a ReLU may be small, but its noise is not.
    filled = [np.square(share) > 0.5 for share in sizes_by_part(size > 0)[1:]]
    dense = [np.where(is_filled, part, 0) for part, is_filled in zip(parts, filled, strict=True)]
    return whole, np.maximum(size_around([whole, *dense]), _FINEST * whole)


def _ratios(error: Array, masks: Array, limits: list[Array]) -> list[Array]:
    sizes = [*sizes_by_part(np.square(np.where(masks, 0, error))), error]
    whole, *parts, values = (_ratio(size, limit) for size, limit in zip(sizes, limits, strict=True))
    # Where most parts are quieter than was measured, one that is not stands out the more.
    return [whole, *(each / np.clip(_PART * np.median(each), _QUIETEST, 1) for each in parts), values]


def _ratio(error: Array, limit: Array) -> Array:
    return np.where(error > 0, error / limit, 0)


def _locate(ratios: list[Array]) -> Array:
    """Each value's own ratio. Where only a wider part is over its limit, the worst such part is marked."""
    *parts, values = ratios
    worst = max(parts, key=np.max)
    return values if values.max() >= worst.max() else np.maximum(values, worst)
