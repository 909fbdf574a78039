import numpy as np
from kernels import kernel_row, onnxruntime_peer, tensor
from measure import wanted

TITLE = "FP32 layers against onnxruntime"
METHOD = (
    "One thread executes a prepared plan. onnxruntime has its weights as constants and all its "
    "optimizations on; alone in a graph, a Conv includes its changes of layout."
)
ENVIRONMENT = "kernel-peers"

# Input size, input channels, output channels, kernel, stride, groups.
CONVOLUTIONS = {
    "ResNet-18": [
        (224, 3, 64, 7, 2, 1),
        (56, 64, 64, 3, 1, 1),
        (28, 128, 256, 3, 2, 1),
        (28, 128, 256, 1, 2, 1),
        (7, 512, 512, 3, 1, 1),
    ],
    "MobileNetV2": [
        (224, 3, 32, 3, 2, 1),
        (112, 16, 96, 1, 1, 1),
        (112, 96, 96, 3, 2, 96),
        (56, 144, 144, 3, 1, 144),
        (56, 144, 24, 1, 1, 1),
        (14, 96, 576, 1, 1, 1),
        (14, 576, 576, 3, 1, 576),
        (7, 960, 160, 1, 1, 1),
    ],
}
# For 128 tokens. A right operand of rank 2 is a constant.
MINILM_PRODUCTS = [
    ((1, 128, 384), (384, 384)),
    ((1, 128, 384), (384, 1536)),
    ((1, 128, 1536), (1536, 384)),
    ((1, 12, 128, 32), (1, 12, 32, 128)),
    ((1, 12, 128, 128), (1, 12, 128, 32)),
]

random = np.random.default_rng(1)


def floats(*shapes):
    return [tensor(random.standard_normal(shape, np.float32)) for shape in shapes]


def convolution(size, depth, channels, kernel, stride, groups):
    return {
        "op": "onnx.Conv",
        "attributes": {"strides": [stride] * 2, "pads": [kernel // 2] * 4, "group": groups},
        "inputs": floats(
            (1, depth, size, size), (channels, depth // groups, kernel, kernel), (channels,)
        ),
    }


def upsampling(stride):
    """Whatever the stride, an output has four taps that meet the input."""
    return {
        "op": "onnx.ConvTranspose",
        "attributes": {"strides": [stride] * 2, "pads": [stride // 2] * 4},
        "inputs": floats((1, 64, 128 // stride, 128 // stride), (64, 32, 2 * stride, 2 * stride)),
    }


def row(name, case, constants, terms, group):
    peer = onnxruntime_peer(case, constants)
    amount = peer[1].size * terms / 1e9
    return kernel_row(
        name, case, peer, 1e-5, 1e-6 * terms, amount=amount, unit="GMAC/s", target=0.6, group=group
    )


def rows():
    for network, layers in CONVOLUTIONS.items():
        for layer in layers:
            size, depth, channels, kernel, stride, groups = layer
            kind = "Conv" if groups == 1 else "depthwise Conv"
            name = f"{network}: {kind} {kernel}×{kernel}/{stride}, {size}², {depth}→{channels}"
            if wanted(name):
                yield row(name, convolution(*layer), (1, 2), kernel**2 * depth // groups, network)
    for stride in (2, 4, 8):
        if wanted(name := f"ConvTranspose {2 * stride}×{2 * stride}/{stride} to 128², 64→32"):
            yield row(name, upsampling(stride), (1,), 4 * 64, "Upsampling")
    for left, right in MINILM_PRODUCTS:
        if wanted(name := f"MiniLM: MatMul {list(left)} × {list(right)}"):
            case = {"op": "onnx.MatMul", "inputs": floats(left, right)}
            yield row(name, case, (1,) if len(right) == 2 else (), left[-1], "MiniLM")
