"""Where a framework parts from the formulas of ONNX's larger operators."""

import numpy as np
from tensors import is_float, mismatches, to_tensor

from . import explains
from .onnx_elementwise import ours_is


def exact_result_is_ours(d):
    """Where ONNX's evaluator gives opserve's values once the case is restated in FP64."""
    from runners import onnx_reference  # Only the ONNX environment has it.

    inputs = [
        x if x is None else to_tensor(x.astype(np.float64) if is_float(x.dtype) else x)
        for x in d.inputs
    ]
    return ours_is(d, onnx_reference.run(d.case | {"inputs": inputs}).outputs[d.output])


@explains(
    "onnx onnx-reference", "Attention", "CausalConvWithState", "Col2Im", "GroupedMatMul", "SwiGLU"
)
def steps_in_16_bits(d):
    """The framework rounds to 16 bits between the steps, where opserve rounds once."""
    return d.ours.itemsize == 2 and exact_result_is_ours(d)


@explains(
    "onnx", "Attention", "BlackmanWindow", "DFT", "GroupNormalization", "HammingWindow", "Shrink"
)
def fp64_with_an_fp32_step(d):
    """onnxruntime's FP64 result has a constant or a step that is only FP32."""
    if d.ours.dtype != np.float64:
        return False
    reach = np.abs(d.ours[np.isfinite(d.ours)]).max(initial=1)
    return ~mismatches(d.ours, d.theirs, {"atol": 1e-6 * reach})


@explains("onnx", "Attention")
def lowest_for_hidden_scores(d):
    """onnxruntime shows a hidden score as the lowest finite number, not as -Infinity."""
    return np.isneginf(d.ours) & (d.theirs == np.finfo(d.ours.dtype).min)


@explains("onnx", "Attention")
def lone_query_sees_all(d):
    """onnxruntime ignores is_causal for a lone query that has a past."""
    has_past = len(d.inputs) > 4 and d.inputs[4] is not None
    is_lone = d.inputs[0].shape[-2] == 1 and d.attributes.get("is_causal", False)
    return has_past and is_lone and exact_result_is_ours(d)


@explains("onnx", "AffineGrid")
def aligned_axis_of_size_one(d):
    """With align_corners, onnxruntime puts an axis of size 1 at 1, and the evaluator at -1."""
    is_affected = d.attributes.get("align_corners", False) and 1 in d.inputs[1][2:]
    return is_affected and exact_result_is_ours(d)


@explains("onnx", "Col2Im")
def dilated_blocks(d):
    """onnxruntime mislays dilated blocks unless the image has two axes."""
    is_dilated = max(d.attributes.get("dilations", [1])) > 1
    return is_dilated and d.ours.ndim != 4 and exact_result_is_ours(d)


@explains("onnx", "DFT")
def half_spectrum_of_another_length(d):
    """onnxruntime's one-sided inverse neither cuts nor pads its input to suit dft_length."""
    is_inverse_of_half = d.attributes.get("inverse", False) and d.attributes.get("onesided", False)
    has_length = len(d.inputs) > 1 and d.inputs[1] is not None
    return is_inverse_of_half and has_length and exact_result_is_ours(d)


@explains("onnx", "DFT")
def inexact_chirp(d):
    """Unless the length is a power of two, onnxruntime's angles grow as its square, in FP32."""
    near = ~mismatches(d.ours, d.theirs, {"atol": 1e-4 * float(np.abs(d.ours).max())})
    return near & exact_result_is_ours(d)


@explains("onnx", "Dropout")
def early_mask(d):
    """Before opset 12 ONNX leaves the mask of inference open, and onnxruntime gives zeros."""
    return d.output == 1 and d.case["opset"] < 12 and (d.ours == 1) & (d.theirs == 0)
