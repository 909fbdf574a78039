"""Where onnxruntime's own operators part from their definitions."""

import numpy as np
from runners import Refusal
from tensors import mismatches, to_array, to_tensor

from . import explains


@explains("microsoft", "Gelu")
def expanded_in_fp16(d):
    """Without an FP16 kernel, onnxruntime runs a graph of standard operators that round to FP16."""
    if d.ours.dtype != np.float16:
        return False

    def widened(t):
        return to_tensor(np.float32(to_array(t))) if t and t["datatype"] == "FP16" else t

    answer = d.run(d.case | {key: list(map(widened, d.case[key])) for key in ("inputs", "outputs")})
    if isinstance(answer, Refusal):
        return False
    return ~mismatches(d.ours, np.float16(answer.outputs[d.output]), d.tolerance)


@explains("microsoft", "FusedMatMul")
def transposed_matrix_by_vector(d):
    """With transA and a vector B, onnxruntime reads A as if it were not transposed."""
    a, b = d.inputs
    if not d.attributes.get("transA") or a.ndim < 2 or b.ndim != 1:
        return False
    return d.agrees_if({0: a.swapaxes(-1, -2)}, transA=False)


@explains("microsoft", "MatMulNBits")
def groups_without_their_zero_points(d):
    """With g_idx, onnxruntime takes every packed zero point for 8."""
    a, codes, _, zero_points, groups = [*d.inputs, None, None][:5]
    if groups is None or zero_points is None or zero_points.dtype != np.uint8:
        return False
    rows, blocks, _ = codes.shape
    unpacked = np.stack([zero_points & 15, zero_points >> 4], -1).reshape(rows, -1)[:, :blocks]
    return d.agrees_if({3: unpacked.astype(a.dtype)})
