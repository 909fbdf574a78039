"""`bisect`, from Python, on a device that is a few lines of NumPy."""

import json
import math
import shlex
import threading
from pathlib import Path

import numpy as np
import opserve
import pytest
from dump_models import Model, node
from harness import OPSERVE, ROOT, cli

X = np.arange(-12, 12, dtype=np.int32).reshape(4, 6)
KERNELS = {"Neg": np.negative, "Abs": np.abs, "Add": np.add, "Sub": np.subtract}
LENGTH = 16


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSERVE_PROGRAM", OPSERVE)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def chain(tmp_path):
    names = ["x", *(f"t{i}" for i in range(LENGTH - 1)), "y"]
    return Model(tmp_path, X, *(node("Neg", names[i], names[i + 1]) for i in range(LENGTH))).path


def described(path):
    return json.loads(cli("inspect", path, "--json").stdout)


class Device:
    """The node that writes `wrong` runs as `instead`, but only if it is fused with those that write
    the tensors `hidden`: then none of them is an input or an output."""

    def __init__(
        self, wrong=None, hidden=(), instead=np.abs, declines=lambda nodes, outputs: False
    ):
        self.wrong, self.hidden, self.instead, self.declines = wrong, hidden, instead, declines
        self.runs = 0

    def __call__(self, path, inputs):
        self.runs += 1
        model, values = described(path), dict(inputs)
        outputs = [tensor["name"] for tensor in model["outputs"]]
        if self.declines(model["nodes"], outputs):
            raise NotImplementedError("no room on the chip")
        inner = {step["outputs"][0] for step in model["nodes"]} - set(outputs)
        for step in model["nodes"]:
            [name], kernel = step["outputs"], KERNELS[step["op"].removeprefix("onnx.")]
            is_wrong = name == self.wrong and inner.issuperset(self.hidden)
            values[name] = (self.instead if is_wrong else kernel)(*map(values.get, step["inputs"]))
        return {name: values[name] for name in outputs}


def test_a_sound_device_matches_and_leaves_nothing(chain):
    reply = opserve.bisect(chain, X, runner=Device())
    assert (reply["match"], reply["runs"], reply["part"]) == (True, 2, None)
    assert list(Path().glob("*.wrong.*")) == []


def test_the_wrong_node_is_named_with_its_cause_and_left_as_a_model(chain):
    reply = opserve.bisect(chain, x=X, runner=(device := Device("t6")))
    assert (reply["first_mismatch"]["node"], reply["runs"], device.runs) == (6, 3, 3)
    assert "onnx.Abs" in [cause.get("op") for cause in reply["causes"]]
    part = reply["part"]
    assert (part["nodes"], part["model"], part["confirmed"]) == ([6], "model.wrong.onnx", True)
    assert len(described(part["model"])["nodes"]) == 1
    np.testing.assert_array_equal(np.load(part["inputs"])["t5"], X)
    assert cli("compare", part["model"], part["inputs"], part["outputs"]).returncode == 1


@pytest.mark.parametrize("wrong", [0, 7, 8, 14, 15])
def test_a_device_that_gives_one_output_takes_a_logarithm_of_runs(chain, wrong):
    name = "y" if wrong == LENGTH - 1 else f"t{wrong}"
    device = Device(name, declines=lambda nodes, outputs: len(outputs) > 1)
    reply = opserve.bisect(chain, X, runner=device)
    assert reply["part"]["nodes"] == [reply["first_mismatch"]["node"]] == [wrong]
    assert reply["runs"] == device.runs <= math.ceil(math.log2(LENGTH)) + 3
    assert "declined the model: no room on the chip" in reply["notes"][0]


def test_a_cut_that_the_device_declines_is_passed_over(chain):
    device = Device("t9", declines=lambda nodes, outputs: len(outputs) > 1 or len(nodes) == 8)
    reply = opserve.bisect(chain, X, runner=device)
    assert (reply["part"]["nodes"], len(reply["notes"])) == ([9], 2)


def test_a_node_that_the_device_will_not_run_alone_stays_unconfirmed(chain):
    device = Device("t9", declines=lambda nodes, outputs: len(nodes) == 1)
    reply = opserve.bisect(chain, X, runner=device)
    assert (reply["part"]["nodes"], reply["part"]["confirmed"]) == ([9], False)


@pytest.mark.parametrize("first", [9, 8, 4])
def test_a_fusion_gives_the_smallest_part_that_fails(chain, first):
    device = Device("t10", hidden=[f"t{i}" for i in range(first, 10)])
    reply = opserve.bisect(chain, X, runner=device, output=Path("fused.onnx"))
    assert reply["vanishes_when_exposed"] and not reply["match"]
    assert reply["part"]["nodes"] == list(range(first, 11))
    assert len(described("fused.onnx")["nodes"]) == 11 - first
    assert first < 9 or reply["runs"] <= math.ceil(math.log2(LENGTH)) + 3


def test_a_branch_that_has_no_part_in_a_fusion_is_left_out(tmp_path):
    nodes = [node("Neg", "x", "a"), node("Abs", "x", "b"), node("Add", "b a", "c")]
    model = Model(tmp_path, X, *nodes, node("Neg", "c", "y")).path
    reply = opserve.bisect(model, X, runner=Device("c", hidden=["a"], instead=np.subtract))
    assert reply["part"]["nodes"] == [0, 2]


def test_a_tensor_with_two_readers_needs_just_those(tmp_path):
    names = ["x", "first", "a", "b", "c", "d"]
    nodes = [node("Neg", names[i], names[i + 1]) for i in range(5)]
    model = Model(tmp_path, X, *nodes, node("Sub", "a d", "y")).path
    reply = opserve.bisect(model, X, runner=Device("a", hidden=["a"]))
    assert reply["part"]["nodes"] == [1, 2, 5]


def test_a_fault_that_does_not_reach_the_outputs_is_found(tmp_path):
    model = Model(tmp_path, X, node("Neg", "x", "a"), node("Abs", "a", "y")).path
    reply = opserve.bisect(model, X, runner=Device("a"))
    assert reply["part"]["nodes"] == [0]
    assert "does not reach the model's outputs" in reply["text"]


def test_a_function_that_raises_is_reported_in_its_own_words(chain):
    def runner(model, inputs):
        raise OSError("the board is unplugged")

    with pytest.raises(opserve.OpserveError, match="OSError: the board is unplugged"):
        opserve.bisect(chain, X, runner=runner)


def test_a_command_serves_from_python_and_inputs_are_drawn():
    runner = f"{shlex.quote(OPSERVE)} run {{model}} {{inputs}} -o {{outputs}} arithmetic=optimized"
    tiny = ROOT / "examples/models/tiny.tflite"
    assert opserve.bisect(tiny, runner=runner)["first_mismatch"]["node"] == 0
    assert opserve.bisect(tiny, runner=runner, arithmetic="optimized")["match"]


def test_check_goes_on_after_a_function_that_hangs_or_declines():
    cases = [
        {"id": f"case {x}", "op": "onnx.Neg", "inputs": [{"datatype": "INT32", "data": [x]}]}
        for x in range(4)
    ]
    released = threading.Event()

    def runner(model, inputs):
        if inputs["X"] == 0:
            released.wait()
        if inputs["X"] == 1:
            raise NotImplementedError("one is unlucky")
        return -inputs["X"]

    report = opserve.check(cases, runner=runner, timeout=4)
    released.set()
    assert (report["passed"], report["failed"]) == (2, 1)
    assert "was stopped after the 4 s" in report["text"] and "one is unlucky" in report["text"]
