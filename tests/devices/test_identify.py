"""identify on real runtimes, and on the NumPy devices of simulated.py."""

import json
import os
from pathlib import Path

import learned
import numpy as np
import opserve
import pytest
import run_litert
import run_onnxruntime
import simulated
from harness import ROOT, cli

TINY = ROOT / "examples/models/tiny.tflite"
MOBILENET = ROOT.parent / "shared/models/mobilenet_v2_quantized_1x3x224x224.tflite"
needs_mobilenet = pytest.mark.skipif(not MOBILENET.exists(), reason="no ../shared/models")


def statuses(found):
    return {entry["kind"]: entry["status"] for entry in found["operators"]}


@pytest.mark.parametrize("name", ["builtin", "default", "micro"])
def test_a_real_runtime_is_predicted(name):
    found, wrong = learned.learn(TINY, name)
    assert found["match"] and found["model"]["match"] and wrong == 0, found["text"]


@needs_mobilenet
@pytest.mark.parametrize("name", ["arm-builtin", "1000"])
def test_mobilenet_is_predicted(name):
    found, wrong = learned.learn(MOBILENET, name)
    assert found["match"] and found["runs"] <= 40 and wrong == 0, found["text"]


@pytest.mark.parametrize(
    "rule",
    [
        {"rounding": "half-even", "multiplier_bits": 29, "precision": "mixed"},
        {"rounding": "floor", "multiplier_bits": 12, "multiplier_cut": True, "clamp": "none"},
        {"rounding": "half-up", "multiplier_bits": 16, "precision": "mixed"},
        {"rounding": "floor", "multiplier_bits": 11, "precision": "float-input-first"},
        {"rounding": "fp32-half-away", "precision": "float-reciprocal", "clamp": "symmetric"},
        {"rounding": "double-up", "accumulator_bits": 24, "accumulator_saturates": True},
    ],
)
def test_a_layers_choices_are_named(rule):
    device = simulated.Device({"CONV_2D": rule})
    found = opserve.identify("tflite", ops=["CONV_2D"], datatype="INT8", runner=device)
    (entry,) = (entry for entry in found["operators"] if "per channel" in entry["kind"])
    assert entry["status"] == "confirmed" and entry["arithmetic"] == rule


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"operands": "TF32"},
        {"operands": "BF16"},
        {"operands": "FP16", "results": "FP16"},
        {"operands": "FP16", "sums": "FP16", "results": "FP16"},
        {"operands": "BF16", "sums": "BF16", "results": "BF16"},
    ],
)
def test_the_precision_of_float_sums_is_named(rule):
    device = simulated.Device(dict.fromkeys(simulated.LAYERS, rule))
    found = opserve.identify("tflite", ops=simulated.LAYERS, datatype="FP32", runner=device)
    assert found["match"], found["text"]
    assert [entry["arithmetic"] for entry in found["operators"]] == 3 * [rule or "reference"]


def test_an_unknown_function_gets_its_table(tmp_path):
    assert (
        cli(
            "cases",
            "tflite.LOGISTIC",
            "--datatype",
            "INT8",
            "--count",
            1,
            "--format",
            "model",
            "-o",
            tmp_path,
        ).returncode
        == 0
    )
    (model,) = tmp_path.glob("*/model.tflite")
    device = simulated.Device({})
    found = opserve.identify(model, runner=device)
    assert found["match"] and found["operators"][0]["tables"] == 1
    assert learned.count_wrong(model, device, found["profile"], range(20)) == 0
    assert learned.count_wrong(model, device, {"rules": []}, range(20)) > 0


def test_what_nothing_explains_is_reported_and_marked():
    rng = np.random.default_rng(0)

    def noisy(model, inputs):
        outputs = simulated.Device({})(model, inputs)
        return [codes ^ (rng.random(codes.shape) < 0.01) for codes in outputs]

    found = opserve.identify("tflite", ops=["LOGISTIC", "MEAN"], runner=noisy)
    assert not found["match"] and set(statuses(found).values()) == {"unexplained"}
    assert all(rule["exact"] is False for rule in found["profile"]["rules"])
    assert "NOT EXPLAINED" in found["text"]


def test_a_declined_operator_does_not_stop_the_rest():
    device = simulated.Device({"MEAN": {"rounding": "floor"}})
    found = opserve.identify("tflite", ops=["TANH", "MEAN", "MUL"], runner=device)
    assert list(statuses(found).values()) == ["declined", "confirmed", "declined"]
    assert "no kernel for TANH" in found["text"]


def test_the_runs_stay_within_their_limit():
    sizes = []

    def counted(model, inputs):
        sizes.append(os.path.getsize(model))
        return simulated.Device({})(model, inputs)

    found = opserve.identify(
        "tflite", ops=["MEAN", "TANH", "MUL", "SUB"], runner=counted, max_runs=5
    )
    assert len(sizes) == found["runs"] <= 5 and not found["match"]
    assert "untried" in statuses(found).values()


def test_onnxruntimes_quantized_convolution_is_confirmed():
    found = opserve.identify("onnx", ops=["QLinearConv"], runner=run_onnxruntime.run)
    assert set(statuses(found).values()) == {"confirmed"}, found["text"]


def test_the_file_is_a_profile_with_its_report(tmp_path):
    path = tmp_path / "device.json"
    found = opserve.identify(TINY, runner=run_litert.run, output=path)
    assert json.loads(path.read_text())["report"][0] == found["text"].splitlines()[0]
    image = ROOT / "examples/image.npy"
    reply = json.loads(cli("run", TINY, image, f"profile=@{path}").stdout)
    (theirs,) = run_litert.run(Path(TINY), {"image": np.load(image)}).values()
    assert reply["outputs"][0]["data"] == theirs.ravel().tolist() and "notes" not in reply


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["tflite", "ADD", "--runner", "false {model} {inputs} {outputs}"],
            "ran none of the probes",
        ),
        (["tflit", "--runner", "true {model} {inputs} {outputs}"], "neither a dialect nor a model"),
        (["mindspore", "--runner", "true {model} {inputs} {outputs}"], "writes no models"),
        (["tflite", "-o", "device.txt"], "end the name after -o with .json"),
        (["tflite"], "--runner"),
    ],
)
def test_wrong_usage_is_refused(words, message):
    done = cli("identify", *words)
    assert done.returncode == 2 and message in done.stderr, done.stderr
