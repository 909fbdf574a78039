"""Profiles, and the keys of an arithmetic that describe hardware, against NumPy."""

import json

import numpy as np
import pytest
from harness import ROOT, Server, cli

TINY, IMAGE = ROOT / "examples/models/tiny.tflite", ROOT / "examples/image.npy"
CODES = np.arange(-128, 128)


def codes(values, scale=1.0, zero_point=0, datatype="INT8"):
    quantization = {"scale": scale, "zero_point": zero_point}
    return {"datatype": datatype, "data": np.asarray(values).tolist(), "quantization": quantization}


def declared(scale, zero_point=0):
    return {"datatype": "INT8", "quantization": {"scale": scale, "zero_point": zero_point}}


def answer(case, verb="run"):
    done = cli(verb, "-", stdin=json.dumps(case))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def result(case):
    return np.array(answer(case)["outputs"][0]["data"])


def layer_of_sums(sums, scale, **arithmetic):
    """Its accumulators are `sums`, and its ratio is 1 / scale."""
    bias = {"datatype": "INT32", "data": sums.tolist()}
    inputs = [codes([[0]]), codes(np.ones((len(sums), 1), int)), bias]
    case = {"op": "tflite.FULLY_CONNECTED", "inputs": inputs, "outputs": [declared(scale)]}
    return case | {"arithmetic": {"rounding": "floor"} | arithmetic}


def test_narrow_accumulators_wrap_or_saturate():
    sums = np.array([5000, 32767, 32768, -32769, 100000, -70000])
    wrapped = result(layer_of_sums(sums, 1024, accumulator_bits=16))
    saturated = result(layer_of_sums(sums, 1024, accumulator_bits=16, accumulator_saturates=True))
    assert np.array_equal(wrapped, sums.astype(np.int16) >> 10)
    assert np.array_equal(saturated, sums.clip(-32768, 32767) >> 10)


def test_clamps():
    sums = np.array([-300, -128, -127, 127, 128, 300])
    assert np.array_equal(result(layer_of_sums(sums, 1, clamp="symmetric")), sums.clip(-127, 127))
    assert np.array_equal(result(layer_of_sums(sums, 1, clamp="none")), sums.astype(np.int8))


def test_a_cut_multiplier_loses_its_low_bits():
    # The ratio is 85.6 / 256.
    sums = np.arange(300, 380)
    cut = result(layer_of_sums(sums, 2.99, multiplier_bits=8, multiplier_cut=True))
    rounded = result(layer_of_sums(sums, 2.99, multiplier_bits=8))
    assert np.array_equal(cut, sums * 85 >> 8) and np.array_equal(rounded, sums * 86 >> 8)


def test_in_floats_dequantizes_and_rounds_to_even():
    a, b = CODES, CODES[::-1] // 3
    inputs = [codes(a, 0.3, 5), codes(b, 0.15)]
    case = {"op": "tflite.ADD", "inputs": inputs, "outputs": [declared(0.3, -3)]}
    real = (a - 5).astype("f") * np.float32(0.3) + b.astype("f") * np.float32(0.15)
    expected = (np.rint(real / np.float32(0.3)) - 3).clip(-128, 127)
    assert np.array_equal(result(case | {"arithmetic": {"in_floats": True}}), expected)
    assert not np.array_equal(result(case), expected)


def test_narrow_floats():
    rng = np.random.default_rng(1)
    x, w = rng.uniform(-1, 1, (2, 1, 400)).astype("f")
    case = {"op": "tflite.FULLY_CONNECTED", "inputs": [{"data": t.tolist()} for t in (x, w)]}
    products = x[0].astype("e").astype("d") * w[0].astype("e")
    running = np.float16(0)
    for product in products:
        running = np.float16(np.float32(float(running) + product))
    wide = result(case | {"arithmetic": {"operands": "FP16", "results": "FP16"}})
    narrow = result(case | {"arithmetic": {"operands": "FP16", "sums": "FP16"}})
    assert np.float32(wide[0]) == np.float16(products.sum()) != running == np.float32(narrow[0])


TABLE = (-1 - CODES).tolist()
LOGISTIC = {
    "op": "tflite.LOGISTIC",
    "inputs": [codes(CODES, 0.1)],
    "outputs": [declared(1 / 256, -128)],
}
TABLE_RULE = {
    "op": "tflite.LOGISTIC",
    "input": {"scale": 0.1},
    "output": {"scale": 1 / 256, "zero_point": -128},
    "arithmetic": {"table": TABLE},
}


def test_a_table_serves_only_its_own_quantization():
    profile = {"profile": {"rules": [TABLE_RULE]}}
    assert result(LOGISTIC | profile).tolist() == TABLE
    other = LOGISTIC | {"inputs": [codes(CODES, 0.2)]}
    reply = answer(other | profile)
    assert reply["outputs"] == answer(other)["outputs"]
    assert "no rule for tflite.LOGISTIC on INT8" in reply["notes"][0]


