"""Layers large enough for several bands, panels and threads, against plain NumPy loops."""

import itertools

import numpy as np
import pytest
from harness import Server

# Spatial sizes, groups, input and output channels of a group, kernel, stride, dilation.
GEOMETRIES = [
    ((37, 41), 1, 3, 33, (3, 3), (2, 2), (1, 1)),
    ((29, 23), 1, 21, 40, (3, 2), (1, 1), (2, 3)),
    ((7, 7), 1, 130, 150, (3, 3), (1, 1), (1, 1)),
    ((25, 33), 1, 17, 24, (1, 1), (1, 1), (1, 1)),
    ((70, 61), 19, 1, 1, (3, 3), (1, 1), (1, 1)),
    ((31, 30), 24, 1, 1, (5, 4), (2, 3), (1, 2)),
    ((20, 21), 3, 5, 18, (2, 3), (3, 1), (1, 1)),
    ((1, 700), 1, 9, 7, (1, 5), (1, 2), (1, 1)),
]
VOLUME = ((9, 14, 11), 2, 9, 10, (2, 3, 2), (1, 2, 1), (2, 1, 1))


@pytest.fixture(scope="module")
def run():
    with Server("--threads", 3) as fast, Server("--threads", 1, "--isa", "scalar") as plain:

        def on_both(op, inputs, **keys):
            case = {"op": op, "inputs": inputs, **keys}
            first, second = (server.post("/api/v1/run", case) for server in (fast, plain))
            assert first.status == 200, first.body
            assert first.body == second.body
            output = first.json()["outputs"][0]
            return np.reshape(output["data"], output["shape"])

        yield on_both


def tensor(array, dtype, **quantization):
    made = {"datatype": dtype, "shape": array.shape, "data": array.ravel().tolist()}
    return made | ({"quantization": quantization} if quantization else {})


