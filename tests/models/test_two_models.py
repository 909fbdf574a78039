"""compare A B, on models in which the test itself has put the difference."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import ROOT, Server, cli
from onnx import numpy_helper
from onnx_text import parse, run_in_onnxruntime, save

CONVERSION = ROOT / "examples" / "conversion"
STATEFUL = Path(__file__).with_name("stateful")
RANDOM = np.random.default_rng(4)
WEIGHTS = {
    name: RANDOM.normal(0, 0.4, shape).astype(np.float32)
    for name, shape in {"w": (4, 3, 3, 3), "b": (4,), "v": (4, 4, 3, 3), "f": (64, 10)}.items()
}
X = RANDOM.uniform(-1, 1, (1, 3, 8, 8)).astype(np.float32)
LAYERS = {
    "stem": "Conv<strides = [2, 2], pads = [0, 0, 1, 1]>(x, w, b)",
    "bent": "LeakyRelu<alpha = 0.2>(stem)",
    "deep": "Conv<pads = [1, 1, 1, 1]>(bent, v)",
    "open": "Relu(deep)",
    "rest": "Sub(open, bent)",
    "flat": "Flatten(rest)",
    "sums": "MatMul(flat, f)",
    "y": "Softmax(sums)",
}


def network(layers=None, constants=None, prefix=""):
    """With a prefix, it has no name in common with one that has none."""
    nodes = " ".join(f"{name} = {node}" for name, node in (LAYERS | (layers or {})).items())
    model = parse(f"g (float[1, 3, 8, 8] x) => (float[1, 10] y) {{ {nodes} }}")
    graph = model.graph
    for name, array in (WEIGHTS | (constants or {})).items():
        graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    for item in [*graph.initializer, *graph.input, *graph.output]:
        item.name = prefix + item.name
    for node in graph.node:
        for names in node.input, node.output:
            names[:] = [name and prefix + name for name in names]
    return model


def ask(*words):
    done = cli("compare", *words)
    assert done.returncode in (0, 1), done.stderr
    reply = json.loads(done.stdout)
    assert reply["match"] == (done.returncode == 0) == (reply["first_mismatch"] is None)
    return reply


def compare(folder, a, b, *words, x=X):
    np.save(folder / "x.npy", x)
    return ask(save(a, folder, "a"), save(b, folder, "b"), folder / "x.npy", *words)


def test_tensors_pair_without_names(tmp_path):
    reply = compare(tmp_path, network(), network(prefix="my_"))
    assert reply["match"] and reply["ranking"] == []
    assert [(p["reference"], p["name"]) for p in reply["pairs"]] == [(n, f"my_{n}") for n in LAYERS]


BOUNDS = {"zero": np.float32(0), "one": np.float32(1)}
TURNED = {"turned": "Transpose<perm = [0, 2, 3, 1]>(rest)", "flat": "Flatten(turned)"}


@pytest.mark.parametrize(
    "layers, constants, tensor, cause",
    [
        ({"bent": "LeakyRelu(stem)"}, {}, "bent", "attribute-value"),
        ({"stem": "Conv<strides = [2, 2], pads = [1, 1, 0, 0]>(x, w, b)"}, {}, "stem", "padding"),
        ({"stem": "Conv<strides = [2, 2], pads = [0, 0, 1, 1]>(x, w)"}, {}, "stem", "bias-dropped"),
        (TURNED, {}, "sums", "flatten-layout"),
        ({"open": "Clip(deep, zero, one)"}, BOUNDS, "open", "clipped-range"),
        ({"open": "Sigmoid(deep)"}, {}, "open", "other-operator"),
        ({"rest": "Sub(bent, open)"}, {}, "rest", "operand-order"),
        ({"y": "Identity(sums)"}, {}, "y", "missing-operator"),
        ({"more": "Relu(rest)", "flat": "Flatten(more)"}, {}, "more", "extra-operator"),
        ({}, {"w": WEIGHTS["w"][:, ::-1].copy()}, "stem", "weights-layout"),
        ({}, {"f": WEIGHTS["f"].T.reshape(64, 10)}, "sums", "weights-layout"),
        ({}, {"v": WEIGHTS["v"] + np.float32(0.01)}, "deep", "weights"),
    ],
)
def test_a_mistake_is_placed_and_named(tmp_path, layers, constants, tensor, cause):
    reply = compare(tmp_path, network(), network(layers, constants, "my_"))
    first = reply["first_mismatch"]
    assert first["tensor"] == f"my_{tensor}", reply["verdict"]
    assert cause in [found["name"] for found in reply["causes"]], reply["text"]
    assert [p["name"] for p in reply["pairs"] if p["error"] == "new"] == [first["tensor"]]


def test_a_cause_holds_the_attribute_that_mends_b_and_the_figures_are_end_to_end(tmp_path):
    a, b = network(), network({"bent": "LeakyRelu(stem)"})
    reply = compare(tmp_path, a, b)
    assert reply["causes"][0]["attributes"] == {"alpha": 0.2}
    ours, theirs = (run_in_onnxruntime(model, {"x": X})["y"].ravel() for model in (a, b))
    sqnr = 10 * np.log10(np.sum(ours**2) / np.sum((ours - theirs) ** 2))
    cosine = ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)
    assert [reply["pairs"][-1][key] for key in ("sqnr_db", "cosine")] == pytest.approx(
        [sqnr, cosine], 1e-3
    )


def test_a_flatten_in_another_layout_is_sound_if_the_weights_follow(tmp_path):
    rows = WEIGHTS["f"].reshape(4, 4, 4, 10).transpose(1, 2, 0, 3).reshape(64, 10)
    assert compare(tmp_path, network(), network(TURNED, {"f": rows}, "my_"))["match"]


def test_a_mask_hides_no_mistake(tmp_path):
    def masked(gain):
        return parse(f"""g (float[8] x) => (float[8] y)
        <float k = {{{gain}}}, float[8] mask = {{0, 0, 0, 0, -1e9, -1e9, -1e9, -1e9}}> {{
            t = Mul(x, k)  u = Add(t, mask)  y = Softmax(u) }}""")

    reply = compare(tmp_path, masked(1.0), masked(0.5), x=X[0, 0, 0])
    assert reply["first_mismatch"]["tensor"] == "t"


def quantized(spans=None, layers=None, constants=None):
    """QDQ on the range that onnxruntime gives each layer's output, times its entry in `spans`."""
    plain = network(layers, constants)
    names = ["stem", "bent", "open", "rest", "sums"]
    plain.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    values, model = run_in_onnxruntime(plain, {"x": X}), network(layers, constants)
    for name in names:
        scale = np.abs(values[name]).max() / 127 * (spans or {}).get(name, 1)
        model.graph.initializer.append(numpy_helper.from_array(np.float32(scale), f"{name}_scale"))
        next(node for node in model.graph.node if node.output == [name]).output[0] = f"{name}_real"
        for op, source, result in ("Quantize", "_real", "_codes"), ("Dequantize", "_codes", ""):
            inputs = [name + source, f"{name}_scale", "zero_point"]
            model.graph.node.append(onnx.helper.make_node(f"{op}Linear", inputs, [name + result]))
    model.graph.initializer.append(numpy_helper.from_array(np.int8(0), "zero_point"))
    return model


