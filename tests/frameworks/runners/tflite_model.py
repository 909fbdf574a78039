"""Builds a one-operator TFLite model from a case, with any package's copy of the schema."""

import flatbuffers
import numpy as np
from program import folded
from tensors import datatype_of, to_array

from . import tflite_layers

# Options tables that are not named after their operator.
SHARED_OPTIONS = {
    "averagepool2d": "pool2d",
    "maxpool2d": "pool2d",
    "l2pool2d": "pool2d",
    "l2normalization": "l2norm",
    "maximum": "maximumminimum",
    "minimum": "maximumminimum",
    **dict.fromkeys(("mean", "sum", "reduceprod", "reducemax", "reducemin"), "reducer"),
    **dict.fromkeys(("reduceany", "reduceall"), "reducer"),
    **dict.fromkeys(("multinomial", "randomuniform", "randomstandardnormal"), "random"),
    **tflite_layers.OPTIONS_TABLES,
}
ENUMS = {
    "padding": "Padding",
    "fused_activation_function": "ActivationFunctionType",
    "weights_format": "FullyConnectedOptionsWeightsFormat",
    "kernel_type": "LSTMKernelType",
    "type": "LSHProjectionType",
    "combiner": "CombinerType",
    "reduce_function": "ReduceWindowFunction",
    "mode": "MirrorPadMode",
    **dict.fromkeys(("output_type", "out_type", "idx_out_type"), "TensorType"),
    **dict.fromkeys(("in_data_type", "out_data_type", "quantized_bias_type"), "TensorType"),
}
# As in a converted model, weights and shapes are constants. Delegates decline them otherwise.
ALL_INPUTS_FED = {
    *("add", "sub", "mul", "div", "maximum", "minimum", "squareddifference"),
    *("batchmatmul", "concatenation", "pack", "addn", "select", "selectv2"),
    *("equal", "notequal", "less", "lessequal", "greater", "greaterequal"),
    *("dynamicupdateslice", "matrixsetdiag"),
    *("logicaland", "logicalor", "floordiv", "floormod", "pow", "atan2"),
}
# The resolvers lack version 1 of these.
FIRST_VERSIONS = {"broadcastto": 2}
# Where the data is not the first input.
DATA_POSITIONS = {"transposeconv": 2, "conv3dtranspose": 2, "split": 1, "fill": 1}


def fed_positions(case):
    """The inputs that are set before each run; the others are stored in the model."""
    return [i for i in varying_positions(case) if not is_scalar_string(case["inputs"][i])]


def is_scalar_string(tensor):
    """The Python interpreter cannot be given every such one."""
    return datatype_of(tensor) == "BYTES" and tensor.get("shape") == []


def varying_positions(case):
    op = folded(case["op"])
    is_hybrid = op == "batchmatmul" and datatype_of(case["inputs"][0]) == "FP32" != datatype_of(
        case["inputs"][1]
    )
    if op in ALL_INPUTS_FED and not is_hybrid:
        return list(range(len(case["inputs"])))
    if op == "densify" or (
        op == "cast" and datatype_of(case["inputs"][0])[-4:] in ("INT4", "INT2")
    ):
        return []
    return [DATA_POSITIONS.get(op, 0), *tflite_layers.state_positions(case)]


def fed_arrays(case):
    return [to_array(case["inputs"][position]) for position in fed_positions(case)]


def member(namespace, name):
    """The entry of `namespace` spelt like `name`, letter case and underscores aside."""
    return next((key for key in vars(namespace) if folded(key) == folded(name)), None)


def enum_value(enum, name):
    name = "STRING" if name == "BYTES" else name
    return getattr(
        enum, member(enum, name.upper().replace("FP", "FLOAT").replace("BF16", "BFLOAT16")) or name
    )


def make_tensor(schema, tensor, name):
    made = schema.TensorT()
    made.name = name
    made.type = enum_value(schema.TensorType, datatype_of(tensor))
    made.shape = list(to_array(tensor).shape) if "data" in tensor else tensor.get("shape", [])
    if quantization := tensor.get("quantization"):
        scales = np.atleast_1d(quantization["scale"])
        zero_points = np.broadcast_to(quantization.get("zero_point", 0), scales.shape)
        made.quantization = schema.QuantizationParametersT()
        made.quantization.scale = scales.tolist()
        made.quantization.zeroPoint = zero_points.tolist()
        made.quantization.quantizedDimension = quantization.get("axis", 0) % max(len(made.shape), 1)
    return made


def set_options(schema, operator, case):
    op = folded(case["op"])
    union = "BuiltinOptions2" if op == "reducewindow" else "BuiltinOptions"
    table = member(getattr(schema, union), SHARED_OPTIONS.get(op, op) + "options")
    if table:
        options = getattr(schema, table + "T")()
        setattr(operator, member(operator, union + "Type"), getattr(getattr(schema, union), table))
        setattr(operator, member(operator, union), options)
    for name, value in tflite_layers.builtin_attributes(case).items():
        option = table and member(options, name)
        if not option:
            raise ValueError(f"the schema has no option {name} for {case['op']}")
        if isinstance(value, str):
            value = (
                enum_value(getattr(schema, ENUMS[name]), value) if name in ENUMS else float(value)
            )
        setattr(options, option, value)


def build(schema, case):
    model, graph, operator = schema.ModelT(), schema.SubGraphT(), schema.OperatorT()
    code = schema.OperatorCodeT()
    code.builtinCode = enum_value(schema.BuiltinOperator, tflite_layers.builtin_name(case))
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    code.version = FIRST_VERSIONS.get(folded(case["op"]), 1)
    model.version, model.operatorCodes, model.subgraphs = 3, [code], [graph]
    model.buffers = [schema.BufferT()]  # Buffer 0 stands for "no data".
    graph.tensors, graph.inputs, graph.operators = [], [], [operator]
    operator.inputs, operator.outputs = [], []
    set_options(schema, operator, case)

    for position, tensor in enumerate(case["inputs"]):
        operator.inputs.append(-1 if tensor is None else len(graph.tensors))
        if tensor is None:
            continue
        graph.tensors.append(make_tensor(schema, tensor, f"input{position}"))
        if position in fed_positions(case):
            graph.inputs.append(operator.inputs[-1])
        else:
            graph.tensors[-1].buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            model.buffers[-1].data = tflite_layers.stored_bytes(to_array(tensor))
    for position, tensor in enumerate(case.get("outputs") or [{}]):
        operator.outputs.append(len(graph.tensors))
        described = {"datatype": datatype_of(case["inputs"][[*fed_positions(case), 0][0]])} | tensor
        graph.tensors.append(make_tensor(schema, described, f"output{position}"))
    graph.outputs = operator.outputs
    tflite_layers.complete(schema, model, case)

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
