"""The formulas of ONE's own operators, which TensorFlow Lite lacks, in NumPy."""

import numpy as np
from tensors import to_array

from . import Answer

LARGEST = float(np.finfo(np.float32).max)
RANGES = {"RELU": (0, LARGEST), "RELU_N1_TO_1": (-1, 1), "RELU6": (0, 6)}


def mean_in_order(x, axis):
    return np.cumsum(x, axis).take([-1], axis) / x.shape[axis]


def instance_norm(x, gamma, beta, epsilon=1e-5, fused_activation_function="NONE"):
    channels_last = x if x.ndim == 4 else x.swapaxes(1, 2)
    pixels = channels_last.reshape(len(x), -1, channels_last.shape[-1]).astype(np.float64)
    mean = mean_in_order(pixels, 1)
    factor = gamma / np.sqrt(mean_in_order(pixels**2, 1) - mean**2 + np.float32(epsilon))
    y = (pixels * factor + (beta - mean * factor)).astype(np.float32)
    low, high = RANGES.get(fused_activation_function, (-LARGEST, LARGEST))
    y = np.where(y < low, low, np.where(y > high, high, y))
    return y.reshape(x.shape) if x.ndim == 4 else y.swapaxes(1, 2)


def rms_norm(x, gamma, epsilon=1e-6):
    wide = x.astype(np.float64)
    return gamma * (wide / np.sqrt(mean_in_order(wide**2, -1) + np.float32(epsilon)))


def rope(x, sines, cosines, mode="GPT_NEOX"):
    first, second = np.split(x, 2, -1)
    return x * cosines[0, 0, 0] + np.concatenate([-second, first], -1) * sines[0, 0, 0]


def gru(x, weights, bias, state_weights, state_bias, state, **_):
    h = state.ravel().astype(np.float64)
    for row in x[:, 0]:
        of_x = np.split(weights @ row.astype(np.float64) + (0 if bias is None else bias), 3)
        of_h = np.split(state_weights @ h + (0 if state_bias is None else state_bias), 3)
        kept, reset = (1 / (1 + np.exp(-of_x[gate] - of_h[gate])) for gate in (0, 1))
        h = kept * h + (1 - kept) * np.tanh(of_x[2] + reset * of_h[2])
    return h.reshape(state.shape)


FORMULAS = {
    "circle.GRU": gru,
    "circle.InstanceNorm": instance_norm,
    "circle.RmsNorm": rms_norm,
    "circle.RoPE": rope,
}


def run(case):
    with np.errstate(all="ignore"):
        y = FORMULAS[case["op"]](*map(to_array, case["inputs"]), **case.get("attributes", {}))
        return Answer([np.ascontiguousarray(y, np.float32)], f"NumPy {np.__version__}")
