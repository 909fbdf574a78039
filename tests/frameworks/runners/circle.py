"""The circle dialect on TensorFlow Lite's reference kernels, which luci-interpreter calls.

This is a stand-in: ONE's makers publish no package of luci-interpreter itself.
"""

from dataclasses import replace

import numpy as np
from tensors import to_array, to_tensor

from . import circle_own, tflite, tflite_layers

DIALECT = "circle"
ARITHMETICS = ["reference"]
CALL_OPTIMIZED_KERNELS = {
    *("circle.ResizeBilinear", "circle.ResizeNearestNeighbor", "circle.Softmax"),
    *("circle.LogSoftmax", "circle.LocalResponseNormalization", "circle.L2Pool2D"),
}
LAYERS = {
    "circle.Conv2D",
    "circle.DepthwiseConv2D",
    "circle.FullyConnected",
    "circle.TransposeConv",
}


def with_byte_weights(case):
    """The stand-in has no INT16 weights, and would read them as bytes."""
    data, weights, *rest = case["inputs"]
    if not all(-128 <= value <= 127 for value in weights["data"]):
        raise ValueError("the stand-in has no weights beyond INT8")
    return case | {"inputs": [data, weights | {"datatype": "INT8"}, *rest]}


def with_spread_exponent(case):
    """ONE lacks the stand-in's path for one whole exponent."""
    arrays = np.broadcast_arrays(*map(to_array, case["inputs"]))
    return case | {"inputs": [to_tensor(array) for array in arrays]}


def with_listed_index(case):
    """ONE takes a scalar index for a list of one."""
    data, indices = case["inputs"]
    return case | {"inputs": [data, to_tensor(np.atleast_1d(to_array(indices)))]}


def from_zero_state(case):
    """ONE clears the state before each run."""
    states = tflite_layers.state_positions(case)
    inputs = [
        t | {"data": [0] * len(t["data"])} if position in states else t
        for position, t in enumerate(case["inputs"])
    ]
    return case | {"inputs": inputs}


def run(case):
    if case["op"] in circle_own.FORMULAS:
        return circle_own.run(case)
    if case["op"] == "circle.Pow":
        return replace(tflite.run(with_spread_exponent(case)), model=None)
    if case["op"] == "circle.Gather":
        case = with_listed_index(case)
    if case["op"] in CALL_OPTIMIZED_KERNELS:
        case = case | {"arithmetic": "optimized"}
    if case["op"] in LAYERS and case["inputs"][1]["datatype"] == "INT16":
        return replace(tflite.run(with_byte_weights(case)), model=None)
    answer = tflite.run(from_zero_state(case))
    # For these operators a .circle file differs from a .tflite file only in its identifier.
    content = answer.model.content.replace(b"TFL3", b"CIR0", 1)
    return replace(answer, model=replace(answer.model, suffix=".circle", content=content))
