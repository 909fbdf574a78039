import json
import tempfile

import numpy as np
from program import output_of
from tensors import to_array

from . import explains

CIRCLE_LAYERS = ("Conv2D", "DepthwiseConv2D", "FullyConnected", "TransposeConv")


@explains("tflite circle", "BATCH_MATMUL")
def adj_x_over_a_shared_right_operand(d):
    """TensorFlow Lite 2.19 merges a batch axis into the rows before it transposes them."""
    left, right = d.inputs
    return (
        bool(d.attributes.get("adj_x"))
        and min(left.ndim, right.ndim) > 2
        and right.shape[-3] == 1 < left.shape[-3]
    )


@explains("circle", *CIRCLE_LAYERS)
def lowest_signed_code(d):
    """ONE's INT8 outputs start at -127, and the stand-in's at -128."""
    return (d.ours == -127) & (d.theirs == -128) & (d.ours.dtype == np.int8)


@explains("circle", *CIRCLE_LAYERS)
def int16_weights(d):
    """The stand-in has no INT16 weights, and reads them as bytes."""
    return d.inputs[1].dtype == np.int16


@explains("circle", *CIRCLE_LAYERS)
def ratio_precision(d):
    """ONE derives the ratio in another precision; with the stand-in's, opserve agrees."""
    if d.inputs[1].dtype.itemsize > 1:
        return False
    precision = "mixed" if d.inputs[1].dtype == np.uint8 else "double"
    case = d.case | {"arithmetic": {"precision": precision}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(case, file)
        file.flush()
        rerun = json.loads(output_of("run", file.name))["outputs"][0]
    return to_array(rerun) == d.theirs


@explains("onnx", "ConvInteger", "MatMulInteger", "QLinearConv", "QLinearMatMul")
def saturated_pairs(d):
    """With UINT8 and INT8 operands, onnxruntime on AVX2 saturates pairs of products at 16 bits."""
    data, weights = d.inputs[0], d.inputs[3 if "QLinear" in d.case["op"] else 1]
    if data.dtype == weights.dtype:
        return False
    return 2 * np.abs(data.astype(int)).max() * np.abs(weights.astype(int)).max() > 32767
