import numpy as np
from kernels import kernel_row, tensor, tflite_peer
from measure import wanted

TITLE = "TFLite layout, pooling and reductions"
METHOD = (
    "One thread executes a prepared plan, on shapes of MobileNetV2 and ResNet-18. "
    "GB/s counts the input's bytes."
)
ENVIRONMENT = "kernel-peers"
CODES = {"scale": 0.05, "zero_point": -9}
WINDOW = {"padding": "SAME", "filter_height": 3, "filter_width": 3, "stride_h": 2, "stride_w": 2}
WHOLE = {"padding": "VALID", "filter_height": 7, "filter_width": 7, "stride_h": 1, "stride_w": 1}
BORDER = [[0, 0], [1, 1], [1, 1], [0, 0]]
PROBABILITIES = {"scale": 1 / 256, "zero_point": -128}

# Operator, datatype, input shape, second input, attributes.
LAYERS = [
    ("TRANSPOSE", "INT8", [1, 3, 224, 224], [0, 2, 3, 1], {}),
    ("TRANSPOSE", "INT8", [1, 56, 56, 96], [0, 3, 1, 2], {}),
    ("PAD", "INT8", [1, 112, 112, 96], BORDER, {}),
    ("PAD", "INT8", [1, 14, 14, 576], BORDER, {}),
    ("MEAN", "INT8", [1, 7, 7, 1280], [1, 2], {"keep_dims": True}),
    ("MAX_POOL_2D", "INT8", [1, 112, 112, 64], None, WINDOW),
    ("MAX_POOL_2D", "FP32", [1, 112, 112, 64], None, WINDOW),
    ("AVERAGE_POOL_2D", "INT8", [1, 7, 7, 512], None, WHOLE),
    ("SOFTMAX", "INT8", [1, 1000], None, {"beta": 1.0}),
]


def rows():
    random = np.random.default_rng(1)
    for op, datatype, shape, argument, attributes in LAYERS:
        if not wanted(name := f"{op} {datatype} {'x'.join(map(str, shape))}"):
            continue
        case = {"op": f"tflite.{op}", "attributes": attributes}
        if datatype == "FP32":
            case["inputs"] = [tensor(random.standard_normal(shape, np.float32))]
        else:
            codes = random.integers(-128, 128, shape, np.int8)
            case["inputs"] = [tensor(codes, quantization=CODES)]
            case["outputs"] = [{"quantization": PROBABILITIES if op == "SOFTMAX" else CODES}]
        if argument:
            case["inputs"].append(tensor(np.int32(argument)))
        # The peer rounds in its own way, so the answer is checked against the reference kernels.
        contender, _, peer_name = tflite_peer(case)
        peer = contender, tflite_peer(case, "reference")[1], peer_name
        yield kernel_row(
            name, case, peer, amount=case["inputs"][0]["data"].nbytes / 1e9, unit="GB/s"
        )
