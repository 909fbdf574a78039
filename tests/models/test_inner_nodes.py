"""Nodes inside subgraphs, and the steps of a stream, under run, compare, trace and extract."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, Server, cli
from onnx_text import parse, run, run_in_onnxruntime, save
from test_onnx_scans import SEQUENCE_MAP, floats, scan

STATEFUL, FIELD = (Path(__file__).with_name(name) for name in ("stateful", "field"))
INSIDE, EXAMPLES = STATEFUL / "inside", ROOT / "examples"


def ask(verb, *words):
    done = cli(verb, *words)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def place(reply):
    first = reply["first_mismatch"]
    return first and (first["tensor"], first.get("step"), first.get("turn"))


LOOP = """g (float[4] x, int64 n) => (float[4] y, float[?, 4] all) <float half = {0.5}> {
    start = Abs(x)
    last, all = Loop(n, "", start) <body = b (int64 i, bool on, float[4] a)
            => (bool more, float[4] next, float[4] bent) {
        more = Identity(on)
        scaled = Mul(a, half)
        moved = Sub(scaled, x)
        bent = LeakyRelu<alpha = 0.25>(moved)
        next = Add(bent, a)
    }>
    y = Neg(last)
}"""
X, TURNS = np.float32([3, -2, 0.5, 8]), 5


def loop_dump(wrong_from=TURNS):
    """In NumPy. From that turn on, the LeakyRelu has ONNX's default slope."""
    a, rows = np.abs(X), []
    for turn in range(TURNS):
        scaled = a * np.float32(0.5)
        moved = scaled - X
        bent = np.where(moved < 0, moved * np.float32(0.25 if turn < wrong_from else 0.01), moved)
        rows.append(
            {"a": a, "scaled": scaled, "moved": moved, "bent": bent, "next": (a := bent + a)}
        )
    inner = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return inner, {"y": -a, "all": inner["bent"]}


@pytest.fixture
def loop(tmp_path):
    """The words for the model, its inputs, and a dump."""

    def words(**dump):
        np.savez(tmp_path / "dump.npz", x=X, n=np.int64(TURNS), **dump)
        return save(parse(LOOP), tmp_path), tmp_path / "dump.npz"

    return words


@pytest.mark.parametrize("turn, index", [([], -1), (["turn=1"], 1), (["turn=all"], slice(None))])
def test_outputs_reach_into_a_loop(tmp_path, turn, index):
    inner, outer = loop_dump()
    words = ['outputs=["moved", "a", "y", "all"]', *turn]
    got = run(parse(LOOP), tmp_path, {"x": X, "n": np.int64(TURNS)}, *words)
    for name, wanted in (outer | {name: inner[name][index] for name in ("moved", "a")}).items():
        np.testing.assert_array_equal(got[name], wanted, name, strict=True)


def test_a_turn_that_is_not_taken_has_no_values(tmp_path):
    inputs = {"x": X, "n": np.int64(2)}
    assert "does not run that often" in run(parse(LOOP), tmp_path, inputs, "outputs=a", "turn=2")
    everything = run(parse(LOOP), tmp_path, inputs, "outputs=*", "turn=2")
    assert list(everything) == ["start", "last", "all", "y"]
    assert "moved" in run(parse(LOOP), tmp_path, inputs, "outputs=*", "turn=1")


def test_compare_names_the_turn_and_the_cause(loop):
    inner, outer = loop_dump()
    assert ask("compare", *loop(**inner, **outer))["match"]
    inner, outer = loop_dump(wrong_from=2)
    reply = ask("compare", *loop(**inner, **outer))
    assert place(reply) == ("bent", None, 2) and reply["first_mismatch"]["node"] == 6
    assert reply["verdict"].startswith("First wrong at node 6 (onnx.LeakyRelu) in turn 2.")
    assert reply["causes"][0]["attributes"] == {"alpha": 0.01}
    errors = {row["tensor"]: row["error"] for row in reply["outputs"]}
    assert errors == dict.fromkeys(inner | outer, "inherited") | {"bent": "new"}


@pytest.mark.parametrize("turn, index", [([], TURNS - 1), (["turn=3"], 3)])
def test_a_dump_of_one_turn_blames_the_node_and_not_its_heirs(loop, turn, index):
    for wrong_from, wanted in (TURNS, None), (0, ("bent", None, index)):
        one_turn = {name: values[index] for name, values in loop_dump(wrong_from)[0].items()}
        reply = ask("compare", *loop(**one_turn), *turn)
        assert place(reply) == wanted
        assert reply["ignored"] == ([] if turn else ["a"])


