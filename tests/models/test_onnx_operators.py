"""What the random cases of ONNX's larger operators are too small or too regular to reach."""

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import cli
from onnx import helper, numpy_helper

random = np.random.default_rng(3)


def one_node(op, arrays, opset=23, **attributes):
    names = ["" if x is None else f"x{i}" for i, x in enumerate(arrays)]
    constants = [numpy_helper.from_array(x, n) for x, n in zip(arrays, names, strict=True) if n]
    node = helper.make_node(op, names, ["y"], **attributes)
    graph = helper.make_graph([node], op, [], [helper.make_empty_tensor_value_info("y")], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=11)


@pytest.fixture
def run(tmp_path):
    """Gives the output, or the refusal."""

    def run_model(model):
        onnx.save(model, tmp_path / "m.onnx")
        done = cli("run", tmp_path / "m.onnx", "--threads", "3", "-o", tmp_path / "y.npy")
        return np.load(tmp_path / "y.npy") if done.returncode == 0 else done.stderr

    return run_model


def noise(*shape):
    return random.standard_normal(shape, np.float32)


def on_onnxruntime(model):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})[0]


def test_attention_over_several_blocks_of_queries(run):
    arrays = [noise(2, 4, 530, 24), noise(2, 2, 530, 24), noise(2, 2, 530, 40), noise(530, 530)]
    model = one_node("Attention", arrays, is_causal=1)
    np.testing.assert_allclose(run(model), on_onnxruntime(model), 1e-4, 1e-5)


@pytest.mark.parametrize(("op", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
def test_wide_recurrent_layers_with_arguments_for_their_curves(run, op, gates):
    curves = ["HardSigmoid", "ScaledTanh", "Affine"][: max(gates - 1, 1)] * 2
    weights = [0.1 * noise(2, gates * 70, size) for size in (45, 70)]
    model = one_node(
        op,
        [noise(30, 3, 45), *weights, noise(2, gates * 140), np.int32([30, 7, 19])],
        opset=14,
        direction="bidirectional",
        hidden_size=70,
        activations=curves,
        activation_alpha=[0.3, 0.9, 0.5, 0.25, 0.8, 0.6][: len(curves)],
        activation_beta=[0.4, 0.7, 0.1, 0.5, 0.6, 0.2][: len(curves)],
    )
    np.testing.assert_allclose(run(model), on_onnxruntime(model), 1e-4, 1e-5)


@pytest.mark.parametrize("length", [31, 32, 33, 400, 997, 4096, 100003])
def test_long_transforms(run, length):
    x = random.standard_normal((2, length, 2))
    wanted = np.fft.fft(x[..., 0] + 1j * x[..., 1])
    got = run(one_node("DFT", [x]))
    np.testing.assert_allclose(got[..., 0] + 1j * got[..., 1], wanted, 0, 1e-14 * length)


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("...ij,...jk->...ik", [(2, 1, 3, 4), (5, 4, 2)]),
        ("ij,ij->ij", [(1, 4), (3, 1)]),
        ("ij,jk", [(3, 1), (4, 2)]),
        ("i...i", [(3, 2, 3)]),
        (" b a , , a -> ", [(2, 3), (), (3,)]),
        ("ij,jk->ik", [(3, 0), (0, 2)]),
        ("ab,bc,cd,de,ef->fa", [(2, 3), (3, 4), (4, 5), (5, 2), (2, 3)]),
        ("bhqd,bhkd->bhqk", [(2, 3, 70, 33), (2, 3, 50, 33)]),
    ],
)
def test_einsum(run, equation, shapes):
    arrays = [np.asarray(random.integers(-9, 9, shape), np.float32) for shape in shapes]
    got = run(one_node("Einsum", arrays, equation=equation))
    np.testing.assert_array_equal(got, np.einsum(equation, *arrays), strict=True)


def test_resize_as_tf2onnx_writes_it(run):
    arrays = [noise(1, 2, 3, 5), None, np.float32([1, 1, 2.5, 1.5])]
    mode = {"coordinate_transformation_mode": "tf_half_pixel_for_nn", "nearest_mode": "floor"}
    model = one_node("Resize", arrays, opset=17, **mode)
    np.testing.assert_array_equal(run(model), on_onnxruntime(model))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32])
