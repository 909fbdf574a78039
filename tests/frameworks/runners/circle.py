"""The circle dialect on TensorFlow Lite's reference kernels, which luci-interpreter calls.

This is a stand-in: ONE's makers publish no package of luci-interpreter itself.
"""

from . import tflite

DIALECT = "circle"
ARITHMETICS = ["reference"]
CALL_OPTIMIZED_KERNELS = {"circle.ResizeBilinear", "circle.ResizeNearestNeighbor", "circle.Softmax"}


def run(case):
    if case["op"] in CALL_OPTIMIZED_KERNELS:
        case = case | {"arithmetic": "optimized"}
    return tflite.run(case)