def test_a_reply_states_an_arithmetic_that_gives_it_again():
    reply = answer(LOGISTIC | {"profile": {"rules": [TABLE_RULE]}})
    assert answer(LOGISTIC | {"arithmetic": reply["arithmetic"]}) == reply


@pytest.mark.parametrize(
    "case",
    [
        LOGISTIC | {"arithmetic": {"table": TABLE}},
        LOGISTIC | {"arithmetic": {"in_floats": True}},
        layer_of_sums(np.array([7, -900]), 1, clamp="symmetric"),
        layer_of_sums(np.array([7, 70000]), 1024, accumulator_bits=16),
    ],
)
def test_a_trace_ends_in_the_result(case):
    steps = answer(case | {"index": 1}, "trace")["steps"]
    assert steps[-1]["value"] == result(case)[1]


FLOOR_RULE = {"op": "tflite.CONV_2D", "arithmetic": {"rounding": "floor"}}
PROFILE = {"format": 1, "arithmetic": "micro", "rules": [FLOOR_RULE]}


def run_tiny(*words):
    done = cli("run", TINY, IMAGE, "outputs=*", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_model_follows_the_rules_and_then_the_profiles_arithmetic(tmp_path, encoding):
    path = tmp_path / "my device.json"
    path.write_text(json.dumps(PROFILE, indent=2), encoding, newline="\r\n")
    by_hand = run_tiny("arithmetic=micro", 'arithmetics={"CONV_2D": {"rounding": "floor"}}')
    for word in f"profile=@{path}", f"profile={path}", f"profile={json.dumps(PROFILE)}":
        reply = run_tiny(word)
        assert reply["outputs"] == by_hand["outputs"] != run_tiny("arithmetic=micro")["outputs"]
        assert "Those ran as micro" in reply["notes"][-1]


def test_a_cases_own_choice_wins_over_the_profile():
    chosen = run_tiny(f"profile={json.dumps(PROFILE)}", 'arithmetics={"0": "micro"}')
    assert chosen["outputs"] == run_tiny("arithmetic=micro")["outputs"]


def test_an_inexact_rule_is_noted():
    rule = {"op": "tflite.LOGISTIC", "arithmetic": "micro", "exact": False}
    assert "only comes near" in answer(LOGISTIC | {"profile": {"rules": [rule]}})["notes"][0]


def test_a_server_keeps_no_profile_between_requests():
    image = {"datatype": "INT8", "data": np.load(IMAGE).tolist()}
    first = run_tiny()["outputs"]
    described = json.loads(cli("extract", TINY, IMAGE, "node=1").stdout)
    meanings = {key: described[f"{key}s"][0]["quantization"] for key in ("input", "output")} | {
        "attributes": described["attributes"]
    }
    with Server("--models", TINY.parent) as server:
        for code in 5, -7, 5:
            rule = {"op": "tflite.LEAKY_RELU", "arithmetic": {"table": [code] * 256}} | meanings
            case = {"model": "tiny", "inputs": [image], "outputs": [{"name": first[1]["name"]}]}
            reply = server.post("/api/v1/run", case | {"profile": {"rules": [rule]}}).json()
            assert set(reply["outputs"][0]["data"]) == {code}


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ("npu", "profile=@FILE.json"),
        ({}, "needs a list of rules"),
        ({"format": 2, "rules": []}, "upgrade opserve"),
        ({"arithmetic": {"clamp": "none"}, "rules": []}, "must be a name"),
        ({"rules": [{"op": "tflite.ADD"}]}, "/profile/rules/0: a rule needs op and arithmetic"),
        ({"rules": [FLOOR_RULE, FLOOR_RULE | {"op": "tflite.ADDD"}]}, "/profile/rules/1"),
        ({"rules": [FLOOR_RULE | {"datatypes": ["INT9"]}]}, "no datatype"),
        ({"rules": [TABLE_RULE | {"input": None}]}, "needs both input and output"),
        ({"rules": [TABLE_RULE | {"arithmetic": {"table": [1]}}]}, "list of 256 codes"),
        ({"rules": [TABLE_RULE | {"arithmetic": {"table": [200] * 256}}]}, "which is no INT8"),
        ({"rules": [FLOOR_RULE | {"arithmetic": {"multiplier_cut": True}}]}, "multiplier_bits too"),
    ],
)
def test_a_wrong_profile_is_refused_with_its_place(profile, words):
    done = cli("run", "-", stdin=json.dumps(LOGISTIC | {"profile": profile}))
    assert done.returncode == 2 and words in done.stderr, done.stderr
