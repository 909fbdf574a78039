import numpy as np

from known import explains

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
    """ONE derives the ratio in another precision, which shows only beside a tie."""
    *_, bias = d.case["inputs"]
    if bias["datatype"] != "INT32" or len(d.inputs) < 3:
        return False
    output_scale = d.case["outputs"][0]["quantization"]["scale"]
    steps = d.inputs[-1] * np.asarray(bias["quantization"]["scale"]) / output_scale
    is_on_edge = (np.abs(d.inputs[-1]) > 1e6) & (np.abs(steps % 1 - 0.5) < 1e-4)
    return is_on_edge & (np.abs(d.ours.astype(int) - d.theirs) == 1)
