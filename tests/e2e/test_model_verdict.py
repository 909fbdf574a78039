"""Which node `compare` blames. The dumps are NumPy's, or TensorFlow Lite 2.19.1's in examples/."""

import numpy as np
import pytest
from dump_models import Model, answer, blamed, column, node
from harness import ROOT

F = np.float32
TINY = ROOT / "examples/models/tiny.tflite", ROOT / "examples/image.npy"
REFERENCE = dict(np.load(ROOT / "examples/reference.npz"))


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(F)


@pytest.fixture
def tie(tmp_path):
    """Its first element is 2.5 codes exactly, so an error of one ulp there moves a code."""
    x = F([1.25, *np.random.default_rng(0).uniform(1, 60, 200)])
    nodes = [
        node("Add", "x x", "a"),
        node("QuantizeLinear", "a s z", "q"),
        node("DequantizeLinear", "q s z", "d"),
        node("Neg", "d", "y"),
    ]
    a = x + x
    a[0] = np.nextafter(a[0], F(3))
    q = np.rint(a).astype(np.uint8)
    return Model(tmp_path, x, *nodes, s=F(1), z=np.uint8(0)), {"a": a, "q": q, "y": -F(q)}


def test_noise_that_crosses_a_tie_is_a_match_and_is_measured(tie):
    model, dump = tie
    reply = model.compare(dump)
    assert blamed(reply) is None and column(reply) == ["none", "inherited", "inherited"]
    ours = np.float64([2, *dump["q"][1:]])
    cosine = ours @ dump["q"] / np.linalg.norm(ours) / np.linalg.norm(np.float64(dump["q"]))
    assert reply["outputs"][1]["sqnr_db"] == pytest.approx(10 * np.log10(ours @ ours))
    assert reply["outputs"][1]["cosine"] == pytest.approx(cosine, abs=1e-12)
    assert (reply["noise"]["tensor"], reply["noise"]["max_abs_error"]) == ("q", 1)


def test_noise_hides_no_bug_behind_it(tie):
    model, dump = tie
    assert blamed(model.compare(dump | {"y": -dump["y"]})) == 3


def test_strict_and_a_stated_tolerance_judge_from_end_to_end(tie):
    model, dump = tie
    assert blamed(model.compare(dump, "--strict")) == 1
    assert blamed(model.compare(dump, 'tolerance={"atol": 0.5}')) == 1
    assert blamed(model.compare(dump, 'tolerance={"atol": 1}')) is None


def test_a_distant_tensor_may_move_as_far_as_rounding_can_take_it(tie):
    model, dump = tie
    assert blamed(model.compare({"y": dump["y"]})) is None
    truncated = model.compare({"y": -np.floor(dump["a"])})
    assert blamed(truncated) == 3 and truncated["first_mismatch"]["unchecked_nodes"] == [0, 1, 2]


def test_a_quantizer_has_no_excuse_on_its_own_input(tie):
    model, dump = tie
    dump["a"][0] = 2.5
    assert blamed(model.compare(dump)) == 1


def test_a_bug_among_tiny_numbers_is_not_passed_off_as_inherited(tmp_path):
    x, tiny, huge = normal(16), F(1e-6), F(1e6)
    model = Model(tmp_path, x, node("Mul", "x t", "a"), node("Mul", "a h", "y"), t=tiny, h=huge)
    assert blamed(model.compare({"a": x * tiny, "y": x * tiny * huge})) is None
    assert blamed(model.compare({"a": -x * tiny, "y": -x * tiny * huge})) == 0


@pytest.fixture
def qdq(tmp_path):
    """A 1 x 1 convolution, and a function from a bias and a rounding to its codes."""
    random = np.random.default_rng(1)
    x = random.integers(0, 256, (1, 4, 6, 6), np.uint8)
    w, b = random.integers(-127, 128, (3, 4, 1, 1), np.int8), np.int32([900, -700, 400])
    nodes = [
        node("DequantizeLinear", "x xs xz", "xf"),
        node("DequantizeLinear", "w ws", "wf"),
        node("DequantizeLinear", "b bs", "bf"),
        node("Conv", "xf wf bf", "c"),
        node("QuantizeLinear", "c ys xz", "q"),
        node("DequantizeLinear", "q ys xz", "y"),
    ]
    scales = {"xs": F(0.02), "ws": F(0.01), "bs": F(0.02) * F(0.01), "ys": F(0.07)}
    sums = np.einsum("nchw,oc->nohw", np.int32(x) - 120, np.int32(w[..., 0, 0]))

    def codes(bias=b, rounding=np.rint):
        real = (sums + bias[:, None, None]) * (0.02 * 0.01 / 0.07)
        return np.clip(rounding(real) + 120, 0, 255).astype(np.uint8)

    return Model(tmp_path, x, *nodes, w=w, b=b, xz=np.uint8(120), **scales), codes


