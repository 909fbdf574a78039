"""onnxruntime's own operators on the CPU, with graph optimizations off."""

import ctypes
import json
import zlib
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from onnxruntime.capi._pybind_state import get_all_operator_schema
from program import folded
from tensors import DTYPES, NARROW_FLOATS, datatype_of, to_array, to_tensor

from . import Answer, Model
from .onnx import to_value

DIALECT = "com.microsoft"
ARITHMETICS = ["reference"]
SOURCE = f"onnxruntime {onnxruntime.__version__}"
SCHEMAS = {folded(s.name): s for s in get_all_operator_schema() if s.domain == DIALECT}
OPSET, IR_VERSION = 21, 10
NARROW = {"INT4", "UINT4", *NARROW_FLOATS}
HAS_VNNI = "vnni" in Path("/proc/cpuinfo").read_text()

# For each product of bytes, the positions of its operands, each with that of its zero point.
# None stands for the output.
BYTE_OPERANDS = {
    "qlinearconv": {0: 2, 3: 5, None: 7},
    "qgemm": {0: 2, 3: 5, None: 8},
    "dynamicquantizematmul": {1: 3},
    "matmulintegertofloat": {0: 4, 1: 5},
    "qattention": {0: 6, 1: 7},
    "dynamicquantizelstm": {1: 9, 2: 11},
}
CONVERSIONS = {
    AttributeProto.FLOAT: float,
    AttributeProto.FLOATS: lambda values: [float(value) for value in values],
    AttributeProto.INT: int,
    AttributeProto.STRINGS: lambda names: names.split(","),
}


def make_attribute(schema, name, value):
    kind = int(schema.attributes[name].type)
    return helper.make_attribute(name, CONVERSIONS.get(kind, lambda v: v)(value), attr_type=kind)


def element_type(tensor):
    return helper.np_dtype_to_tensor_dtype(DTYPES[datatype_of(tensor)])


def fed_positions(case):
    """onnxruntime packs constant weights for other kernels, so half of the cases have those, and
    all of MatMulNBits, whose accuracy_level needs them. Narrow numbers cannot be fed."""
    has_constants = zlib.crc32(json.dumps(case["inputs"]).encode()) % 2 or "NBits" in case["op"]
    given = [i for i, t in enumerate(case["inputs"]) if t and datatype_of(t) not in NARROW]
    return given[:1] if has_constants else given


def build(case, fed, unwritten):
    schema = SCHEMAS[folded(case["op"])]
    arrays = {f"x{i}": to_array(t) for i, t in enumerate(case["inputs"]) if t}
    inputs = [f"x{i}" if t else "" for i, t in enumerate(case["inputs"])]
    outputs = {f"y{i}": element_type(t) for i, t in enumerate(case["outputs"])}
    node = helper.make_node(schema.name, inputs, list(outputs), domain=DIALECT)
    for position in unwritten:
        del outputs[node.output[position]]
        node.output[position] = ""
    node.attribute.extend(make_attribute(schema, *a) for a in case.get("attributes", {}).items())
    feeds = {f"x{i}": arrays.pop(f"x{i}") for i in fed}
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    results = [helper.make_tensor_value_info(name, kind, None) for name, kind in outputs.items()]
    constants = [numpy_helper.from_array(x, name) for name, x in arrays.items()]
    graph = helper.make_graph([node], "case", declared, results, constants)
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(DIALECT, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), feeds


def to_numpy(value):
    """Through a TensorProto, which unpacks 4-bit integers."""
    size = value.tensor_size_in_bytes()
    data = ctypes.string_at(value.data_ptr(), size) if size else b""
    proto = TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
    return numpy_helper.to_array(proto)


def run_node(case, unwritten=()):
    fed = fed_positions(case)
    model, feeds = build(case, fed, unwritten)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    content = model.SerializeToString()
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    values = {name: to_value(x) for name, x in feeds.items()}
    outputs = [to_numpy(value) for value in session.run_with_ort_values(None, values)]
    return Answer(outputs, SOURCE, model=Model(".onnx", content, [case["inputs"][i] for i in fed]))


def run_unsigned(case, operands):
    """Without VNNI, only products of two UINT8 operands are summed exactly. So each INT8 operand
    and its zero point are raised by 128, which leaves their differences as they were."""
    inputs = dict(enumerate(case["inputs"]))
    signed_output = datatype_of(case["outputs"][0]) == "INT8"
    for codes, zero_point in operands.items():
        if signed_output if codes is None else datatype_of(inputs[codes]) == "INT8":
            for position in {codes, zero_point} - {None}:
                values = to_array(inputs[position]) if inputs.get(position) else np.int8(0)
                inputs[position] = to_tensor(np.asarray(values.astype(int) + 128, np.uint8))
    restated = case | {"inputs": [inputs.get(i) for i in range(max(inputs) + 1)]}
    if not signed_output:
        return Answer(run_node(restated).outputs, SOURCE)
    [codes] = run_node(restated | {"outputs": [{"datatype": "UINT8"}]}).outputs
    return Answer([(codes.astype(int) - 128).astype(np.int8)], SOURCE)


def with_zero_points(case):
    """The schemas let a QLinear operator leave its zero points out, but the kernels fail then."""
    count = len(SCHEMAS[folded(case["op"])].inputs)
    zero = to_tensor(np.zeros((), DTYPES[datatype_of(case["inputs"][0])]))
    return case | {"inputs": [t or zero for t in [*case["inputs"], None][:count]]}


def run_mean_as_pool(case):
    """QLinearReduceMean has no kernel, so its axes become the spatial ones of a global pool."""
    data, *codings = case["inputs"]
    x, attributes = to_array(data), case["attributes"]
    axes = sorted({axis % x.ndim for axis in attributes["axes"]}) or list(range(x.ndim))
    shape = x.sum(tuple(axes), keepdims=bool(attributes["keepdims"])).shape
    rows = np.moveaxis(x, axes, range(-len(axes), 0)).reshape(1, int(np.prod(shape)), -1)
    inputs = [to_tensor(rows), *codings]
    pool = case | {"op": "QLinearGlobalAveragePool", "attributes": {}, "inputs": inputs}
    return Answer([run_node(pool).outputs[0].reshape(shape)], f"{SOURCE}, as a global pool")


def run_with_moments(case):
    """The Skip normalizations do not write a row's moments, so those come from the sum."""
    output, total = run_node(case, unwritten=(1, 2)).outputs
    terms = [*case["inputs"][:2], *case["inputs"][3 if "Simplified" in case["op"] else 4 :]]
    rows = sum(to_array(t).astype(np.float64) for t in terms)
    mean = rows.mean(-1, keepdims=True) * ("Simplified" not in case["op"])
    epsilon = case.get("attributes", {}).get("epsilon", 1e-12)
    inverse = (((rows - mean) ** 2).mean(-1, keepdims=True) + epsilon) ** -0.5
    moments = [np.float32(mean + 0.0), np.float32(inverse)]
    return Answer([output, *moments, total], f"{SOURCE}; the moments from NumPy in FP64")


def run(case):
    name = folded(case["op"])
    if name.startswith("qlinear") and name not in ("qlinearconv", "qlinearconcat"):
        case = with_zero_points(case)
    if name == "qlinearreducemean":
        return run_mean_as_pool(case)
    if name.startswith("skip") and len(case["outputs"]) > 1:
        return run_with_moments(case)
    if name in BYTE_OPERANDS and not HAS_VNNI:
        return run_unsigned(case, BYTE_OPERANDS[name])
    return run_node(case)
