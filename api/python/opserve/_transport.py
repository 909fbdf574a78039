"""Calls over HTTP: the binary framing, or a multipart form when files go along."""

import http.client
import io
import json
import math
import secrets
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from ._case import Call
from ._tensors import TEXT_KINDS, Array, Json, numpy_type, values_json

JSON_LENGTH = "Inference-Header-Content-Length"
Body = list[bytes | memoryview]
CLOSED_BY_SERVER = (ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError)
# It refuses what `plain` has to change, which most cases lack.
QUICK_ENCODER = json.JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":"))


class OpserveError(Exception):
    """A refusal. `code` is its kind, such as "shape", and `where` a JSON pointer into the case."""

    def __init__(self, message: str, code: str = "", where: str = "", status: int = 0) -> None:
        super().__init__(message)
        self.code, self.where, self.status = code, where, status


def plain(value: Any) -> Any:
    """With NumPy's types replaced by Python's, and non-finite numbers quoted."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def json_bytes(document: Json) -> bytes:
    try:
        return QUICK_ENCODER.encode(document).encode()
    except (TypeError, ValueError):
        return json.dumps(plain(document)).encode()


def bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def arrays_of(case: Json) -> Iterator[tuple[str, int, Json, Array]]:
    """Takes the arrays out of the case, and yields each with its list, position and tensor.
    Strings stay in the case, as JSON."""
    for key in "inputs", "outputs":
        for position, tensor in enumerate(case.get(key, [])):
            if not tensor or not isinstance(tensor.get("data"), np.ndarray):
                continue
            if tensor["data"].dtype.kind in TEXT_KINDS:
                tensor["data"] = values_json(tensor["data"])
            else:
                yield key, position, tensor, tensor.pop("data")


def framed(case: Json) -> tuple[Body, dict[str, str]]:
    values: Body = []
    for _, _, tensor, array in arrays_of(case):
        tensor["parameters"] = {"binary_data_size": array.nbytes}
        values.append(bytes_of(array))
    text = json_bytes(case)
    return [text, *values], {JSON_LENGTH: str(len(text))}


def part_head(boundary: str, name: str, file_name: str) -> bytes:
    escaped = file_name.translate({ord('"'): "%22", ord("\r"): "%0D", ord("\n"): "%0A"})
    disposition = f'Content-Disposition: form-data; name="{name}"; filename="{escaped}"'
    return f"--{boundary}\r\n{disposition}\r\n\r\n".encode(errors="surrogateescape")


def multipart(call: Call) -> tuple[Body, dict[str, str]]:
    arrays: dict[str, Any] = {}
    for key, position, tensor, array in arrays_of(call.case):
        if key == "outputs" and "name" not in tensor:
            raise ValueError("with files, give outputs by name: outputs={name: array}")
        arrays[f"arr_{position}" if key == "inputs" else tensor["name"]] = array
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    parts: list[tuple[str, str, bytes | memoryview]] = [("case", "case", json_bytes(call.case))]
    if call.model_file:
        parts.append(("model", "model", call.model_file.read_bytes()))
    if call.reference_file:
        parts.append(("reference", "reference", call.reference_file.read_bytes()))
    parts.append(("tensors", "arrays.npz", archive.getbuffer()))
    parts += [("tensors", name, path.read_bytes()) for name, path in call.files]
    boundary = secrets.token_hex(16)
    body: Body = []
    for name, file_name, contents in parts:
        body += [part_head(boundary, name, file_name), contents, b"\r\n"]
    kind = f"multipart/form-data; boundary={boundary}"
    return [*body, f"--{boundary}--\r\n".encode()], {"Content-Type": kind}


def encode(call: Call) -> tuple[Body, dict[str, str]]:
    if call.model_file or call.reference_file or call.files:
        return multipart(call)
    return framed(call.case)


def refusal(response: http.client.HTTPResponse) -> OpserveError:
    text = response.read().decode(errors="replace")
    try:
        fields = json.loads(text)
        return OpserveError(fields["error"], fields["code"], fields["where"], response.status)
    except (ValueError, KeyError, TypeError):  # a proxy's page, perhaps
        return OpserveError(f"HTTP {response.status}: {text[:200]}", status=response.status)


def read_strings(response: io.BufferedIOBase, count: int) -> Array:
    """Each follows its size, in four bytes."""
    strings = np.empty(count, object)
    for index in range(count):
        prefix = response.read(4)
        size = int.from_bytes(prefix, "little")
        strings[index] = response.read(size)
        if len(prefix) != 4 or len(strings[index]) != size:
            raise ConnectionError("the reply ended before its tensors did")
    return strings


def decode(response: http.client.HTTPResponse) -> Json:
    if response.status != 200:
        raise refusal(response)
    length = response.getheader(JSON_LENGTH)
    reply: Json = json.loads(response.read(int(length)) if length else response.read())
    for tensor in reply["outputs"] if length else []:
        if "items" in tensor:  # a sequence or an optional, which is all in the JSON
            continue
        if tensor["datatype"] == "BYTES":
            tensor["data"] = read_strings(response, math.prod(tensor["shape"]))
            continue
        array = tensor["data"] = np.empty(tensor["shape"], numpy_type(tensor["datatype"]))
        if array.nbytes and response.readinto(bytes_of(array)) != array.nbytes:
            raise ConnectionError("the reply ended before its tensors did")
    return reply


class Transport:
    """Keeps connections alive between calls. Threads may share it."""

    def __init__(self, url: str, token: str | None, timeout: float | None) -> None:
        self.url = urlsplit(url if "://" in url else f"http://{url}")
        if self.url.scheme not in ("http", "https") or not self.url.hostname:
            raise ValueError(f"{url!r} is no URL such as http://localhost:8000")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.timeout = timeout
        self.idle: list[http.client.HTTPConnection] = []
        self.lock = threading.Lock()

    def close(self) -> None:
        with self.lock:
            while self.idle:
                self.idle.pop().close()

    def request(self, path: str, body: Body | None, headers: dict[str, str]) -> Json:
        with self.lock:
            kept = self.idle.pop() if self.idle else None
        if kept:
            # The server may have closed it meanwhile, and every verb is safe to repeat.
            with suppress(*CLOSED_BY_SERVER):
                return self.exchange(kept, path, body, headers)
        return self.exchange(self.connect(), path, body, headers)

    def connect(self) -> http.client.HTTPConnection:
        is_secure = self.url.scheme == "https"
        kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
        connection = kind(self.url.netloc, timeout=self.timeout)
        try:
            connection.connect()
        except ConnectionRefusedError as error:
            cure = f"nothing listens at {self.url.netloc}; start `opserve serve`, or give its URL"
            raise ConnectionRefusedError(error.errno, cure) from None
        return connection

    def exchange(
        self,
        connection: http.client.HTTPConnection,
        path: str,
        body: Body | None,
        headers: dict[str, str],
    ) -> Json:
        length = {"Content-Length": str(sum(map(len, body)))} if body else {}
        try:
            # A server that refuses a body stops reading it, and its reply says why.
            with suppress(*CLOSED_BY_SERVER):
                connection.request(
                    "POST" if body else "GET",
                    f"{self.url.path.rstrip('/')}/api/v1/{path}",
                    body,
                    self.headers | headers | length,
                )
            reply = decode(connection.getresponse())
        except BaseException:
            connection.close()
            raise
        with self.lock:
            self.idle.append(connection)
        return reply
