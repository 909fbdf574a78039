"""Where TensorFlow Lite parts from the pools, reductions, slices and resizes, and from ONE's."""

import numpy as np
from tensors import is_float

from . import explains
from .onnx_reductions import HUGE, same_padding, windows
from .tflite_elementwise import quantization, steps_apart


def tflite_taps(d, x, filler):
    a, counts = d.attributes, d.ours.shape[1:3]
    kernel, strides = (a["filter_height"], a["filter_width"]), (a["stride_h"], a["stride_w"])
    before = same_padding(x.shape[1:3], counts, kernel, strides)
    before = before if a.get("padding", "SAME") == "SAME" else (0, 0)
    taps = windows(x.transpose(0, 3, 1, 2), kernel, strides, (1, 1), before, counts, filler)
    return taps.transpose(0, 1, 3, 4, 2)


@explains("tflite", "MAX_POOL_2D", "AVERAGE_POOL_2D")
def special_floats_in_xnnpack(d):
    """XNNPACK has its own results for windows with NaN, opposed infinities or tiny values."""
    if d.arithmetic != "xnnpack" or d.ours.dtype != np.float32:
        return False
    taps = tflite_taps(d, d.inputs[0], 0)
    both_tiny = np.maximum(abs(d.ours), abs(d.theirs)) < np.finfo(np.float32).tiny
    is_unordered = np.isnan(taps).any(0) | np.isnan(d.ours)
    return both_tiny | is_unordered | ((taps < -HUGE).sum(0) > 1)


@explains("tflite", "STRIDED_SLICE", shape=True)
def empty_slice_in_xnnpack(d):
    """XNNPACK takes a length of 0 to mean the whole axis."""
    if d.arithmetic != "xnnpack" or d.ours.size > 0 or d.ours.ndim != d.theirs.ndim:
        return False
    sizes = zip(d.ours.shape, d.theirs.shape, strict=True)
    return all(
        theirs == ours or ours == 0 and theirs in d.inputs[0].shape for ours, theirs in sizes
    )


def doubled_along(x, axis):
    """Each element, then half its sum with the next; the last is its own neighbour."""
    following = x.take(np.minimum(np.arange(x.shape[axis]) + 1, x.shape[axis] - 1), axis)
    pairs = np.stack([x, (x + following) / 2], axis + 1)
    return pairs.reshape(*x.shape[:axis], -1, *x.shape[axis + 1 :])


@explains("tflite litert circle", "RESIZE_BILINEAR")
def doubling_by_halves(d):
    """To double an FP32 image the optimized kernel halves sums, which meet infinity elsewhere."""
    is_optimized = "optimized" in d.arithmetic or d.case["op"].startswith("circle")
    doubles = d.ours.shape[1:3] == tuple(2 * size for size in d.inputs[0].shape[1:3])
    if not (is_optimized and doubles) or any(d.attributes.values()) or not is_float(d.ours.dtype):
        return False
    halved = doubled_along(doubled_along(d.inputs[0], 1), 2)
    return ~(np.isfinite(d.ours) & np.isfinite(d.theirs)) & d.gives(halved, rtol=1e-6)


@explains("tflite litert circle", "ARG_MAX")
def nan_in_the_vector_loop(d):
    """Along the last axis, the vector loop has no rule for NaN."""
    x = d.inputs[0]
    axis = d.inputs[1].item() % x.ndim
    is_vectorized = x.shape[axis] >= 4 and np.prod(x.shape[axis + 1 :]) == 1
    return is_vectorized & np.isnan(x).any(axis)


@explains("litert", "ARG_MIN")
def nan_in_the_loop_for_minima(d):
    """LiteRT has such a vector loop for the minimum too, with no rule for NaN."""
    return nan_in_the_vector_loop(d)


@explains("circle", "AveragePool2D", "MaxPool2D")
def no_lowest_code(d):
    """ONE's signed activation ranges start one above the lowest code."""
    if d.ours.dtype.kind != "i":
        return False
    return (d.theirs == np.iinfo(d.ours.dtype).min) & (steps_apart(d) == 1)


@explains("circle", "Mean")
def older_rounding(d):
    """ONE's quantized means are not those of TensorFlow Lite 2.19."""
    x, axes = d.inputs[0], tuple(d.inputs[1])
    if is_float(x.dtype):
        return False
    (scale, zero), (out_scale, out_zero) = map(
        quantization, (d.case["inputs"][0], *d.case["outputs"])
    )
    exact = (x.mean(axes).reshape(d.ours.shape) - zero) * scale / out_scale + out_zero
    codes = np.iinfo(x.dtype)
    return (steps_apart(d) <= 2) & (abs(d.ours - exact.clip(codes.min, codes.max)) <= 1.25)
