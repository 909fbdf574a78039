from urllib.parse import quote

from ._case import Call
from ._tensors import Json
from ._transport import Transport, encode, json_bytes
from ._verbs import Verbs


class Client(Verbs):
    """Calls an opserve server. Verbs describes the methods' parameters."""

    def __init__(
        self,
        url: str = "http://localhost:8000",
        *,
        token: str | None = None,
        timeout: float | None = 180,
    ) -> None:
        self._transport = Transport(url, token, timeout)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_transport"):
            self.close()

    def close(self) -> None:
        self._transport.close()

    def _get(self, *path: str) -> Json:
        return self._transport.request("/".join(quote(step, safe="") for step in path), None, {})

    def _send(self, path: str, document: Json) -> Json:
        return self._transport.request(path, [json_bytes(document)], {})

    def _answer(self, verb: str, call: Call) -> Json:
        if call.loaded_model or call.loaded_reference:
            raise TypeError("a server cannot use a model that is loaded here; give its path")
        call.case["parameters"] = {"binary_data_output": verb in ("run", "tolerances")}
        return self._transport.request(verb, *encode(call))