@pytest.mark.parametrize("name", ["stem", "bent", "rest"])
def test_the_coarsest_layer_ranks_first_and_not_its_heirs(tmp_path, name):
    reply = compare(tmp_path, network(), quantized({name: 8}))
    assert reply["match"], reply["verdict"]
    noisiest, second = reply["ranking"][:2]
    assert noisiest["reference"] == name and noisiest["sqnr_db"] < second["sqnr_db"] - 6


def test_a_quantized_model_with_mistakes(tmp_path):
    assert compare(tmp_path, network(), quantized())["match"]
    reply = compare(tmp_path, network(), quantized({"rest": 0.25}))
    assert (reply["first_mismatch"]["tensor"], reply["causes"][0]["name"]) == (
        "rest_codes",
        "clipped-range",
    )
    reply = compare(tmp_path, network(), quantized(layers={"bent": "LeakyRelu(stem)"}))
    assert (reply["first_mismatch"]["tensor"], reply["causes"][0]["name"]) == (
        "bent_real",
        "attribute-value",
    )


def test_channels_scaled_up_in_one_layer_and_down_in_the_next_are_sound(tmp_path):
    gains = np.float32([0.5, 2, 1.5, 0.7])
    scaled = {
        "w": WEIGHTS["w"] * gains[:, None, None, None],
        "b": WEIGHTS["b"] * gains,
        "v": WEIGHTS["v"] / gains[:, None, None],
    }
    plain = {"rest": "Neg(open)"}
    assert compare(tmp_path, network(plain), quantized(layers=plain, constants=scaled))["match"]


