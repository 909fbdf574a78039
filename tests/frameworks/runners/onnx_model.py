"""Builds a one-node ONNX model from a case."""

import onnx
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from onnxruntime.capi._pybind_state import get_all_operator_schema
from program import folded
from tensors import DTYPES, to_array

DEFAULT_OPSET = 23  # As in ops/runtime/registry.h
OP_TYPES = {folded(s.name): s.name for s in onnx.defs.get_all_schemas() if s.domain == ""}
# onnxruntime adds some operators to the standard domain, and has others from an earlier opset.
RUNTIME_SCHEMAS = {folded(s.name): s for s in get_all_operator_schema() if s.domain == ""}


def element_type(name):
    if name.upper() in DTYPES:
        return helper.np_dtype_to_tensor_dtype(DTYPES[name.upper()])
    return TensorProto.DataType.Value(name.upper())


CONVERSIONS = {
    AttributeProto.FLOAT: float,
    AttributeProto.FLOATS: lambda values: [float(value) for value in values],
    AttributeProto.INT: lambda value: element_type(value) if isinstance(value, str) else int(value),
    AttributeProto.STRINGS: lambda x: x.split(",") if isinstance(x, str) else list(to_array(x)),
    AttributeProto.TENSOR: lambda tensor: numpy_helper.from_array(to_array(tensor)),
}


def make_attribute(schema, name, value):
    kind = int(schema.attributes[name].type)
    converted = CONVERSIONS[kind](value) if kind in CONVERSIONS else value
    return helper.make_attribute(name, converted, attr_type=kind)


def schema_of(op, opset):
    name = OP_TYPES.get(folded(op))
    if name and onnx.defs.has(name, opset):
        return onnx.defs.get_schema(name, opset)
    return RUNTIME_SCHEMAS[folded(op)]


def build(case):
    """The model and the arrays to feed it. Output types and shapes are left to be inferred."""
    opset = case.get("opset", DEFAULT_OPSET)
    schema = schema_of(case["op"], opset)
    tensors = case.get("inputs", [])
    inputs = ["" if tensor is None else f"x{i}" for i, tensor in enumerate(tensors)]
    outputs = [f"y{i}" for i in range(len(case.get("outputs", [])) or 1)]
    feeds = {name: to_array(tensor) for name, tensor in zip(inputs, tensors, strict=True) if name}

    node = helper.make_node(schema.name, inputs, outputs)
    node.attribute.extend(
        make_attribute(schema, *item) for item in case.get("attributes", {}).items()
    )
    declared = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
        )
        for name, array in feeds.items()
    ]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph([node], "case", declared, results)
    opsets = [helper.make_opsetid("", opset)]
    ir_version = max(helper.find_min_ir_version_for(opsets), 4)
    return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version), feeds