def test_raw_files_hold_turn_after_turn(loop, tmp_path):
    for name, values in loop_dump(wrong_from=3)[0].items():
        values.tofile(tmp_path / f"{name}.bin")
    assert place(ask("compare", *loop(), *tmp_path.glob("*.bin"))) == ("bent", None, 3)


def test_extract_and_trace_take_a_node_in_a_turn(loop):
    inner, _ = loop_dump()
    for words, turn in (["node=bent"], 4), (["node=6", "turn=1"], 1):
        case = ask("extract", *loop(), *words)
        assert case["op"] == "onnx.LeakyRelu"
        assert np.float32(case["inputs"][0]["data"]).tolist() == inner["moved"][turn].tolist()
    for words in [], ["node=bent"]:
        traced = ask("trace", *loop(**loop_dump(wrong_from=2)[0]), *words)
        assert (traced["node"], traced["turn"]) == (6, 2)
    assert (
        "gives no value in that step and turn" in cli("trace", *loop(), "node=6", "turn=9").stderr
    )
    assert "cannot run on its own" in cli("extract", *loop(), "node=1", "turn=0").stderr


BRANCHES = """g (bool c, float[4] x) => (float[4] y) { y = If(c) <
    then_branch = t () => (float[4] r) { r = Abs(x) },
    else_branch = e () => (float[4] r) { r = Neg(x) }> }"""


def test_a_name_that_two_subgraphs_use_is_told_apart(tmp_path):
    listing = ask("inspect", save(parse(BRANCHES), tmp_path))
    first, second = (sub["outputs"][0] for sub in listing["subgraphs"])
    assert (first["name"], second["name"]) == ("r", f"r#{second['index']}")
    for name in second["name"], f"#{second['index']}":
        got = run(parse(BRANCHES), tmp_path, {"c": np.bool_(False), "x": X}, f"outputs={name}")
        np.testing.assert_array_equal(got[second["name"]], -X)
    np.savez(tmp_path / "dump.npz", r=X, y=-X)
    reply = ask("compare", tmp_path / "m.onnx", tmp_path / "in.npz", tmp_path / "dump.npz")
    assert reply["match"] and reply["ignored"] == ["r"]


SCAN_INPUTS = {"first": floats(2, 3), "x": floats(2, 5, 3), "z": floats(5, 2, 3), "k": floats()}


@pytest.mark.parametrize(
    "model, inputs",
    [
        (
            scan(
                "scan_input_axes = [1, 0], scan_input_directions = [1, 0],"
                "scan_output_axes = [-1, 0], scan_output_directions = [0, 1],"
            ),
            SCAN_INPUTS,
        ),
        (parse(SEQUENCE_MAP), {"x": floats(6, 2), "bias": floats(2)}),
    ],
)
def test_an_unrolled_scan_gives_onnxruntimes_outputs(tmp_path, model, inputs):
    got = run(model, tmp_path, inputs, "turn=0")
    for name, wanted in run_in_onnxruntime(model, inputs).items():
        np.testing.assert_allclose(got[name], wanted, 1e-5, 1e-6, strict=True)


@pytest.mark.parametrize("arithmetic", ["reference", "micro"])
def test_unrolled_streams_give_each_interpreters_outputs(tmp_path, arithmetic):
    for name, wanted in np.load(STATEFUL / f"{arithmetic}.npz").items():
        files = STATEFUL / f"{name}.tflite", STATEFUL / f"{name}.in.npz"
        words = "steps=6", "turn=0", f"arithmetic={arithmetic}", "-o", tmp_path / "y.npy"
        assert cli("run", *files, *words).returncode == 0
        np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, 1e-5, 1e-6, strict=True)


@pytest.mark.parametrize(
    "name, tensor", [("lstm", "lstm/while/lstm_cell/Tanh"), ("count_calls", "#29")]
)
def test_literts_dump_of_every_subgraph(tmp_path, name, tensor):
    model, dump = STATEFUL / f"{name}.tflite", dict(np.load(INSIDE / f"{name}.npz"))
    reply = ask("compare", model, INSIDE / f"{name}.npz", "steps=6")
    assert reply["match"] and any("turn" in row for row in reply["outputs"]), reply["verdict"]
    listing = ask("inspect", model)
    body = listing["subgraphs"][-1]["tensors"]
    [wrong] = [t for t in body if tensor in (t["name"], f"#{t['index']}")]
    dump[f"#{wrong['index']}"][4] += 0.125
    np.savez(tmp_path / "dump.npz", **dump)
    first = ask("compare", model, tmp_path / "dump.npz", "steps=6")["first_mismatch"]
    assert (first["node"], first["step"], first["turn"]) == (wrong["node"], 4, 4)


