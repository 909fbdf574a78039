"""A device with an arithmetic of its own for each operator, which runs .tflite files in NumPy.

It shares no code with opserve. Its rules are the objects of docs/arithmetics.md.
"""

import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

FIXED_ROUNDINGS = ["double", "double-up", "half-up", "half-away", "half-even", "floor"]
FIXED_ROUNDINGS += ["toward-zero"]
FLOAT_ROUNDINGS = ["fp32-half-even", "fp32-half-away", "fp32-toward-zero", "fp64-half-away"]
PRECISIONS = ["float", "mixed", "double"]
PRECISIONS += ["float-weights-first", "float-input-first", "float-reciprocal"]
LAYERS = ["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"]
NAMES = {number: name for name, number in vars(schema.BuiltinOperator).items() if name.isupper()}
DTYPES = {schema.TensorType.INT8: np.int8, schema.TensorType.INT32: np.int32}
DTYPES[schema.TensorType.FLOAT32] = np.float32


def draw_rules(seed):
    """For each operator that MobileNetV2 rescales in."""
    rng = np.random.default_rng(seed)
    rules = {}
    for op in [*LAYERS, "ADD", "MEAN"]:
        rule = rules[op] = {"rounding": str(rng.choice(FIXED_ROUNDINGS + FLOAT_ROUNDINGS))}
        if rule["rounding"] in FIXED_ROUNDINGS and rng.random() < 0.7:
            rule["multiplier_bits"] = int(rng.integers(8, 32))
            rule["multiplier_cut"] = bool(rng.random() < 0.3)
        if op != "ADD":
            rule["precision"] = str(rng.choice(PRECISIONS))
        if op in LAYERS and rng.random() < 0.5:
            rule["accumulator_bits"] = int(rng.integers(18, 31))
            rule["accumulator_saturates"] = bool(rng.random() < 0.5)
        if rng.random() < 0.3:
            rule["clamp"] = str(rng.choice(["symmetric", "symmetric", "none"]))
    return rules


def ratio_of(rule, a, b, c):
    a, b, c = (np.asarray(scale, np.float32) for scale in (a, b, c))
    ratio = {
        "float": lambda: a * b / c,
        "mixed": lambda: (a * b).astype(np.float64) / c,
        "double": lambda: a.astype(np.float64) * b / c,
        "float-weights-first": lambda: a * (b / c),
        "float-input-first": lambda: a / c * b,
        "float-reciprocal": lambda: a * b * (np.float32(1) / c),
    }[rule.get("precision", "double")]()
    return np.asarray(ratio, np.float64)


def split(ratio):
    fraction, shift = np.frexp(ratio)
    multiplier = np.floor(fraction * 2.0**31 + 0.5).astype(np.int64)
    overflows = multiplier == 1 << 31
    return np.where(overflows, 1 << 30, multiplier), shift.astype(np.int64) + overflows


def divide(x, bits, rounding):
    """x / 2^bits as a whole number."""
    floor, unit = x >> bits, np.int64(1) << bits
    rest = x - (floor << bits)
    beyond, tie = 2 * rest > unit, 2 * rest == unit
    return (
        floor
        + {
            "floor": False,
            "toward-zero": (x < 0) & (rest > 0),
            "half-up": beyond | tie,
            "half-away": beyond | (tie & (x > 0)),
            "half-even": beyond | (tie & (floor % 2 == 1)),
        }[rounding]
    )


