"""Where onnxruntime's Resize parts from the specification, as ONNX's evaluator has it."""

import numpy as np
from tensors import mismatches, to_tensor

from . import explains
from .onnx_elementwise import ours_is


def evaluator_agrees(d):
    """Its coordinates are FP64. It multiplies even to pick a neighbour, so it gets positions."""
    from runners import onnx_reference  # Only the ONNX environment has it.

    x = d.inputs[0]
    if d.attributes.get("mode", "nearest") != "nearest":
        wanted = onnx_reference.run(d.case).outputs[0]
        return ~mismatches(wanted, d.ours, {"atol": 1e-5 * float(abs(x).max())})
    positions = to_tensor(np.arange(x.size, dtype=float).reshape(x.shape))
    attributes = d.attributes | {"extrapolation_value": -1}
    case = d.case | {"inputs": [positions, *d.case["inputs"][1:]], "attributes": attributes}
    picked = onnx_reference.run(case).outputs[0].astype(int)
    outside = np.array(d.attributes.get("extrapolation_value", 0)).astype(x.dtype)
    return ours_is(d, np.where(picked < 0, outside, x.ravel()[picked]))


@explains("onnx", "Resize")
def unchanged_size(d):
    """onnxruntime does not resample an axis, or an image, that keeps its size."""
    kept = np.equal(d.ours.shape[2:], d.inputs[0].shape[2:])
    crops = d.attributes.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    return (
        kept.all() or kept.any() and (crops or d.attributes.get("antialias"))
    ) and evaluator_agrees(d)


@explains("onnx onnxruntime", "Resize", "Upsample")
def sum_beyond_int32(d):
    """In FP32 a sum of the largest INT32 values is 2^31, which x86-64 casts to the lowest."""
    limits = np.iinfo(np.int32)
    return d.ours.dtype == np.int32 and (d.ours == limits.max) & (d.theirs == limits.min)
