"""The narrow datatypes against onnxruntime, ONNX's evaluator, ml_dtypes and safetensors."""

import json
import subprocess

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors
from harness import OPSERVE
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Each with its name in ml_dtypes and the opset that added it.
NARROW = {
    "INT4": ("int4", 21),
    "UINT4": ("uint4", 21),
    "INT2": ("int2", 25),
    "UINT2": ("uint2", 25),
    "FP8E4M3FN": ("float8_e4m3fn", 19),
    "FP8E4M3FNUZ": ("float8_e4m3fnuz", 19),
    "FP8E5M2": ("float8_e5m2", 19),
    "FP8E5M2FNUZ": ("float8_e5m2fnuz", 19),
    "FP8E8M0": ("float8_e8m0fnu", 24),
    "FP6E2M3": ("float6_e2m3fn", 28),
    "FP6E3M2": ("float6_e3m2fn", 28),
    "FP4E2M1": ("float4_e2m1fn", 23),
}
CODES = [name for name in NARROW if name != "FP8E8M0"]
ONLY_IN_THE_EVALUATOR = {"FP6E2M3", "FP6E3M2", "FP4E2M1"}


def dtype_of(name):
    return np.dtype(getattr(ml_dtypes, NARROW[name][0]))


def number_of(name):
    return helper.np_dtype_to_tensor_dtype(dtype_of(name))


def every_value(name):
    info = ml_dtypes.iinfo if "INT" in name else ml_dtypes.finfo
    return np.arange(2 ** info(dtype_of(name)).bits, dtype=np.uint8).view(dtype_of(name))


