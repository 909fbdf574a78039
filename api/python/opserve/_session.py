"""A model that takes a feed, as onnxruntime's InferenceSession does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._local import Engine, ModelSource, default_engine
from ._tensors import Array, Container, Json, numpy_type, read_array

SEQUENCE_OF = "SEQUENCE<"
# Elsewhere ONNX has ml_dtypes' and NumPy's names, less their underscores.
ONNX_NAMES = {"FP32": "float", "FP64": "double", "BYTES": "string", "FP4E2M1": "float4e2m1"}


@dataclass(frozen=True)
class Port:
    """A model's input or output. In `shape`, None is a size that is not fixed."""

    name: str
    type: str
    shape: list[int | None]


def type_name(datatype: str, of: str = "") -> str:
    """As in "seq(tensor(float))"."""
    if datatype.startswith(SEQUENCE_OF):
        return type_name("SEQUENCE", datatype[len(SEQUENCE_OF) : -1])
    if datatype in ("SEQUENCE", "OPTIONAL"):
        return f"{'seq' if datatype == 'SEQUENCE' else 'optional'}({type_name(of)})"
    usual = datatype.lower().replace("bf", "bfloat").replace("fp", "float")
    return f"tensor({ONNX_NAMES.get(datatype, usual)})"


def port_of(tensor: Json) -> Port:
    has_shape = "of" not in tensor and tensor["shape"] != [-2]
    shape = [size if size >= 0 else None for size in tensor["shape"]] if has_shape else []
    return Port(tensor["name"], type_name(tensor["datatype"], tensor.get("of", "")), shape)


def as_declared(value: Any, datatype: str, of: str = "") -> Array | Container:
    """An array stays as it is, to be refused if it is of another type. A list is converted."""
    if datatype.startswith(SEQUENCE_OF):
        return as_declared(value, "SEQUENCE", datatype[len(SEQUENCE_OF) : -1])
    if datatype == "SEQUENCE":
        return Container(datatype, of, [as_declared(item, of) for item in value])
    if datatype == "OPTIONAL":
        return Container(datatype, of, [] if value is None else [as_declared(value, of)])
    array: Array = np.asanyarray(value, None if hasattr(value, "dtype") else numpy_type(datatype))
    return array


def as_returned(tensor: Json) -> Any:
    """A sequence is a list, an optional is its item or None, and strings are str."""
    if "items" in tensor:
        items = [as_returned(item) for item in tensor["items"]]
        return items if tensor["datatype"] == "SEQUENCE" else next(iter(items), None)
    array = read_array(tensor)
    if tensor["datatype"] == "BYTES":
        array.flat[:] = [string.decode(errors="surrogateescape") for string in array.flat]
    return array


class InferenceSession:
    """Runs an ONNX, TensorFlow Lite or circle model. `settings` are keys of a case, such as
    arithmetic="onnxruntime". It accepts onnxruntime's options and providers, and ignores them."""

    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: object = None,
        providers: object = None,
        provider_options: object = None,
        *,
        engine: Engine = default_engine,
        **settings: Any,
    ) -> None:
        self.model = engine.load(path_or_bytes)
        self._engine, self._settings = engine, settings
        described = engine.inspect(self.model)
        self._inputs = {tensor["name"]: tensor for tensor in described["inputs"]}
        self._outputs = [port_of(tensor) for tensor in described["outputs"]]

    def get_inputs(self) -> list[Port]:
        return [port_of(tensor) for tensor in self._inputs.values()]

    def get_outputs(self) -> list[Port]:
        return list(self._outputs)

    def _feed(self, given: Mapping[str, Any]) -> Json:
        feed = dict(given)
        for name, tensor in self._inputs.items():
            if feed.get(name) is not None or tensor["datatype"] == "OPTIONAL":
                feed[name] = as_declared(feed.get(name), tensor["datatype"], tensor.get("of", ""))
        return feed

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: object = None,
    ) -> list[Any]:
        """The tensors of those names, which may be any of the model's, or else its outputs."""
        names = list(dict.fromkeys(output_names or ()))
        keywords = self._settings | {"inputs": self._feed(input_feed), "outputs": names or None}
        reply = self._engine._post("run", self.model, (), keywords)
        values = [as_returned(tensor) for tensor in reply["outputs"]]
        if not output_names:
            return values
        by_name = dict(zip(names, values, strict=True))
        return [by_name[name] for name in output_names]