def test_a_bias_at_another_layers_scale_is_named(tmp_path):
    """TensorFlow 2.19's converter does this to MobileNetV3 in 16x8, whose layers share a bias."""
    codes, scales = RANDOM.integers(-127, 128, (4, 1, 1, 3)), np.array([0.004, 0.005, 0.006, 0.007])

    def write(name, *inputs, **output):
        case = {"op": "tflite.CONV_2D", "inputs": inputs, "outputs": [output]}
        case["attributes"] = {"stride_h": 1, "stride_w": 1, "padding": "VALID"}
        done = cli("extract", "-", "-o", tmp_path / name, stdin=json.dumps(case))
        assert done.returncode == 0, done.stderr
        return tmp_path / name

    def coded(datatype, data, scale):
        quantization = {"scale": np.asarray(scale).tolist(), "zero_point": 0}
        quantization |= {"axis": 0} if np.ndim(scale) else {}
        return {"datatype": datatype, "data": data.tolist(), "quantization": quantization}

    def convert(factor):
        of_bias = 0.01 * scales * factor
        return write(
            "b.tflite",
            coded("INT8", np.zeros((1, 2, 2, 3), int), 0.01),
            coded("INT8", codes, scales),
            coded("INT32", np.rint(1 / of_bias).astype(int), of_bias),
            datatype="INT8",
            quantization={"scale": 0.03, "zero_point": 0},
        )

    reals = np.zeros((1, 2, 2, 3)), codes * scales[:, None, None, None], np.ones(4)
    a = write("a.tflite", *({"data": values.tolist()} for values in reals))
    assert ask(a, convert(1))["match"]
    assert "bias-scale" in [cause["name"] for cause in ask(a, convert(0.7))["causes"]]


def test_drawn_inputs_stay_within_ranges_that_were_made_for_bell_shaped_data(tmp_path):
    """The input's range is 4.5 times its deviation, and so is that of the sums."""
    weights = RANDOM.choice(np.float32([-1, 1]), (256, 256)) / 16
    head = "g (float[8, 256] x) => (float[8, 256] y)"
    a = parse(f"{head} {{ y = MatMul(x, w) }}")
    b = parse(f"""{head} <float s = {{0.035}}, int8 z = {{0}}> {{
        q = QuantizeLinear(x, s, z)  r = DequantizeLinear(q, s, z)  m = MatMul(r, w)
        n = QuantizeLinear(m, s, z)  y = DequantizeLinear(n, s, z) }}""")
    for model in a, b:
        model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    assert ask(save(a, tmp_path, "a"), save(b, tmp_path, "b"))["match"]


def test_a_tolerance_binds_the_outputs(tmp_path):
    assert compare(tmp_path, network(), quantized(), "atol=0.1")["match"]
    assert compare(tmp_path, network(), quantized(), "atol=1e-6")["first_mismatch"]["tensor"] == "y"


@pytest.mark.parametrize("a, b", [("float.tflite", "sound.onnx"), ("sound.onnx", "int8.tflite")])
def test_inputs_may_be_in_either_models_form_or_drawn(a, b):
    for pair in (a, b), (b, a):
        files = [CONVERSION / name for name in pair]
        assert ask(*files)["match"]
        if "float.tflite" in pair:
            assert ask(*files, CONVERSION / "image.npy")["match"]


