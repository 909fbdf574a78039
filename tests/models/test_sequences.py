"""Sequences and optionals, in cases and in models, against onnxruntime."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import OPSERVE
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

OPERATORS = [
    *(f"Sequence{verb}" for verb in ("Construct", "Empty", "At", "Length", "Insert", "Erase")),
    *("SplitToSequence", "ConcatFromSequence"),
    *("Optional", "OptionalHasElement", "OptionalGetElement"),
]
FLOATS = helper.make_tensor_type_proto(TensorProto.FLOAT, None)
SEQUENCE = helper.make_sequence_type_proto(FLOATS)
ITEMS = [np.float32([1, -2, 3]), np.float32([[4], [5]]), np.zeros((0, 2), "f4"), np.array(6, "f4")]


def opserve(*words, status=0):
    done = subprocess.run([OPSERVE, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout or done.stderr


def numpy_type(datatype):
    return np.dtype(datatype.lower().replace("fp", "float"))


def to_value(value):
    """As onnxruntime's Python API has it: an array, a list of them, or None."""
    if value["datatype"] == "SEQUENCE":
        return [to_value(item) for item in value["items"]]
    if value["datatype"] == "OPTIONAL":
        return to_value(value["items"][0]) if value["items"] else None
    dtype = numpy_type(value["datatype"])
    return (
        np.array(value["data"], "f8" if dtype.kind == "f" else dtype)
        .astype(dtype)
        .reshape(value["shape"])
    )


def to_type(datatype, of=None):
    if datatype == "OPTIONAL":
        return helper.make_optional_type_proto(to_type(*of.rstrip(">").split("<")))
    if datatype == "SEQUENCE":
        return helper.make_sequence_type_proto(to_type(of))
    return helper.make_tensor_type_proto(
        helper.np_dtype_to_tensor_dtype(numpy_type(datatype)), None
    )


def assert_same(got, wanted):
    assert type(got) is type(wanted)
    if isinstance(wanted, list):
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair)
    elif wanted is not None:
        np.testing.assert_array_equal(got, wanted, strict=True)


def make_model(nodes, inputs, outputs, opset=21, initializers=()):
    sides = [[helper.make_value_info(*item) for item in side.items()] for side in (inputs, outputs)]
    graph = helper.make_graph(nodes, "g", *sides, initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def on_onnxruntime(model, feeds):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)


def case_on_onnxruntime(case):
    names = [f"x{i}" if value else "" for i, value in enumerate(case["inputs"])]
    given = {name: value for name, value in zip(names, case["inputs"], strict=True) if name}
    attributes = dict(case.get("attributes", {}))
    if "type" in attributes:
        attributes["type"] = to_type(attributes["type"]["datatype"])
    if "dtype" in attributes:
        attributes["dtype"] = TensorProto.DataType.Value(attributes["dtype"])
    node = make_node(case["op"].removeprefix("onnx."), names, ["y"], **attributes)
    inputs = {name: to_type(value["datatype"], value.get("of")) for name, value in given.items()}
    (output,) = case["outputs"]
    model = make_model(
        [node], inputs, {"y": to_type(output["datatype"], output.get("of"))}, case["opset"]
    )
    feeds = {name: to_value(value) for name, value in given.items()}
    try:
        return on_onnxruntime(model, feeds)[0]
    except NoKernel:  # it splits only a few datatypes
        if not attributes.get("keepdims", 1) and np.array_equal(feeds.get("x1"), 1):
            del model.graph.node[0].input[1]  # The evaluator heeds keepdims only without it.
        return ReferenceEvaluator(model).run(None, feeds)[0]


@pytest.mark.parametrize("op", OPERATORS)
def test_random_cases(tmp_path, op):
    suite = opserve("cases", f"onnx.{op}", "--count", 60, "--seed", 2)
    for case in map(json.loads, suite.splitlines()):
        assert_same(to_value(case["outputs"][0]), case_on_onnxruntime(case))
    (tmp_path / "suite.jsonl").write_text(suite)
    assert "60 passed" in opserve("check", tmp_path / "suite.jsonl")


def to_message(value, value_type, name):
    if value_type.HasField("optional_type"):
        holds_sequence = value_type.optional_type.elem_type.HasField("sequence_type")
        kind = onnx.OptionalProto.SEQUENCE if holds_sequence else onnx.OptionalProto.TENSOR
        return numpy_helper.from_optional(value, name, kind)
    if value_type.HasField("sequence_type"):
        return numpy_helper.from_list(value, name, onnx.SequenceProto.TENSOR)
    return numpy_helper.from_array(value, name)


def from_file(path, value_type):
    if value_type.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    if value_type.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.load_tensor(path))


def save_values(folder, prefix, declared, values):
    for i, (info, value) in enumerate(zip(declared, values, strict=True)):
        message = to_message(value, info.type, info.name)
        (folder / f"{prefix}_{i}.pb").write_bytes(message.SerializeToString())


def check_as_test_data(folder, model, feeds):
    """Lays the model out as ONNX's test data is, then runs it and compares."""
    wanted = on_onnxruntime(model, feeds)
    onnx.save(model, folder / "model.onnx")
    (data := folder / "test_data_set_0").mkdir()
    save_values(data, "input", model.graph.input, feeds.values())
    save_values(data, "output", model.graph.output, wanted)
    opserve("run", folder / "model.onnx", data, "--format", "pb", "-o", folder / "out")
    for i, (info, value) in enumerate(zip(model.graph.output, wanted, strict=True)):
        assert_same(from_file(folder / "out" / f"output_{i}.pb", info.type), value)
    assert json.loads(opserve("compare", folder / "model.onnx", data))["match"]
    return data


