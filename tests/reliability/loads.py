"""Heavy requests, and what the kernel knows of the server that serves them."""

import re
from pathlib import Path

import numpy as np
from wire import binary_request

MIB = 1 << 20


def convolution(side, verb="run"):
    """About side**4 / 16 multiply-adds from 5 * side**2 bytes, and the bytes of the result."""
    x, w = (np.ones((1, 1, size, size), np.float32) for size in (side, side // 2))
    y = np.full((1, 1, side // 2 + 1, side // 2 + 1), w.size, np.float32)
    outputs = [y] if verb == "compare" else []
    return binary_request({"op": "onnx.Conv"}, [x, w], outputs, f"/api/v1/{verb}"), y.tobytes()


def memory(server, field):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) << 10


def processor_seconds(server):
    threads = Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def open_files(server):
    return len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))
