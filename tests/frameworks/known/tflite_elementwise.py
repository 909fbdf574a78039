"""Where TensorFlow Lite's elementwise kernels are undefined, and where ONE's part from them."""

import math

import numpy as np

from . import explains
from .onnx_elementwise import ours_is

TFLITE_BUILDS = "tflite litert micro circle"


def quantization(tensor, shape=()):
    """Scale and zero point, shaped to broadcast against the tensor."""
    given = tensor["quantization"]
    scale, zero_point = np.float32(given["scale"]), np.int64(given["zero_point"])
    if scale.size > 1:
        along = [-1 if axis == given["axis"] else 1 for axis in range(len(shape))]
        return scale.reshape(along), zero_point.reshape(along)
    return scale.item(), zero_point.item()


def centred(d, position):
    return d.inputs[position].astype(np.int64) - quantization(d.case["inputs"][position])[1]


def scales(d):
    return [quantization(t)[0] for t in (*d.case["inputs"], d.case["outputs"][0])]


def steps_apart(d):
    return abs(d.ours.astype(np.int64) - d.theirs)


def saturates(d, sign):
    """Where opserve gives the code at that end of the output's range."""
    limits = np.iinfo(d.ours.dtype)
    return np.where(sign > 0, d.ours == limits.max, d.ours <= limits.min + 1)


def near_a_tie(steps, within):
    return abs(abs(steps) % 1 - 0.5) <= within


@explains(TFLITE_BUILDS, "QUANTIZE")
def conversion_overflows(d):
    """NaN, or more than 2^31 steps: the conversion to INT32 is undefined. opserve saturates."""
    if d.inputs[0].dtype.kind != "f":
        return False
    scale, _ = quantization(d.case["outputs"][0], d.ours.shape)
    steps = d.inputs[0].astype(np.float32) / scale
    return np.isnan(steps) | (abs(steps) >= 2**31 - 2**16) & saturates(d, steps)


@explains(TFLITE_BUILDS, "QUANTIZE", "MUL")
def left_shift_overflows(d):
    """The value passes INT32 when it is shifted left, which is undefined. opserve saturates."""
    if "quantization" not in d.case["inputs"][0]:
        return False
    *inputs, output = scales(d)
    value = math.prod(centred(d, i) for i in range(len(inputs)))
    return abs(value) * 2.0 ** max(np.frexp(math.prod(inputs) / output)[1], 0) >= 2**31


@explains(TFLITE_BUILDS, "EXP")
def table_entry_overflows(d):
    """An entry of more than 2^31 steps: the conversion to INT32 is undefined. opserve saturates."""
    if d.ours.dtype != np.int8:
        return False
    scale, output_scale = scales(d)
    return (np.exp(centred(d, 0) * scale) / output_scale > 2**31 - 2**16) & saturates(d, 1)


@explains(TFLITE_BUILDS, "DIV")
def quotient_shifts_too_far(d):
    """The quotient is shifted right by more than 31 bits, which is undefined. opserve gives 0."""
    if "quantization" not in d.case["inputs"][0]:
        return False
    first, second, output = scales(d)
    a, b = centred(d, 0) * np.sign(centred(d, 1)), abs(centred(d, 1))
    headroom = 31 - np.frexp(np.where(a < 0, ~a, a))[1]
    # The ratio's exponent depends on its rounding when it is close to a power of two.
    exponent = np.frexp(first / (second * output) * (1 - 1e-6))[1]
    is_zero = d.ours == quantization(d.case["outputs"][0])[1]
    return (exponent - (np.frexp(b)[1] - 1) - headroom < -31) & is_zero


@explains("tflite litert", "LEAKY_RELU", "PRELU")
def avx512_compares_with_zero(d):
    """XNNPACK's AVX-512 kernel passes -0 and negative subnormals on; AVX2's multiplies them."""
    x = d.inputs[0]
    if not d.arithmetic.endswith("xnnpack") or x.dtype != np.float32:
        return False
    return np.signbit(x) & (abs(x) < np.finfo(np.float32).tiny) & d.gives(x)


@explains("tflite", "LOGISTIC")
def avx512_sigmoid_overflows(d):
    """XNNPACK's AVX-512 kernel gives NaN for a huge input; AVX2's gives 0 or 1."""
    x = d.inputs[0]
    if d.arithmetic != "xnnpack" or x.dtype != np.float32:
        return False
    return (abs(x) > 1e9) & d.gives(np.nan) & ours_is(d, x > 0)


@explains("circle", "Add", "Mul")
def lowest_code_is_unused(d):
    """ONE's INT16 range starts at -32767."""
    return (d.ours.dtype == np.int16) & (d.ours.astype(np.int64) == -32767) & (d.theirs == -32768)


@explains("circle", "Add")
def sum_keeps_fewer_bits(d):
    """ONE shifts INT16 inputs by 12 bits, not 15, and has no power-of-two kernel."""
    if d.ours.dtype != np.int16:
        return False
    first, second, output = scales(d)
    steps = (centred(d, 0) * first + centred(d, 1) * second) / output
    return (steps_apart(d) == 1) & near_a_tie(steps, 4 * max(first, second) / output / 2**11)


@explains("circle", "Mul", "Div", "Quantize")
def ratio_has_another_precision(d):
    """ONE evaluates Mul's and Div's ratio in FP64 and Quantize's in FP32; TFLite the other way."""
    if "quantization" not in d.case["inputs"][0]:
        return False
    *inputs, output = scales(d)
    reals = [centred(d, i) * scale for i, scale in enumerate(inputs)]
    is_quotient = d.case["op"].endswith("Div")
    steps = (reals[0] / reals[1] if is_quotient else math.prod(reals)) / output
    # Rounding twice moves a tie toward zero by half a unit of the first rounding.
    ratio = 0 if is_quotient else np.prod(inputs) / output
    units = [2.0 ** np.frexp(ratio * nudge)[1] for nudge in (1 - 1e-6, 1 + 1e-6)]
    shifts = [unit / 2 if ratio > 0 and unit < 1 else 0 for unit in units]
    close = [near_a_tie(abs(steps) + shift, 1e-6 * (abs(steps) + 1)) for shift in shifts]
    return (steps_apart(d) == 1) & (close[0] | close[1])


@explains("circle", "Relu6")
def relu6_keeps_nan_and_minus_zero(d):
    """ONE lets NaN and -0 pass; TensorFlow Lite 2.19 gives +0."""
    x = d.inputs[0]
    return (x.dtype == np.float32) & (np.isnan(x) | (x == 0)) & ours_is(d, x) & d.gives(0)


@explains("circle", "Maximum", "Minimum")
def first_operand_wins(d):
    """On a tie or a NaN, ONE gives the first operand and TensorFlow Lite the second."""
    a, b = d.inputs
    return (a.dtype == np.float32) & ~(a < b) & ~(a > b) & ours_is(d, a) & d.gives(b)
