"""The Open Inference Protocol and content codings on the wire. tests/clients has real clients."""

import gzip
import json
import zlib

import numpy as np
import pytest
from forms import FORM_TYPE, assert_refused, form_body
from harness import Server

LENGTH = "Inference-Header-Content-Length"
X = {"name": "x", "datatype": "FP32", "shape": [2], "data": [4, -4]}
CASE = json.dumps(
    {"op": "LeakyRelu", "attributes": {"negative_slope": 0.5}, "inputs": [X]}
).encode()


def infer(server, model, request, headers=None):
    return server.post(f"/v2/models/{model}/infer", request, headers)


def test_reply(server):
    request = {"id": "a", "inputs": [X], "parameters": {"negative_slope": "0.5", "timeout": 9}}
    reply = infer(server, "leaky_relu/versions/1", request)
    assert reply.headers["Content-Type"] == "application/json" and LENGTH not in reply.headers
    assert reply.json() == {
        "model_name": "leaky_relu",
        "model_version": "1",
        "id": "a",
        "outputs": [{"name": "output", "datatype": "FP32", "shape": [2], "data": [4, -2]}],
    }


def test_every_operator_runs_its_example(server):
    for name in [op["name"] for op in server.get("/api/v1/ops").json()["ops"]]:
        case = server.get(f"/api/v1/ops/{name}").json()["example"]
        parameters = {"opset": case.get("opset")} | case.get("attributes", {})
        inputs = [t for t in case["inputs"] if t]
        for t in inputs + case["outputs"]:
            parameters |= {f"{t['name']}.{k}": v for k, v in t.pop("quantization", {}).items()}
        parameters |= {f"{t['name']}.datatype": t["datatype"] for t in case["outputs"]}
        reply = infer(server, name, {"inputs": inputs, "parameters": parameters})
        assert reply.json().get("outputs") == case["outputs"], (name, reply.body)
        advertised = {t["name"] for t in server.get(f"/v2/models/{name}").json()["outputs"]}
        assert case["outputs"][0]["name"] in advertised


def test_outputs_are_chosen_ordered_and_framed_one_by_one(server):
    split = {"name": "split", "datatype": "INT64", "shape": [3], "data": [1, 0, 1]}
    outputs = [
        {"name": "outputs_2"},
        {"name": "outputs_1"},
        {"name": "outputs_0", "parameters": {"binary_data": False}},
    ]
    request = {"inputs": [split, X | {"name": "input"}], "outputs": outputs}
    reply = infer(server, "onnx.Split", request | {"parameters": {"binary_data_output": True}})
    length = int(reply.headers[LENGTH])
    last, empty, first = json.loads(reply.body[:length])["outputs"]
    assert last["parameters"] == {"binary_data_size": 4}
    assert reply.body[length:] == np.float32(-4).tobytes()
    assert (empty["data"], first["data"]) == ([], [4]) and "parameters" not in first


@pytest.mark.parametrize("perm", [[1, 0, 2], "1,0,2"])
def test_lists(server, perm):
    data = X | {"name": "data", "shape": [1, 2, 1]}
    reply = infer(server, "onnx.Transpose", {"inputs": [data], "parameters": {"perm": perm}})
    assert reply.json()["outputs"][0]["shape"] == [2, 1, 1]


@pytest.mark.parametrize(
    ("name", "datatypes"),
    [("tflite.CONV_2D-int8", "INT8 INT8 INT32"), ("onnx.Where-fp16", "BOOL FP16 FP16")],
)
def test_a_pinned_datatype_gives_inputs_that_go_together(server, name, datatypes):
    inputs = server.get(f"/v2/models/{name}").json()["inputs"]
    assert [t["datatype"] for t in inputs] == datatypes.split()


