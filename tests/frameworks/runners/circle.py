"""The circle dialect on TensorFlow Lite's reference kernels, which luci-interpreter calls.

This is a stand-in: ONE's makers publish no package of luci-interpreter itself.
"""

from .tflite import run

__all__ = ["run"]

DIALECT = "circle"
ARITHMETICS = ["reference"]