def rescale(rule, x, ratio, parts=None):
    rounding = rule.get("rounding", "double")
    if rounding in FLOAT_ROUNDINGS:
        real = np.float64 if rounding.startswith("fp64") else np.float32
        product = (x.astype(real) * np.asarray(ratio).astype(real)).astype(np.float64)
        away = np.sign(product) * np.floor(np.abs(product) + 0.5)
        whole = {"even": np.rint(product), "zero": np.trunc(product), "away": away}
        return whole[rounding[-4:]].astype(np.int64)
    multiplier, shift = parts or split(ratio)
    dropped = 32 - rule.get("multiplier_bits", 32)
    multiplier = divide(multiplier, dropped, "floor" if rule.get("multiplier_cut") else "half-up")
    multiplier = np.where(shift < -31, 0, multiplier << dropped)
    shift = np.maximum(shift, -31)
    if not rounding.startswith("double"):
        return divide(x * multiplier, 31 - shift, rounding)
    shifted = np.clip(x << np.maximum(shift, 0), -(1 << 31), (1 << 31) - 1)
    high = divide(shifted * multiplier, 31, "half-up")
    return divide(high, np.maximum(-shift, 0), "half-away" if rounding == "double" else "half-up")


def wrap(x, bits):
    return (x + (1 << (bits - 1))) % (1 << bits) - (1 << (bits - 1))


def held(values, precision):
    """FP32 values, rounded to fewer bits with ties to even."""
    values = np.asarray(values, np.float32)
    if precision in ("FP32", "FP16"):
        return values.astype(np.float16 if precision == "FP16" else np.float32).astype(np.float32)
    dropped = 16 if precision == "BF16" else 13
    bits = divide(values.view(np.uint32).astype(np.int64), dropped, "half-even") << dropped
    return bits.astype(np.uint32).view(np.float32)


class Operand:
    def __init__(self, stated, values=None):
        self.values, self.shape = values, tuple(stated.shape if stated.shape is not None else ())
        quantization = stated.quantization
        if quantization and quantization.scale is not None:
            self.scales = np.asarray(quantization.scale, np.float32)
            self.scale, self.zero = self.scales[0], int(quantization.zeroPoint[0])

    def centred(self):
        return self.values.astype(np.int64) - self.zero


def to_codes(rule, x, out, options=None):
    if rule.get("clamp") == "none":
        return wrap(x + out.zero, 8).astype(np.int8)
    low, high = -127 if rule.get("clamp") == "symmetric" else -128, 127
    activation = getattr(options, "fusedActivationFunction", 0)
    if activation:
        low = max(low, out.zero)
    if activation == schema.ActivationFunctionType.RELU6:
        high = min(high, out.zero + math.floor(np.float32(6) / out.scale + 0.5))
    return np.clip(x + out.zero, low, high).astype(np.int8)


