"""The published models that the benchmarks run, each with an input."""

import sys
from functools import partial

import numpy as np
from kernels import tensor
from measure import ROOT

sys.path.append(str(ROOT / "tests" / "models"))
import published_onnx
import real_models

# TFLite Micro's, with their inputs' shapes.
TFLITE_MODELS = {
    "INT8 MobileNetV2": ("mobilenet_v2_quantized_1x3x224x224", (1, 3, 224, 224)),
    "INT8 person detection": ("person_detect", (1, 96, 96, 1)),
}


def published_model(published):
    inputs = published.inputs()
    if published.name == "Piper":
        inputs["scales"][2] = 0  # Without noise in the durations, every run has the same length.
    return published.fetch(), inputs


# Each function gives the path and the inputs by name.
ONNX_MODELS = {
    "ResNet-18": real_models.resnet18,
    "MiniLM, 16 tokens": partial(real_models.minilm, 1, 16),
} | {published.name: partial(published_model, published) for published in published_onnx.MODELS}

# These turn one ulp into a large step, so only their tests can compare values, node by node.
UNSTABLE_MODELS = {published.name for published in published_onnx.MODELS if published.brinks}


def tflite_model(name):
    """The path and the input; None if ../shared is not there."""
    stem, shape = TFLITE_MODELS[name]
    path = ROOT.parent / "shared" / "models" / f"{stem}.tflite"
    if not path.exists():
        return None
    return path, np.fromfile(path.with_suffix(".input0.bin"), np.int8).reshape(shape)


def case_for(inputs):
    return {"inputs": [tensor(np.asarray(x), name=name) for name, x in inputs.items()]}
