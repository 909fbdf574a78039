import numpy as np
from kernels import kernel_row, onnxruntime_peer, tensor
from measure import wanted

TITLE = "ONNX's elementwise kernels"
METHOD = (
    "One thread executes a prepared plan; onnxruntime has its inputs and output bound. In cache "
    "is 65,536 elements. FP32 unless named. Both sides give equal values. The first row "
    "shows the fixed cost of a call, which for onnxruntime includes Python's."
)
ENVIRONMENT = "onnx"
SIZES = {"in cache": ((1, 64, 32, 32), 1.2), "64 MiB": ((4, 64, 256, 256), 0.9)}


def workloads(shape):
    """By row name, which starts with the operator's: inputs and attributes."""
    random = np.random.default_rng(1)
    x, y = random.standard_normal((2, *shape), np.float32)
    channels = random.standard_normal((shape[1], 1, 1), np.float32)
    scale, zero_point = np.array(0.02, np.float32), np.array(120, np.uint8)
    return {
        "Add": ([x, y], {}),
        "Sub per channel": ([x, channels], {}),
        "Mul by a scalar": ([x, scale], {}),
        "Div": ([x, y], {}),
        "Max": ([x, y], {}),
        "Sum of three": ([x, y, x], {}),
        "Abs": ([x], {}),
        "Sqrt": ([abs(x)], {}),
        "Round": ([x], {}),
        "Relu": ([x], {}),
        "LeakyRelu": ([x], {}),
        "PRelu": ([x, channels], {}),
        "Clip": ([x, -scale, scale], {}),
        "HardSigmoid": ([x], {}),
        "Less": ([x, y], {}),
        "Where": ([x < y, x, y], {}),
        "Cast to FP16": ([x], {"to": "FLOAT16"}),
        "QuantizeLinear to UINT8": ([x, scale, zero_point], {}),
        "DequantizeLinear from UINT8": (
            [random.integers(0, 256, shape, np.uint8), scale, zero_point],
            {},
        ),
    }


def rows():
    if wanted(name := "Relu, one element"):
        case = {"op": "onnx.Relu", "inputs": [tensor(np.ones(1, np.float32))]}
        yield kernel_row(name, case, onnxruntime_peer(case))
    for size, (shape, target) in SIZES.items():
        for work, (inputs, attributes) in workloads(shape).items():
            if wanted(name := f"{work}, {size}"):
                case = {
                    "op": f"onnx.{work.split()[0]}",
                    "attributes": attributes,
                    "inputs": [tensor(np.asarray(array)) for array in inputs],
                }
                yield kernel_row(name, case, onnxruntime_peer(case), group=size, target=target)
