"""The arithmetic that a cell's outputs are judged by. docs/verdicts.md explains the numbers."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from harness.catalog.features import Route
from harness.formats.variants import Variant
from harness.models.description import Mark, Rounding


@dataclass(frozen=True)
class Limits:
    """A value may be off by atol + rtol * |reference| + scaled * the size of the values around it."""

    name: str
    rtol: float
    scaled: float = 0
    atol: float = 1e-7
    relative_l2: float = math.inf
    """For the output as a whole."""
    outliers: float = 0
    """The share of values that may be further off."""
    least: "Limits | None" = None
    """Where the noise can be measured, these stand in, and the noise is added to them."""
    headroom: float = 1
    """Multiplies the limits that come from the noise."""
    has_ties: bool = False
    """The output is a ranking, which this arithmetic may fairly change where two values are close."""
    is_unbiased: bool = False
    """Its errors go either way, and so cancel in a sum. TF32 may cut off, and its errors do not."""
    is_rough: bool = False
    """The noise imitates this arithmetic only roughly, so a fault must be beyond the fixed limits too."""


# Between rounding to TF32 and cutting off to it: the same model's error differs threefold by kernel.
_TF32_UNIT = 1.5 * 2.0**-11
# What is cut off in every layer adds up, where random errors would cancel.
_CUTTING_OFF = 1.25
# For BF16, and for a GPU before Ampere, whose kernels may round a sum after every product.
_NOT_MEASURED = 2


def _least(rtol: float, atol: float = 2.0**-126) -> Limits:
    return Limits("", rtol=rtol, scaled=1e-4, atol=atol)


FP32 = Limits("fp32", rtol=1e-3, scaled=1e-4, least=_least(1e-4))
TF32 = Limits(
    "tf32", rtol=3e-2, scaled=3e-2, atol=1e-6, relative_l2=1e-2, least=_least(2.5e-4), headroom=_CUTTING_OFF
)
FP16 = Limits("fp16", rtol=0.1, scaled=0.1, atol=1e-4, relative_l2=3e-2, least=_least(2.0**-10, 2.0**-23))
BF16 = Limits("bf16", rtol=0.5, scaled=0.5, atol=1e-4, relative_l2=0.15, least=_least(2.0**-7))
# The reference may share a fault in FP16 with the cell, so beyond these its own loss excuses nothing.
NARROWING = Limits("", rtol=2.0**-4, scaled=2.0**-4, atol=0, relative_l2=2.0**-6)
# A value on the edge of a step may round either way. After one layer that is rare; deeper, it spreads.
SHALLOW_QDQ = replace(FP32, name="int8, one layer", relative_l2=1e-2, outliers=0.01)
QDQ = Limits(
    "int8",
    rtol=0.5,
    scaled=0.5,
    atol=1e-4,
    relative_l2=0.1,
    outliers=1e-4,
    least=FP16.least,
    is_unbiased=True,
)
# The reference is FP32 here, so the whole loss from quantizing counts.
CALIBRATED = Limits(
    "calibrated int8", 1, scaled=1, atol=1e-4, relative_l2=0.5, outliers=0.05, least=BF16.least, is_rough=True
)


def choose_limits(
    variant: Variant, output: str, route: Route | None, marks: Collection[Mark], *, on_gpu: bool, is_old: bool
) -> Limits:
    """For an output with these marks. `is_old` is for a GPU before Ampere."""
    if tolerance := variant.case.spec.tolerance_of(output):
        name = f"rtol {tolerance.rtol:g}, atol {tolerance.atol:g}"
        return Limits(name, rtol=tolerance.rtol, atol=tolerance.atol)
    limits = _default_limits(variant, route, marks, on_gpu)
    if limits is FP32 and variant.case.spec.reference not in ("onnxruntime", "onnx"):
        # Stored outputs come from an arithmetic that we do not know.
        return replace(limits, least=_least(limits.rtol, limits.atol))
    has_ties = limits is not FP32 and Mark.RANKED in marks
    headroom = _NOT_MEASURED if on_gpu and (is_old or limits is BF16) else limits.headroom
    return replace(limits, has_ties=has_ties, headroom=headroom)


def _default_limits(variant: Variant, route: Route | None, marks: Collection[Mark], on_gpu: bool) -> Limits:
    precisions = {variant.precision, *marks}
    if route == "calibrator":
        return CALIBRATED
    if "bf16" in precisions:
        return BF16
    if Mark.INT8 in marks:
        is_exact = not on_gpu and Mark.DEEP_INT8 not in marks and "fp16" not in precisions
        return SHALLOW_QDQ if is_exact else QDQ
    # A serialized engine has no model to tell its precision.
    if "fp16" in precisions or variant.case.spec.engine:
        return FP16
    return TF32 if on_gpu else FP32


def choose_rounding(variant: Variant, route: Route | None, flags: Collection[str], on_gpu: bool) -> Rounding:
    """`flags` has the precisions that the builder is allowed besides the variant's own."""
    precisions = {variant.precision, *flags}
    if "bf16" in precisions:
        # No GPU sums in BF16.
        return Rounding(2.0**-8)
    if route == "calibrator":
        return Rounding(2.0**-11, operand=2.0**-6, is_calibrated=True)
    if "fp16" in precisions:
        return Rounding(2.0**-11, narrow_sums=on_gpu)
    if on_gpu:
        # Fast math and Winograd's convolution lose several of FP32's 24 bits.
        return Rounding(
            2.0**-17, operand=0 if variant.options.tf32 is False else _TF32_UNIT, narrow_sums=True
        )
    return Rounding(2.0**-22)
