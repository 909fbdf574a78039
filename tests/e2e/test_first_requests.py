"""What a newcomer writes before reading the manual is accepted, or told its right spelling."""

import json
import sys

import numpy as np
import pytest
from harness import ROOT, cli

sys.path.insert(0, str(ROOT / "tests" / "suggestions"))
import measure  # noqa: E402

TINY = ROOT / "examples/models/tiny.tflite"


def output(words, stdin=None):
    done = cli("run", *words.split(), stdin=stdin)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["outputs"][0]


def refusal(words, stdin=None):
    done = cli(*words.split(), stdin=stdin)
    assert done.returncode == 2, done.stdout
    return done.stderr


@pytest.mark.parametrize(
    "words, datatype, data",
    [
        ("tflite.DEQUANTIZE 1,5 dtype=int8 scale=0.5 zero_point=1", "FP32", [0, 2]),
        ("tflite.DEQUANTIZE 1,5 zp=1 input_scale=0.5 x.dtype=i8", "FP32", [0, 2]),
        ("tflite.QUANTIZE 1,2 output_dtype=u8 output_scale=.5 out_zero_point=3", "UINT8", [5, 7]),
        ("tflite.QUANTIZE 1,2 x_dtype=f32 output_dtype=u8 scale=.5 zero_point=3", "UINT8", [5, 7]),
        ("circle.Relu 2,8 dtype=u8 scale=1 zp=4 output.scale=2 output.zp=1", "UINT8", [1, 3]),
        ("tflite.ADD 1,2 3,4 dtype=int32", "INT32", [4, 6]),
        ("onnx.Gather 7,8 1 dtype=int8", "INT8", [8]),
        ("onnx.Sub b=1 a=5", "FP32", [4]),
        ("onnx.Relu x=1,-2", "FP32", [1, 0]),
        ("onnx.Relu input=1,-2", "FP32", [1, 0]),
        ("tflite.ABS x=-3", "FP32", [3]),
        ("onnx.TopK x=1,9,3 k=1", "FP32", [9]),
        ("onnx.EyeLike [[5]] dtype=INT32", "INT32", [1]),
    ],
)
def test_a_word_with_one_meaning_is_accepted(words, datatype, data):
    found = output(words)
    assert (found["datatype"], found["data"]) == (datatype, data)


@pytest.mark.parametrize(
    "datatype, names",
    [
        ("FP32", "f32 F32 float FLOAT torch.float tf.float32 DT_FLOAT kTfLiteFloat32"),
        ("FP64", "f64 double np.float64"),
        ("FP16", "f16 half"),
        ("INT8", "i8 int8_t"),
        ("UINT16", "u16 uint16_t"),
    ],
)
def test_datatypes_go_by_other_libraries_names(server, datatype, names):
    for name in names.split():
        case = {"op": "onnx.Identity", "inputs": [{"datatype": name, "data": [1]}]}
        assert server.post("/api/v1/run", case).json()["outputs"][0]["datatype"] == datatype


@pytest.mark.parametrize(
    "words, advice",
    [
        ("run circle.LeakyRelu 1 dtype=uint8 scale=0.5", "input.scale= and output.scale="),
        ("run tflite.ADD 1 2 dtype=int8 input_scale=1", "write input1.scale= and input2.scale=,"),
        ("run tflite.QUANTIZE 1 dtype=int8", "input.datatype= and output.datatype="),
        ("run tflite.DEQUANTIZE 1 input.scale=1 input_scale=2", "scale is given twice"),
        ("run onnx.QuantizeLinear 1 scale=0.5", "give the input y_scale"),
        ("run onnx.QuantizeLinear 1 1 y_zero_point=3", "y_zero_point.datatype="),
        ("run onnx.QuantizeLinear 1 1 opset=13 output_dtype=3", "no attribute 'output_dtype'"),
        ("run onnx.Relu 1 scale=2", "no tensor here that is quantized"),
        ("run onnx.Relu 1 dtype=int", "give INT32 or INT64"),
        ("run onnx.Relu 1 dtype=np.float", "give FP32 or FP64"),
        ("run onnx.Relu x=1 X=2", "given values twice"),
        ("run onnx.Add x=1 y=2", "(A and B), but the case gives 0. 'x' is the name of neither"),
        ("run onnx.LeakyRelu 1 alpah=2", "did you mean 'alpha'?"),
        ("run onnx.LeakyRelu 1 data=2", "Its input is X"),
        ("compare onnx.Relu 1 output=1 tolerance=1e-3", "write atol=0.001 or rtol=0.001"),
        (f"run {TINY} --seed 1 dtype=int8", "a model states its tensors' datatypes"),
    ],
)
def test_any_other_is_told_its_spelling(words, advice):
    assert advice in refusal(words)


