"""TensorFlow Lite, under each of its three sets of kernels."""

from importlib.metadata import version

from tensorflow.lite.python import interpreter, schema_py_generated

from .tflite_interpreter import interpret

DIALECT = "tflite"
ARITHMETICS = ["reference", "optimized", "xnnpack"]
SOURCE = f"TensorFlow Lite {version('tensorflow-cpu')}"


def run(case):
    return interpret(interpreter, schema_py_generated, SOURCE, case["arithmetic"], case)