def test_raw_request_with_parameters_in_a_header(server):
    headers = {LENGTH: "0", "Opserve-Parameters": '{"negative_slope": 0.5, "x.shape": "2,1"}'}
    reply = infer(server, "LeakyRelu-fp16", np.float16([4, -4]).tobytes(), headers)
    length = int(reply.headers[LENGTH])
    assert json.loads(reply.body[:length])["outputs"][0]["shape"] == [2, 1]
    assert reply.body[length:] == np.float16([4, -2]).tobytes()
    assert_refused(infer(server, "LeakyRelu", b"abc", {LENGTH: "0"}), "data", "3 bytes")


@pytest.mark.parametrize(
    ("request_", "code", "where"),
    [
        ({"inputs": [X], "attributes": {}}, "malformed", "/attributes"),
        ({"inputs": [X], "parameters": {"slope": 1}}, "attribute", "/parameters/slope"),
        ({"inputs": [X], "parameters": {"op": "Log1p"}}, "malformed", "/parameters/op"),
        ({"inputs": [X], "parameters": []}, "malformed", "/parameters"),
        ({"inputs": [X], "outputs": [{"name": "z"}]}, "input_count", "/outputs"),
        ({"inputs": [X], "id": 1}, "malformed", "/id"),
        ({"inputs": [{"data": [1]}]}, "malformed", "/inputs/0/name"),
        ({"inputs": [X | {"datatype": "COMPLEX128"}]}, "unsupported", "/inputs/0/datatype"),
        ({"inputs": [X | {"shape": [3]}]}, "data", "/inputs/0/data"),
        (
            {"inputs": [X | {"parameters": {"shared_memory_region": "a"}}]},
            "malformed",
            "/inputs/0/parameters/shared_memory_region",
        ),
        ({}, "input_count", "/inputs"),
    ],
)
def test_refusals_are_400(server, request_, code, where):
    reply = infer(server, "LeakyRelu", request_)
    assert (reply.status, reply.json()["code"], reply.json()["where"]) == (400, code, where)


@pytest.mark.parametrize("path", ["Nothing", "PReLU/versions/2", "PReLU-int64", "Nothing/ready"])
def test_unknown_models_are_404(server, path):
    assert server.get(f"/v2/models/{path}").status == 404


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(CASE)),
        ("GZIP", gzip.compress(CASE[:9]) + gzip.compress(CASE[9:])),
        ("deflate", zlib.compress(CASE)),
        ("identity", CASE),
    ],
    ids=["gzip", "two members", "deflate", "identity"],
)
def test_compressed_bodies(server, coding, body):
    reply = server.post("/api/v1/run", body, {"Content-Encoding": coding})
    assert reply.json()["outputs"][0]["data"] == [4, -2]


def test_a_compressed_form(server):
    body = gzip.compress(form_body({"op": "Log1p", "x": np.zeros(99_999, "f4")}))
    headers = {"Content-Encoding": "gzip", "Content-Type": FORM_TYPE}
    assert server.post("/api/v1/run", body, headers).json()["outputs"][0]["data"] == [0] * 99_999


def test_bad_compressed_bodies():
    def post(body, coding="gzip"):
        return server.post("/api/v1/run", body, {"Content-Encoding": coding})

    with Server("--max-body", "1M") as server:
        assert post(gzip.compress(CASE.ljust(1 << 20))).status == 200
        assert_refused(post(gzip.compress(CASE.ljust((1 << 20) + 1))), "too_large", "--max-body")
        whole = gzip.compress(CASE)
        for body in whole[:-1], whole[:20], whole + b"x", whole[:-8] + bytes(8), CASE:
            assert_refused(post(body), "malformed", "inflate")
        assert_refused(post(CASE, "br"), "unsupported", "gzip or deflate")


def test_only_a_reply_that_is_asked_for_is_compressed(server):
    plain = infer(server, "Log1p", {"inputs": [X]}, {"Accept-Encoding": "gzip, deflate"})
    packed = infer(server, "Log1p", {"inputs": [X]}, {"Accept-Encoding": "gzip"})
    assert (
        packed.headers["Content-Encoding"] == "gzip" and gzip.decompress(packed.body) == plain.body
    )
    assert "Content-Encoding" not in infer(server, "Log1p", {}, {"Accept-Encoding": "gzip"}).headers
