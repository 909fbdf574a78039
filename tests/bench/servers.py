"""Servers on loopback that compute LeakyRelu, and the load that measures them."""

import http.client
import io
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from measure import PROGRAMS, ROOT

SLOPE = 0.5
LENGTH = "Inference-Header-Content-Length"


@dataclass
class Request:
    path: str
    body: bytes
    headers: dict


def framed(path, document, tensor, x, binary):
    """A request in the framing that opserve, KServe and Triton share."""
    tensor = tensor | {"datatype": "FP32", "shape": [x.size]}
    if not binary:
        tensor["data"] = [float(str(value)) for value in x]
        text = json.dumps(document | {"inputs": [tensor]}, separators=(",", ":"))
        return Request(path, text.encode(), {"Content-Type": "application/json"})
    tensor["parameters"] = {"binary_data_size": x.nbytes}
    document = document | {"inputs": [tensor], "parameters": {"binary_data_output": True}}
    text = json.dumps(document).encode()
    headers = {LENGTH: len(text), "Content-Type": "application/octet-stream"}
    return Request(path, text + x.tobytes(), headers)


def opserve_request(x, binary):
    case = {"op": "mindspore.LeakyRelu", "attributes": {"negative_slope": SLOPE}}
    return framed("/api/v1/run", case, {}, x, binary)


def protocol_request(x, binary):
    return framed("/v2/models/leaky/infer", {"id": "1"}, {"name": "x"}, x, binary)


def fastapi_request(x, binary):
    return Request("/binary", x.tobytes(), {}) if binary else framed("/json", {}, {}, x, False)


def post(port, request):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("POST", request.path, request.body, request.headers)
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


def as_sent(port, request, body):
    """The reply's body as it crosses the wire, where it may be cut into chunks."""
    with socket.create_connection(("127.0.0.1", port), timeout=120) as client:
        client.sendall(request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        whole = client.makefile("rb").read()
    parsed = http.client.HTTPResponse(SimpleNamespace(makefile=lambda _: io.BytesIO(whole)))
    parsed.begin()
    assert parsed.read() == body
    return whole.partition(b"\r\n\r\n")[2]


@dataclass
class Server:
    name: str
    make_request: object
    port: int
    pid: int
    started_in: float = 0  # seconds from its start to its first right reply
    echoes: bool = False

    def checked_reply(self, request, x, binary):
        status, body = post(self.port, request)
        assert status == 200, (self.name, body[:300])
        if self.echoes:
            assert body == request.body
            return body
        got = (
            np.frombuffer(body[-x.nbytes :], np.float32)
            if binary
            else np.array(json.loads(body)["outputs"][0]["data"], np.float32)
        )
        assert np.array_equal(got, np.where(x < 0, x * np.float32(SLOPE), x)), self.name
        return body

    def loader(self, folder, x, binary):
        """A function from (connections, seconds) to (replies per second, their p99)."""
        request = self.make_request(x, binary)
        headers = request.headers | {"Host": "localhost", "Content-Length": len(request.body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        sent, expected = (Path(folder, f"{self.port}.{kind}") for kind in ("request", "reply"))
        sent.write_bytes(f"POST {request.path} HTTP/1.1\r\n{head}\r\n".encode() + request.body)
        body = self.checked_reply(request, x, binary)
        expected.write_bytes(as_sent(self.port, sent.read_bytes(), body))

        def load(connections, seconds):
            arguments = [PROGRAMS / "bench_load", self.port, sent, expected, connections, seconds]
            return tuple(map(float, subprocess.check_output(map(str, arguments)).split()))

        return load

    def memory(self, key):
        """A line of the process's status, such as VmRSS, in bytes."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(status.partition(f"{key}:")[2].split()[0])


@contextmanager
def serving(name, make_request, command, echoes=False):
    """Runs `command` with a free port as its last argument, and waits for a right reply."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    x = np.float32([-1, 2])
    request = make_request(x, False)
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, str(port)], stdout=log, stderr=log, start_new_session=True
        )
        try:
            server = Server(name, make_request, port, process.pid, echoes=echoes)
            while not server.started_in:
                try:
                    server.checked_reply(request, x, False)
                    server.started_in = time.perf_counter() - start
                except (OSError, AssertionError):
                    if process.poll() is not None or time.perf_counter() - start > 120:
                        log.seek(0)
                        raise RuntimeError(f"{name} did not start: {log.read()[-2000:]}") from None
                    time.sleep((time.perf_counter() - start) / 20)
            yield server
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def opserve(*flags):
    command = [ROOT / "build" / "opserve", "serve", "--no-log", *flags, "--port"]
    return serving("opserve", opserve_request, command)


def echo():
    return serving("libmicrohttpd echo", opserve_request, [PROGRAMS / "bench_echo"], echoes=True)


def python_peer(name, package, environment, script, make_request, arguments):
    # PyTriton embeds a Python of its own, which suits Debian's standard library but not later ones.
    system = os.environ | {"PATH": f"/usr/bin:{os.environ['PATH']}"}
    maker = [ROOT / "tests/support/venv", environment]
    venv = subprocess.check_output(maker, text=True, env=system).strip()
    python = f"{venv}/bin/python"
    ask = f"from importlib.metadata import version; print(version('{package}'))"
    version = subprocess.check_output([python, "-c", ask], text=True).strip()
    command = [python, Path(__file__).with_name("peers") / script, *arguments]
    return serving(name.format(version), make_request, command)
