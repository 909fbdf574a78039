"""Narrow datatypes, quantized in blocks, as a model's input and output by every route.

The right values come from ONNX's evaluator, and the files from onnx, NumPy and safetensors.
"""

import json

import ml_dtypes
import numpy as np
import onnx
import opserve
import pytest
import safetensors.numpy
from harness import Server, cli
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LENGTH = "Inference-Header-Content-Length"
DTYPES = {
    "INT4": ml_dtypes.int4,
    "UINT4": ml_dtypes.uint4,
    "INT2": ml_dtypes.int2,
    "UINT2": ml_dtypes.uint2,
    "FP8E4M3FN": ml_dtypes.float8_e4m3fn,
    "FP8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "FP8E5M2": ml_dtypes.float8_e5m2,
    "FP8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "FP4E2M1": ml_dtypes.float4_e2m1fn,
}
SHAPE = [3, 5]  # An odd count, and a last block that is short.
each_datatype = pytest.mark.parametrize("name", DTYPES)


def requantizer(name):
    """Dequantizes x in blocks of 2, and quantizes that in blocks of 3."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(DTYPES[name]))
    random = np.random.default_rng(1)
    scales = [random.uniform(0.5, 2, (3, blocks)).astype(np.float32) for blocks in (3, 2)]
    nodes = [
        helper.make_node("DequantizeLinear", ["x", "s0"], ["real"], axis=1, block_size=2),
        helper.make_node(
            "QuantizeLinear", ["real", "s1"], ["y"], axis=1, block_size=3, output_dtype=kind
        ),
    ]
    x, y = (helper.make_tensor_value_info(value, kind, SHAPE) for value in "xy")
    constants = [numpy_helper.from_array(s, f"s{i}") for i, s in enumerate(scales)]
    graph = helper.make_graph(nodes, name, [x], [y], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 25)])


def sample(name):
    """An input, and the output that it should give."""
    limits = (ml_dtypes.iinfo if "INT" in name else ml_dtypes.finfo)(DTYPES[name])
    low, high = max(float(limits.min), -20), min(float(limits.max), 20)
    x = np.linspace(low, high, 15).reshape(SHAPE).astype(np.float32).astype(DTYPES[name])
    [y] = ReferenceEvaluator(requantizer(name)).run(None, {"x": x})
    return x, y


def numbers(array):
    return array.astype(np.float32 if "float" in array.dtype.name else int).ravel().tolist()


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("narrow")
    for name in DTYPES:
        onnx.save(requantizer(name), folder / f"{name}.onnx")
    return folder


@pytest.fixture(scope="module")
def server(models):
    with Server("--models", models) as running:
        yield running


def succeeds(*words):
    done = cli(*words)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout


@each_datatype
def test_numpy_files(name, models, tmp_path):
    x, y = sample(name)
    np.save(tmp_path / "x.npy", x)
    np.savez(tmp_path / "x.npz", x=x)
    succeeds("run", models / f"{name}.onnx", tmp_path / "x.npy", "-o", tmp_path / "y.npy")
    succeeds("run", models / f"{name}.onnx", tmp_path / "x.npz", "-o", tmp_path / "y.npz")
    for got in np.load(tmp_path / "y.npy"), np.load(tmp_path / "y.npz")["y"]:
        assert numbers(got.view(y.dtype)) == numbers(y)


@each_datatype
def test_onnx_test_data(name, models, tmp_path):
    x, y = sample(name)
    onnx.save_tensor(numpy_helper.from_array(x), tmp_path / "input_0.pb")
    succeeds("run", models / f"{name}.onnx", tmp_path, "--format", "pb", "-o", tmp_path / "out")
    got = numpy_helper.to_array(onnx.load_tensor(tmp_path / "out" / "output_0.pb"))
    assert (got.dtype, numbers(got)) == (y.dtype, numbers(y))


@pytest.mark.parametrize("name", [name for name in DTYPES if name.startswith("FP8")])
def test_safetensors(name, models, tmp_path):
    x, y = sample(name)
    safetensors.numpy.save_file({"x": x}, tmp_path / "x.safetensors")
    output = tmp_path / "y.safetensors"
    succeeds("run", models / f"{name}.onnx", tmp_path / "x.safetensors", "-o", output)
    [(_, got)] = safetensors.deserialize(output.read_bytes())
    assert bytes(got["data"]) == y.tobytes()


@each_datatype
@pytest.mark.parametrize("suffix", ["npy", "pb"])
def test_compare_sees_one_wrong_code(name, suffix, models, tmp_path):
    x, y = sample(name)
    wrong = y.copy()
    wrong[0, 0] = y[-1, -1]
    np.save(tmp_path / "x.npy", x)
    for dump, status in (y, 0), (wrong, 1):
        np.save(tmp_path / "y.npy", dump)
        onnx.save_tensor(numpy_helper.from_array(dump, "y"), tmp_path / "y.pb")
        done = cli(
            "compare", models / f"{name}.onnx", tmp_path / "x.npy", f"y={tmp_path}/y.{suffix}"
        )
        assert done.returncode == status, done.stderr + done.stdout


@each_datatype
def test_inference_protocol(name, server):
    x, y = sample(name)
    metadata = server.get(f"/v2/models/{name}").json()
    assert [t["datatype"] for t in metadata["inputs"] + metadata["outputs"]] == [name, name]
    tensor = {"name": "x", "datatype": name, "shape": SHAPE}
    reply = server.post(f"/v2/models/{name}/infer", {"inputs": [tensor | {"data": numbers(x)}]})
    [output] = reply.json()["outputs"]
    assert (output["datatype"], output["data"]) == (name, numbers(y))

    framed = tensor | {"parameters": {"binary_data_size": x.nbytes}}
    head = json.dumps({"inputs": [framed], "parameters": {"binary_data_output": True}}).encode()
    reply = server.post(f"/v2/models/{name}/infer", head + x.tobytes(), {LENGTH: len(head)})
    assert reply.status == 200, reply.body
    assert numbers(np.frombuffer(reply.body[int(reply.headers[LENGTH]) :], y.dtype)) == numbers(y)


@each_datatype
def test_python_client(name, server):
    x, y = sample(name)
    client = opserve.Client(server.url)
    got = client.run(opserve.Model(name), x)
    assert (got.dtype, numbers(got)) == (y.dtype, numbers(y))
    assert numbers(client.run("onnx.Cast", x, to="FLOAT", opset=25)) == numbers(x)


TABLE = np.int8([[1, -2, 3, -8], [7, 0, -1, 5]])
BLOCKS = {"scale": [0.5, 2, 0.25, 4], "zero_point": [0] * 4, "axis": 1, "block_size": 2}
SECOND_ROW = (TABLE * np.repeat(BLOCKS["scale"], 2).reshape(2, 4))[1].tolist()


def test_a_tensor_in_blocks_through_the_inference_protocol(server):
    lookup = {"name": "lookup", "datatype": "INT32", "shape": [1], "data": [1]}
    table = {"name": "value", "datatype": "INT4", "shape": [2, 4], "data": TABLE.tolist()}
    request = {
        "inputs": [lookup, table | {"parameters": BLOCKS}],
        "parameters": {"output.datatype": "FP32"},
    }
    reply = server.post("/v2/models/tflite.EMBEDDING_LOOKUP/infer", request)
    assert reply.status == 200, reply.body
    assert reply.json()["outputs"][0]["data"] == SECOND_ROW


def test_a_tensor_in_blocks_through_the_python_client(server):
    table = opserve.quantized(TABLE.astype(ml_dtypes.int4), **BLOCKS)
    result = opserve.Spec(dtype=np.float32)
    row = opserve.Client(server.url).run(
        "tflite.EMBEDDING_LOOKUP", np.int32([1]), table, outputs=result
    )
    assert row.tolist() == [SECOND_ROW]
