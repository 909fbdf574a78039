import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from footprint import memory_row
from kernels import tensor
from measure import ROOT, Row, wanted
from model_files import ONNX_MODELS, case_for, tflite_model
from onnx import TensorProto, helper

TITLE = "Memory"
METHOD = (
    "A server's peak resident memory while it answers three requests, beyond an idle server's and "
    "the live tensors. For the large model it is the whole peak of `opserve run`."
)
ENVIRONMENT = "kernel-peers"
WIDTH, LAYERS = 4096, 33


def write_large_model(folder, x):
    """A chain of MatMuls with 2.2 GB of external weights. Gives its output for `x`."""
    random, nodes, weights = np.random.default_rng(1), [], []
    with open(folder / "weights", "wb") as file:
        for i in range(LAYERS):
            # A permutation with signs, so that every sum is exact.
            matrix = np.zeros((WIDTH, WIDTH), np.float32)
            matrix[random.permutation(WIDTH), np.arange(WIDTH)] = random.choice([-1, 1], WIDTH)
            stored = TensorProto(name=f"w{i}", data_type=TensorProto.FLOAT, dims=matrix.shape)
            stored.data_location = TensorProto.EXTERNAL
            stored.external_data.add(key="location", value="weights")
            stored.external_data.add(key="offset", value=str(file.tell()))
            matrix.tofile(file)
            weights.append(stored)
            nodes.append(helper.make_node("MatMul", [f"t{i}", f"w{i}"], [f"t{i + 1}"]))
            x = x @ matrix
    first, last = (
        helper.make_tensor_value_info(f"t{i}", TensorProto.FLOAT, [1, WIDTH]) for i in (0, LAYERS)
    )
    graph = helper.make_graph(nodes, "large", [first], [last], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "large.onnx")
    return x


def large_model_row(name):
    x = np.arange(WIDTH, dtype=np.float32)[None]
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        expected = write_large_model(folder, x)
        np.save(folder / "x.npy", x)
        words = ["run", "large.onnx", "t0=x.npy", "-o", "y.npy", "--max-request-memory", "3G"]
        process = subprocess.Popen([ROOT / "build/opserve", *words], cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0 and np.array_equal(np.load(folder / "y.npy"), expected)
        ratio = 1024 * usage.ru_maxrss / (folder / "weights").stat().st_size
    return Row(name, "times the file", [ratio], target=2.2, lower_is_better=True)


def rows():
    if wanted(name := "INT8 MobileNetV2") and (found := tflite_model(name)):
        path, x = found
        for flags in ([], ["--map-models"]):
            yield memory_row(name, path, {"inputs": [tensor(x)]}, *flags)
    for name in ("MiniLM", "ResNet-18"):
        if wanted(name):
            path, inputs = ONNX_MODELS[name]()
            yield memory_row(name, path, case_for(inputs))
    if wanted(name := "An ONNX model with 2.2 GB of external data"):
        yield large_model_row(name)
