"""The verbs in this process."""

import io
import json
import math
import os
import threading
import weakref
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ._case import Call, LoadedModel
from ._tensors import Json, numpy_type
from ._transport import OpserveError, arrays_of, json_bytes, read_strings
from ._verbs import Verbs

DECODER = json.JSONDecoder()


class Serializable(Protocol):
    def SerializeToString(self) -> bytes: ...


# A file, its contents, or ONNX's ModelProto.
ModelSource = str | os.PathLike[str] | bytes | bytearray | memoryview | Serializable


@cache
def has_engine() -> bool:
    """False if only the client is installed."""
    return find_spec(f"{__package__}._engine") is not None


if TYPE_CHECKING or has_engine():
    from . import _engine

open_engines: weakref.WeakSet["Engine"] = weakref.WeakSet()


def renew_threads() -> None:
    for engine in open_engines:
        _engine.renew_threads(engine._handle)


def hears_signals() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def existing_path(path: str | os.PathLike[str]) -> bytes:
    os.stat(path)  # raises FileNotFoundError, as Client does
    return os.fsencode(path)


def model_argument(loaded: LoadedModel | None, file: Path | None) -> object:
    return loaded.handle if loaded else file and existing_path(file)


def read_reply(text: str, *buffers: Any) -> Json:
    reply: Json = DECODER.raw_decode(text)[0]
    unread = iter(buffers)
    for tensor in reply["outputs"] if buffers else ():
        if "items" in tensor:  # a sequence or an optional, which is all in the JSON
            continue
        shape, datatype = tensor["shape"], tensor["datatype"]
        if datatype == "BYTES":
            tensor["data"] = read_strings(io.BytesIO(next(unread)), math.prod(shape))
        else:
            tensor["data"] = np.ndarray(shape, numpy_type(datatype), next(unread))
    return reply


class Engine(Verbs):
    """Computes in this process. Threads may share it. Verbs describes the methods' parameters.

    `threads` is by default OPSERVE_THREADS, or one for each core. `models` is a folder, whose
    models Model(name) then finds. `limits` are such as max_work and max_request_memory.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        models: str | os.PathLike[str] | None = None,
        **limits: float,
    ) -> None:
        self._options = {"threads": threads, "models": models and os.fspath(models)} | limits
        _ = self._handle  # so that a wrong option is refused here

    @cached_property
    def _handle(self) -> object:
        if not has_engine():
            raise ModuleNotFoundError(
                "this is opserve's client alone; use Client with a server, or install the wheel "
                "with the engine: pip install of the repository's root"
            )
        options = dict(self._options)
        if options.get("threads") is None:
            options["threads"] = int(os.environ.get("OPSERVE_THREADS") or _engine.cores())
        try:
            handle = _engine.new_engine(json_bytes(options))
        except _engine.Refusal as refusal:
            raise OpserveError(*refusal.args) from None
        open_engines.add(self)
        return handle

    def _native(self, function: str, *arguments: Any) -> Any:
        handle = self._handle
        try:
            return getattr(_engine, function)(handle, hears_signals(), *arguments)
        except _engine.Refusal as refusal:
            raise OpserveError(*refusal.args) from None

    def _get(self, *path: str) -> Json:
        return read_reply(*self._native("route", "/".join(("/api/v1", *path)), b""))

    def _send(self, path: str, document: Json) -> Json:
        return read_reply(*self._native("route", f"/api/v1/{path}", json_bytes(document)))

    def _answer(self, verb: str, call: Call) -> Json:
        arrays = [(key == "outputs", at, array) for key, at, _, array in arrays_of(call.case)]
        files = [(os.fsencode(name), path.read_bytes()) for name, path in call.files]
        reply = self._native(
            "answer",
            verb,
            json_bytes(call.case),
            tuple(arrays),
            tuple(files),
            model_argument(call.loaded_model, call.model_file),
            model_argument(call.loaded_reference, call.reference_file),
        )
        return read_reply(*reply)

    def load(self, model: ModelSource, /) -> LoadedModel:
        """Reads a model once, for any number of calls. It keeps its plans between them."""
        if isinstance(model, str | os.PathLike):
            handle = self._native("new_model", existing_path(model), True)
            return LoadedModel(Path(model).name, handle)
        if not isinstance(model, bytes | bytearray | memoryview):
            model = model.SerializeToString()
        return LoadedModel("(in memory)", self._native("new_model", bytes(model), False))


class DefaultEngine(Engine):
    """That of opserve.run and its like. It opens when it is first used."""

    def __init__(self) -> None:
        self._options = {}

    def __reduce__(self) -> str:
        """Lets multiprocessing send opserve.run to another process."""
        return "default_engine"


default_engine = DefaultEngine()
if has_engine():
    os.register_at_fork(after_in_child=renew_threads)
