"""Stored cases over real sockets, as JSON and in the binary framing, on each instruction set."""

import json
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from harness import Server, cli, vectors

LENGTH = "Inference-Header-Content-Length"
FOUNDING = ["leaky_relu", "prelu", "add_fusion", "log1p"]
STATUSES = {"data": 400, "malformed": 400, "unknown_op": 404, "too_large": 413}
CASES = [case for name in FOUNDING for case in vectors(f"mindspore/{name}.jsonl")]
CASES += vectors("circle/leaky_relu.jsonl")


@pytest.fixture(
    scope="module", params=["scalar", "avx2", "avx512", "avx512vnni", "neon", "neondot"]
)
def server(request):
    if cli("ops", "--isa", request.param).returncode != 0:
        pytest.skip(f"this machine cannot run {request.param}")
    with Server("--isa", request.param) as running:
        yield running


def numpy_type(datatype):
    return np.dtype(datatype.lower().replace("fp", "float"))


def array(tensor):
    dtype = numpy_type(tensor["datatype"])
    return np.array(tensor["data"], np.float64 if dtype.kind == "f" else dtype).astype(dtype)


def post_binary(server, case):
    inputs, tail = [], b""
    for tensor in case["inputs"]:
        if tensor["datatype"] == "BF16":
            content = array(tensor | {"datatype": "FP32"}).view(np.uint16)[1::2].tobytes()
        else:
            content = array(tensor).tobytes()
        framing = {"data": None, "parameters": {"binary_data_size": len(content)}}
        inputs.append({"shape": np.shape(tensor["data"])} | tensor | framing)
        tail += content
    head = json.dumps(case | {"inputs": inputs, "parameters": {"binary_data_output": True}})
    reply = server.post("/api/v1/run", head.encode() + tail, {LENGTH: len(head)})
    if reply.status != 200:
        return reply.status, reply.json()
    length = int(reply.headers[LENGTH])
    document = json.loads(reply.body[:length])
    [output] = document["outputs"]
    assert output["parameters"]["binary_data_size"] == len(reply.body) - length
    output["data"] = np.frombuffer(reply.body[length:], numpy_type(output["datatype"]))
    return 200, document


def assert_within(got, wanted, ulps, label):
    if got.dtype.kind == "f":
        assert np.array_equal(np.isnan(got), np.isnan(wanted)), label
        got, wanted = (a[~np.isnan(a)].view(f"int{8 * a.itemsize}") for a in (got, wanted))
    assert all(abs(int(a) - int(b)) <= ulps for a, b in zip(got, wanted, strict=True)), label


def assert_answer(case, status, reply):
    if "error" in case:
        code = case["error"]["code"]
        assert (status, reply["code"]) == (STATUSES.get(code, 422), code), case["id"]
        for word in case["error"].get("mentions", []):
            assert re.search(rf"\b{re.escape(word)}\b", reply["error"]), case["id"]
        return
    assert status == 200, reply
    assert (reply["op"], reply["id"]) == (case["op"], case["id"])
    for got, wanted in zip(reply["outputs"], case["outputs"], strict=True):
        for key in ("datatype", "shape", "min_shape", "max_shape", "quantization"):
            assert got.get(key) == wanted.get(key), case["id"]
        assert ("data" in got) == ("data" in wanted)
        if "data" in wanted:
            assert_within(array(got), array(wanted).ravel(), case["tolerance"]["ulp"], case["id"])


def has_data(case):
    return all("data" in tensor for tensor in case["inputs"])


def test_as_json(server):
    assert len(CASES) >= 283
    for case in CASES:
        reply = server.post("/api/v1/run" if has_data(case) else "/api/v1/shapes", case)
        assert_answer(case, reply.status, reply.json())


def test_in_the_binary_framing(server):
    for case in filter(has_data, CASES):
        assert_answer(case, *post_binary(server, case))


def test_fp16_log1p_is_correctly_rounded_on_every_input(server):
    x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        exact = np.log1p(x.astype(np.float64))
        case = {"op": "Log1p", "inputs": [{"datatype": "FP16", "shape": [x.size], "data": x}]}
        _, reply = post_binary(server, case)
    # NumPy narrows a double directly, and no logarithm here lies near enough to a tie to mislead.
    margins = [(exact * (1 + side * 1e-14)).astype(np.float16) for side in (-1, 1)]
    assert np.array_equal(*margins, equal_nan=True)
    assert_within(reply["outputs"][0]["data"], margins[0], 0, "FP16 Log1p")


@pytest.mark.parametrize("datatype", ["INT16", "INT32", "INT64"])
def test_integer_leaky_relu_against_exact_fractions(server, datatype):
    random, limits = np.random.default_rng(1), np.iinfo(numpy_type(datatype))
    for exponent in range(-150, 128, 4):
        slope = float(np.float32(random.uniform(-1, 1) * 2.0**exponent))
        x = [
            limits.min,
            *(-max(1, int(2 ** random.uniform(0, limits.bits - 1))) for _ in range(30)),
        ]
        products = [Fraction(slope) * value for value in x]
        rounded = [math.floor(abs(p) + Fraction(1, 2)) * (1 if p > 0 else -1) for p in products]
        tensor = {"datatype": datatype, "data": x}
        case = {"op": "LeakyRelu", "attributes": {"negative_slope": slope}, "inputs": [tensor]}
        got = server.post("/api/v1/run", case).json()["outputs"][0]["data"]
        assert got == [min(max(value, limits.min), limits.max) for value in rounded], slope


@pytest.mark.parametrize("rows", [64, 4200])
def test_results_large_enough_to_overwrite_their_input(server, rows):
    random = np.random.default_rng(2)
    x, y = (random.standard_normal(shape, np.float32) for shape in [(rows, 1001), (rows, 1)])
    for pair in ([x, y], [y, x], [x, x]):
        inputs = [{"datatype": "FP32", "shape": a.shape, "data": a.ravel()} for a in pair]
        _, reply = post_binary(server, {"op": "AddFusion", "inputs": inputs})
        assert np.array_equal(reply["outputs"][0]["data"], (pair[0] + pair[1]).ravel())