@pytest.mark.parametrize(
    "case",
    [
        {"inputs": [{"data": [1, 5], "dtype": "int8", "scale": 0.5, "zero_point": 1}]},
        {"inputs": [[1, 5]], "attributes": {"dtype": "int8", "scale": 0.5, "zero_point": 1}},
        {"inputs": [[1, 5]], "dtype": "int8", "scale": 0.5, "zero_point": 1},
        {"inputs": [{"data": [1, 5], "datatype": "i8", "zp": 1, "quantization": {"scale": 0.5}}]},
    ],
)
def test_json_takes_the_same_spellings(server, case):
    reply = server.post("/api/v1/run", {"op": "tflite.DEQUANTIZE"} | case)
    assert reply.json()["outputs"][0]["data"] == [0, 2]


@pytest.mark.parametrize(
    "keys, matches",
    [
        ({"atol": 0.02}, True),
        ({"atol": 0.005}, False),
        ({"attributes": {"rtol": 0.02}}, True),
        ({"tolerance": 100_000}, True),  # 1.01 is 83,886 ulps above 1
        ({"tolerance": 80_000}, False),
        ({"tolerance": 100_000, "atol": 0.005}, False),
    ],
)
def test_json_takes_short_tolerances(server, keys, matches):
    case = {"op": "onnx.Relu", "inputs": [[1]], "outputs": [[1.01]]} | keys
    assert server.post("/api/v1/compare", case).json()["match"] is matches


def test_a_bare_list_is_a_tensor_and_is_rounded_once():
    # As a double this is the tie between 1 and the next float, which would then round down.
    text = (
        '{"note": "\\"inputs\\": [", "op": "onnx.Mul" , "inputs" : [ [[1.0000000596046447754]], 1]}'
    )
    found = output("-", text)
    assert found["shape"] == [1, 1]
    assert np.float32(found["data"][0]) == np.nextafter(np.float32(1), np.float32(2))


def test_words_add_to_a_bare_list():
    text = '{"op": "onnx.Identity", "inputs": [[9007199254740993]]}'
    assert output("- input.datatype=INT64", text)["data"] == [2**53 + 1]


@pytest.mark.parametrize(
    "case, advice",
    [
        ({"op": "onnx.Neg", "inputs": [1, 2]}, "write one tensor as [[1, 2]]"),
        ({"op": "onnx.Elu", "alpha": 2, "inputs": [[1]]}, '"attributes": {"alpha": ...}'),
        ({"op": "onnx.Squeeze", "attributes": {"axes": [0]}}, "but an input of that name"),
        ({"op": "onnx.Neg", "inputs": [{"space": [1]}]}, "; use datatype, shape, data"),
        ({"op": "onnx.Neg", "inputs": [[1]], "tolerance": 0.5}, '{"atol": 0.5}'),
    ],
)
def test_other_json_is_told_its_spelling(case, advice):
    assert advice in refusal("run -", json.dumps(case))


@pytest.mark.parametrize(
    "name, advice",
    [
        ("tflite.sigmoid", "did you mean tflite.LOGISTIC?"),
        ("tflite.sigmod", "did you mean tflite.LOGISTIC?"),
        ("onnx.Rleu", "did you mean onnx.Relu?"),
        ("mindspore.Tanh", "did you mean mindspore.Activation with activation_type=TANH?"),
        ("mindspore.hard_swish", "mindspore.Activation with activation_type=HSWISH?"),
        ("Tanh", "mindspore.Activation with activation_type=TANH"),
        ("torch.nn.Conv2d", "onnx.Conv"),
        ("aten::softmax", "tflite.SOFTMAX"),
        ("tflite.Cosh", "knows none for that job in tflite; under another dialect's rules"),
        ("onnx.Softmin", "'onnx.Softmin'; `opserve ops onnx`"),
        ("tflite", "`opserve ops tflite`"),
    ],
)
def test_operators_are_suggested_by_meaning(name, advice):
    assert advice in refusal(f"run {name} 1")


@pytest.mark.parametrize("path", sorted(measure.HERE.glob("*.txt")), ids=lambda path: path.stem)
def test_other_libraries_names_lead_to_their_counterparts(server, path):
    counts, misses = measure.judge(server, path)
    assert counts["found"] >= 0.9 * counts["has"], misses
    assert counts["unrelated"] <= 0.025 * counts["refused"], misses


def test_outputs_saved_without_names_are_told_to_take_some(tmp_path):
    np.savez(tmp_path / "x.npz", np.float32([1]))
    np.savez(tmp_path / "y.npz", np.float32([1]))
    assert "np.savez(file, NAME=y)" in refusal(
        f"compare onnx.Abs {tmp_path}/x.npz {tmp_path}/y.npz"
    )
