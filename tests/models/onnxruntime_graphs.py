"""Small ONNX models, each of which one of onnxruntime's default rewrites changes."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from scattered import scattered

GRAPHS = {}


def graph(*variants):
    """Registers a function that fills a Builder, once for each of its arguments."""

    def register(fill):
        for variant in variants or [None]:
            name = fill.__name__ + ("" if variant is None else f"-{variant}")
            GRAPHS[name] = fill if variant is None else lambda b, v=variant: fill(b, v)

    return register


class Builder:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.constants, self.inputs = [], [], {}

    def input(self, *shape, dtype=np.float32):
        name = f"x{len(self.inputs)}"
        self.inputs[name] = scattered(len(self.inputs), shape, dtype)
        return name

    def constant(self, values):
        if isinstance(values, str):
            return values
        values = np.float32(values) if isinstance(values, float) else np.asarray(values)
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def floats(self, *shape, low=-1.0):
        return self.random.uniform(low, 1, shape).astype(np.float32)

    def op(self, op, *inputs, **attributes):
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, map(self.constant, inputs), [name], **attributes))
        return name

    def pair(self, x, scale, codes="uint8", zero_point=None):
        middle = np.iinfo(codes).min + 125 if zero_point is None else zero_point
        grid = self.constant(float(scale)), self.constant(np.array(middle, codes))
        return self.op("DequantizeLinear", self.op("QuantizeLinear", x, *grid), *grid)

    def weights(self, *shape, scale=2**-7, axis=0, codes="int8"):
        """Dequantized, with a scale for each index on `axis`."""
        limits = np.iinfo(codes)
        values = self.random.integers(limits.min + 1, limits.max, shape, codes, endpoint=True)
        scales = np.full(shape[axis], scale, np.float32)
        zero_points = np.full(shape[axis], limits.min + 128, codes)
        return self.op("DequantizeLinear", values, scales, zero_points, axis=axis)

    def bias(self, count, scale):
        values = self.random.integers(-2000, 2000, count, np.int32)
        return self.op("DequantizeLinear", values, float(scale))

    def model(self, outputs):
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in self.inputs.items()
        ]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        whole = helper.make_graph(self.nodes, "g", declared, results, self.constants)
        opsets = [helper.make_opsetid("", 21)]
        return helper.make_model(whole, opset_imports=opsets, ir_version=10)


def build(name, seed=1):
    """The model, and inputs for it."""
    b = Builder(seed)
    outputs = GRAPHS[name](b)
    return b.model([outputs] if isinstance(outputs, str) else outputs), b.inputs


# Under these scales, which are no powers of two, many sums land on a tie but for their rounding.
STEP, WEIGHT_STEP = 0.02, 0.01
COARSE = STEP * WEIGHT_STEP * 400
CODES = "uint8", "int8"


def layer(b, x, channels=8, **attributes):
    depth = 1 if "group" in attributes else channels
    weights = b.weights(channels, depth, 3, 3, scale=WEIGHT_STEP)
    return b.op("Conv", x, weights, b.bias(channels, STEP * WEIGHT_STEP), **attributes)


def image(b, codes="uint8"):
    return b.pair(b.input(1, 8, 26, 26), STEP, codes)


@graph(*CODES)
def convolution(b, codes):
    return b.pair(layer(b, image(b, codes), pads=[1] * 4), COARSE, codes)


@graph(*CODES)
def depthwise_with_relu(b, codes):
    y = b.op("Relu", layer(b, image(b, codes), group=8))
    return b.pair(y, COARSE / 10, codes, np.iinfo(codes).min)


@graph(*CODES)
def branch(b, codes):
    """On x86-64, INT8 layers next to a tensor with two readers stay in floats."""
    x = image(b, codes)
    first, second = layer(b, x), layer(b, x, group=8)
    total = b.op("Add", b.pair(first, COARSE, codes), b.pair(second, COARSE / 2, codes))
    return b.pair(total, COARSE, codes)


@graph()
def float_weights_and_bias(b):
    return b.pair(b.op("Conv", image(b), b.floats(8, 8, 3, 3), b.floats(8)), COARSE)


@graph()
def moves_around_a_layer(b):
    x = b.op("Transpose", b.pair(b.input(1, 26, 26, 8), STEP), perm=[0, 3, 1, 2])
    return b.pair(b.op("Reshape", layer(b, x), [8, -1]), COARSE)


@graph()
def quantizer_for_each_reader(b):
    y = layer(b, image(b))
    grid = b.constant(COARSE), b.constant(np.uint8(120))
    copies = [b.op("DequantizeLinear", b.op("QuantizeLinear", y, *grid), *grid) for _ in range(2)]
    return [b.op("Neg", copies[0]), b.op("Abs", copies[1])]


@graph(*CODES)
def two_pairs(b, codes):
    return b.pair(b.pair(b.input(500), 0.013, codes), STEP, codes, np.iinfo(codes).min + 60)


@graph("Add", "Mul", "Concat")
def two_operands(b, op):
    x, y = b.pair(b.input(40, 100), STEP), b.pair(b.input(40, 100), STEP * 1.5, zero_point=100)
    return b.pair(b.op(op, x, y, **{"axis": 0} if op == "Concat" else {}), STEP * 2, zero_point=7)


@graph("AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax")
def one_operand(b, op):
    attributes = {"AveragePool": {"kernel_shape": [2, 2]}, "LeakyRelu": {"alpha": 0.1}}
    y = b.op(op, b.pair(b.input(4, 200, 2, 3), STEP), **attributes.get(op, {}))
    return b.pair(y, 1 / 255, zero_point=0) if op[0] == "S" else b.pair(y, STEP)


@graph("MatMul", "Gemm", "MatMul to floats", "Gemm to floats", "MatMul and Add")
def matrices(b, kind):
    x, weights = b.pair(b.input(90, 40), STEP), b.weights(40, 70, scale=WEIGHT_STEP, axis=1)
    if kind.startswith("Gemm"):
        y = b.op("Gemm", x, weights, b.bias(70, STEP * WEIGHT_STEP))
    else:
        y = b.op("MatMul", x, weights)
    y = b.op("Add", y, b.floats(70)) if kind.endswith("Add") else y
    return y if kind.endswith("floats") else b.pair(y, COARSE)


@graph()
def dynamic_product(b):
    quantize = helper.make_node("DynamicQuantizeLinear", [b.input(2, 9, 40)], ["q", "s", "z"])
    b.nodes.append(quantize)
    weights = b.random.integers(-127, 128, (40, 24), np.int8)
    sums = b.op("Cast", b.op("MatMulInteger", "q", weights, "z"), to=TensorProto.FLOAT)
    return b.op("Add", b.op("Mul", sums, b.op("Mul", "s", WEIGHT_STEP)), b.floats(24))


@graph(3, 16, 40)
def folded_convolution(b, channels):
    y = b.op("Conv", b.input(1, channels, 9, 9), b.floats(8, channels, 3, 3), pads=[1] * 4)
    y = b.op("BatchNormalization", y, *(b.floats(8, low=0.2) for _ in range(4)))
    return b.op("Add", b.op("Mul", y, b.floats(8, 1, 1)), b.floats(1, 8, 1, 1))


@graph((1, 7, 1, 1), (1, 150, 1, 1), (1, 300, 3, 3), (2, 20, 12, 12))
def float_layers_of_fed_weights(b, shape):
    x, channels = b.input(*shape), shape[1]
    return [
        b.op("Conv", x, b.input(7, channels, 1, 1), b.input(7)),
        b.op("Conv", x, b.input(7, channels, 3, 3), pads=[1] * 4),
        b.op("Conv", x, b.input(channels, 1, 3, 3), pads=[1] * 4, group=channels),
    ]


@graph(20, 300)
def transposed_convolution(b, channels):
    x, shape = b.input(1, channels, 3, 4), (channels, 3, 3, 3)
    weights = b.input(*shape), b.floats(*shape)
    return [b.op("ConvTranspose", x, w, b.floats(3), strides=[2, 2]) for w in weights]


@graph(1, 5)
def float_products(b, rows):
    x = b.input(rows, 300)
    return [
        b.op("Add", b.op("MatMul", x, b.floats(300, 70)), b.floats(70)),
        b.op("Div", b.op("MatMul", x, b.input(300, 40)), 3.0),
        b.op("MatMul", x, b.input(300, 1)),
        b.op("MatMul", x, b.input(300, 90)),
        b.op("Gemm", x, b.input(7, 300), b.input(7), transB=1),
    ]


@graph(
    "Erf",
    "Gelu",
    "GlobalAveragePool",
    "HardSigmoid",
    "HardSwish",
    "Reciprocal",
    "Sigmoid",
    "Softmax",
    "Tanh",
)
def float_function(b, op):
    return b.op(op, b.op("Mul", b.input(2, 20, 52), 2.7))


@graph()
def batch_normalization(b):
    parameters = (b.floats(43, low=0.2) for _ in range(4))
    return b.op("BatchNormalization", b.input(2, 43, 5), *parameters)


@graph(3, 6, 13, 384)
def mean_of_rows(b, length):
    return b.op("ReduceMean", b.input(2, 20, length), [-1])


@graph()
def spelled_gelu(b):
    x = b.input(20, 52)
    gate = b.op("Add", b.op("Erf", b.op("Div", x, float(np.sqrt(2)))), 1.0)
    return b.op("Mul", b.op("Mul", x, gate), 0.5)


@graph(5, 64, 100)
def spelled_layer_normalization(b, size):
    x = b.input(2, 6, size)
    centred = b.op("Sub", x, b.op("ReduceMean", x, [-1]))
    variance = b.op("ReduceMean", b.op("Pow", centred, 2.0), [-1])
    normalized = b.op("Div", centred, b.op("Sqrt", b.op("Add", variance, 1e-5)))
    return b.op("Add", b.op("Mul", normalized, b.floats(size)), b.floats(size))


@graph()
def reciprocal_times(b):
    return b.op("Mul", b.op("Div", 1.0, b.input(200)), b.input(200))


@graph("", "Transpose", "Transpose Identity Flatten", "Cast")
def half_chain(b, between):
    """One move between two nodes that run in FP32 does so too, but two do not."""
    y = b.op("Sqrt", b.op("Abs", b.input(20, 30, dtype=np.float16)))
    for op in between.split():
        if op == "Cast":
            return b.op("Neg", b.op("Cast", y, to=TensorProto.FLOAT))
        y = b.op(op, y)
    return b.op("Reciprocal", b.op("Sqrt", b.op("Mul", b.op("Reciprocal", y), np.float16(0.3))))


@graph()
def layer_in_a_branch(b):
    x, outer = b.input(1, 8, 26, 26), len(b.nodes)
    y = b.pair(layer(b, b.pair(x, STEP)), COARSE)
    inner, b.nodes = b.nodes[outer:], b.nodes[:outer]
    result = helper.make_tensor_value_info(y, TensorProto.FLOAT, None)
    taken = helper.make_graph(inner, "taken", [], [result])
    other = onnx.parser.parse_graph(f"other () => (float[] same) {{ same = Identity({x}) }}")
    condition = helper.make_node("Greater", [b.input(), b.constant(-9.0)], ["condition"])
    branches = helper.make_node("If", ["condition"], ["y"], then_branch=taken, else_branch=other)
    b.nodes += [condition, branches]
    return "y"


@graph("SAME_UPPER", "SAME_LOWER")
def long_strides(b, side):
    x, window = b.input(1, 2, 12, 15), {"auto_pad": side, "strides": [4, 5], "kernel_shape": [1, 2]}
    dilated = window | {"kernel_shape": [3, 2], "strides": [1, 2], "dilations": [2, 3]}
    codes = b.pair(b.input(1, 2, 12, 15), STEP)
    return [
        b.op("AveragePool", x, **window),
        b.op("MaxPool", x, **dilated),
        b.op("Conv", x, b.input(3, 2, 1, 2), **window),
        b.pair(b.op("Conv", codes, b.weights(3, 2, 1, 2), **window), STEP),
    ]


@graph("floats", "int16")
def weights_alone(b, activations):
    x = b.input(3, 70) if activations == "floats" else b.pair(b.input(3, 70), 1e-4, "int16", 0)
    return b.op("MatMul", x, b.weights(70, 9, axis=1))
