"""The example model through tritonclient and opserve's own client. examples/README.md tells where
the expected values come from."""

import shutil

import numpy as np
import pytest
import tritonclient.http as triton
from harness import ROOT, Server
from numpy.testing import assert_array_equal
from opserve import Client, Model, Spec
from tritonclient.utils import InferenceServerException

EXAMPLES = ROOT / "examples"
IMAGE = np.load(EXAMPLES / "image.npy")
REFERENCE = dict(np.load(EXAMPLES / "reference.npz"))
DEVICE = dict(np.load(EXAMPLES / "device.npz"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "versioned/3").mkdir(parents=True)
    for name in "tiny.tflite", "versioned/3/model.tflite":
        shutil.copy(EXAMPLES / "models/tiny.tflite", folder / name)
    (folder / "broken.onnx").write_text("no model")
    with Server("--models", folder, "--allow-model-control") as running:
        yield running


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as connected:
        yield connected


def infer(client, model, *wanted, **keywords):
    image = triton.InferInput("image", list(IMAGE.shape), "INT8").set_data_from_numpy(IMAGE)
    outputs = [triton.InferRequestedOutput(name) for name in wanted]
    return client.infer(model, [image], outputs=outputs or None, **keywords)


def test_metadata(client):
    metadata = client.get_model_metadata("versioned", "3")
    assert (metadata["platform"], metadata["versions"]) == ("tflite", ["3"])
    assert metadata["inputs"] == [{"name": "image", "datatype": "INT8", "shape": [-1, 6, 6, 2]}]
    assert client.is_model_ready("PReLU")
    assert not client.is_model_ready("broken") and not client.is_model_ready("versioned", "1")
    index = {entry["name"]: entry for entry in client.get_model_repository_index()}
    assert index["tiny"]["state"] == "READY"
    assert index["broken"]["state"] == "UNAVAILABLE" and index["broken"]["reason"]


def test_outputs_and_inner_tensors(client):
    result = infer(client, "versioned")
    assert_array_equal(result.as_numpy("scores"), REFERENCE["scores"], strict=True)
    assert result.get_response()["parameters"]["scores.scale"] > 0
    for wanted in REFERENCE, "*":
        result = infer(client, "tiny", *wanted)
        for name, array in REFERENCE.items():
            assert_array_equal(result.as_numpy(name), array, strict=True)
    with pytest.raises(InferenceServerException, match="no tensor .scorse"):
        infer(client, "tiny", "scorse")
    assert client.get_inference_statistics("versioned")["model_stats"][0]["inference_count"] == 1


def test_a_raw_request(server):
    headers = {"Inference-Header-Content-Length": "0"}
    reply = server.post("/v2/models/tiny/infer", IMAGE.tobytes(), headers)
    assert reply.status == 200 and reply.body.endswith(REFERENCE["scores"].tobytes())


def test_unload_and_load(client):
    client.unload_model("tiny")
    assert not client.is_model_ready("tiny")
    with pytest.raises(InferenceServerException, match="not ready"):
        infer(client, "tiny")
    with pytest.raises(InferenceServerException, match="folder"):
        client.load_model("tiny", config="{}", files={"file:1/model.onnx": b"bytes"})
    client.load_model("tiny")
    assert_array_equal(infer(client, "tiny").as_numpy("scores"), REFERENCE["scores"])


def test_control_is_off_by_default():
    with Server("--models", EXAMPLES / "models") as server:
        reply = server.post("/v2/repository/models/tiny/unload", b"")
        assert reply.status == 400 and "--allow-model-control" in reply.json()["error"]
        assert server.get("/v2/models/tiny/ready").status == 200


@pytest.mark.parametrize("model", [Model("tiny"), EXAMPLES / "models/tiny.tflite"])
def test_python_client(server, model):
    with Client(server.url) as client:
        assert "tiny" in [entry["name"] for entry in client.models()]
        scores = client.run(model, IMAGE)
        assert_array_equal(scores, REFERENCE["scores"])
        (spec,) = client.shapes(model, image=Spec(IMAGE.shape))
        assert (spec.shape, spec.quantization) == (scores.shape, scores.quantization)
        every = client.run_all(model, image=IMAGE, outputs="*")
        assert all((every[name] == array).all() for name, array in REFERENCE.items())
        client.assert_matches(model, IMAGE, outputs=REFERENCE)

        first = client.compare(model, IMAGE, outputs=DEVICE)["first_mismatch"]
        name = first["tensor"]
        assert (DEVICE[name] != REFERENCE[name]).any()
        assert client.inspect(model)["nodes"][first["node"]]["outputs"] == [name]
        case = client.extract(model, IMAGE, node=first["node"])
        assert_array_equal(client.run(case), REFERENCE[name])
        assert client.extract(model, IMAGE, outputs=DEVICE) == case
        traced = client.trace(model, IMAGE, node=first["node"], index=1)
        assert traced["value"] == REFERENCE[name].flat[1]
