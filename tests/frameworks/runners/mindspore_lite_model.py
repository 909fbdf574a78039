"""Builds a one-operator MindSpore Lite model. Its package has no schema, so slots are numbered."""

import flatbuffers
import numpy as np
from tensors import datatype_of, to_array

from .mindspore_enums import ENUMS, enum_number

TYPE_IDS = {"BOOL": 30, "INT8": 32, "INT16": 33, "INT32": 34, "INT64": 35, "UINT8": 37}
TYPE_IDS |= {"UINT16": 38, "UINT32": 39, "UINT64": 40, "FP16": 42, "FP32": 43, "FP64": 44}
NHWC, VARIABLE, QUANTIZE_ALL = 1, 1, 5

# Each operator's place in the PrimitiveType union, then its attributes in slot order.
PRIMITIVES = {
    "Abs": (1,),
    "Activation": (2, "activation_type", "alpha", "min_val", "max_val", "approximate"),
    "AddFusion": (5, "activation_type"),
    "AddN": (8,),
    "BiasAdd": (23, "format"),
    "Ceil": (29,),
    "Clip": (30, "max", "min"),
    "Cos": (37,),
    "DivFusion": (47, "activation_type"),
    "Elu": (51, "alpha"),
    "Eltwise": (52, "mode"),
    "Equal": (53,),
    "ExpFusion": (55, "base", "scale", "shift"),
    "Floor": (63,),
    "FloorDiv": (64,),
    "FloorMod": (65,),
    "Greater": (71,),
    "GreaterEqual": (72,),
    "LeakyRelu": (76, "negative_slope"),
    "Less": (77,),
    "LessEqual": (78,),
    "Log": (79,),
    "LogicalAnd": (81,),
    "LogicalNot": (82,),
    "LogicalOr": (83,),
    "Maximum": (90,),
    "Minimum": (96,),
    "Mod": (98,),
    "MulFusion": (99, "activation_type"),
    "Neg": (101,),
    "NotEqual": (103,),
    "PowFusion": (110, "scale", "shift"),
    "PReLUFusion": (112, "channel_shared"),
    "Reciprocal": (116,),
    "RealDiv": (117,),
    "Round": (125,),
    "Rsqrt": (126,),
    "ScaleFusion": (127, "axis", "activation_type"),
    "Sin": (133,),
    "Sqrt": (146,),
    "Square": (148,),
    "SquaredDifference": (149,),
    "SubFusion": (152, "activation_type"),
    "Erf": (178,),
    "IsFinite": (180,),
    "Log1p": (212,),
}
# The other attributes are Float32.
ATTRIBUTE_TYPES = {"activation_type": "Int8", "mode": "Int8", "format": "Int32", "axis": "Int64"}
ATTRIBUTE_TYPES |= {"approximate": "Bool", "channel_shared": "Bool"}


class Builder(flatbuffers.Builder):
    def table(self, scalars, children=None):
        """`scalars` maps slots to (type, value), and `children` maps slots to built objects."""
        self.StartObject(16)
        for slot, (kind, value) in scalars.items():
            getattr(self, f"Prepend{kind}Slot")(slot, value, None)
        for slot, child in (children or {}).items():
            self.PrependUOffsetTRelativeSlot(slot, child, 0)
        return self.EndObject()

    def tables(self, children):
        self.StartVector(4, len(children), 4)
        for child in reversed(children):
            self.PrependUOffsetTRelative(child)
        return self.EndVector()

    def integers(self, values):
        return self.CreateNumpyVector(np.array(values, np.int32))


def add_tensor(builder, tensor, name):
    shape = to_array(tensor).shape if "data" in tensor else []
    children = {2: builder.integers(shape), 9: builder.CreateString(name)}
    if quantization := tensor.get("quantization"):
        scale = float(quantization["scale"])
        zero_point = quantization.get("zero_point", 0)
        parameters = {0: ("Float64", scale), 1: ("Int32", zero_point), 6: ("Bool", True)}
        children[7] = builder.tables([builder.table(parameters)])
    numbers = {0: VARIABLE, 1: TYPE_IDS[datatype_of(tensor)], 3: NHWC}
    return builder.table({slot: ("Int32", number) for slot, number in numbers.items()}, children)


def add_primitive(builder, case):
    number, *slots = PRIMITIVES[case["op"].rpartition(".")[2]]
    scalars = {}
    for name, value in case.get("attributes", {}).items():
        kind = ATTRIBUTE_TYPES.get(name, "Float32")
        value = enum_number(name, value) if name in ENUMS else value
        scalars[slots.index(name)] = (kind, float(value) if kind == "Float32" else value)
    return builder.table({0: ("Uint8", number)}, {1: builder.table(scalars)})


def build(case):
    builder = Builder()
    given = [tensor for tensor in case["inputs"] if tensor]
    output = {"datatype": datatype_of(given[0])} | (case.get("outputs") or [{}])[0]
    output.pop("data", None)  # Without data it gets no shape, so Lite must infer one.
    tensors = [add_tensor(builder, tensor, f"t{i}") for i, tensor in enumerate([*given, output])]
    name = builder.CreateString("case")
    inputs, outputs = builder.integers(range(len(given))), builder.integers([len(given)])

    node = builder.table(
        {5: ("Int32", QUANTIZE_ALL if "quantization" in output else 0)},
        {0: name, 2: add_primitive(builder, case), 3: inputs, 4: outputs},
    )
    members = {3: builder.integers([0]), 4: builder.integers(range(len(tensors)))}
    subgraph = builder.table({}, {0: name, 1: inputs, 2: outputs} | members)
    contents = {
        6: builder.tables([node]),
        7: builder.tables(tensors),
        8: builder.tables([subgraph]),
    }
    version = builder.CreateString("MindSpore Lite 2.0.0")
    graph = builder.table({}, {0: name, 1: version, 3: inputs, 4: outputs} | contents)
    builder.Finish(graph, file_identifier=b"MSL2")
    return bytes(builder.Output())
