"""Layout operators, pools and reductions on tensors large enough for tiles, bands and threads."""

import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

random = np.random.default_rng(5)


def run(server, op, inputs, like, **attributes):
    described = [
        {"datatype": x.dtype.name, "shape": x.shape, "parameters": {"binary_data_size": x.nbytes}}
        for x in inputs
    ]
    case = {"op": op, "attributes": attributes, "inputs": described}
    text = json.dumps(case | {"parameters": {"binary_data_output": True}}).encode()
    length = "Inference-Header-Content-Length"
    body = text + b"".join(x.tobytes() for x in inputs)
    reply = server.post("/api/v1/run", body, {length: str(len(text))})
    assert reply.status == 200, reply.body
    split = int(reply.headers[length])
    assert json.loads(reply.body[:split])["outputs"][0]["shape"] == list(like.shape)
    return np.frombuffer(reply.body[split:], like.dtype).reshape(like.shape)


def check(server, op, inputs, expected, **attributes):
    np.testing.assert_array_equal(run(server, op, inputs, expected, **attributes), expected)


def whole_numbers(shape, dtype=np.float32):
    """Sums of these are exact in any order."""
    return random.integers(-100, 100, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.float32, np.int64])
@pytest.mark.parametrize(
    ("shape", "order"),
    [
        ((1031, 1285), (1, 0)),
        ((2, 3, 131, 77), (0, 2, 3, 1)),
        ((2, 131, 77, 3), (0, 3, 1, 2)),
        ((17, 5, 33, 18), (3, 1, 0, 2)),
    ],
)
def test_transpose(server, dtype, shape, order):
    x = whole_numbers(shape, dtype)
    check(server, "onnx.Transpose", [x], x.transpose(order), perm=order)


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "wrap"])
def test_pad(server, mode):
    x, widths = whole_numbers((70, 131, 129), np.int16), np.int64([[1, 0, 7], [2, 40, 3]])
    check(server, "onnx.Pad", [x, widths.ravel()], np.pad(x, widths.T, mode), mode=mode)


def test_slice_backwards_and_gather(server):
    x = whole_numbers((300, 200, 40))
    lists = [np.int64(v) for v in ([-1, 3, 38], [-999, 197, 1], [0, 1, 2], [-1, 2, -3])]
    check(server, "onnx.Slice", [x, *lists], x[::-1, 3:197:2, 38:1:-3])
    indices = random.integers(-200, 200, (11, 13))
    check(server, "onnx.Gather", [x, indices], x[:, indices], axis=1)


@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (0, 2), (0, 1, 2)])
@pytest.mark.parametrize("name", ["Sum", "Max", "Min"])
def test_reduce(server, name, axes):
    x = whole_numbers((53, 37, 701))
    expected = getattr(np, name.lower())(x, axes, keepdims=True)
    check(server, f"onnx.Reduce{name}", [x, np.int64(axes)], expected)


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_pools(server, stride):
    x = whole_numbers((2, 24, 101, 99))
    windows = sliding_window_view(x, (4, 4), (2, 3))[:, :, ::stride, ::stride]
    onnx = {"kernel_shape": [4, 4], "strides": [stride] * 2}
    tflite = {"padding": "VALID", "filter_height": 4, "filter_width": 4}
    tflite |= {"stride_h": stride, "stride_w": stride}
    last = (0, 2, 3, 1)
    for name, expected in (("Max", windows.max((4, 5))), ("Average", windows.mean((4, 5)))):
        check(server, f"onnx.{name}Pool", [x], expected, **onnx)
        op = f"tflite.{name.upper()}_POOL_2D"
        check(server, op, [x.transpose(last)], expected.transpose(last), **tflite)


@pytest.mark.parametrize("axis", [0, 1])
def test_softmax(server, axis):
    x = random.normal(0, 3, (301, 1003)).astype(np.float32)
    expected = np.exp(np.float64(x)) / np.exp(np.float64(x)).sum(axis, keepdims=True)
    np.testing.assert_allclose(run(server, "onnx.Softmax", [x], x, axis=axis), expected, 3e-6)
