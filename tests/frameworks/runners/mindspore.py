"""MindSpore's own CPU kernels. Lite's fused operators are composed from its primitives."""

import math
import os
from fractions import Fraction

os.environ["GLOG_v"] = "4"  # noqa: SIM112 (MindSpore spells it so)

import mindspore
import numpy as np
from mindspore import ops
from tensors import is_float, to_array

from . import Answer
from .mindspore_enums import enum_name

DIALECT = "mindspore"
ARITHMETICS = ["reference"]
SOURCE = f"MindSpore {mindspore.__version__}, CPU"

# Otherwise a kernel's error is raised by a later call.
mindspore.runtime.launch_blocking()


def number(attributes, name, default=0.0):
    return float(np.float32(attributes.get(name, default)))


def like(x, value):
    return mindspore.Tensor(np.array(value).astype(x.asnumpy().dtype))


def leaky_relu(x, slope):
    if not is_float(x.asnumpy().dtype):
        raise TypeError("leaky_relu narrows the slope to the tensor's integer type")
    return ops.leaky_relu(x, slope)


def elu(x, a):
    """The CPU kernel takes no alpha but 1."""
    return ops.select(x > 0, x, ops.Elu()(x) * like(x, number(a, "alpha")))


def gelu(x, a):
    tanh_form = a.get("approximate") or x.dtype == mindspore.float16
    return ops.gelu(x, approximate="tanh" if tanh_form else "none")


ACTIVATIONS = {
    "NO_ACTIVATION": lambda x, a: x,
    "LINEAR": lambda x, a: x,
    "RELU": lambda x, a: ops.ReLU()(x),
    "RELU6": lambda x, a: ops.ReLU6()(x),
    "SIGMOID": lambda x, a: ops.Sigmoid()(x),
    "ELU": elu,
    "LEAKY_RELU": lambda x, a: leaky_relu(x, number(a, "alpha")),
    "ABS": lambda x, a: ops.Abs()(x),
    "RELU1": lambda x, a: ops.hardtanh(x, -1.0, 1.0),
    "SOFTSIGN": lambda x, a: ops.Softsign()(x),
    "SOFTPLUS": lambda x, a: ops.Softplus()(x),
    "TANH": lambda x, a: ops.Tanh()(x),
    "SELU": lambda x, a: ops.SeLU()(x),
    "HSWISH": lambda x, a: ops.HSwish()(x),
    "HSIGMOID": lambda x, a: ops.HSigmoid()(x),
    "THRESHOLDRELU": lambda x, a: ops.threshold(x, number(a, "alpha"), 0.0),
    "HARD_TANH": lambda x, a: ops.hardtanh(x, number(a, "min_val"), number(a, "max_val")),
    "SIGN": lambda x, a: ops.Sign()(x),
    "SWISH": lambda x, a: ops.silu(x),
    "GELU": gelu,
}


def activate(a, x):
    return ACTIVATIONS[enum_name(a, "activation_type")](x, a)


def affine(a, x, dtype):
    """scale * x + shift, rounded once, since a power magnifies any other error in it."""
    scale, shift = number(a, "scale", 1), number(a, "shift")

    def one(value):
        plain = value * scale + shift
        is_inexact = x.dtype == mindspore.float64 and 0 < abs(plain) < 1e300
        return float(Fraction(value) * Fraction(scale) + Fraction(shift)) if is_inexact else plain

    values = [one(value) for value in x.asnumpy().ravel().tolist()]
    return mindspore.Tensor(np.array(values).astype(dtype).reshape(x.shape))


def pow_fusion(a, x, y):
    base = affine(a, x, np.promote_types(x.asnumpy().dtype, np.float32))
    return ops.Pow()(base, y.astype(base.dtype)).astype(x.dtype)


def exp_fusion(a, x):
    base = number(a, "base", -1)
    exponent = affine(a, x, np.float64)
    return ops.Exp()(exponent * like(exponent, 1 if base == -1 else math.log(base))).astype(x.dtype)


def scale_fusion(a, x, scale, offset=None):
    """In FP64, where a product of FP32 numbers is exact, as Lite's fused multiply-add has it."""
    axis = a.get("axis", 0)
    trailing = x.ndim - (axis + x.ndim if axis < 0 else axis) - scale.ndim

    def aligned(tensor):
        return tensor.astype(mindspore.float64).reshape(scale.shape + (1,) * trailing)

    shift = like(aligned(scale), 0) if offset is None else aligned(offset)
    return activate(a, (x.astype(mindspore.float64) * aligned(scale) + shift).astype(x.dtype))


def bias_add(a, x, bias):
    """The CPU kernel has only NCHW."""
    if enum_name({"format": "NHWC"} | a, "format") == "NCHW":
        return ops.BiasAdd()(x, bias)
    return ops.BiasAdd()(x.reshape((-1, bias.size)), bias.reshape((-1,))).reshape(x.shape)


def prelu_fusion(a, x, weight):
    rows = x.reshape((-1, x.shape[-1] if x.ndim else 1))
    return ops.PReLU()(rows, weight.reshape((-1,))).reshape(x.shape)


ELTWISE = {"PROD": ops.Mul, "SUM": ops.Add, "MAXIMUM": ops.Maximum}
COMPOSED = {
    "Activation": activate,
    "AddFusion": lambda a, x, y: activate(a, ops.Add()(x, y)),
    "AddN": lambda a, *terms: ops.AddN()(terms),
    "BiasAdd": bias_add,
    "Clip": lambda a, x: ops.clamp(x, like(x, number(a, "min")), like(x, number(a, "max"))),
    "DivFusion": lambda a, x, y: activate(a, ops.RealDiv()(x, y)),
    "Eltwise": lambda a, x, y: ELTWISE[enum_name(a, "mode")]()(x, y),
    "Elu": lambda a, x: elu(x, a),
    "ExpFusion": exp_fusion,
    "LeakyRelu": lambda a, x: leaky_relu(x, number(a, "negative_slope")),
    "MulFusion": lambda a, x, y: activate(a, ops.Mul()(x, y)),
    "PReLUFusion": prelu_fusion,
    "PowFusion": pow_fusion,
    "ScaleFusion": scale_fusion,
    "SubFusion": lambda a, x, y: activate(a, ops.Sub()(x, y)),
}


def speaks_for(case):
    """Compositions are ours, mixed datatypes are cast by the Python front end before any operator
    sees them, and PReLU and Log1p have the datatypes of MindSpore 1.x."""
    name = case["op"].rpartition(".")[2]
    is_primitive = name in ("AddN", "BiasAdd") or name not in (*COMPOSED, "PReLU", "Log1p")
    return is_primitive and len({tensor["datatype"] for tensor in case["inputs"]}) == 1


def run(case):
    given = [tensor for tensor in case["inputs"] if tensor]
    if any("quantization" in tensor for tensor in given):
        raise TypeError("only Lite has quantized kernels")
    inputs = [mindspore.Tensor(to_array(tensor)) for tensor in given]
    name = case["op"].rpartition(".")[2]
    if name in COMPOSED:
        output = COMPOSED[name](case.get("attributes", {}), *inputs)
    else:
        output = getattr(ops, name)()(*inputs)
    return Answer([np.array(output.asnumpy())], SOURCE)
