"""Scan, SequenceMap and local functions inside models, against onnxruntime."""

import itertools
import json

import numpy as np
import onnx.parser
import pytest
from harness import cli
from onnx import helper
from onnx_text import assert_agrees, parse, run, save

RANDOM = np.random.default_rng(2)


def floats(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


BODY = """body = b (float[2, 3] s, float[2, 3] u, float[2, 3] v)
        => (float[2, 3] next, float[2, 3] p, float[2, 3] q) {
    scaled = Mul(s, k)  next = Add(scaled, u)  p = Mul(next, v)  q = Identity(u) }"""


def scan(attributes):
    return parse(f"""g (float[2, 3] first, float[?, ?, ?] x, float[?, ?, ?] z, float k)
            => (float[2, 3] last, float[?, ?, ?] y, float[?, ?, ?] w) {{
        last, y, w = Scan<num_scan_inputs = 2, {attributes} {BODY}>(first, x, z) }}""")


@pytest.mark.parametrize("axis, direction", list(itertools.product([0, 1, -1], [0, 1])))
def test_scan_along_any_axis_in_either_direction(tmp_path, axis, direction):
    model = scan(
        f"scan_input_axes = [{axis}, 0], scan_input_directions = [{direction}, 1],"
        f"scan_output_axes = [1, {axis}], scan_output_directions = [0, {direction}],"
    )
    x = np.ascontiguousarray(np.moveaxis(floats(5, 2, 3), 0, axis))
    assert_agrees(model, tmp_path, first=floats(2, 3), x=x, z=floats(5, 2, 3), k=np.float32(0.5))


@pytest.mark.parametrize("lengths", ["lengths", '""'])
def test_scan_of_opset_8_has_batches(tmp_path, lengths):
    graph = f"""g (int64[2] lengths, float[2, 2, 3] first, float[2, 4, 2, 3] x, float[2, 4, 2, 3] z,
            float k) => (float[2, 2, 3] last, float[2, 4, 2, 3] y, float[2, 4, 2, 3] w) {{
        last, y, w = Scan<num_scan_inputs = 2, directions = [0, 1], {BODY}>({lengths}, first, x, z)
    }}"""
    inputs = {"first": floats(2, 2, 3), "x": floats(2, 4, 2, 3), "z": floats(2, 4, 2, 3)}
    assert_agrees(parse(graph, 8), tmp_path, lengths=np.int64([4, 2]), k=np.float32(2), **inputs)


@pytest.mark.parametrize(
    "attributes, turns, complaint",
    [
        ("", 4, "has size 4 on axis 0, but another input has 5"),
        ("scan_input_axes = [0],", 5, "scan_input_axes has 1 item; give 2"),
        ("scan_input_axes = [3, 0],", 5, "no axis 3"),
        ("scan_output_axes = [0, 4],", 5, "cannot be stacked along axis 4"),
    ],
)
def test_a_scan_that_cannot_work_is_refused(tmp_path, attributes, turns, complaint):
    inputs = {"first": floats(2, 3), "x": floats(5, 2, 3), "z": floats(turns, 2, 3)}
    assert complaint in run(scan(attributes), tmp_path, inputs | {"k": np.float32(1)})


SEQUENCE_MAP = """g (float[6, 2] x, float[2] bias) => (float[?, 2] y, float[?] sums)
<int64[3] sizes = {1, 3, 2}> {
    parts = SplitToSequence(x, sizes)
    shifted, totals = SequenceMap<body = b (float[?, 2] a, float[2] c, float[?, 2] again)
            => (float[?, 2] moved, float total) {
        product = Mul(a, again)  moved = Add(product, c)  total = ReduceSum<keepdims = 0>(moved)
    }>(parts, bias, parts)
    y = ConcatFromSequence<axis = 0>(shifted)
    sums = ConcatFromSequence<axis = 0, new_axis = 1>(totals)
}"""


def test_sequence_map(tmp_path):
    assert_agrees(parse(SEQUENCE_MAP), tmp_path, x=floats(6, 2), bias=floats(2))


def with_functions(graph, *functions):
    imports = 'opset_import: ["" : 17, "my" : 1]'
    defined = "".join(f'<domain: "my", {imports}> {function}\n' for function in functions)
    return onnx.parser.parse_model(f"<ir_version: 10, {imports}> {graph}\n{defined}")


LEAK = "Leak <slope: float = 0.5> (x) => (y) { t = LeakyRelu<alpha: float = @slope>(x) y = Neg(t) }"
BLOCK = """Block <gain> (x, low, high) => (y, t) {
    t = my.Leak<slope: float = @gain>(x)  u = my.Leak(t)  y = Clip(u, low, high) }"""
CHOOSE = """Choose <gain> (c, x) => (y) { t = Abs(x)  y = If(c) <
    then_branch = a () => (float[4] r) { r = my.Leak<slope: float = @gain>(x) },
    else_branch = b () => (float[4] r) { r = Add(t, x) }> }"""
CALLS = """g (float[4] x, bool c) => (float[4] y, float[4] z, float[4] w)
<float low = {-0.3}, float high = {0.2}> {
    t, inner = my.Block<gain = 0.1>(x, low, high)
    y, unread = my.Block<gain = 0.3>(inner, "", high)
    z = my.Choose<gain = 0.7>(c, t)
    w = If(c) <then_branch = a () => (float[4] r) { r = my.Leak(x) },
               else_branch = b () => (float[4] r) { r = my.Choose<gain = 2.0>(c, y) }>
}"""
X = np.float32([-2, -0.4, 0.1, 3])


@pytest.mark.parametrize("c", [False, True])
def test_functions_nest_and_take_attributes(tmp_path, c):
    assert_agrees(with_functions(CALLS, LEAK, BLOCK, CHOOSE), tmp_path, x=X, c=np.bool_(c))


def test_a_functions_tensors_and_nodes_are_the_models(tmp_path):
    model = with_functions(CALLS, LEAK, BLOCK, CHOOSE)
    got = run(model, tmp_path, {"x": X, "c": np.bool_(True)}, "outputs=Leak#1/t")
    np.testing.assert_array_equal(got["Leak#1/t"], np.where(X < 0, X * np.float32(0.1), X))
    case = json.loads(cli("extract", tmp_path / "m.onnx", tmp_path / "in.npz", "node=0").stdout)
    assert (case["op"], case["attributes"]) == ("onnx.LeakyRelu", {"alpha": 0.1})


def test_overloads_and_outputs_that_no_node_writes(tmp_path):
    graph = "g (float[4] x) => (float[4] a, float[4] b, float[4] c) { a, b, c = my.F(x) }"
    bodies = (f"F (x) => (x, t, t) {{ t = {op}(x) }}" for op in ("Abs", "Neg"))
    model = with_functions(graph, *bodies)
    model.functions[1].overload = model.graph.node[0].overload = "negated"
    got = run(model, tmp_path, {"x": X})
    np.testing.assert_array_equal([got[name] for name in "abc"], [X, -X, -X])


def test_a_function_may_import_what_the_model_does_not(tmp_path):
    model = with_functions("g (float[4] x) => (float[4] y) { y = my.Leak(x) }", LEAK)
    del model.opset_import[:]
    model.opset_import.append(helper.make_opsetid("my", 1))
    np.testing.assert_array_equal(run(model, tmp_path, {"x": X})["y"], np.where(X < 0, -X / 2, -X))


def doubling(depth):
    calls = (f"F{i} (x) => (y) {{ t = my.F{i + 1}(x) y = my.F{i + 1}(t) }}" for i in range(depth))
    return [*calls, f"F{depth} (x) => (y) {{ y = Neg(x) }}"]


@pytest.mark.parametrize(
    "functions, complaint",
    [
        (["F0 (x) => (y) { y = my.G(x) }", "G (x) => (y) { y = my.F0(x) }"], "'F0' calls itself"),
        (["F0 () => (y) { y = Constant<value_int = 1>() }"], "has 0 inputs and 1 output"),
        (doubling(40), "--max-graph-depth"),
        (doubling(30), "--max-request-memory"),
    ],
)
def test_functions_that_cannot_work_are_refused(tmp_path, functions, complaint):
    model = with_functions("g (float[4] x) => (float[4] y) { y = my.F0(x) }", *functions)
    done = cli("inspect", save(model, tmp_path), "--max-request-memory", "16M")
    assert done.returncode == 2 and complaint in done.stderr, done.stderr
