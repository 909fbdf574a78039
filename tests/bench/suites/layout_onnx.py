import numpy as np
from kernels import kernel_row, onnxruntime_peer, tensor
from measure import wanted

TITLE = "ONNX layout, pooling and normalization"
METHOD = (
    "One thread executes a prepared FP32 plan, on shapes of MiniLM (128 tokens) and ResNet-18. "
    "GB/s counts the bytes of the input, or for Gather of the output."
)
ENVIRONMENT = "kernel-peers"
TOKENS = [1, 128, 384]

random = np.random.default_rng(1)


def normal(*shape):
    return random.standard_normal(shape, np.float32)


# Operator, input shape, further inputs, attributes.
LAYERS = [
    ("Softmax", [1, 12, 128, 128], [], {}),
    ("Transpose", [1, 128, 12, 32], [], {"perm": [0, 2, 1, 3]}),
    ("Transpose", [1, 128, 12, 32], [], {"perm": [0, 2, 3, 1]}),
    ("ReduceMean", TOKENS, [np.int64([-1])], {}),
    ("LayerNormalization", TOKENS, [normal(384), normal(384)], {}),
    ("Gather", [30522, 384], [random.integers(0, 30522, (1, 128))], {}),
    (
        "MaxPool",
        [1, 64, 112, 112],
        [],
        {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4},
    ),
    ("GlobalAveragePool", [1, 512, 7, 7], [], {}),
    ("BatchNormalization", [1, 64, 56, 56], [*normal(3, 64), abs(normal(64)) + 1], {}),
]


def rows():
    for op, shape, others, attributes in LAYERS:
        order = f" to {''.join(map(str, attributes['perm']))}" if op == "Transpose" else ""
        if not wanted(name := f"{op} {'x'.join(map(str, shape))}{order}"):
            continue
        inputs = [normal(*shape), *others]
        case = {"op": f"onnx.{op}", "opset": 21, "attributes": attributes}
        case["inputs"] = [tensor(array) for array in inputs]
        peer = onnxruntime_peer(case, [0] if op == "Gather" else range(1, len(inputs)))
        counted = peer[1] if op == "Gather" else inputs[0]
        yield kernel_row(name, case, peer, 1e-4, 1e-5, amount=counted.nbytes / 1e9, unit="GB/s")
