"""Small models in each format. The ONNX ones are spelt out in protobuf's wire format."""

import numpy as np
from harness import ROOT


def varint(number):
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def constant(name, array):
    datatype = {"float32": 1, "int64": 7}[array.dtype.name]
    return message(*((1, n) for n in array.shape), (2, datatype), (8, name), (9, array.tobytes()))


def attribute(name, value):
    if isinstance(value, str):  # in a function: the caller's attribute of that name
        return message((1, name), (20, 2), (21, value))
    if isinstance(value, list) and isinstance(value[0], str):
        return message((1, name), *((9, item) for item in value), (20, 8))
    if isinstance(value, list):
        return message((1, name), *((8, item) for item in value), (20, 7))
    if isinstance(value, bytes):
        return message((1, name), (6, value), (20, 5))
    if isinstance(value, np.ndarray):
        return message((1, name), (5, constant("", value)), (20, 4))
    return message((1, name), (3, value), (20, 2))


def node(op, inputs, output, **attributes):
    listed = [(5, attribute(*item)) for item in attributes.items()]
    domain, _, op = op.rpartition(".")
    ports = [*((1, name) for name in inputs), *((2, name) for name in output)]
    return 1, message(*ports, (4, op), *listed, (7, domain))


def values(number, names):
    return [(number, message((1, name))) for name in names]


def typed_input(name, *sizes, datatype=1):
    shape = message(*((1, message((1, size))) for size in sizes))
    return 11, message((1, name), (2, message((1, message((1, datatype), (2, shape))))))


def onnx_model():
    axes = [(1, message((2, "n"))), *((1, message((1, size))) for size in (1, 4, 4))]
    x = message((1, "x"), (2, message((1, message((1, 1), (2, message(*axes)))))))
    graph = message(
        node("Conv", "xw", "a", pads=[1, 1, 1, 1], strides=[2, 2]),
        node("Shape", "a", "s", end=1),
        node("Constant", "", "k", value=np.int64([-1])),
        node("Concat", "sk", "t", axis=0),
        node("Reshape", "at", "b"),
        node("MatMul", "bv", "c"),
        node("Softmax", "c", "y", axis=-1),
        (5, constant("w", np.ones((2, 1, 3, 3), np.float32))),
        (5, constant("v", np.ones((8, 3), np.float32))),
        (11, x),
        (12, message((1, "y"))),
    )
    return message((7, graph), (8, message((2, 17))))


def onnx_control_flow():
    """A loop whose body branches, captures a weight, and sizes a tensor by its values."""
    branches = {
        "then_branch": message(node("Add", "aw", "p"), *values(12, "p")),
        "else_branch": message(node("Neg", "a", "q"), *values(12, "q")),
    }
    body = message(
        node("If", "c", "b", **branches),
        node("NonZero", "b", "z"),
        *values(11, "ica"),
        *values(12, "cbz"),
    )
    loop = message(
        *((1, name) for name in ("m", "", "x")),
        (2, "y"),
        (2, "s"),
        (4, "Loop"),
        (5, attribute("body", body)),
    )
    weights = [
        (5, constant("w", np.ones(2, np.float32))),
        (5, constant("m", np.array(3, np.int64))),
    ]
    graph = message((1, loop), *weights, typed_input("x", 2), *values(12, "ys"))
    return message((7, graph), (8, message((2, 17))))


def onnx_scans():
    """A scan from the end, and a sequence that is split, mapped and joined."""
    step = message(
        node("Add", "su", "n"), node("Neg", "n", "o"), *values(11, "su"), *values(12, "no")
    )
    each = message(node("Mul", "ef", "m"), *values(11, "e"), *values(12, "m"))
    backwards = {"scan_input_directions": [1], "scan_output_axes": [1]}
    graph = message(
        node("Scan", "fx", "lz", body=step, num_scan_inputs=1, **backwards),
        node("SplitToSequence", "z", "p", axis=1, keepdims=0),
        node("SequenceMap", "p", "q", body=each),
        node("ConcatFromSequence", "q", "y", axis=0, new_axis=1),
        typed_input("f", 2),
        typed_input("x", 3, 2),
        *values(12, "ly"),
    )
    return message((7, graph), (8, message((2, 17))))


def onnx_functions():
    """One calls another from a branch, and passes an attribute on."""

    def function(name, inputs, nodes, *defaults):
        ports = [*((4, formal) for formal in inputs), (5, "r")]
        body = [(7, encoded) for _, encoded in nodes]
        return 25, message((1, name), *ports, *body, (9, message((2, 17))), (10, "my"), *defaults)

    branches = {
        "then_branch": message(node("my.Inner", "a", "p", along="axis"), *values(12, "p")),
        "else_branch": message(node("my.Inner", "a", "q"), *values(12, "q")),
    }
    inner = function(
        "Inner", "a", [node("Softmax", "a", "r", axis="along")], (11, attribute("along", 0))
    )
    outer = function("Outer", "ac", [node("If", "c", "r", **branches)])
    inputs = typed_input("x", 2, 3), typed_input("c", datatype=9)
    graph = message(node("my.Outer", "xc", "y", axis=1), *inputs, *values(12, "y"))
    return message((7, graph), (8, message((2, 17))), (8, message((1, "my"), (2, 1))), inner, outer)


def onnx_narrow_types():
    """INT4 weights in blocks, FP8 ones stored as integers, and strings as data and as attribute."""
    graph = message(
        node("DequantizeLinear", "ws", "d", axis=0, block_size=2),
        node("Cast", "e", "f", to=1),
        node("MatMul", "xd", "m"),
        node("Add", "mf", "y"),
        node("StringNormalizer", "t", "u", stopwords=["a", "the"]),
        (5, message((1, 4), (1, 2), (2, 22), (8, "w"), (9, bytes([0x1F, 0x72, 0x80, 0x34])))),
        (5, constant("s", np.ones((2, 2), np.float32))),
        (5, message((1, 2), (2, 17), (8, "e"), (5, 56), (5, 200))),
        (5, message((1, 2), (2, 8), (8, "t"), (6, "the"), (6, "end"))),
        typed_input("x", 1, 4),
        *values(12, "yu"),
    )
    return message((7, graph), (8, message((2, 21))))


def seeds_model():
    tflite = (ROOT / "examples" / "models" / "tiny.tflite").read_bytes()
    for model in (tflite, tflite.replace(b"TFL3", b"CIR0")):
        yield from (model, model + b"\0")
    yield from (onnx_model(), onnx_control_flow(), onnx_scans(), onnx_functions())
    yield onnx_narrow_types()


def seeds_two_models():
    """The first model's size in two bytes, and then both."""
    folder = ROOT / "examples" / "conversion"
    names = [("float.tflite", "ported.onnx"), ("sound.onnx", "int8.tflite")]
    pairs = [[(folder / name).read_bytes() for name in pair] for pair in names]
    for a, b in [(onnx_model(),) * 2, (onnx_control_flow(),) * 2, (onnx_scans(),) * 2, *pairs]:
        yield len(a).to_bytes(2, "little") + a + b