def windows(x, kernel, options, out_shape):
    """The padded input under each tap."""
    strides = options.strideH, options.strideW
    pads = [
        max((out_shape[1 + i] - 1) * strides[i] + kernel[i] - x.shape[1 + i], 0) for i in range(2)
    ]
    x = np.pad(x, [(0, 0), *((pad // 2, pad - pad // 2) for pad in pads), (0, 0)])
    for row, column in np.ndindex(*kernel):
        moved = x[:, row :: strides[0], column :: strides[1]]
        yield row, column, moved[:, : out_shape[1], : out_shape[2]]


def sum_products(op, x, w, options, out_shape, add):
    """`add` takes the running sum, and the inputs and weights of some terms, by output channel."""
    total = np.zeros(out_shape)
    if op == "FULLY_CONNECTED":
        return add(total, x.reshape(*out_shape[:-1], -1), w)
    for row, column, under in windows(x, w.shape[1:3], options, out_shape):
        if op == "CONV_2D":
            total = add(total, under, w[:, row, column])
        else:
            spread = np.repeat(under, w.shape[3] // x.shape[3], axis=3)
            total = add(total, spread * w[0, row, column], None)
    return total


def add_exactly(total, x, w):
    return total + (x if w is None else x @ w.T)


def float_layer(op, rule, inputs, out, options):
    def add_one_by_one(total, x, w):
        """From the last term to the first, which is not opserve's order."""
        terms = [x] if w is None else [x[..., [k]] * w[:, k] for k in range(w.shape[1])][::-1]
        for term in terms:
            total = held(total + term, rule.get("sums", "FP32"))
        return total

    x, w = (held(t.values, rule.get("operands", "FP32")).astype(np.float64) for t in inputs[:2])
    total = sum_products(op, x, w, options, out.shape, add_one_by_one)
    return held(total + (inputs[2].values if inputs[2:] else 0), rule.get("results", "FP32"))


def layer(op, rule, inputs, out, options):
    x, w = inputs[:2]
    if x.values.dtype == np.float32:
        return float_layer(op, rule, inputs, out, options)
    reals = (t.centred().astype(np.float64) for t in (x, w))
    total = sum_products(op, *reals, options, out.shape, add_exactly).astype(np.int64)
    total = wrap(total + (inputs[2].values if inputs[2:] else 0), 32)
    bits = rule.get("accumulator_bits", 32)
    saturated = np.clip(total, -(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    total = saturated if rule.get("accumulator_saturates") else wrap(total, bits)
    ratio = ratio_of(rule, x.scale, w.scales, out.scale)
    return to_codes(rule, rescale(rule, total, ratio), out, options)


def add(rule, inputs, out, options):
    common = 2 * float(max(t.scale for t in inputs))
    total = sum(rescale(rule, t.centred() << 20, float(t.scale) / common) for t in inputs)
    return to_codes(rule, rescale(rule, total, common / float(out.scale) / 2**20), out, options)


def mean(rule, inputs, out, options):
    x, axes = inputs[0], tuple({axis % len(inputs[0].shape) for axis in inputs[1].values.flat})
    count = math.prod(int(x.shape[axis]) for axis in axes)
    multiplier, shift = split(ratio_of(rule, x.scale, 1, out.scale))
    room = count.bit_length() - 1
    parts = (multiplier << room) // count, shift - room
    ratio = np.ldexp(float(parts[0]), int(parts[1]) - 31)
    return to_codes(rule, rescale(rule, x.centred().sum(axes), ratio, parts), out).reshape(
        out.shape
    )


def logistic(rule, inputs, out, options):
    """A few straight pieces, as in small hardware. No runtime has this."""
    knots = np.linspace(-8, 8, rule.get("knots", 17))
    curve = np.interp(inputs[0].centred() * float(inputs[0].scale), knots, 1 / (1 + np.exp(-knots)))
    return to_codes({}, np.rint(curve / out.scale).astype(np.int64), out)


def pad(rule, inputs, out, options):
    return np.pad(inputs[0].values, inputs[1].values, constant_values=out.zero)


KERNELS = {
    "ADD": add,
    "MEAN": mean,
    "LOGISTIC": logistic,
    "PAD": pad,
    "TRANSPOSE": lambda rule, inputs, out, options: inputs[0].values.transpose(inputs[1].values),
    "RESHAPE": lambda rule, inputs, out, options: inputs[0].values.reshape(out.shape),
}


class Device:
    """A runner for opserve's Python package."""

    def __init__(self, rules):
        self.rules = rules

    def __call__(self, path, inputs):
        model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
        graph = model.subgraphs[0]
        codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
        if lacking := {NAMES[code] for code in codes} - {*LAYERS, *KERNELS}:
            raise NotImplementedError(f"no kernel for {min(lacking)}")
        tensors = [Operand(stated) for stated in graph.tensors]
        for t, stated in zip(tensors, graph.tensors, strict=True):
            if (data := model.buffers[stated.buffer].data) is not None and len(data):
                t.values = np.frombuffer(bytes(data), DTYPES[stated.type]).reshape(t.shape)
        for index, values in zip(graph.inputs, inputs.values(), strict=True):
            tensors[index].values = values
        for node in graph.operators:
            op, out = NAMES[codes[node.opcodeIndex]], tensors[node.outputs[0]]
            given = self.rules.get(op, {}), [tensors[i] for i in node.inputs if i >= 0], out
            kernel = KERNELS.get(op, lambda *arguments, op=op: layer(op, *arguments))
            out.values = kernel(*given, node.builtinOptions)
        return [tensors[index].values for index in graph.outputs]
