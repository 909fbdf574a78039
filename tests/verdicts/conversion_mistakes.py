"""Mistakes that a converter makes, planted in an ONNX model.

Each function takes the graph, one of its nodes, and the values of the model's tensors. It changes
the graph and gives the causes that would be true of that, or None if it does not apply there.
"""

import numpy as np
from onnx import helper, numpy_helper

ACTIVATIONS = ("Relu", "LeakyRelu", "Clip", "HardSigmoid", "Sigmoid", "Tanh", "HardSwish")


def attribute(node, name, default=None):
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), default)


def set_attribute(node, name, value):
    kept = [a for a in node.attribute if a.name != name]
    del node.attribute[:]
    node.attribute.extend([*kept, helper.make_attribute(name, value)])


def add_constant(graph, array):
    graph.initializer.append(numpy_helper.from_array(array, f"planted{len(graph.initializer)}"))
    return graph.initializer[-1].name


def change_weights(graph, node, position, change):
    """Behind a DequantizeLinear, it changes the codes."""
    constants = {constant.name: constant for constant in graph.initializer}
    writers = {n.output[0]: n for n in graph.node if n.op_type == "DequantizeLinear"}
    if len(node.input) > position and node.input[position] in writers:
        node, position = writers[node.input[position]], 0
    if len(node.input) <= position or node.input[position] not in constants:
        return False
    changed = change(numpy_helper.to_array(constants[node.input[position]]))
    if changed is not None:
        node.input[position] = add_constant(graph, np.ascontiguousarray(changed))
    return changed is not None


def become(node, op, *inputs):
    node.op_type = op
    node.input[:] = inputs
    del node.attribute[:]


def changed_attribute(graph, node, values):
    name, value = {
        "LeakyRelu": ("alpha", 0.01),
        "HardSigmoid": ("alpha", 1 / 3),
        "BatchNormalization": ("epsilon", 0.1),
        "LayerNormalization": ("epsilon", 0.1),
        "Softmax": ("axis", 1 if values[node.output[0]].ndim > 2 else 0),
        "Resize": ("mode", "linear" if attribute(node, "mode") == b"nearest" else "nearest"),
    }.get(node.op_type, (None, None))
    if name:
        set_attribute(node, name, value)
        return {"attribute-value"}


def padding_side(graph, node, values):
    pads = attribute(node, "pads", [])
    if node.op_type in ("Conv", "MaxPool") and any(pads):
        half = len(pads) // 2
        totals = [a + b for a, b in zip(pads[:half], pads[half:], strict=True)]
        set_attribute(
            node, "pads", [0] * half + totals if any(pads[:half]) else totals + [0] * half
        )
        return {"padding"}


def flatten_layout(graph, node, values):
    source = values.get(node.input[0]) if node.op_type in ("Flatten", "Reshape") else None
    if source is not None and source.ndim == 4 and values[node.output[0]].ndim < 4:
        turned = helper.make_node("Transpose", node.input[:1], ["planted"], perm=[0, 3, 1, 2])
        node.input[0] = "planted"
        graph.node.insert(list(graph.node).index(node), turned)
        return {"flatten-layout", "attribute-value"}


def clipped_range(graph, node, values):
    if node.op_type == "Relu":
        bounds = np.float32(0), np.float32(values[node.output[0]].max() / 4)
        become(node, "Clip", node.input[0], *(add_constant(graph, np.array(b)) for b in bounds))
        return {"clipped-range"}
    if node.op_type == "QuantizeLinear" and node.input[0] in values:
        scale = next(c for c in graph.initializer if c.name == node.input[1])
        narrow = add_constant(graph, np.array(numpy_helper.to_array(scale) / np.float32(8)))
        for user in graph.node:
            if user is node or node.output[0] in user.input[:1]:
                user.input[1] = narrow
        node.input[1] = narrow
        return {"clipped-range"}


def dropped_activation(graph, node, values):
    if node.op_type in ACTIVATIONS:
        become(node, "Identity", node.input[0])
        return {"missing-operator", "attribute-value", "missing-clip"}


def dropped_bias(graph, node, values):
    if node.op_type in ("Conv", "Gemm") and len(node.input) > 2:
        del node.input[2]
        return {"bias-dropped", "missing-operator", "channel-offset"}


def flipped_kernel(graph, node, values):
    def flip(w):
        return w[..., ::-1, ::-1] if w.ndim == 4 and w.shape[3] > 1 else None

    if node.op_type == "Conv" and change_weights(graph, node, 1, flip):
        return {"weights-layout"}


def transposed_weights(graph, node, values):
    def transpose(w):
        return w.swapaxes(-1, -2) if w.ndim > 1 and w.shape[-1] == w.shape[-2] > 1 else None

    if node.op_type in ("Conv", "MatMul") and change_weights(graph, node, 1, transpose):
        return {"weights-layout"}


def lost_filter(graph, node, values):
    def clear(w):
        return np.concatenate([np.zeros_like(w[: len(w) // 4]), w[len(w) // 4 :]])

    if node.op_type == "Conv" and change_weights(graph, node, 1, clear):
        return {"weights", "channel-scale"}


def exchanged_operands(graph, node, values):
    if node.op_type in ("Concat", "Sub", "Div") and len(node.input) == 2:
        node.input[:] = node.input[::-1]
        return {"operand-order"}


def other_operator(graph, node, values):
    others = {"MaxPool": "AveragePool", "Sigmoid": "Tanh", "GlobalAveragePool": "GlobalMaxPool"}
    if node.op_type in others:
        node.op_type = others[node.op_type]
        kept = [a for a in node.attribute if a.name not in ("storage_order", "dilations")]
        del node.attribute[:]
        node.attribute.extend(kept)
        return {"other-operator"}


MISTAKES = [
    changed_attribute,
    padding_side,
    flatten_layout,
    clipped_range,
    dropped_activation,
    dropped_bias,
    flipped_kernel,
    transposed_weights,
    lost_filter,
    exchanged_operands,
    other_operator,
]