def test_compare_over_steps_with_the_outputs_alone(tmp_path):
    recorded = dict(np.load(FIELD / "hand_streaming_int8.five_steps.micro.npz"))
    case = {"model": "hand_streaming_int8", "steps": 5, "arithmetic": "micro"}
    case["inputs"] = [{"name": "x", "data": recorded["x"].tolist()}]
    with Server("--models", FIELD) as server:

        def compare(y, **keys):
            outputs = [{"name": "output_0", "data": y.tolist()}]
            return server.post("/api/v1/compare", case | keys | {"outputs": outputs}).json()

        assert compare(recorded["y"])["match"] and compare(recorded["y"][2], step=2)["match"]
        assert not compare(recorded["y"][2], step=3)["match"]
        assert "leading axis of 5 steps" in compare(recorded["y"][:4])["error"]
        recorded["y"][3:] ^= 1
        assert place(compare(recorded["y"])) == ("StatefulPartitionedCall:0", 3, None)


def test_signatures_are_chosen_by_name(tmp_path):
    model, recorded = INSIDE / "signatures.tflite", np.load(INSIDE / "signatures.npz")
    assert sorted(ask("inspect", model)["signatures"]) == ["double", "repeat"]
    with Server("--models", INSIDE) as server:
        for signature, inputs, output in ("double", "x", "twice"), ("repeat", "xn", "y"):
            given = [{"name": name, "data": recorded[name].tolist()} for name in inputs]
            case = {"model": "signatures", "signature": signature, "inputs": given}
            [got] = server.post("/api/v1/run", case | {"outputs": [{"name": output}]}).json()[
                "outputs"
            ]
            np.testing.assert_allclose(got["data"], recorded[output].ravel(), 1e-5)
            assert ask("inspect", model, f"signature={signature}")["signature"] == signature
    refusal = cli("inspect", model, "signature=serve").stderr
    assert "no signature 'serve'; give 'double' or 'repeat'" in refusal


def test_control_flow_is_listed_and_described():
    listing = ask("ops", "--json")
    names = [op["name"] for op in listing["model_ops"]]
    assert {"onnx.Scan", "tflite.WHILE", "tflite.CALL_ONCE"} <= set(names)
    assert not set(names) & {op["name"] for op in listing["ops"]}
    assert all(name in cli("ops", "--all").stdout for name in names)
    assert all(ask("ops", name)["needs_model"] for name in names)


def test_diff_over_steps_names_the_step(tmp_path):
    """The example's image is known to round differently in the optimized kernels."""
    image = np.load(EXAMPLES / "image.npy")
    model = EXAMPLES / "models" / "tiny.tflite"

    def first_difference(x, *words):
        np.save(tmp_path / "x.npy", x)
        others = ask("diff", model, tmp_path / "x.npy", *words)["arithmetics"]
        return next(o for o in others if o["arithmetic"] == "optimized")["first_difference"]

    quiet = next(x for v in range(9) if first_difference(x := np.full_like(image, v)) is None)
    stepped = first_difference(np.stack([quiet, quiet, image]), "steps=3")
    assert stepped == first_difference(image) | {"step": 2}


NOISY = """g (float[64] x) => (float[64] y) {
    noise = RandomNormalLike(x)  scaled = Mul(noise, x)  y = Tanh(scaled) }"""


def test_random_tensors_are_taken_from_the_dump(tmp_path):
    x, noise = floats(64), floats(64)

    def compare(**dump):
        np.savez(tmp_path / "dump.npz", x=x, **dump)
        return ask("compare", save(parse(NOISY), tmp_path), tmp_path / "dump.npz")

    reply = compare(noise=noise, y=np.tanh(noise * x))
    assert reply["match"] and "1 random tensor was taken" in reply["verdict"]
    assert [row["error"] for row in reply["outputs"]] == ["unchecked", "none"]
    assert place(compare(noise=noise, y=noise * x)) == ("y", None, None)
    assert "is random" in compare(y=np.tanh(noise * x))["notes"][0]
