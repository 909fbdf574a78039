"""LiteRT under each of its sets of kernels, on this processor and on an emulated Cortex-A76."""

from importlib.metadata import version

from ai_edge_litert import interpreter, schema_py_generated

from . import Answer, litert_arm64, tflite_layers, tflite_model
from .emulation import ARM64, Emulated
from .tflite_interpreter import RESOLVERS, as_file, interpret

DIALECT = "tflite"
SOURCE = f"LiteRT {version('ai-edge-litert')}"
KERNELS = {
    "litert": "reference",
    "litert-optimized": "optimized",
    "litert-xnnpack": "xnnpack",
    "litert-optimized-arm64": "optimized",
    "litert-xnnpack-arm64": "xnnpack",
}
ARITHMETICS = list(KERNELS)
ON_ARM64 = Emulated(ARM64)


def run_on_arm64(kernels, case):
    kernels = "xnnpack" if tflite_layers.is_mediapipes(case) else kernels
    resolver, description = RESOLVERS[kernels]
    model = as_file(schema_py_generated, case)
    arrays = tflite_model.fed_arrays(case)
    outputs, is_delegated = ON_ARM64.apply(litert_arm64.invoke, model.content, resolver, arrays)
    declined = kernels == "xnnpack" and not is_delegated
    remark = ", which declined the node" if declined else ""
    return Answer(outputs, f"{SOURCE} for AArch64, {description}{remark}", declined, model)


def run(case):
    kernels = KERNELS[case["arithmetic"]]
    if case["arithmetic"].endswith("-arm64"):
        return run_on_arm64(kernels, case)
    return interpret(interpreter, schema_py_generated, SOURCE, kernels, case)
