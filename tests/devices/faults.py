"""Real runtimes as faulty devices. Each changes the model that it is given, and then runs it.

A fault finds its node by the name of the tensor that it writes, so it is there in any part.
"""

import copy

import flatbuffers
import numpy as np
import onnx
import onnxruntime
import run_litert
import run_micro
import run_onnxruntime
from ai_edge_litert import schema_py_generated as schema

onnxruntime.set_default_logger_severity(4)


def read_tflite(path):
    return schema.ModelT.InitFromPackedBuf(bytearray(path.read_bytes()), 0)


def write_tflite(model, path):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    path.write_bytes(builder.Output())


def change_constant(model, operator, position, change):
    """False if that input is no constant."""
    if len(operator.inputs) <= position or operator.inputs[position] < 0:
        return False
    tensors = model.subgraphs[0].tensors
    tensor = copy.copy(tensors[operator.inputs[position]])
    data = model.buffers[tensor.buffer].data
    if data is None or len(data) == 0 or len(tensor.shape) == 0:
        return False
    changed = change(np.frombuffer(bytes(data), np.uint8).reshape(*tensor.shape, -1))
    model.buffers.append(schema.BufferT())
    model.buffers[-1].data, tensor.buffer = changed.ravel(), len(model.buffers) - 1
    operator.inputs = [*operator.inputs[:position], len(tensors), *operator.inputs[position + 1 :]]
    tensors.append(tensor)
    return changed.tobytes() != bytes(data)


def is_layer(operator):
    return type(operator.builtinOptions).__name__.startswith(("Conv2D", "Depthwise", "Fully"))


def drop_bias(model, operator):
    return is_layer(operator) and change_constant(model, operator, 2, np.zeros_like)


def flip_kernel(model, operator):
    def flip(bytes_):
        return bytes_[:, ::-1, ::-1] if bytes_.ndim == 5 else bytes_

    return is_layer(operator) and change_constant(model, operator, 1, flip)


def add_relu6(model, operator):
    is_plain = getattr(operator.builtinOptions, "fusedActivationFunction", None) == 0
    if is_plain:
        operator.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU6
    return is_plain


class Tflite:
    # With the causes of compare that name each.
    faults = {
        drop_bias: {"bias-dropped"},
        flip_kernel: {"operand-order"},
        add_relu6: {"activation-added", "attribute-value", "other-attribute-value"},
    }

    def __init__(self, path, runtime):
        self.path, self.runtime = path, runtime
        self.arithmetic = {"reference": "litert", "micro": "micro"}[runtime]

    def sites(self, fault):
        """The (node, tensor) pairs at which that fault changes something."""
        model = read_tflite(self.path)
        graph = model.subgraphs[0]
        return [
            (index, graph.tensors[operator.outputs[0]].name.decode())
            for index, operator in enumerate(graph.operators)
            if fault(model, operator)
        ]

    def run(self, path, inputs, fault=None, tensor=None, only_fused=False):
        model = read_tflite(path)
        graph = model.subgraphs[0]
        for operator in graph.operators:
            written = operator.outputs[0]
            is_shown = written in graph.outputs
            if graph.tensors[written].name.decode() == tensor and not (only_fused and is_shown):
                fault(model, operator)
                write_tflite(model, path := path.with_name("faulty.tflite"))
        if self.runtime == "micro":
            return run_micro.run(path, inputs)
        return run_litert.run(path, inputs, self.runtime)


def drop_onnx_bias(node):
    has_bias = node.op_type in ("Conv", "Gemm") and len(node.input) == 3
    if has_bias:
        del node.input[2]
    return has_bias


def skip_activation(node):
    is_activation = node.op_type in ("Relu", "HardSigmoid", "Sigmoid")
    if is_activation:
        node.op_type = "Identity"
        del node.attribute[:]
    return is_activation


def add_as_sub(node):
    is_add = node.op_type == "Add"
    if is_add:
        node.op_type = "Sub"
    return is_add


class Onnx:
    arithmetic = "reference"
    faults = {
        drop_onnx_bias: {"bias-dropped"},
        skip_activation: {"input-passed-through"},
        add_as_sub: {"other-operator"},
    }

    def __init__(self, path):
        self.path = path

    def sites(self, fault):
        nodes = onnx.load(self.path).graph.node
        return [(index, node.output[0]) for index, node in enumerate(nodes) if fault(node)]

    def run(self, path, inputs, fault=None, tensor=None, only_fused=False):
        model = onnx.load(path)
        is_shown = tensor in [output.name for output in model.graph.output]
        for node in model.graph.node:
            if node.output[0] == tensor and not (only_fused and is_shown):
                fault(node)
                onnx.save(model, path := path.with_name("faulty.onnx"))
        return run_onnxruntime.run(path, inputs)
