"""A client for opserve that takes and returns NumPy arrays."""

from ._case import Case, Model
from ._client import Client
from ._device import bisect, check
from ._identify import identify
from ._tensors import Quantization, QuantizedArray, Spec, quantized
from ._transport import OpserveError

__version__ = "0.1.0"
__all__ = [
    "Case",
    "Client",
    "Model",
    "OpserveError",
    "Quantization",
    "QuantizedArray",
    "Spec",
    "bisect",
    "check",
    "identify",
    "quantized",
]
