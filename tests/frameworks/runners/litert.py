"""LiteRT's reference kernels."""

from importlib.metadata import version

from ai_edge_litert import interpreter, schema_py_generated

from .tflite_interpreter import interpret

DIALECT = "tflite"
ARITHMETICS = ["litert"]
SOURCE = f"LiteRT {version('ai-edge-litert')}"


def run(case):
    return interpret(interpreter, schema_py_generated, SOURCE, "reference", case)