def test_an_onnx_input_may_be_codes_that_a_later_node_dequantizes(tmp_path):
    a = parse("g (float[1, 3, 8, 8] x) => (float[1, 3, 8, 8] y) { y = Tanh(x) }")
    b = parse("""g (int8[1, 8, 8, 3] q) => (float[1, 3, 8, 8] y) <float s = {0.01}, int8 z = {-9}> {
        t = Transpose<perm = [0, 3, 1, 2]>(q)  r = DequantizeLinear(t, s, z)  y = Tanh(r) }""")
    reply = compare(tmp_path, a, b)
    assert reply["match"] and 40 < reply["pairs"][-1]["sqnr_db"] < 50
    assert ask(tmp_path / "a.onnx", tmp_path / "b.onnx")["pairs"][-1]["sqnr_db"] == "Infinity"


def test_an_onnx_output_may_be_codes(tmp_path):
    a = parse("g (float[1, 3, 8, 8] x) => (float[1, 3, 8, 8] y) { y = Tanh(x) }")
    b = parse("""g (float[1, 3, 8, 8] x) => (int8[1, 192] y) <float s = {0.01}, int8 z = {-9}> {
        t = Tanh(x)  q = QuantizeLinear(t, s, z)  y = Flatten(q) }""")
    assert compare(tmp_path, a, b)["match"]


def test_an_input_whose_shape_hides_its_layout(tmp_path):
    """A .tflite file of one padded pool, against the same pool on channels that come first."""
    case = {
        "op": "tflite.MAX_POOL_2D",
        "inputs": [{"shape": [1, 4, 4, 4], "data": X.ravel()[:64].tolist()}],
    }
    case["attributes"] = {
        "filter_height": 2,
        "filter_width": 2,
        "stride_h": 2,
        "stride_w": 2,
        "padding": "VALID",
    }
    assert cli("extract", "-", "-o", tmp_path / "a.tflite", stdin=json.dumps(case)).returncode == 0
    pool = "y = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)"
    b = save(parse(f"g (float[1, 4, 4, 4] x) => (float[1, 4, 2, 2] y) {{ {pool} }}"), tmp_path)
    assert ask(tmp_path / "a.tflite", b)["match"]


def test_loops_and_steps(tmp_path):
    model, inputs = STATEFUL / "accumulate.tflite", STATEFUL / "accumulate.in.npz"
    assert ask(model, model, inputs, "steps=6")["match"]
    changed = model.read_bytes().replace(np.float32(0.5).tobytes(), np.float32(0.75).tobytes())
    (tmp_path / "b.tflite").write_bytes(changed)
    first = ask(model, tmp_path / "b.tflite", inputs, "steps=6")["first_mismatch"]
    # In the very first turn the product is still a constant, so its sum is the first to be sought.
    assert (first["tensor"], first["step"], first["turn"]) == ("while/add", 0, 0)


def test_loaded_models_go_by_name(tmp_path):
    save(network(), tmp_path, "a"), save(network({"bent": "LeakyRelu(stem)"}), tmp_path, "b")
    with Server("--models", tmp_path) as server:
        reply = server.post("/api/v1/compare", {"reference": "a", "model": "b"}).json()
        assert (reply["reference"], reply["first_mismatch"]["tensor"]) == ("a", "bent")
        assert server.post("/api/v1/compare", {"reference": "c", "model": "b"}).status == 404


@pytest.mark.parametrize(
    "verb, b, words, complaint",
    [
        ("run", "sound.onnx", [], "only compare takes two models"),
        ("compare", "../models/tiny.tflite", [], "fits no input of A"),
        ("compare", "sound.onnx", [ROOT / "examples" / "image.npy"], "suit neither model"),
        ("compare", "sound.onnx", ["outputs=pixels"], "leave outputs out"),
    ],
)
def test_refusals(verb, b, words, complaint):
    done = cli(verb, CONVERSION / "float.tflite", CONVERSION / b, *words)
    assert done.returncode == 2 and complaint in done.stderr, done.stderr
