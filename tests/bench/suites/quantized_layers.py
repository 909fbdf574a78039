import numpy as np
from kernels import kernel_row, opserve_kernel, tensor, tflite_peer
from measure import USES_CPU_TIME, race, wanted

TITLE = "INT8 layers against XNNPACK"
METHOD = (
    "One thread executes a prepared plan with the reference kernels' bits, which are checked; "
    "XNNPACK's may be one step away. A layer is named by its input's size and its channels."
)
ENVIRONMENT = "kernel-peers"

# Operator, input size, input channels, output channels, kernel, stride, activation.
NETWORKS = {
    "MobileNetV2": [
        ("CONV_2D", 224, 3, 32, 3, 2, "RELU6"),
        ("DEPTHWISE_CONV_2D", 112, 32, 32, 3, 1, "RELU6"),
        ("CONV_2D", 112, 16, 96, 1, 1, "RELU6"),
        ("DEPTHWISE_CONV_2D", 112, 96, 96, 3, 2, "RELU6"),
        ("CONV_2D", 56, 144, 24, 1, 1, "NONE"),
        ("CONV_2D", 14, 96, 576, 1, 1, "RELU6"),
        ("DEPTHWISE_CONV_2D", 14, 576, 576, 3, 1, "RELU6"),
        ("DEPTHWISE_CONV_2D", 7, 960, 960, 3, 1, "RELU6"),
        ("CONV_2D", 7, 960, 160, 1, 1, "NONE"),
        ("FULLY_CONNECTED", 1, 1280, 1000, 1, 1, "NONE"),
    ],
    "ResNet-18": [
        ("CONV_2D", 224, 3, 64, 7, 2, "RELU"),
        ("CONV_2D", 56, 64, 64, 3, 1, "RELU"),
        ("CONV_2D", 28, 128, 256, 3, 2, "RELU"),
        ("CONV_2D", 7, 512, 512, 3, 1, "NONE"),
    ],
    "Person detection": [
        ("DEPTHWISE_CONV_2D", 96, 1, 8, 3, 2, "RELU6"),
        ("DEPTHWISE_CONV_2D", 48, 8, 8, 3, 1, "RELU6"),
        ("CONV_2D", 48, 8, 16, 1, 1, "RELU6"),
        ("DEPTHWISE_CONV_2D", 6, 128, 128, 3, 1, "RELU6"),
        ("CONV_2D", 6, 128, 128, 1, 1, "RELU6"),
        ("CONV_2D", 3, 256, 256, 1, 1, "RELU6"),
    ],
}

random = np.random.default_rng(1)


def layer(op, size, depth, channels, kernel, stride, activation):
    """The case, and the multiply-adds of one output."""
    attributes = {"fused_activation_function": activation}
    shape, filter_shape, axis = (1, size, size, depth), (channels, kernel, kernel, depth), 0
    if op == "FULLY_CONNECTED":
        shape, filter_shape = (size, depth), (channels, depth)
    else:
        attributes |= {"padding": "SAME", "stride_h": stride, "stride_w": stride}
    if op == "DEPTHWISE_CONV_2D":
        filter_shape, axis = (1, kernel, kernel, channels), 3
        attributes["depth_multiplier"] = channels // depth
    weights = random.integers(-127, 128, filter_shape, np.int8)
    terms = weights.size // channels
    scales = random.uniform(0.5, 1.5, channels) / (100 * terms**0.5)
    scale, zeros = 6 / 255, [0] * channels
    per_channel = {"scale": scales.tolist(), "zero_point": zeros, "axis": axis}
    for_bias = {"scale": (scales * scale).tolist(), "zero_point": zeros, "axis": 0}
    codes = random.integers(-128, 128, shape, np.int8)
    output = {"scale": scale, "zero_point": 3 if activation == "NONE" else -128}
    case = {
        "op": f"tflite.{op}",
        "attributes": attributes,
        "inputs": [
            tensor(codes, quantization={"scale": scale, "zero_point": -5}),
            tensor(weights, quantization=per_channel),
            tensor(random.integers(-999, 999, channels, np.int32), quantization=for_bias),
        ],
        "outputs": [{"quantization": output}],
    }
    return case, terms


def two_threads(name):
    case, terms = layer("CONV_2D", 56, 128, 256, 3, 1, "RELU")
    with opserve_kernel(case, 2) as (two, output), opserve_kernel(case) as (one, alone):
        assert output == alone, name
        amount = len(output) * terms / 1e9
        return race(name, two, one, "one thread", amount, "GMAC/s", target=1.7)


def rows():
    if not USES_CPU_TIME and wanted(name := "Two threads: CONV_2D 3×3/1, 56², 128→256"):
        yield two_threads(name)
    for network, layers in NETWORKS.items():
        for op, size, depth, channels, kernel, stride, activation in layers:
            window = "" if op == "FULLY_CONNECTED" else f" {kernel}×{kernel}/{stride}"
            if not wanted(name := f"{network}: {op}{window}, {size}², {depth}→{channels}"):
                continue
            case, terms = layer(op, size, depth, channels, kernel, stride, activation)
            _, expected, _ = tflite_peer(case, "reference")
            with opserve_kernel(case) as (_, output):
                assert output == expected.tobytes(), name
            case["outputs"][0]["shape"] = list(expected.shape)  # Or the delegate declines.
            peer = tflite_peer(case)
            assert peer[2].endswith("XNNPACK"), name
            yield kernel_row(
                name,
                case,
                peer,
                atol=1,
                amount=expected.size * terms / 1e9,
                unit="GMAC/s",
                target=0.8,
                group=network,
            )
