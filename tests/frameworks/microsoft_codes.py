#!/usr/bin/env -S bash -c 'exec "$("$(dirname "$0")/../support/venv" onnx)/bin/python" "$0" "$@"'
"""Gives onnxruntime's QLinear operators every code, or every pair of codes, under random scales.

The order of two FP32 steps shows in one result of a million, which `run microsoft` would miss.
An argument sets how many scales each operator gets.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from program import OPSERVE

ONNX_TYPES = {np.int8: 3, np.uint8: 2}


def operand_shapes(codes):
    """Both vary along the last axis; only B does; only A does."""
    column, row = codes.reshape(-1, 1), codes.reshape(1, -1)
    return [np.broadcast_arrays(column, row), (column, row), (row, column)]


def subjects(codes, random):
    """Each is an operator, its tensors of codes, its attributes, and about its output's scale."""
    rows = random.choice(codes, (512, 24))
    image = random.choice(codes, (1, 16, 24, 24))
    for pair in operand_shapes(codes):
        yield "QLinearAdd", pair, {}, 0.1
    yield "QLinearMul", operand_shapes(codes)[1], {}, 0.2
    yield "QLinearSigmoid", [codes], {}, 0.004
    yield "QLinearLeakyRelu", [codes], {"alpha": 0.1}, 0.03
    yield "QLinearSoftmax", [rows.reshape(-1, 3)], {"opset": 13}, 0.002
    yield "QLinearSoftmax", [rows], {"opset": 13}, 0.002
    yield "QLinearAveragePool", [image], {"kernel_shape": [2, 3]}, 0.05
    yield "QLinearGlobalAveragePool", [rows.reshape(1, -1, 2, 3)], {}, 0.05


def make_model(op, operands, attributes, output_scale, count, random):
    """`count` nodes side by side. Half have scales of two digits, which make near ties."""
    dtype = operands[0].dtype.type
    nodes, constants = [], []
    for n in range(count):
        inputs = []
        for k, typical in enumerate([*[0.05] * len(operands), output_scale]):
            scale = typical * random.uniform(0.5, 2)
            zero_point = np.iinfo(dtype).min + random.integers(64, 192)
            constants += [
                numpy_helper.from_array(
                    np.array(f"{scale:.{2 if n % 2 else 9}g}", "f"), f"s{n}.{k}"
                ),
                numpy_helper.from_array(np.array(zero_point, dtype), f"z{n}.{k}"),
            ]
            inputs += [f"x{k}"] * (k < len(operands)) + [f"s{n}.{k}", f"z{n}.{k}"]
        nodes.append(helper.make_node(op, inputs, [f"y{n}"], domain="com.microsoft", **attributes))
    kind = ONNX_TYPES[dtype]
    graph = helper.make_graph(
        nodes,
        op,
        [helper.make_tensor_value_info(f"x{k}", kind, x.shape) for k, x in enumerate(operands)],
        [helper.make_tensor_value_info(f"y{n}", kind, None) for n in range(count)],
        constants,
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def count_differences(model, operands):
    feeds = {f"x{k}": np.ascontiguousarray(x) for k, x in enumerate(operands)}
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    theirs = onnxruntime.InferenceSession(model, options).run(None, feeds)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.onnx").write_bytes(model)
        np.savez(Path(folder, "in.npz"), **feeds)
        command = [OPSERVE, "run", "model.onnx", "in.npz", "-o", "out.npz"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with np.load(Path(folder, "out.npz")) as ours:
            wrong = sum(np.count_nonzero(ours[f"y{n}"] != y) for n, y in enumerate(theirs))
    return wrong, sum(y.size for y in theirs)


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    random, failures = np.random.default_rng(1), 0
    for dtype in ONNX_TYPES:
        codes = np.arange(256, dtype=np.uint8).view(dtype)
        for op, operands, attributes, output_scale in subjects(codes, random):
            model = make_model(op, operands, attributes, output_scale, count, random)
            wrong, total = count_differences(model, operands)
            print(
                f"{'FAIL' if wrong else 'ok':4} {op:26} {codes.dtype!s:6} {wrong} of {total} differ"
            )
            failures += wrong > 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
