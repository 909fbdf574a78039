"""Where nobody sees it, a run chains nodes, drops pads and keeps channels last, bit for bit."""

import numpy as np
import pytest
from onnx import numpy_helper
from onnx_text import parse, run, run_in_onnxruntime

SIDES = {1: [300], 2: [19, 17], 3: [5, 9, 7]}


class Network:
    """Random nodes on tensors that all have the input's spatial sizes."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.sides = SIDES[[2, 2, 2, 1, 3][seed % 5]]
        self.batch = 1 + seed % 2
        self.lines, self.constants, self.channels = [], [], {"x": 3}
        self.convolution("x")
        for _ in range(24):
            step = self.pick([self.convolution, self.other, *[self.elementwise] * 5])
            step(self.pick(list(self.channels)[-2:]))
        self.convolution(self.last)

    @property
    def last(self):
        return list(self.channels)[-1]

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def constant(self, values, dtype=np.float32):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def add(self, call, channels):
        name = f"t{len(self.lines)}"
        self.lines.append(f"{name} = {call}")
        if channels:
            self.channels[name] = channels
        return name

    def window(self, side):
        rank = len(self.sides)
        return f"kernel_shape = {[side] * rank}, pads = {[side // 2] * 2 * rank}"

    def padded(self, x):
        before = self.random.integers(0, 3, len(self.sides))
        widths = self.constant([0, 0, *before, 0, 0, *2 - before], np.int64)
        filler = self.pick(["", f", {self.constant(0)}", f", {self.constant(1)}"])
        return self.add(f"Pad({x}, {widths}{filler})", None)

    def convolution(self, x):
        given, side = self.channels[x], self.pick([1, 3])
        groups = self.pick([1, 1, given, 2 - given % 2])
        made = given if groups == given else self.pick([16, 20, 70])
        shape = [made, given // groups, *[side] * len(self.sides)]
        weights = self.random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
        op = "Conv"
        if groups == 1 and self.pick([False, False, True]):
            op, weights = "ConvTranspose", weights.swapaxes(0, 1)
        window = self.window(side)
        if op == "Conv" and side == 3 and self.pick([False, True]):
            x, window = self.padded(x), f"pads = {[0] * 2 * len(self.sides)}"
        operands = f"{x}, {self.constant(weights)}, {self.constant(self.random.random(made))}"
        self.add(f"{op}<group = {groups}, {window}>({operands})", made)

    def elementwise(self, x):
        channels, ones = self.channels[x], [1] * len(self.sides)
        shapes = [[], [], [channels, *ones], self.sides, self.sides[-1:], [channels, *self.sides]]
        factor = self.constant(self.random.uniform(0.7, 1.4, self.pick(shapes)))
        peer = self.pick([name for name, count in self.channels.items() if count == channels])
        calls = [f"{op}({x}, {factor})" for op in ("Add", "Sub", "Mul", "Div")]
        calls += [f"{op}({factor}, {x})" for op in ("Add", "Sub", "Mul")]
        calls += [f"{op}({x}, {peer})" for op in ("Add", "Max")]
        calls += [f"{op}({x})" for op in ("Relu", "Tanh", "HardSwish")]
        self.add(self.pick(calls), channels)

    def other(self, x):
        kind = self.pick(["MaxPool", "AveragePool", "gate", "halves", "choice", "norm"])
        if kind == "gate":
            call = f"Mul({x}, {self.add(f'GlobalAveragePool({x})', None)})"
        elif kind == "halves":
            call = f"Cast<to = 1>({self.add(f'Cast<to = 11>({x})', None)})"
        elif kind == "choice":
            negative = self.add(f"Less({x}, {self.constant(0)})", None)
            call = f"Where({negative}, {self.constant(0)}, {x})"
        elif kind == "norm":
            rows = self.random.uniform(0.7, 1.4, (4, self.channels[x]))
            call = f"BatchNormalization({x}, {', '.join(map(self.constant, rows))})"
        else:
            call = f"{kind}<{self.window(3)}>({x})"
        self.add(call, self.channels[x])

    def model(self, outputs):
        def stated(name):
            return f"float{[self.batch, self.channels[name], *self.sides]} {name}"

        results = ", ".join(map(stated, outputs))
        model = parse(f"g ({stated('x')}) => ({results}) {{ {' '.join(self.lines)} }}")
        model.graph.initializer.extend(self.constants)
        return model


@pytest.mark.parametrize("seed", range(30))
def test_a_tensor_has_the_same_bits_whichever_others_are_wanted(seed, tmp_path):
    network = Network(seed)
    outputs = [network.pick(list(network.channels)[1:-1]), network.last][seed % 3 > 0 :]
    model = network.model(outputs)
    inputs = {"x": network.random.standard_normal([network.batch, 3, *network.sides], np.float32)}
    few = run(model, tmp_path, inputs, "--threads", 1 + seed % 4)
    every = run(model, tmp_path, inputs, "outputs=*")
    for name, expected in run_in_onnxruntime(model, inputs).items():
        assert few[name].tobytes() == every[name].tobytes(), name
        np.testing.assert_allclose(few[name], expected, 0, 1e-4 * abs(expected).max())


def test_nodes_are_planned_after_one_that_waits_for_a_zero_point(tmp_path):
    """The sums get their shape beforehand, so Shape is folded and the rest is chained."""
    model = parse("""g (float[64, 8] x) => (float[64, 96] y) {
        codes, scale, zero = DynamicQuantizeLinear(x)
        sums = MatMulInteger(codes, w, zero)
        reals = Cast<to = 1>(sums)
        size = Shape(reals)
        ones = ConstantOfShape<value = float[1] {1}>(size)
        scaled = Mul(reals, scale)
        y = Add(scaled, ones) }""")
    random = np.random.default_rng(1)
    model.graph.initializer.append(
        numpy_helper.from_array(random.integers(-64, 64, (8, 96), np.int8), "w")
    )
    inputs = {"x": random.standard_normal((64, 8), np.float32)}
    expected = run_in_onnxruntime(model, inputs)["y"]
    np.testing.assert_allclose(run(model, tmp_path, inputs)["y"], expected, 1e-6, 1e-5)
