""".circle files made with ONE's published schema, sound and broken."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from circle_schema.v0_10 import circle as modules
from flat_models import tiny
from harness import ROOT, cli

EXAMPLES = ROOT / "examples"
circle = SimpleNamespace(
    **{f"{name}T": getattr(module, f"{name}T", None) for name, module in vars(modules).items()}
)


def attempt(builder, folder, verb="inspect", *words):
    (folder / "m.circle").write_bytes(builder.finish(b"CIR0"))
    return cli(verb, folder / "m.circle", *words)


def test_a_uint8_model_gives_tensorflow_lites_numbers(tmp_path):
    """ONE calls TensorFlow Lite's kernels, and UINT8 codes are the INT8 example's plus 128."""
    np.save(tmp_path / "x.npy", (np.load(EXAMPLES / "image.npy") + np.int16(128)).astype(np.uint8))
    words = [tmp_path / "x.npy", "outputs=*", "-o", tmp_path / "all.npz"]
    done = attempt(tiny(circle, "uint8"), tmp_path, "run", *words)
    assert done.returncode == 0, done.stderr
    for name, wanted in np.load(EXAMPLES / "reference.npz").items():
        assert np.array_equal(np.load(tmp_path / "all.npz")[name], wanted + np.int16(128)), name


def test_nodes_that_micro_lacks_fall_back(tmp_path):
    """TFLite Micro has no UINT8 kernels. The two formats agree on all that this model uses."""
    (tmp_path / "m.tflite").write_bytes(tiny(circle, "uint8").finish())
    np.save(tmp_path / "x.npy", (np.load(EXAMPLES / "image.npy") + np.int16(128)).astype(np.uint8))
    done = cli("run", tmp_path / "m.tflite", tmp_path / "x.npy", "arithmetic=micro")
    reply, wanted = json.loads(done.stdout), np.load(EXAMPLES / "reference.npz")["scores"]
    assert [item["node"] for item in reply["fallbacks"]] == [0, 1, 2, 3, 4]
    assert reply["outputs"][0]["data"] == (wanted + np.int16(128)).ravel().tolist()


def test_circles_own_operators_are_not_taken_for_add(tmp_path):
    builder = tiny(circle, "uint8")
    old, new = builder.model.operatorCodes[1:3]
    old.builtinCode, old.deprecatedBuiltinCode = 0, -2
    new.builtinCode, new.deprecatedBuiltinCode = -6, 0
    nodes = json.loads(attempt(builder, tmp_path).stdout)["nodes"]
    assert [node["op"] for node in nodes[1:3]] == ["circle.InstanceNorm", "circle.RmsNorm"]


@pytest.mark.parametrize(("field", "value"), [("compressionType", 1), ("type", -1)])
def test_weights_that_opserve_cannot_decode_are_listed(field, value, tmp_path):
    builder = tiny(circle, "uint8")
    setattr(builder.graph.tensors[1], field, value)
    [item] = json.loads(attempt(builder, tmp_path).stdout)["unsupported"]
    assert item["nodes"] == [0] and "conv/filter" in item["reason"]


@pytest.mark.parametrize(
    ("part", "field", "value", "words"),
    [
        (lambda b: b.model.buffers[1], "data", [0] * 100, "node 0 (circle.Conv2D): the weights"),
        (lambda b: b.graph.operators[1], "inputs", [5], "node 1 (circle.LeakyRelu) reads 'sum'"),
        (lambda b: b.graph.operators[2], "inputs", [3, 99], "node 2 (circle.Add) uses tensor 99"),
        (lambda b: b.graph.operators[3], "opcodeIndex", 9, "node 3 uses operator code 9"),
        (lambda b: b.graph.tensors[8], "buffer", 40, "node 4 (circle.FullyConnected): 'dense"),
        (lambda b: b.graph.tensors[1], "shape", [8, 3, 2, 3], "node 0: circle.Conv2D"),
    ],
)
def test_broken_files_are_refused_naming_the_node(part, field, value, words, tmp_path):
    builder = tiny(circle, "uint8")
    setattr(part(builder), field, value)
    done = attempt(builder, tmp_path)
    assert done.returncode == 2 and words in done.stderr and "(model at" in done.stderr


def test_tensors_without_a_name_of_their_own_get_one(tmp_path):
    builder = tiny(circle, "uint8")
    builder.graph.tensors[4].name, builder.graph.tensors[5].name = "conv", None
    tensors = json.loads(attempt(builder, tmp_path).stdout)["tensors"]
    assert [tensor["name"] for tensor in tensors[3:6]] == ["conv", "conv#4", "#5"]


@pytest.mark.parametrize("name", ["repeat", "swap", "nest"])
def test_loops_and_branches_give_micros_results(name, tmp_path):
    """Like ONE, TFLite Micro changes all of a loop's values at once."""
    stateful = ROOT / "tests/models/stateful"
    content = (stateful / f"{name}.tflite").read_bytes()
    (tmp_path / "m.circle").write_bytes(content.replace(b"TFL3", b"CIR0", 1))
    wanted = np.load(stateful / "micro.npz")[name]
    words = [stateful / f"{name}.in.npz", f"steps={len(wanted)}", "-o", tmp_path / "y.npy"]
    done = cli("run", tmp_path / "m.circle", *words)
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, 1e-5, 1e-6, strict=True)
