"""ONNX's backend interface, for `onnx.backend.test.BackendTest(opserve.backend)` and its like."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TypeProto, defs, helper
from onnx.backend import base

from ._local import ModelSource, default_engine
from ._session import InferenceSession
from ._transport import OpserveError

__all__ = [
    "Backend",
    "BackendRep",
    "is_compatible",
    "prepare",
    "run",
    "run_model",
    "run_node",
    "supports_device",
]


def as_feed(names: Sequence[str], inputs: Any) -> Mapping[str, Any]:
    """From a feed, a list with a value for each name, or one array."""
    if isinstance(inputs, Mapping):
        return inputs
    values = inputs if isinstance(inputs, list | tuple) else [inputs]
    if len(values) > len(names):
        raise OpserveError(
            f"there are {len(values)} inputs for {list(names)}; give one for each",
            "input_count",
            "/inputs",
        )
    return dict(zip(names, values, strict=False))


def type_of(value: Any) -> TypeProto:
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        return helper.make_sequence_type_proto(type_of(value[0]))
    return helper.make_tensor_type_proto(
        helper.np_dtype_to_tensor_dtype(np.asarray(value).dtype), None
    )


class BackendRep(base.BackendRep):
    def __init__(self, session: InferenceSession) -> None:
        self.session = session
        self._input_names = [port.name for port in session.get_inputs()]
        self._outputs = base.namedtupledict("Outputs", [p.name for p in session.get_outputs()])

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The outputs, by position or by name."""
        return self._outputs(*self.session.run(None, as_feed(self._input_names, inputs)))


class Backend(base.Backend):
    """Of the keywords, `arithmetic`, `arithmetics` and `engine` are as for InferenceSession. The
    others are ignored, since ONNX's test runner passes its own."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: ModelSource, device: str = "CPU", **kwargs: Any) -> bool:
        try:
            runs = default_engine.inspect(default_engine.load(model))["runs"]
        except OpserveError:
            return False
        return bool(runs) and cls.supports_device(device)

    @classmethod
    def prepare(cls, model: ModelSource, device: str = "CPU", **kwargs: Any) -> BackendRep:
        if not cls.supports_device(device):
            raise ValueError(f"opserve has no device {device!r}; give 'CPU'")
        own = {key: kwargs[key] for key in ("arithmetic", "arithmetics", "engine") if key in kwargs}
        return BackendRep(InferenceSession(model, **own))

    @classmethod
    def run_model(
        cls, model: ModelSource, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: object = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """`opset_version` is by default the newest that the installed onnx has."""
        feed = as_feed([name for name in node.input if name], inputs)
        graph = helper.make_graph(
            [node],
            node.op_type,
            [helper.make_value_info(name, type_of(value)) for name, value in feed.items()],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        opsets = {node.domain: 1, "": kwargs.get("opset_version", defs.onnx_opset_version())}
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid(*opset) for opset in opsets.items()]
        )
        return cls.run_model(model, feed, device, **kwargs)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run = run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
