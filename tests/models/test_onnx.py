import json

import numpy as np
import onnx
import onnxruntime
import pytest
import real_models
from forms import post_form
from harness import Server, cli
from onnx import TensorProto, helper, numpy_helper
from safetensors import deserialize


def run_model(path, inputs, folder):
    """The outputs by name, as (shape, bytes); or the refusal."""
    tensors = [
        {"name": name, "datatype": x.dtype.name, "shape": x.shape, "data": plain(x)}
        for name, x in inputs.items()
    ]
    (folder / "case.json").write_text(json.dumps({"inputs": tensors}))
    done = cli("run", path, folder / "case.json", "-o", folder / "out.safetensors")
    if done.returncode != 0:
        assert done.returncode == 2
        return done.stderr
    found = deserialize((folder / "out.safetensors").read_bytes())
    return {name: (tensor["shape"], bytes(tensor["data"])) for name, tensor in found}


def plain(x):
    return (x.astype(np.float32) if x.dtype.name == "bfloat16" else x).ravel().tolist()


def assert_close(got, wanted, rtol, atol, label=""):
    shape, content = got
    assert tuple(shape) == wanted.shape, label
    values = np.frombuffer(content, wanted.dtype).reshape(shape)
    if wanted.dtype.kind in "biu":
        np.testing.assert_array_equal(values, wanted, label)
    else:
        np.testing.assert_allclose(
            np.float64(values), np.float64(wanted), rtol, atol, err_msg=label
        )


@pytest.mark.parametrize(
    "model",
    [lambda: real_models.minilm(3, 11), real_models.resnet18],
    ids=["MiniLM, a padded batch", "ResNet-18"],
)
def test_published_models_agree_with_onnxruntime(model, tmp_path):
    path, inputs = model()
    session = onnxruntime.InferenceSession(path)
    got = run_model(path, inputs, tmp_path)
    assert isinstance(got, dict), got
    for output, wanted in zip(session.get_outputs(), session.run(None, inputs), strict=True):
        assert_close(got[output.name], wanted, 0, 1e-4)


def small_model(nodes, initializers=(), inputs=(("x", TensorProto.FLOAT, ["n"]),)):
    declared = [helper.make_tensor_value_info(*value) for value in inputs]
    result = [helper.make_empty_tensor_value_info("y")]
    graph = helper.make_graph(nodes, "small", declared, result, initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def outcome(model, folder, **inputs):
    (folder / "m.onnx").write_bytes(model.SerializeToString())
    return run_model(folder / "m.onnx", inputs or {"x": np.float32([1, 2])}, folder)


def weights(**changes):
    made = numpy_helper.from_array(np.float32([10, 20]), "w")
    for key, value in changes.items():
        setattr(made, key, value)
    return made


ADD = [helper.make_node("Add", ["x", "w"], ["y"])]
CYCLE = [helper.make_node("Add", ["x", "y"], ["z"]), helper.make_node("Relu", ["z"], ["y"])]
TWICE = [helper.make_node("Relu", ["x"], ["y"]), helper.make_node("Abs", ["x"], ["y"])]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (small_model(CYCLE), ["node 0 (onnx.Add)", "cycle"]),
        (small_model(TWICE), ["node 1 (onnx.Abs)", "already has values"]),
        (small_model(ADD), ["node 0 (onnx.Add)", "'w'"]),
        (small_model(ADD, [weights(raw_data=b"1234567")]), ["node 0", "7 bytes", "takes 8"]),
    ],
)
def test_broken_graphs_are_refused_naming_the_node(model, words, tmp_path):
    refusal = outcome(model, tmp_path)
    assert all(word in refusal for word in [*words, "(model at"]), refusal


def test_a_shape_that_depends_on_values(tmp_path):
    nodes = [helper.make_node("Reshape", ["x", "to"], ["z"]), helper.make_node("Neg", ["z"], ["y"])]
    model = small_model(nodes, inputs=[("x", 1, ["n"]), ("to", TensorProto.INT64, [2])])
    x = np.arange(6, dtype=np.float32)
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    with Server("--models", tmp_path) as server:
        for to in ([2, 3], [3, 2]):
            case = {"model": "m", "inputs": [{"data": x.tolist()}, {"data": to}]}
            [y] = server.post("/api/v1/run", case).json()["outputs"]
            assert (y["shape"], y["data"]) == (to, (-x).tolist())


def test_every_unsupported_operator_is_listed_and_earlier_tensors_still_run(tmp_path):
    names = ["x", "a", "b", "c", "y"]
    ops = ["Neg", "Frobnicate", "Frobnicate", "Twiddle"]
    model = small_model(
        [helper.make_node(op, [names[i]], [names[i + 1]]) for i, op in enumerate(ops)]
    )
    refusal = outcome(model, tmp_path)
    assert "onnx.Frobnicate onnx.Twiddle" in refusal and "(unsupported at" in refusal
    listed = json.loads(cli("inspect", tmp_path / "m.onnx").stdout)["unsupported"]
    assert [(item["op"], item["nodes"]) for item in listed] == [
        ("onnx.Frobnicate", [1, 2]),
        ("onnx.Twiddle", [3]),
    ]
    done = cli("run", tmp_path / "m.onnx", tmp_path / "case.json", "outputs=a")
    assert json.loads(done.stdout)["outputs"][0]["data"] == [-1, -2]


def external_model(location, offset=4):
    w = weights()
    onnx.external_data_helper.set_external_data(w, str(location), offset, 8)
    w.ClearField("raw_data")
    return small_model(ADD, [w])


def test_external_data_comes_only_from_the_models_own_folder(tmp_path):
    folder = tmp_path / "model"
    (folder / "inner").mkdir(parents=True)
    for path in (folder / "inner" / "w.bin", tmp_path / "outside.bin", tmp_path / "model.bin"):
        path.write_bytes(np.float32([0, 10, 20]).tobytes())
    (folder / "link.bin").symlink_to(tmp_path / "outside.bin")
    assert_close(outcome(external_model("inner/w.bin"), folder)["y"], np.float32([11, 22]), 0, 0)
    assert "shorter" in outcome(external_model("inner/w.bin", 8), folder)
    for location in ("../outside.bin", "../model.bin", "link.bin", tmp_path / "outside.bin"):
        assert "own folder" in outcome(external_model(location), folder)


def test_an_upload_never_reads_external_data(tmp_path, monkeypatch):
    (tmp_path / "w.bin").write_bytes(bytes(12))
    monkeypatch.chdir(tmp_path)
    parts = {"model": ("m.onnx", external_model("w.bin").SerializeToString())}
    with Server() as server:
        reply = post_form(server, parts, verb="inspect")
    assert (reply.status, reply.json()["code"]) == (422, "model")
    assert "an upload cannot refer to files" in reply.json()["error"]