@pytest.mark.parametrize("coordinates", ["half_pixel", "align_corners", "asymmetric"])
@pytest.mark.parametrize(
    "scales",
    [
        [1.7, 3],
        [1.5, 0.7, 3],
        [1, 1, 3, 1.7],
        [1, 3, 1.7, 1],
        [1, 1, 2.3, 1],
        [1, 1, 1.3, 3, 0.6],
    ],
    ids=str,
)
def test_integers_are_interpolated_as_in_onnxruntime(run, scales, coordinates, dtype):
    """Few different values make many sums that are whole, but for their last bit."""
    x = random.choice([-100, 7, 7, 7, 113], [2, 3, 9, 11, 13][-len(scales) :]).astype(dtype)
    mode = {"mode": "linear", "coordinate_transformation_mode": coordinates}
    model = one_node("Resize", [x, None, np.float32(scales)], **mode)
    np.testing.assert_array_equal(run(model), on_onnxruntime(model), strict=True)


def test_normal_draws_without_a_seed(run):
    model = one_node("RandomNormal", [], shape=[100000], mean=3.0, scale=2.0)
    drawn = run(model)
    np.testing.assert_array_equal(run(model), drawn)
    np.testing.assert_allclose([drawn.mean(), drawn.std()], [3, 2], 0, 0.03)


def test_compare_knows_the_early_dropout_mask_of_onnxruntime(tmp_path):
    model = one_node("Dropout", [noise(3, 5)], opset=9)
    model.graph.node[0].output.append("mask")
    model.graph.output.append(helper.make_empty_tensor_value_info("mask"))
    onnx.save(model, tmp_path / "m.onnx")
    y, mask = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {})
    np.savez(tmp_path / "dump.npz", y=y, mask=mask)
    done = cli("compare", tmp_path / "m.onnx", tmp_path / "dump.npz", "arithmetic=onnxruntime")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_layout_for_one_processor_is_refused_with_the_cure(run):
    model = one_node("ReorderInput", [noise(1, 16, 2, 2)], domain="com.microsoft.nchwc")
    model.opset_import.append(helper.make_opsetid("com.microsoft.nchwc", 1))
    assert "ORT_ENABLE_EXTENDED" in run(model)


MATRIX = noise(2, 3)
LSTM = [noise(2, 1, 3), noise(1, 8, 3), noise(1, 8, 2)]


@pytest.mark.parametrize(
    ("op", "arrays", "attributes", "words"),
    [
        ("Einsum", [MATRIX], {"equation": "ij,jk"}, "2 terms for 1 input"),
        ("Einsum", [MATRIX], {"equation": "ij>,k"}, "goes wrong at '>,k'"),
        ("Einsum", [MATRIX], {"equation": "ij->ik"}, "letters that the inputs have"),
        ("Einsum", [MATRIX], {"equation": "ii"}, "size 3 on axis 1, but its label has size 2"),
        ("LSTM", LSTM, {"activations": ["Tanh"]}, "activations has 1 name; give 3"),
        ("LSTM", LSTM, {"activations": ["Tanh", "Gelu", "Tanh"]}, "holds 'Gelu'"),
        ("LSTM", [*LSTM, None, np.int32([3])], {}, "sequence_lens holds 3; give 0 to 2"),
        ("GRU", LSTM, {}, "W has shape [1, 8, 3]; give [1, 6, 3]"),
        ("Attention", [noise(1, 2, 4)] * 3, {}, "give q_num_heads and kv_num_heads"),
        ("NegativeLogLikelihoodLoss", [MATRIX, np.int64([0, 3])], {}, "element 1 of target is 3"),
        ("MaxUnpool", [noise(1, 1, 2), np.int64([[[0, 9]]])], {"kernel_shape": [2]}, "of I is 9"),
        (
            "RoiAlign",
            [noise(1, 1, 2, 2), np.float32([[0, 0, 1e9, 1e9]]), np.int64([0])],
            {},
            "work",
        ),
    ],
)
def test_a_refusal_names_the_fault(run, op, arrays, attributes, words):
    assert words in run(one_node(op, arrays, **attributes))
