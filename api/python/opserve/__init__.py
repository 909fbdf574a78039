"""What exactly a neural-network operator or model returns, and why your output differs.

`run`, `compare` and the other verbs compute in this process, on NumPy arrays. A Client has the same
verbs, and calls a server.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._case import Case, LoadedModel, Model
from ._client import Client
from ._device import bisect, check
from ._identify import identify
from ._local import Engine, default_engine, has_engine
from ._notebook import Report
from ._session import InferenceSession
from ._tensors import Quantization, QuantizedArray, Spec, quantized
from ._transport import OpserveError
from ._verbs import Verbs

__version__ = "0.2.0"
__all__ = [
    "Case",
    "Client",
    "Engine",
    "InferenceSession",
    "LoadedModel",
    "Model",
    "OpserveError",
    "Quantization",
    "QuantizedArray",
    "Report",
    "Spec",
    "Verbs",
    "assert_matches",
    "bisect",
    "cases",
    "check",
    "compare",
    "diff",
    "extract",
    "has_engine",
    "identify",
    "inspect",
    "load",
    "models",
    "op",
    "ops",
    "quantized",
    "run",
    "run_all",
    "shapes",
    "tolerances",
    "trace",
]

assert_matches = default_engine.assert_matches
cases = default_engine.cases
compare = default_engine.compare
diff = default_engine.diff
extract = default_engine.extract
inspect = default_engine.inspect
load = default_engine.load
models = default_engine.models
op = default_engine.op
ops = default_engine.ops
run = default_engine.run
run_all = default_engine.run_all
shapes = default_engine.shapes
tolerances = default_engine.tolerances
trace = default_engine.trace

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """`backend` needs onnx, so it is imported only when it is asked for."""
        if name != "backend":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(".backend", __name__)