def convolve(x, w, groups, strides, dilations):
    """Channels last, with SAME padding; w is [output channel, kernel..., depth]."""
    sizes, kernel = x.shape[1:-1], w.shape[1:-1]
    outputs = [-(-size // stride) for size, stride in zip(sizes, strides, strict=True)]
    axes = list(zip(sizes, outputs, kernel, strides, dilations, strict=True))
    totals = [max(0, (o - 1) * s + (k - 1) * d + 1 - n) for n, o, k, s, d in axes]
    x = np.pad(x, [(0, 0), *((t // 2, t - t // 2) for t in totals), (0, 0)])
    y = 0
    for tap in itertools.product(*map(range, kernel)):
        steps = zip(tap, outputs, strides, dilations, strict=True)
        seen = x[(slice(None), *(slice(t * d, t * d + (o - 1) * s + 1, s) for t, o, s, d in steps))]
        weights = w[(slice(None), *tap)].reshape(groups, -1, w.shape[-1])
        y += np.einsum("...gd,gcd->...gc", seen.reshape(*seen.shape[:-1], groups, -1), weights)
    return y.reshape(len(x), *outputs, -1)


def scatter(x, w, stride):
    """The transposed convolution, channels last and unpadded."""
    height, width = ((size - 1) * stride + 1 for size in x.shape[1:3])
    y = np.zeros((len(x), height + w.shape[1] - 1, width + w.shape[2] - 1, len(w)), np.int64)
    for i, j in np.ndindex(w.shape[1:3]):
        y[:, i : i + height : stride, j : j + width : stride] += x @ w[:, i, j].T
    return y


def rescale(sums, ratios, how):
    fraction, shift = np.frexp(ratios)
    multiplier = np.floor(fraction * 2**31 + 0.5).astype(np.int64)
    right = -shift.astype(np.int64)
    if how == "wide":
        short = np.minimum((multiplier + 2**15) >> 16, 0x7FFF)
        return (sums * short + (1 << (14 + right))) >> (15 + right)
    if how == "single-rounding":
        return (sums * multiplier + (1 << (30 + right))) >> (31 + right)
    high = (sums * multiplier + 2**30) >> 31
    return np.sign(high) * ((np.abs(high) + (1 << (right - 1))) >> right)


def operands(geometry, x_range, w_range):
    sizes, groups, depth, columns, kernel, _, _ = geometry
    random = np.random.default_rng(depth)
    x = random.integers(*x_range, (2, *sizes, groups * depth), endpoint=True)
    w = random.integers(*w_range, (groups * columns, *kernel, depth), endpoint=True)
    return x, w, random.integers(-999, 999, len(w)), random


def window_options(strides, dilations):
    names = ("stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor")
    return dict(zip(names, (*strides, *dilations), strict=True))


@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("how", ["reference", "single-rounding", "wide"])
def test_tflite_convolutions(run, geometry, how):
    _, groups, depth, _, _, strides, dilations = geometry
    dtype, top, zero, bias_type = ("INT8", 127, -7, "INT32")
    if how == "wide":
        dtype, top, zero, bias_type = ("INT16", 32767, 0, "INT64")
    x, w, bias, random = operands(geometry, (-top - 1, top), (-128, 127))
    scales = np.float32(random.uniform(0.5, 1.5, len(w)) / (160 * w[0].size ** 0.5))
    scales[::2] = 2 ** np.floor(np.log2(scales[::2]))  # These meet ties.
    sums = convolve(x - zero, w, groups, strides, dilations) + bias
    expected = np.clip(rescale(sums, np.float64(scales), how) + zero, -top - 1, top)
    op, stored, axis = ("DEPTHWISE_CONV_2D", w.swapaxes(0, 3), 3)
    if depth > 1:
        op, stored, axis = ("CONV_2D", w, 0)
    inputs = [
        tensor(x, dtype, scale=0.5, zero_point=zero),
        tensor(stored, "INT8", scale=scales.tolist(), zero_point=[0] * len(w), axis=axis),
        tensor(bias, bias_type),
    ]
    got = run(
        f"tflite.{op}",
        inputs,
        attributes=window_options(strides, dilations),
        outputs=[{"quantization": {"scale": 0.5, "zero_point": zero}}],
        arithmetic="reference" if how == "wide" else how,
    )
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("op", ["Conv2D", "DepthwiseConv2D", "TransposeConv"])
@pytest.mark.parametrize("dtype", ["UINT8", "INT16"])
def test_circle_forms_that_tflite_lacks(run, op, dtype):
    geometry = GEOMETRIES[5 if op == "DepthwiseConv2D" else 0]
    _, groups, _, _, _, strides, dilations = geometry
    low, top, zero, how = (0, 255, 120, "reference")
    if dtype == "INT16":
        low, top, zero, how = (-32767, 32767, 0, "wide")
    x, w, bias, random = operands(geometry, (low, top), (low, top))
    zeros = zero + random.integers(-9, 9, len(w)) * (dtype == "UINT8")
    scales = np.float32(random.uniform(0.5, 1.5, len(w)) / (top * w[0].size ** 0.5))
    centred, attributes = w - zeros[:, None, None, None], window_options(strides, dilations)
    axis = 3 if op == "DepthwiseConv2D" else 0
    per_channel = {"scale": scales.tolist(), "zero_point": zeros.tolist(), "axis": axis}
    inputs = [
        tensor(x, dtype, scale=0.3, zero_point=zero),
        tensor(w.swapaxes(0, axis), dtype, **per_channel),
        tensor(bias, "INT64" if dtype == "INT16" else "INT32"),
    ]
    if op == "TransposeConv":
        sums = scatter(x - zero, centred, 2)
        attributes = {"padding": "VALID", "stride_h": 2, "stride_w": 2}
        inputs = [tensor(np.array(sums.shape), "INT32"), inputs[1], inputs[0], inputs[2]]
    else:
        sums = convolve(x - zero, centred, groups, strides, dilations)
    ratios = np.float64(np.float32(0.3) * scales) / 0.25
    outputs = [{"quantization": {"scale": 0.25, "zero_point": zero}}]
    np.testing.assert_array_equal(
        run(f"circle.{op}", inputs, attributes=attributes, outputs=outputs),
        np.clip(rescale(sums + bias, ratios, how) + zero, low, top),
    )


@pytest.mark.parametrize("geometry", [*GEOMETRIES, VOLUME])
def test_onnx_convolutions(run, geometry):
    _, groups, _, _, _, strides, dilations = geometry
    x, w, bias, _ = operands(geometry, (0, 255), (-9, 9))  # FP32 holds these sums exactly.
    window = {"auto_pad": "SAME_UPPER", "strides": strides, "dilations": dilations, "group": groups}
    sums = convolve(x, w, groups, strides, dilations)
    x, w = np.moveaxis(x, -1, 1), np.moveaxis(w, -1, 1)
    floats = [tensor(array, "FP32") for array in (x, w, bias)]
    got = run("onnx.Conv", floats, attributes=window)
    np.testing.assert_array_equal(np.moveaxis(got, 1, -1), sums + bias)
    got = run("onnx.ConvInteger", [tensor(x, "UINT8"), tensor(w, "INT8")], attributes=window)
    np.testing.assert_array_equal(np.moveaxis(got, 1, -1), sums)


@pytest.mark.parametrize("rows", [*range(1, 10), 97, 103, 300])
def test_float_sums_ascend(run, rows):
    """With factors of 12 bits each product is exact, so a rounded sum is a fused one."""
    random = np.random.default_rng(rows)
    shapes = [(2, rows, 67), (67, 37) if rows % 2 else (2, 67, 37)]
    a, b = (np.float32(random.integers(-4095, 4095, shape)) for shape in shapes)
    expected = np.float32(0)
    for k in range(67):
        expected = expected + a[..., k, None] * b[..., None, k, :]
    got = run("onnx.MatMul", [tensor(a, "FP32"), tensor(b, "FP32")])
    np.testing.assert_array_equal(np.float32(got), expected)


@pytest.mark.parametrize("rows", [1, 7])
def test_extreme_bytes_do_not_saturate(run, rows):
    a, b = np.full((rows, 301), 255), np.full((301, 19), -128)
    got = run("onnx.MatMulInteger", [tensor(a, "UINT8"), tensor(b, "INT8")])
    np.testing.assert_array_equal(got, a @ b)


def test_tflite_skips_padding_where_onnx_multiplies_it(run):
    x = {"shape": [1, 1, 1, 1], "data": [2]}
    weights = ["Infinity", 3, 1]
    inputs = [x, {"shape": [1, 1, 3, 1], "data": weights}, {"data": [0]}]
    assert run("tflite.CONV_2D", inputs).item() == 6
    inputs[1]["shape"] = [1, 1, 1, 3]
    assert run("onnx.Conv", inputs, attributes={"auto_pad": "SAME_UPPER"}).item() == "NaN"


@pytest.mark.parametrize(
    ("op", "shapes", "attributes", "code", "words"),
    [
        ("tflite.CONV_2D", [[1, 5, 5, 7], [2, 3, 3, 4], [2]], {}, "shape", ["7", "4"]),
        ("tflite.CONV_2D", [[1, 5, 5, 4], [2, 3, 3, 4], [9]], {}, "shape", ["9", "2"]),
        ("tflite.CONV_2D", [[1, 5, 5, 4], [2, 3, 3, 4], [2]], {"stride_w": 0}, "attribute", ["0"]),
        ("tflite.FULLY_CONNECTED", [[2, 5], [3, 4]], {}, "shape", ["10", "4"]),
        ("onnx.Conv", [[1, 6, 5], [2, 4, 3]], {}, "shape", ["6", "4"]),
        ("onnx.Conv", [[1, 4, 5], [2, 4, 7]], {}, "shape", ["5", "7"]),
        ("onnx.MatMul", [[2, 5], [4, 3]], {}, "shape", ["5", "4"]),
        ("onnx.Conv", [[1, 1, 1, 1]] * 2, {"pads": [2**31 - 1] * 4}, "too_large", ["limit"]),
    ],
)
def test_refusals_name_both_values(server, op, shapes, attributes, code, words):
    inputs = [tensor(np.zeros(shape), "FP32") for shape in shapes]
    reply = server.post("/api/v1/run", {"op": op, "inputs": inputs, "attributes": attributes})
    assert reply.json()["code"] == code
    assert all(word in reply.json()["error"] for word in words)