def test_a_qdq_group_is_one_kernel(qdq):
    model, codes = qdq
    assert blamed(model.compare({"q": codes()})) is None
    dump = {"q": codes(bias=np.int32([0, 0, 0]))}
    reply = model.compare(dump)
    first = reply["first_mismatch"]
    assert (first["node"], first["op"], first["tensor"]) == (3, "onnx.Conv", "q")
    assert (first["judged_as"], first["unchecked_nodes"]) == ("onnx.QLinearConv", [])
    assert reply["causes"][0]["name"] == "bias-dropped"
    trace = model.ask("trace", dump)
    assert (trace["node"], trace["value"]) == (3, codes().flat[trace["index"]])
    assert dump["q"].flat[trace["index"]] != trace["value"]
    case = model.ask("extract", dump)
    assert (case["op"], case["outputs"][0]["data"]) == (
        "onnx.QLinearConv",
        codes().ravel().tolist(),
    )
    assert model.ask("extract", {}, "node=3")["op"] == "onnx.Conv"
    assert blamed(model.compare(dump, "--strict")) == 4


def test_a_qdq_group_is_blamed_for_its_rounding_even_when_dequantized(qdq):
    model, codes = qdq
    truncated = codes(rounding=np.floor)
    assert blamed(model.compare({"q": truncated})) == 3
    assert blamed(model.compare({"y": (F(truncated) - 120) * F(0.07)})) == 3
    assert blamed(model.compare({"y": (F(codes()) - 120) * F(0.07)})) is None


def test_a_fused_kernel_may_round_exact_ties_another_way(tmp_path):
    x = np.random.default_rng(2).integers(0, 256, (1, 1, 8, 8), np.uint8)
    nodes = [
        node("DequantizeLinear", "x s", "f"),
        node("AveragePool", "f", "p", kernel_shape=[2, 2], strides=[2, 2]),
        node("QuantizeLinear", "p s", "y"),
    ]
    model = Model(tmp_path, x, *nodes, s=F(0.25))
    means = x.reshape(1, 1, 4, 2, 4, 2).mean((3, 5))
    reply = model.compare({"y": np.uint8(np.floor(means + 0.5))})
    assert blamed(reply) is None and "AveragePool" in reply["verdict"]
    assert blamed(model.compare({"y": np.uint8(np.floor(means))})) == 1


def test_a_fused_kernel_has_its_float_operators_tolerance(tmp_path):
    nodes = node("DequantizeLinear", "x s", "f"), node("Sigmoid", "f", "p")
    model = Model(
        tmp_path, np.int8([-16]), *nodes, node("QuantizeLinear", "p t", "y"), s=F(1), t=F(1e-8)
    )
    # The exact code is 11.25, and Sigmoid's atol of 2e-7 is 20 codes.
    assert [blamed(model.compare({"y": np.uint8([y])})) for y in (6, 40)] == [None, 1]


def test_onnxruntimes_fused_softmax_is_sound(tmp_path):
    x, scale = np.uint8([[10, 22]]), F(1 / 255)
    nodes = node("DequantizeLinear", "x s", "f"), node("Softmax", "f", "p")
    model = Model(tmp_path, x, *nodes, node("QuantizeLinear", "p t", "y"), s=F(0.25), t=scale)
    # The exact codes are 12.09 and 242.91, and onnxruntime 1.32.0 gives 12 and 242.
    verdicts = [blamed(model.compare({"y": np.uint8([[12, y]])})) for y in (241, 242, 243, 244)]
    assert verdicts == [1, None, None, 1]


def test_a_lacking_node_is_stepped_over_when_the_dump_holds_its_output(tmp_path):
    x = normal(1, 3, 4, 5)
    nodes = node("Relu", "x", "a"), node("VendorTile", "a", "b"), node("Softmax", "b", "y", axis=1)
    model = Model(tmp_path, x, *nodes)
    b = np.tile(x, 2)
    dump = {"a": np.maximum(x, 0), "b": b, "y": np.exp(b) / np.exp(b).sum(1, keepdims=True)}
    reply = model.compare(dump)
    assert blamed(reply) is None and column(reply) == ["none", "unchecked", "none"]
    assert blamed(model.compare({name: np.moveaxis(t, 1, -1) for name, t in dump.items()})) is None
    assert blamed(model.compare(dump | {"y": b})) == 2
    assert blamed(model.compare(dump | {"a": x})) == 0
    assert column(model.compare({"a": x, "b": x})) == ["new", "unchecked"]
    assert "VendorTile) cannot run" in model.compare({"a": dump["a"], "y": dump["y"]})
    assert "send its input 'a'" in model.compare({"b": b, "y": dump["y"]})["notes"][0]
    assert "in its own shape" in model.compare({name: t.ravel() for name, t in dump.items()})
    assert "no tensor of a node that can" in model.compare({"b": b})
    assert "cannot run on its own" in model.ask("extract", dump, "node=1")


