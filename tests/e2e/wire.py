"""HTTP by hand, for requests that a client library would not send, or not in that way."""

import http.client
import json
import socket
import time

import numpy as np
from harness import Reply

JSON_LENGTH = "Inference-Header-Content-Length"
HALVE = {"op": "LeakyRelu", "attributes": {"negative_slope": 0.5}}
SMALL_CASE = HALVE | {"inputs": [{"data": [3, -2]}]}


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=120)


def head(path, *headers, method="POST"):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: test", *headers, "\r\n"]).encode()


def post_bytes(body, *headers, path="/api/v1/run"):
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    return head(path, f"Content-Length: {len(body)}", *headers) + body


def binary_request(case, inputs, outputs=(), path="/api/v1/run"):
    """The case with FP32 arrays, in the binary framing both ways."""

    def described(arrays):
        sizes = [{"binary_data_size": array.nbytes} for array in arrays]
        return [{"shape": a.shape, "parameters": s} for a, s in zip(arrays, sizes, strict=True)]

    case = case | {"inputs": described(inputs), "parameters": {"binary_data_output": True}}
    text = json.dumps(case | ({"outputs": described(outputs)} if outputs else {})).encode()
    body = b"".join([text, *(array.tobytes() for array in (*inputs, *outputs))])
    return post_bytes(body, f"{JSON_LENGTH}: {len(text)}", path=path)


def halving(size, seed=0):
    """A request with `size` bytes of tensor, and the bytes that its reply must end with."""
    x = np.random.default_rng(seed).standard_normal(size // 4, np.float32)
    return binary_request(HALVE, [x]), np.where(x > 0, x, x / 2).tobytes()


def read_reply(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return Reply(reply.status, reply.headers, reply.read())


def exchange(server, request):
    with connect(server) as connection:
        connection.sendall(request)
        return read_reply(connection)


def assert_serves(server):
    assert server.post("/api/v1/run", SMALL_CASE).json()["outputs"][0]["data"] == [3, -1]


def wait_for_close(connection):
    """Reads to the end. A connection that stays open raises TimeoutError."""
    try:
        while connection.recv(1 << 20):
            pass
    except ConnectionResetError:
        pass


def metrics(server):
    lines = server.get("/metrics").body.decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in pairs}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def wait_for_metric(server, name, value):
    wait_until(lambda: metrics(server).get(name) == value)


def logged(server, count):
    """The request log, once it has that many lines."""

    def lines():
        found = [line for line in server.output().split("\n")[:-1] if line.startswith("{")]
        return len(found) >= count and found

    return [json.loads(line) for line in wait_until(lines)]
