""".tflite files with what few models have: sparse and block-wise weights, custom options, variable
tensors, strings and signatures."""

import struct
import tempfile
from pathlib import Path

import numpy as np
from harness import ROOT, cli

FP32, FP16, INT8, INT4 = 0, 1, 9, 17
FULLY_CONNECTED, DENSIFY = 9, 124


def place(out, value):
    """Appends a table (a dict by field), a list of tables, an array or a text. Gives its offset."""
    out += bytes(-len(out) % 4)
    if isinstance(value, dict):
        fields = max(value, default=-1) + 1
        slots = [4 + 4 * sorted(value).index(f) if f in value else 0 for f in range(fields)]
        layout = len(out)
        out += struct.pack(f"<{fields + 2}H", 2 * fields + 4, 4 * len(value) + 4, *slots)
        out += bytes(-len(out) % 4)
        start, items = len(out), [value[field] for field in sorted(value)]
        out += struct.pack("<i", start - layout)
    elif isinstance(value, list):
        start, items = len(out), value
        out += struct.pack("<I", len(value))
    else:
        start, array = len(out), np.frombuffer(value, "u1") if isinstance(value, bytes) else value
        out += struct.pack("<I", array.size) + array.tobytes() + b"\0"
        return start
    out += b"".join(struct.pack("<i", item if isinstance(item, int) else 0) for item in items)
    for at, item in zip(range(start + 4, len(out), 4), items, strict=True):
        if not isinstance(item, int):
            struct.pack_into("<I", out, at, place(out, item) - at)
    return start


def model(tensors, buffers, nodes):
    """Tensor 0 is the input, and the last the output. A node is its code, inputs and outputs."""
    operators = [{0: i, 1: np.int32(a), 2: np.int32(b)} for i, (_, a, b) in enumerate(nodes)]
    graph = {0: tensors, 1: np.int32([0]), 2: np.int32([len(tensors) - 1]), 3: operators}
    codes = [{0: code, 3: code} for code, _, _ in nodes]
    root = {0: 3, 1: codes, 2: [graph], 4: [{}, *({0: data} for data in buffers)]}
    out = bytearray(b"\0\0\0\0TFL3")
    struct.pack_into("<I", out, 0, place(out, root))
    return bytes(out)


def tensor(name, shape, datatype=FP32, buffer=0):
    return {0: np.int32(shape), 1: datatype, 2: buffer, 3: name.encode()}


def sparse_weights():
    """Two rows of two blocks of [1, 2], of which three are stored."""
    listed = {0: 1, 2: 3, 3: {0: np.uint8([0, 1, 3])}, 4: 2, 5: {0: np.uint16([1, 0, 1])}}
    sparsity = {0: np.int32([0, 1, 2]), 1: np.int32([1]), 2: [{1: 2}, listed, {1: 2}]}
    stored = tensor("stored", [2, 4], buffer=1) | {6: sparsity}
    tensors = [tensor("x", [1, 4]), stored, tensor("w", [2, 4]), tensor("y", [1, 2])]
    nodes = [(DENSIFY, [1], [2]), (FULLY_CONNECTED, [0, 2], [3])]
    return model(tensors, [np.arange(6, dtype="f4").tobytes()], nodes)


def narrow_weights(quantization):
    weights = tensor("w", [2, 64], INT4, buffer=1) | {4: quantization}
    scales = tensor("scales", [2, 2], FP16, buffer=2)
    tensors = [tensor("x", [1, 64]), weights, scales, tensor("y", [1, 2])]
    buffers = [bytes(range(64)), np.float16([0.5, 1, 2, 0.25]).tobytes()]
    return model(tensors, buffers, [(FULLY_CONNECTED, [0, 1], [3])])


def generated(op, *flags):
    with tempfile.TemporaryDirectory() as folder:
        done = cli("cases", op, *flags, "--count", 1, "--format", "model", "-o", folder)
        assert done.returncode == 0, done.stderr
        return min(Path(folder).glob("*/model.*")).read_bytes()


def seeds_model():
    yield sparse_weights()
    yield narrow_weights({2: np.float32([0.5, 0.25]), 3: np.int64([0, 0])})
    yield narrow_weights({4: 2, 5: {0: 2, 1: -1, 2: 32}})
    for op in (
        "TFLite_Detection_PostProcess",
        "SignalFramer",
        "SVDF",
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
    ):
        yield generated(f"tflite.{op}")
    yield generated("tflite.GATHER", "--datatype", "BYTES")
    stateful = ROOT / "tests" / "models" / "stateful"
    for name in "accumulate", "nest", "count_calls", "inside/signatures":
        yield (stateful / f"{name}.tflite").read_bytes()
