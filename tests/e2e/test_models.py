"""The model verbs on the example, whose tensors TensorFlow Lite 2.19.1 computed."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import ROOT, Server, cli

EXAMPLES = ROOT / "examples"
MODEL = EXAMPLES / "models" / "tiny.tflite"
IMAGE = np.load(EXAMPLES / "image.npy")
REFERENCE, DEVICE = (dict(np.load(EXAMPLES / f"{name}.npz")) for name in ("reference", "device"))


@pytest.fixture(scope="module")
def server():
    with Server("--models", EXAMPLES / "models", "--max-plans", 2) as running:
        yield running


def ask(server, verb, image=IMAGE, tensors=None, status=200, model="tiny", **keys):
    case = {"model": model, "inputs": [{"data": image.tolist()}], **keys}
    if tensors:
        case["outputs"] = [
            {"name": name, "data": x.ravel().tolist()} for name, x in tensors.items()
        ]
    reply = server.post(f"/api/v1/{verb}", case)
    assert reply.status == status, reply.body
    return reply.json()


def arrays(reply):
    return {t["name"]: np.reshape(t["data"], t["shape"]).tolist() for t in reply["outputs"]}


def lists(tensors):
    return {name: x.tolist() for name, x in tensors.items()}


def test_outputs_and_inner_tensors(server):
    assert arrays(ask(server, "run")) == {"scores": REFERENCE["scores"].tolist()}
    assert arrays(ask(server, "run", outputs=[{"name": "#4"}])) == {
        "leaky": REFERENCE["leaky"].tolist()
    }
    assert arrays(ask(server, "run", outputs=[{"name": "*"}])) == lists(REFERENCE)


def test_the_batch_may_grow_beyond_the_plans_that_are_kept(server):
    for batch in (3, 1, 2, 5, 3):
        scores = arrays(ask(server, "run", np.repeat(IMAGE, batch, 0).ravel()))["scores"]
        assert scores == REFERENCE["scores"].tolist() * batch


def test_arithmetics_by_operator_and_by_node(server):
    everything = [{"name": "*"}]
    assert arrays(ask(server, "run", outputs=everything, arithmetic="optimized")) == lists(DEVICE)
    for choices, wanted in [
        ({"conv_2d": "optimized"}, DEVICE),
        ({"0": "reference", "tflite.CONV_2D": "optimized"}, REFERENCE),
    ]:
        reply = ask(server, "run", outputs=everything, arithmetics=choices)
        assert arrays(reply)["conv"] == wanted["conv"].tolist()
    assert ask(server, "run", status=422, arithmetics={"SOFTMAX": "micro"})["code"] == "model"
    fallbacks = ask(server, "run", arithmetic={"rounding": "floor"})["fallbacks"]
    assert fallbacks == [{"node": 3, "op": "tflite.MAX_POOL_2D"}]


def test_shapes_need_no_values(server):
    for inputs, batch in [([], -1), ([{"shape": [7, 6, 6, 2]}], 7)]:
        reply = server.post("/api/v1/shapes", {"model": "tiny", "inputs": inputs}).json()
        shapes = {tensor["name"]: tensor["shape"] for tensor in reply["tensors"]}
        assert all(shapes[name] == [batch, *x.shape[1:]] for name, x in REFERENCE.items())


@pytest.mark.parametrize(
    ("given", "code", "words"),
    [
        ({"datatype": "FP32", "data": IMAGE.tolist()}, "datatype", "scale 0.03125"),
        ({"data": IMAGE[:, :5].tolist()}, "shape", "[-1, 6, 6, 2]"),
        ({"name": "imgae", "data": IMAGE.tolist()}, "input_count", "its input is 'image'"),
        ({"shape": [1, 6, 6, 2]}, "input_count", "needs values"),
    ],
)
def test_wrong_inputs(server, given, code, words):
    reply = server.post("/api/v1/run", {"model": "tiny", "inputs": [given]}).json()
    assert reply["code"] == code and words in reply["error"]


def test_values_for_other_tensors_than_inputs_are_never_ignored(server):
    [bias] = ask(server, "run", outputs=[{"name": "dense/bias"}])["outputs"]
    for extra, status in [
        (bias, 200),
        (bias | {"data": [0] * 4}, 400),
        (bias | {"name": "sum"}, 422),
    ]:
        case = {"model": "tiny", "inputs": [{"data": IMAGE.tolist()}, extra]}
        assert server.post("/api/v1/run", case).status == status


def test_compare_finds_the_first_node_and_its_cause(server):
    assert ask(server, "compare", tensors=REFERENCE)["match"]
    reply = ask(server, "compare", tensors=DEVICE)
    first = reply["first_mismatch"]
    assert (first["node"], first["op"], first["tensor"]) == (0, "tflite.CONV_2D", "conv")
    assert reply["causes"][0]["name"] == "optimized"


def test_inherited_error_is_told_from_new_error(server):
    wrong = REFERENCE | {"sum": REFERENCE["sum"] // 2}
    wrong["pool"] = wrong["sum"].reshape(1, 3, 2, 3, 2, 8).max((2, 4))
    reply = ask(server, "compare", tensors=wrong)
    assert [t["error"] for t in reply["outputs"]] == ["none", "none", "new", "inherited", "new"]
    assert reply["first_mismatch"]["unchecked_nodes"] == []
    sparse = ask(server, "compare", tensors={"conv": wrong["conv"], "pool": wrong["pool"]})
    assert sparse["first_mismatch"]["unchecked_nodes"] == [1, 2]


def test_a_reused_buffer_is_named_and_does_not_taint_later_nodes(server):
    overwritten = REFERENCE["conv"].copy()
    overwritten.ravel()[:72] = REFERENCE["pool"].ravel()
    reply = ask(server, "compare", tensors=REFERENCE | {"conv": overwritten})
    assert reply["causes"][0]["name"] == "reused-buffer"
    assert reply["outputs"][0]["holds"] == "pool"
    assert [t["error"] for t in reply["outputs"]] == ["reused-buffer"] + ["none"] * 4


def test_diff_and_trace_point_at_the_element_where_the_kernels_part(server):
    [index] = np.flatnonzero(REFERENCE["conv"] != DEVICE["conv"])
    others = {entry["arithmetic"]: entry for entry in ask(server, "diff")["arithmetics"]}
    first = others["optimized"]["first_difference"]
    assert (first["node"], first["index"]) == (0, index)
    assert (first["baseline"], first["value"]) == (
        REFERENCE["conv"].flat[index],
        DEVICE["conv"].flat[index],
    )
    gaps = [
        np.count_nonzero(REFERENCE[name] != DEVICE[name])
        for name in ("conv", "leaky", "sum", "pool", "scores")
    ]
    assert [layer["mismatches"] for layer in others["optimized"]["nodes"]] == gaps
    trace = ask(server, "trace", tensors=DEVICE)
    assert (trace["node"], trace["index"], trace["value"]) == (0, index, first["baseline"])
    assert ask(server, "trace", node="sum", index=9)["value"] == REFERENCE["sum"].flat[9]
    assert ask(server, "trace", status=422, node=5)["where"] == "/node"


def test_an_extracted_node_stands_alone_and_reveals_nothing_else(server):
    case = ask(server, "extract", node=4)
    assert case["inputs"][0]["data"] == REFERENCE["pool"].ravel().tolist()
    assert not any(word in json.dumps(case) for word in ("tiny", "dense", "pool", "scores"))
    assert (
        server.post("/api/v1/run", case).json()["outputs"][0]["data"]
        == REFERENCE["scores"][0].tolist()
    )


def test_the_command_line(tmp_path):
    words = [MODEL, EXAMPLES / "image.npy"]
    assert cli("run", *words, "outputs=*", "-o", tmp_path / "all.npz").returncode == 0
    assert lists(np.load(tmp_path / "all.npz")) == lists(REFERENCE)
    assert cli("compare", *words, tmp_path / "all.npz").returncode == 0
    assert cli("compare", *words, EXAMPLES / "device.npz").returncode == 1
    assert "Every node can run." in cli("inspect", "--text", MODEL).stdout


def test_a_truncated_file_is_refused(tmp_path):
    whole = MODEL.read_bytes()
    for size in range(0, len(whole) - 16, 61):
        (tmp_path / "m.tflite").write_bytes(whole[:size])
        done = cli("inspect", tmp_path / "m.tflite")
        assert done.returncode == 2 and "truncated" in done.stderr and "(model at" in done.stderr


@pytest.fixture
def folder(tmp_path):
    for version in ("2", "10"):
        (tmp_path / "layered" / version).mkdir(parents=True)
    (tmp_path / "layered" / "2" / "model.tflite").write_text("an older version")
    shutil.copy(MODEL, tmp_path / "layered" / "10" / "model.tflite")
    shutil.copy(MODEL, tmp_path)
    (tmp_path / "broken.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    return tmp_path


def test_one_broken_file_is_reported_and_the_rest_load(folder):
    with Server("--models", folder) as server:
        models = server.get("/api/v1/models").json()["models"]
        states = [(m["name"], m["version"], m["ready"]) for m in models]
        assert states == [("broken", "1", False), ("layered", "10", True), ("tiny", "1", True)]
        assert "Git LFS" in models[0]["reason"] and "broken" in server.output()
        assert len(server.get("/api/v1/models/layered").json()["nodes"]) == 5
        assert ask(server, "run", model="broken", status=422)["code"] == "model"
        assert ask(server, "run", model="../tiny", status=404)["code"] == "not_found"
        assert server.post("/v2/repository/models/tiny/unload", b"").status == 400


def test_reloading_never_disturbs_a_request(folder):
    stop = threading.Event()
    batch = np.repeat(IMAGE, 40, 0)

    def keep_asking(server):
        for _ in range(2000):
            assert arrays(ask(server, "run", batch))["scores"] == REFERENCE["scores"].tolist() * 40
            if stop.is_set():
                break

    with (
        Server("--models", folder, "--allow-model-control") as server,
        ThreadPoolExecutor() as pool,
    ):
        clients = [pool.submit(keep_asking, server) for _ in range(3)]
        statuses = {server.post("/v2/repository/models/tiny/load", b"").status for _ in range(100)}
        stop.set()
        assert [client.result() for client in clients] == [None] * 3 and statuses == {200}
        assert server.post("/v2/repository/models/tiny/unload", b"").status == 200
        assert "unloaded" in ask(server, "run", status=422)["error"]