def test_a_lacking_node_within_a_qdq_group_is_stepped_over_by_its_codes(tmp_path):
    nodes = [
        node("DequantizeLinear", "x s z", "f"),
        node("VendorTile", "f", "t"),
        node("QuantizeLinear", "t s z", "q"),
        node("DequantizeLinear", "q s z", "d"),
        node("Neg", "d", "y"),
    ]
    model = Model(tmp_path, np.int8([[1, 5]]), *nodes, s=F(0.5), z=np.int8(3))
    dump = {"q": np.int8([[1, 5, 1, 5]]), "y": F([[1, -1, 1, -1]])}
    reply = model.compare(dump)
    assert blamed(reply) is None and column(reply) == ["unchecked", "none"]
    assert blamed(model.compare(dump | {"y": -dump["y"]})) == 4


def test_a_wrong_index_is_blamed_though_the_next_node_refuses_it(tmp_path):
    x = F([1, 5, 2])
    model = Model(tmp_path, x, node("ArgMax", "x", "i"), node("Gather", "x i", "y"))
    assert blamed(model.compare({"i": np.int64([7]), "y": F([0])})) == 0


@pytest.fixture
def chain(tmp_path):
    x = normal(32)
    nodes = [node("Neg", "x", "a"), node("Div", "a s", "b"), node("Exp", "b", "c")]
    model = Model(tmp_path, x, *nodes, node("Sqrt", "c", "y"), s=F(4))
    return model, {"a": -x, "b": -x / 4, "c": np.exp(-x / 4), "y": np.sqrt(np.exp(-x / 4))}


def test_a_node_that_passes_its_input_through_is_wrong(chain):
    model, dump = chain
    a = dump["a"]
    reply = model.compare({"a": a, "b": a, "c": np.exp(a), "y": np.sqrt(np.exp(a))})
    assert blamed(reply) == 1 and column(reply) == ["none", "new", "inherited", "inherited"]


def test_memory_overwritten_by_a_tensor_that_was_not_sent(chain):
    model, dump = chain
    reply = model.compare(dump | {"a": normal(32, seed=5), "b": normal(32, seed=6)})
    assert column(reply) == ["reused-buffer", "reused-buffer", "none", "none"]
    assert reply["causes"][0]["name"] == "reused-buffer" and "holds" not in reply["outputs"][0]
    in_place = model.compare({"a": dump["b"], "y": dump["y"]})
    assert column(in_place) == ["reused-buffer", "none"] and in_place["outputs"][0]["holds"] == "b"


def test_garbage_that_later_nodes_read_is_no_reused_buffer(chain):
    model, dump = chain
    b = normal(32, seed=5)
    reply = model.compare(dump | {"b": b, "c": np.exp(b), "y": np.sqrt(np.exp(b))})
    assert blamed(reply) == 1 and "reused-buffer" not in column(reply)
    assert column(model.compare(dump | {"b": dump["b"] * 2}))[1] == "new"


def test_a_wrong_node_comes_before_a_reused_buffer(chain):
    model, dump = chain
    reply = model.compare(dump | {"a": dump["c"], "y": dump["c"] + 1})
    assert blamed(reply) == 3 and column(reply)[0] == "reused-buffer"


def test_no_arithmetic_fits_through_nodes_that_it_did_not_run(tmp_path):
    np.savez(tmp_path / "dump.npz", **REFERENCE)
    reply = answer("compare", *TINY, tmp_path / "dump.npz", 'arithmetic={"rounding": "double"}')
    assert len(reply["fallbacks"]) == 1 and "1 node ran as reference" in reply["verdict"]
    # No TFLite arithmetic has an ONNX operator, so there each would give the reference's values.
    x = np.uint8([[9]])
    inputs = "x s z x s z t z"
    model = Model(tmp_path, x, node("QLinearMatMul", inputs, "y"), s=F(1), t=F(16.5), z=np.uint8(0))
    reply = model.compare({"y": np.uint8([[5]])}, 'arithmetic={"rounding": "floor"}')
    whole = [cause["name"] for cause in reply["causes"] if "whole model" in cause["detail"]]
    assert blamed(reply) == 0 and whole == [
        "reference",
        "onnxruntime",
        "onnxruntime-avx2",
        "onnxruntime-arm64",
    ]


def test_a_number_is_an_index_before_it_is_a_name(tmp_path):
    nodes = node("Neg", "x", "2"), node("Relu", "2", "3"), node("Exp", "3", "y")
    model = Model(tmp_path, F([1, -2]), *nodes)
    by_name, by_index = (model.ask("trace", {}, f"node={n}") for n in (3, 2))
    assert by_name["node"] == 1 and "notes" not in by_name
    assert by_index["node"] == 2 and "node=0" in by_index["notes"][0]
    assert "node=0" in model.ask("extract", {}, "node=2")["note"]
