"""ONNX files of any shape, with the tensors that NumPy computes for them."""

import numpy as np
from chain_models import declared, field

FUNCTIONS = {"Neg": np.negative, "Abs": np.abs, "Max": np.maximum, "Tanh": np.tanh}
X = np.float32([-1.5, -0.25, 0.5, 2])


def graph_model(nodes):
    """`nodes` holds an operator, its inputs' names and its output's name. The input is x."""
    graph = field(11, declared("x", 1)) + field(12, declared(nodes[-1][2], 1))
    for op, inputs, output in nodes:
        reads = b"".join(field(1, name) for name in inputs)
        graph += field(1, reads + field(2, output) + field(4, op))
    return field(1, 8) + field(7, graph) + field(8, field(2, 17))


def dump_of(nodes, halved):
    """From a device that halves the output of one node."""
    values = {"x": X}
    for number, (op, inputs, output) in enumerate(nodes):
        values[output] = FUNCTIONS[op](*(values[name] for name in inputs))
        if number == halved:
            values[output] = values[output] / 2
    return values


def residual_nodes(count, name_of):
    """Blocks of three Neg and a Max that also reads the block's input."""
    names = ["x", *map(name_of, range(count))]
    return [
        ("Max", [names[n], names[n - 3]], names[n + 1])
        if n % 4 == 3
        else ("Neg", [names[n]], names[n + 1])
        for n in range(count)
    ]
