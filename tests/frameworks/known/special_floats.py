"""Where vector kernels treat NaN, signs of zero and subnormals in ways that opserve leaves out."""

import numpy as np

from . import explains
from .tflite_reductions import tflite_taps

TINY = np.finfo(np.float32).tiny


def is_left_out(d):
    return d.ours.dtype == np.float32 and (
        d.arithmetic.startswith("litert-xnnpack") or d.arithmetic.endswith("-arm64")
    )


def both_are_nearly_zero(d):
    return np.maximum(abs(d.ours), abs(d.theirs)) < TINY


@explains("litert")
def sign_of_a_zero(d):
    """Both results are zeros. In sums and fused clamps, the sign depends on the processor."""
    return is_left_out(d) and (d.ours == 0) & (d.theirs == 0)


@explains("litert", "EXP", "LOG")
def nan_is_lost(d):
    """XNNPACK's polynomial can make a number of NaN: e^x gives 0, and the logarithm about 88.8."""
    if d.ours.dtype != np.float32 or "xnnpack" not in d.arithmetic:
        return False
    return np.isnan(d.inputs[0]) & (d.gives(0) | (abs(abs(d.theirs) - 89) < 1))


@explains("litert", "MAX_POOL_2D", "AVERAGE_POOL_2D")
def special_window(d):
    """The window holds NaN, or opposed infinities, and the result depends on their place in it."""
    if not is_left_out(d) or d.arithmetic == "litert-xnnpack-arm64":
        return False
    return np.isnan(tflite_taps(d, d.inputs[0], 0)).any(0) | np.isnan(d.ours)


@explains("litert", "REDUCE_MAX", "REDUCE_MIN")
def nan_among_the_terms(d):
    """On x86-64, which terms a NaN hides depends on the width of XNNPACK's vectors."""
    if d.arithmetic != "litert-xnnpack" or d.ours.dtype != np.float32:
        return False
    x, axes = d.inputs
    return np.isnan(x).any(tuple({int(axis) % x.ndim for axis in axes.flat})).reshape(d.ours.shape)


@explains("tflite litert", "RESIZE_BILINEAR")
def infinities_are_subtracted(d):
    """XNNPACK blends by differences, so an infinite pixel gives NaN."""
    return "xnnpack" in d.arithmetic and ~np.isfinite(d.ours) & ~np.isfinite(d.theirs)


@explains("litert", "LOG", "LOGISTIC", "RSQRT", "SQRT")
def end_of_an_approximation(d):
    """Past 1e29, XNNPACK's approximation fails in a way that depends on the processor."""
    return is_left_out(d) and "xnnpack" in d.arithmetic and abs(d.inputs[0]) > 1e29


@explains(
    "tflite litert",
    *("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"),
    *("AVERAGE_POOL_2D", "MAX_POOL_2D", "RESIZE_BILINEAR"),
)
def subnormal_result_is_flushed(d):
    """XNNPACK gives 0 where the sum or its terms are subnormal; opserve keeps those."""
    return "xnnpack" in d.arithmetic and d.ours.dtype == np.float32 and both_are_nearly_zero(d)
