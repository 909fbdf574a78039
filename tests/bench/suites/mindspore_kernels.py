import numpy as np
from kernels import kernel_row, tensor, tflite_peer
from measure import wanted

TITLE = "MindSpore's own kernels"
METHOD = (
    "One thread executes a prepared plan, beside the nearest single TFLite operator. In cache is "
    "65,536 elements, and 64 MiB counts FP32 ones. INT8 results may be a step apart."
)
ENVIRONMENT = "kernel-peers"
SIZES = {"in cache": ((1, 32, 32, 64), 1.2), "64 MiB": ((4, 256, 256, 64), 0.9)}


def case_of(op, inputs, attributes=None, **keys):
    tensors = [given if isinstance(given, dict) else tensor(given) for given in inputs]
    return {"op": op, "attributes": attributes or {}, "inputs": tensors, **keys}


def fused(name, activation, inputs, **keys):
    ours = case_of(f"{name}Fusion", inputs, {"activation_type": activation}, **keys)
    options = {"fused_activation_function": activation}
    return ours, case_of(f"tflite.{name.upper()}", inputs, options, **keys)


def workloads(shape):
    """By row name: opserve's case and the peer's."""
    random = np.random.default_rng(1)
    x, y = random.standard_normal((2, *shape), np.float32)
    channels = random.standard_normal(shape[-1], np.float32)
    codes = [
        tensor(
            random.integers(-128, 128, shape, np.int8),
            quantization={"scale": scale, "zero_point": 0},
        )
        for scale in (0.05, 0.03)
    ]
    outputs = [{"quantization": {"scale": 0.06, "zero_point": -9}}]
    return {
        "AddFusion RELU": fused("Add", "RELU", [x, y]),
        "SubFusion RELU6": fused("Sub", "RELU6", [x, y]),
        "MulFusion RELU per channel": fused("Mul", "RELU", [x, channels]),
        "DivFusion RELU6": fused("Div", "RELU6", [x, y]),
        "AddFusion RELU INT8": fused("Add", "RELU", codes, outputs=outputs),
        "ScaleFusion": (
            case_of("ScaleFusion", [x, channels], {"axis": -1}),
            case_of("tflite.MUL", [x, channels]),
        ),
        "Activation RELU6": (
            case_of("Activation", [x], {"activation_type": "RELU6"}),
            case_of("tflite.RELU6", [x]),
        ),
        "Clip": (case_of("Clip", [x], {"min": -1, "max": 1}), case_of("tflite.RELU_N1_TO_1", [x])),
        "LeakyRelu INT8": (
            case_of("LeakyRelu", codes[:1], {"negative_slope": 0.25}, outputs=outputs),
            case_of("tflite.LEAKY_RELU", codes[:1], {"alpha": 0.25}, outputs=outputs),
        ),
    }


def rows():
    for size, (shape, target) in SIZES.items():
        for work, (ours, theirs) in workloads(shape).items():
            if wanted(name := f"{work}, {size}"):
                steps = 1 if "INT8" in work else 0
                yield kernel_row(
                    name, ours, tflite_peer(theirs), atol=steps, group=size, target=target
                )
    x = np.random.default_rng(1).uniform(0.1, 8, SIZES["in cache"][0]).astype(np.float32)
    transcendentals = {
        "ExpFusion with a scale": (
            case_of("ExpFusion", [x], {"scale": 0.5}),
            case_of("tflite.EXP", [x / 2]),
        ),
        "PowFusion with a scale": (
            case_of("PowFusion", [x, x], {"scale": 0.5}),
            case_of("tflite.POW", [x / 2, x]),
        ),
    }
    for name, (ours, theirs) in transcendentals.items():
        if wanted(name):
            yield kernel_row(name, ours, tflite_peer(theirs), rtol=1e-6, target=0.4)