def constant(name, value):
    return numpy_helper.from_array(np.array(value), name)


def test_unbind_as_pytorch_exports_it(tmp_path):
    node = make_node("SplitToSequence", ["x", "one"], ["rows"], axis=1, keepdims=0)
    model = make_model([node], {"x": FLOATS}, {"rows": SEQUENCE}, 13, [constant("one", 1)])
    check_as_test_data(tmp_path, model, {"x": np.arange(6, dtype="f4").reshape(2, 3)})


def test_a_model_that_edits_a_sequence(tmp_path):
    nodes = [
        make_node("SequenceAt", ["s", "one"], ["item"]),
        make_node("Mul", ["item", "x"], ["product"]),
        make_node("SequenceInsert", ["s", "product"], ["longer"]),
        make_node("Identity", ["longer"], ["same"]),
        make_node("SequenceErase", ["same", "one"], ["t"]),
        make_node("SequenceAt", ["t", "last"], ["end"]),
        make_node("Neg", ["end"], ["y"]),
    ]
    constants = [constant("one", 1), constant("last", -1)]
    model = make_model(
        nodes, {"s": SEQUENCE, "x": FLOATS}, {"t": SEQUENCE, "y": FLOATS}, 21, constants
    )
    data = check_as_test_data(tmp_path, model, {"s": ITEMS, "x": ITEMS[0]})

    right = from_file(data / "output_0.pb", SEQUENCE)
    for wrong in [right[0] + 1, *right[1:]], [right[0].reshape(3, 1), *right[1:]], right[:-1]:
        (data / "output_0.pb").write_bytes(to_message(wrong, SEQUENCE, "t").SerializeToString())
        assert not json.loads(opserve("compare", tmp_path / "model.onnx", data, status=1))["match"]
    refusal = opserve("run", tmp_path / "model.onnx", data, "-o", tmp_path / "y.npz", status=2)
    assert "cannot hold the sequence" in refusal
    assert "no elements" in opserve("trace", tmp_path / "model.onnx", data, "node=2", status=2)


def test_a_loop_that_builds_a_sequence(tmp_path):
    count, truth = (
        helper.make_tensor_type_proto(t, []) for t in (TensorProto.INT64, TensorProto.BOOL)
    )
    body = [
        make_node("Cast", ["i"], ["factor"], to=TensorProto.FLOAT),
        make_node("Mul", ["x", "factor"], ["item"]),
        make_node("SequenceInsert", ["so_far", "item"], ["longer"]),
        make_node("Identity", ["go"], ["again"]),
    ]
    inputs = {"i": count, "go": truth, "so_far": SEQUENCE}
    graph = make_model(body, inputs, {"again": truth, "longer": SEQUENCE}).graph
    nodes = [
        make_node("SequenceEmpty", [], ["none"]),
        make_node("Loop", ["n", "yes", "none"], ["s"], body=graph),
    ]
    model = make_model(
        nodes, {"x": FLOATS}, {"s": SEQUENCE}, 21, [constant("n", 5), constant("yes", True)]
    )
    check_as_test_data(tmp_path, model, {"x": ITEMS[0]})


@pytest.mark.parametrize(
    ("held", "value"), [(FLOATS, ITEMS[0]), (FLOATS, None), (SEQUENCE, ITEMS), (SEQUENCE, None)]
)
def test_optionals_in_a_model(tmp_path, held, value):
    optional = helper.make_optional_type_proto(held)
    nodes = [
        make_node("OptionalHasElement", ["o"], ["has"]),
        make_node("Identity", ["o"], ["same"]),
        make_node("Optional", [], ["empty"], type=held),
    ]
    outputs = {"has": to_type("BOOL"), "same": optional, "empty": optional}
    check_as_test_data(tmp_path, make_model(nodes, {"o": optional}, outputs), {"o": value})


def test_a_plain_tensor_fills_an_optional(tmp_path):
    optional = helper.make_optional_type_proto(FLOATS)
    nodes = [make_node("OptionalGetElement", ["o"], ["y"])]
    onnx.save(make_model(nodes, {"o": optional}, {"y": FLOATS}), tmp_path / "m.onnx")
    assert json.loads(opserve("run", tmp_path / "m.onnx", "o=1,2"))["outputs"][0]["data"] == [1, 2]
    assert "SEQUENCE" in opserve(
        "run", tmp_path / "m.onnx", "o=1,2", "o.datatype=SEQUENCE", status=2
    )


def test_an_optional_sequence_whose_bytes_also_make_a_tensor(tmp_path):
    """Its name "o" reads as the size 111, and one of these lengths fills that."""
    for length in range(96, 104):
        message = numpy_helper.from_optional(
            [np.ones(length, "i1")], "o", onnx.OptionalProto.SEQUENCE
        )
        (tmp_path / "o.pb").write_bytes(message.SerializeToString())
        reply = opserve("run", "onnx.Identity", tmp_path / "o.pb", "input.datatype=OPTIONAL")
        assert json.loads(reply)["outputs"][0]["of"] == "SEQUENCE<INT8>"
