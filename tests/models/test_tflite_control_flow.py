"""WHILE, IF and variables over several steps, against what make_stateful.py recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import Server, cli

STATEFUL, FIELD = (Path(__file__).with_name(name) for name in ("stateful", "field"))
RECORDED = [
    (arithmetic, name)
    for arithmetic in ("reference", "optimized", "xnnpack", "litert", "micro")
    for name in np.load(STATEFUL / f"{arithmetic}.npz")
]


def run(folder, *words):
    done = cli("run", *words, "-o", folder / "y.npy")
    assert done.returncode == 0, done.stderr
    return np.load(folder / "y.npy")


@pytest.mark.parametrize(("arithmetic", "name"), RECORDED)
def test_converted_models_agree_with_each_interpreter(arithmetic, name, tmp_path):
    wanted = np.load(STATEFUL / f"{arithmetic}.npz")[name]
    files = [STATEFUL / f"{name}.tflite", STATEFUL / f"{name}.in.npz"]
    got = run(tmp_path, *files, f"steps={len(wanted)}", f"arithmetic={arithmetic}")
    np.testing.assert_allclose(got, wanted, 1e-5, 1e-6, strict=True)


def test_a_streaming_model_gives_micros_codes_and_each_request_starts_afresh():
    recorded = np.load(FIELD / "hand_streaming_int8.five_steps.micro.npz")
    case = {"model": "hand_streaming_int8", "arithmetic": "micro"}
    with Server("--models", FIELD) as server:
        for steps in (5, 2, 5):
            inputs = [{"name": "x", "data": recorded["x"][:steps].tolist()}]
            reply = server.post("/api/v1/run", case | {"steps": steps, "inputs": inputs}).json()
            [y] = reply["outputs"]
            assert np.reshape(y["data"], y["shape"]).tolist() == recorded["y"][:steps].tolist()
            assert reply["fallbacks"] == []
        alone = server.post("/api/v1/run", case | {"inputs": [{"data": recorded["x"][0].tolist()}]})
        assert alone.json()["outputs"][0]["data"] == recorded["y"][0].ravel().tolist()


def test_shapes_gain_the_axis_of_steps():
    reply = json.loads(cli("shapes", STATEFUL / "accumulate.tflite", "steps=7").stdout)
    assert [t["shape"] for t in reply["outputs"]] == [[7, 1, 4]]


def test_arithmetics_and_fallbacks_reach_into_subgraphs():
    files = [STATEFUL / "lstm.tflite", STATEFUL / "lstm.in.npz", "steps=6"]
    reply = json.loads(
        cli("run", *files, 'arithmetics={"LOGICAL_AND": {"rounding": "floor"}}').stdout
    )
    assert reply["fallbacks"] == [{"node": 1, "op": "tflite.WHILE"}]


@pytest.mark.parametrize(
    ("verb", "words", "message"),
    [
        ("run", ["steps=5"], "the model takes [5, 1, 4]"),
        ("run", ["steps=0"], "steps"),
        ("run", [], "the model takes [1, 4]"),
        ("run", ["steps=6", "outputs=*"], "no one tensor"),
        ("run", ["steps=6", "step=6"], "step"),
        ("run", ["step=0"], "the model takes [1, 4]"),
        ("run", ["steps=6", "turn=last"], "give a number from 0, or all"),
        ("shapes", ["steps=6", "turn=1"], "only run, compare"),
    ],
)
def test_wrong_steps(verb, words, message):
    done = cli(verb, STATEFUL / "grow.tflite", STATEFUL / "grow.in.npz", *words)
    assert done.returncode == 2 and message in done.stderr, done.stderr