def opserve(*words, status=0):
    done = subprocess.run([OPSERVE, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout or done.stderr


def assert_same(got, wanted):
    """Bit for bit, but for the sign and payload of NaN."""
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
    got, wanted = got.astype(np.float64), wanted.astype(np.float64)
    np.testing.assert_array_equal(got, wanted)
    np.testing.assert_array_equal(np.signbit(got[wanted == 0]), np.signbit(wanted[wanted == 0]))


def one_node(op, arrays, opset, widened=False, **attributes):
    """Its inputs are initializers. onnxruntime cannot return every narrow datatype to Python, so
    with `widened` a Cast to FP32 follows."""
    names = [f"x{i}" for i in range(len(arrays))]
    nodes = [helper.make_node(op, names, ["y"], **attributes)]
    if widened:
        nodes.append(helper.make_node("Cast", ["y"], ["wide"], to=TensorProto.FLOAT))
    output = helper.make_empty_tensor_value_info(nodes[-1].output[0])
    graph = helper.make_graph(
        nodes, "g", [], [output], list(map(numpy_helper.from_array, arrays, names))
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=11)


def on_onnxruntime(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {})[0]


def on_the_evaluator(model):
    return ReferenceEvaluator(model).run(None, {})[0]


def on_opserve(folder, model):
    onnx.save(model, folder / "m.onnx")
    opserve("run", folder / "m.onnx", "-o", folder / "y.pb")
    return numpy_helper.to_array(onnx.load_tensor(folder / "y.pb"))


def check(folder, name, op, arrays, **attributes):
    opset = max(NARROW[name][1], 21)
    ours = on_opserve(folder, one_node(op, arrays, opset, **attributes))
    is_narrow = ours.dtype == dtype_of(name)
    # In these two, onnxruntime departs from ONNX's tables in a few values, as Cast's notes say.
    is_disputed = attributes.get("to") == TensorProto.BOOL or (
        attributes.get("saturate") == 0 and name in ("FP8E4M3FN", "FP8E5M2")
    )
    oracle = on_the_evaluator if name in ONLY_IN_THE_EVALUATOR or is_disputed else on_onnxruntime
    theirs = oracle(one_node(op, arrays, opset, is_narrow, **attributes))
    if op == "Cast" and is_narrow and "INT" in name and arrays[0].dtype.kind == "f":
        # ONNX leaves these undefined. Its node tests want 0, and onnxruntime keeps the low bits.
        limits = ml_dtypes.iinfo(ours.dtype)
        fits = (arrays[0] > limits.min - 0.5) & (arrays[0] < limits.max + 0.5)
        theirs = np.where(fits, theirs, np.float32(0))
    assert_same(ours.astype(np.float32) if is_narrow else ours, theirs)


def hard_floats():
    """Every FP16 and BF16 number, and so every narrow tie, with the FP32 on either side."""
    bits = np.arange(2**16, dtype=np.uint16)
    x = np.concatenate([bits.view(t).astype(np.float32) for t in (np.float16, ml_dtypes.bfloat16)])
    return np.concatenate(
        [x, np.nextafter(x, np.float32(np.inf)), np.nextafter(x, np.float32(-np.inf))]
    )


@pytest.mark.parametrize("name", CODES)
def test_cast_from_fp32(tmp_path, name):
    for saturate in (0, 1) if name.startswith("FP8") else (1,):
        check(tmp_path, name, "Cast", [hard_floats()], to=number_of(name), saturate=saturate)


@pytest.mark.parametrize("saturate", [0, 1])
@pytest.mark.parametrize("round_mode", ["up", "down", "nearest"])
def test_cast_to_powers_of_two(tmp_path, round_mode, saturate):
    attributes = {"to": TensorProto.FLOAT8E8M0, "round_mode": round_mode, "saturate": saturate}
    check(tmp_path, "FP8E8M0", "Cast", [hard_floats()], **attributes)


@pytest.mark.parametrize("name", CODES)
def test_cast_from_other_datatypes(tmp_path, name):
    for source in "?", "i1", "u2", "i4", "i8", "f2":
        check(tmp_path, name, "Cast", [np.arange(-300, 301).astype(source)], to=number_of(name))


@pytest.mark.parametrize("name", NARROW)
def test_cast_to_other_datatypes(tmp_path, name):
    x = every_value(name)
    for to in TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16:
        check(tmp_path, name, "Cast", [x], to=to)
    small = x[abs(x.astype(np.float32)) < 100]  # ONNX defines no integer for the others
    for to in TensorProto.INT8, TensorProto.INT64, TensorProto.BOOL:
        check(tmp_path, name, "Cast", [small], to=to)


def test_fp64_is_rounded_once(tmp_path):
    model = one_node("Cast", [np.float64([1.0625 + 1e-12])], 21, to=TensorProto.FLOAT8E4M3FN)
    assert_same(on_opserve(tmp_path, model), on_the_evaluator(model))


SHAPE = (3, 11, 6)
GRANULARITIES = [
    ((), {}),
    ((11,), {"axis": 1}),
    ((3, 3, 6), {"axis": 1, "block_size": 4}),
    ((3, 11, 3), {"axis": -1, "block_size": 2}),
]


def scale_and_zero_point(random, name, shape):
    scale = np.asarray(random.choice([0.25, 0.1, 0.37, 2], shape), np.float32)
    zero_point = random.choice(every_value(name), shape) if "INT" in name else np.zeros(shape)
    return [scale, np.asarray(zero_point).astype(dtype_of(name))]


@pytest.mark.parametrize(("shape", "attributes"), GRANULARITIES)
@pytest.mark.parametrize("name", CODES)
def test_quantize_and_dequantize(tmp_path, name, shape, attributes):
    random = np.random.default_rng(0)
    operands = scale_and_zero_point(random, name, shape)
    x = np.float32(random.integers(-32, 32, SHAPE) / 8 * random.choice([1, 1, 0.3, 9e4], SHAPE))
    for saturate in 0, 1:
        check(tmp_path, name, "QuantizeLinear", [x, *operands], saturate=saturate, **attributes)
    codes = random.choice(every_value(name), SHAPE)
    check(tmp_path, name, "DequantizeLinear", [codes, *operands], **attributes)


def test_microscaling(tmp_path):
    """FP4 codes, with a power of two for each block of 32."""
    random = np.random.default_rng(0)
    scale = np.float32(2.0 ** random.integers(-9, 9, (2, 2))).astype(dtype_of("FP8E8M0"))
    x = np.float32(random.standard_normal((2, 64)) * scale.astype(np.float32).repeat(32, 1) * 3)
    blocks = {"axis": 1, "block_size": 32}
    model = one_node("QuantizeLinear", [x, scale], 24, output_dtype=number_of("FP4E2M1"), **blocks)
    assert_same(codes := on_opserve(tmp_path, model), on_the_evaluator(model))
    model = one_node("DequantizeLinear", [codes, scale], 24, output_dtype=1, **blocks)
    assert_same(on_opserve(tmp_path, model), on_the_evaluator(model))


@pytest.mark.parametrize("name", NARROW)
def test_initializers_in_typed_fields(tmp_path, name):
    x = every_value(name)[1:4]
    model = one_node("Cast", [x], 28, to=TensorProto.FLOAT)
    typed = helper.make_tensor("x0", number_of(name), x.shape, x)
    assert typed.int32_data
    model.graph.initializer[0].CopyFrom(typed)
    assert_same(on_opserve(tmp_path, model), x.astype(np.float32))


@pytest.mark.parametrize("name", NARROW)
def test_npy_pb_and_json(tmp_path, name):
    x = every_value(name)[1:].reshape(-1, 1)
    np.save(tmp_path / "x.npy", x)
    onnx.save_tensor(numpy_helper.from_array(x, "output"), tmp_path / "x.pb")
    identity = ["run", "onnx.Identity", "opset=28", f"input.datatype={NARROW[name][0]}"]
    opserve(*identity, tmp_path / "x.npy", "-o", tmp_path / "y.pb")
    assert (tmp_path / "y.pb").read_bytes() == (tmp_path / "x.pb").read_bytes()
    opserve(*identity, tmp_path / "x.pb", "-o", tmp_path / "y.npy")
    assert np.load(tmp_path / "y.npy").tobytes() == x.tobytes()

    (output,) = json.loads(opserve(*identity, tmp_path / "x.npy"))["outputs"]
    assert output["datatype"] == name
    assert_same(np.float64(output["data"]), x.ravel().astype(np.float64))
    del output["name"]
    case = {"op": "onnx.Identity", "opset": 28, "inputs": [output]}
    (tmp_path / "case.json").write_text(json.dumps(case))
    assert json.loads(opserve("compare", tmp_path / "case.json", f"output={tmp_path}/x.npy"))[
        "match"
    ]


@pytest.mark.parametrize("name", [name for name in NARROW if name.startswith(("FP8", "FP4"))])
def test_safetensors(tmp_path, name):
    x = every_value(name)
    np.save(tmp_path / "x.npy", x)
    identity = ["run", "onnx.Identity", "opset=28"]
    path = tmp_path / "y.safetensors"
    opserve(*identity, tmp_path / "x.npy", f"input.datatype={name}", "-o", path)
    ((_, entry),) = safetensors.deserialize(path.read_bytes())
    assert (entry["shape"], entry["data"]) == ([x.size], numpy_helper.from_array(x).raw_data)

    data = np.frombuffer(entry["data"], np.uint8)
    spec = safetensors.TensorSpec(
        dtype="float4_e2m1fn_x2" if name == "FP4E2M1" else NARROW[name][0],
        shape=data.shape,
        data_ptr=data.ctypes.data,
        data_len=data.size,
    )
    path.write_bytes(safetensors.serialize({"input": spec}))
    opserve(*identity, path, "-o", tmp_path / "y.pb")
    assert_same(numpy_helper.to_array(onnx.load_tensor(tmp_path / "y.pb")), x)
