import statistics
from contextlib import ExitStack

import numpy as np
from kernels import checked_kernel, onnxruntime_peer, tensor, tflite_peer
from measure import Row, alternate, wanted

TITLE = "Elementwise kernels"
METHOD = (
    "One thread executes a prepared plan. Where onnxruntime and LiteRT both have the operator, "
    "both run, and the faster one stands against opserve's operator of the same dialect. Each "
    "side's time for one element is subtracted, so Python's cost of a call does not count. The "
    "size is the widest tensor's, and GB/s counts the bytes read and written. FP32 unless named. "
    "opserve gives the reference kernels' codes, from which XNNPACK's may be a step away."
)
ENVIRONMENT = "kernel-peers"
SIZES = [("128 KiB", 128 << 10, 1), ("64 MiB", 64 << 20, 1)]
CHANNELS = 32

random = np.random.default_rng(1)


def quantization(datatype, scale):
    zero_point = {"int8": -9, "uint8": 119, "int16": 0}[datatype]
    return {"scale": scale / (256 if datatype == "int16" else 1), "zero_point": zero_point}


def codes(datatype, count, scale):
    limits = np.iinfo(datatype)
    values = random.integers(limits.min, limits.max, count, datatype, endpoint=True)
    return tensor(values, quantization=quantization(datatype, scale))


def case(op, *inputs, output=None, **attributes):
    tensors = [given if isinstance(given, dict) else tensor(np.asarray(given)) for given in inputs]
    made = {"op": op, "attributes": attributes, "inputs": tensors}
    return made | {"outputs": [output]} if output else made


def coded_output(datatype, scale):
    return {"datatype": datatype, "quantization": quantization(datatype, scale)}


def float_workloads(size):
    """By row name, the same work in each dialect that has it."""
    x, y = random.standard_normal((2, max(size // 4, 1)), np.float32)
    channels = random.standard_normal(min(CHANNELS, x.size), np.float32)
    last, first = x.reshape(-1, channels.size), x.reshape(channels.size, -1)
    step, zero_point = np.float32(0.0371), np.int8(-9)
    whole = codes("int8", x.size, float(step))

    def both(onnx, tflite, *inputs, **attributes):
        return [case(op, *inputs, **attributes) for op in (f"onnx.{onnx}", f"tflite.{tflite}")]

    return {
        "Add": both("Add", "ADD", x, y),
        "Sub, per channel, channels last": both("Sub", "SUB", last, channels),
        "Sub, per channel, channels first": both("Sub", "SUB", first, channels[:, None]),
        "Mul by a scalar": both("Mul", "MUL", x, step),
        "Div": both("Div", "DIV", x, abs(y) + 1),
        "Max": both("Max", "MAXIMUM", x, y),
        "Squared difference": [case("tflite.SQUARED_DIFFERENCE", x, y)],
        "Abs": both("Abs", "ABS", x),
        "Sqrt": both("Sqrt", "SQRT", abs(x)),
        "Relu": both("Relu", "RELU", x),
        "Relu6": [case("onnx.Clip", x, np.float32(0), np.float32(6)), case("tflite.RELU6", x)],
        "LeakyRelu": both("LeakyRelu", "LEAKY_RELU", x, alpha=0.2),
        "HardSwish": both("HardSwish", "HARD_SWISH", x),
        "Quantize to INT8": [
            case("onnx.QuantizeLinear", x, step, zero_point),
            case("tflite.QUANTIZE", x, output=coded_output("int8", float(step))),
        ],
        "Dequantize from INT8": [
            case("onnx.DequantizeLinear", whole["data"], step, zero_point),
            case("tflite.DEQUANTIZE", whole, output={"datatype": "float32"}),
        ],
        "PRelu": [case("onnx.PRelu", first, channels[:, None])],
        "Sum of three": [case("onnx.Sum", x, y, x)],
        "Round": [case("onnx.Round", x)],
        "HardSigmoid": [case("onnx.HardSigmoid", x)],
        "Less": [case("onnx.Less", x, y)],
        "Where": [case("onnx.Where", x < y, x, y)],
        "Cast to FP16": [case("onnx.Cast", x, to="FLOAT16")],
    }


# Operator, datatype, input count and the output's scale.
QUANTIZED = [
    ("ADD", "int8", 2, 0.0731),
    ("SUB", "uint8", 2, 0.0731),
    ("MUL", "int8", 2, 0.1913),
    ("LEAKY_RELU", "int8", 1, 0.0371),
    ("LOGISTIC", "int8", 1, 1 / 256),
    ("QUANTIZE", "int8", 1, 0.0371),
    ("HARD_SWISH", "int8", 1, 0.0371),
    ("PRELU", "int8", 2, 0.0731),
    ("ADD", "int16", 2, 0.0731),
    ("MUL", "int16", 2, 0.1913),
    ("TANH", "int16", 1, 1 / 128),
]


def workloads(size):
    yield from float_workloads(size).items()
    for op, datatype, operands, scale in QUANTIZED:
        count = max(size // np.dtype(datatype).itemsize, 1)
        inputs = [codes(datatype, count, own) for own in (0.0473, 0.0319)[:operands]]
        attributes = {"alpha": 0.2} if op == "LEAKY_RELU" else {}
        made = case(f"tflite.{op}", *inputs, output=coded_output(datatype, scale), **attributes)
        yield f"{op} {datatype.upper()}", [made]


def timings(cases):
    """For each case: the peer's name, the bytes moved, and both sides' seconds."""
    with ExitStack() as stack:
        contenders, labels = [], []
        for given in cases:
            make_peer = onnxruntime_peer if given["op"].startswith("onnx") else tflite_peer
            peer, expected, name = make_peer(given)
            bounds = (1e-6, 1e-6) if expected.dtype.kind == "f" else (0, 1)
            contenders += [stack.enter_context(checked_kernel(given, expected, *bounds)), peer]
            labels.append((name, expected.nbytes + sum(t["data"].nbytes for t in given["inputs"])))
        seconds = alternate(*contenders)
    return [(*label, *seconds[2 * i : 2 * i + 2]) for i, label in enumerate(labels)]


def rates(cases, tiny_cases):
    """For each case: the peer's name, opserve's GB/s and the peer's."""
    for (name, moved, *sides), (_, _, *calls) in zip(
        timings(cases), timings(tiny_cases), strict=True
    ):
        net = (np.array(side) - min(call) for side, call in zip(sides, calls, strict=True))
        yield name, *(list(moved / 1e9 / seconds) for seconds in net)


def rows():
    tiny = dict(workloads(1))
    for label, size, target in SIZES:
        for work, cases in workloads(size):
            if not wanted(name := f"{work}, {label}"):
                continue
            measured = list(rates(cases, tiny[work]))
            peer_name, ours, peer = max(measured, key=lambda rate: statistics.median(rate[2]))
            has_xnnpack = any("XNNPACK" in rate[0] for rate in measured)
            group = f"{label}, {'what XNNPACK has' if has_xnnpack else 'the others'}"
            yield Row(name, "GB/s", ours, peer_name, peer, target, group=group)
