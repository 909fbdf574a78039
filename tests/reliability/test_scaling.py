"""Ten times the job may take ten times the time and memory, and little more."""

import gzip
import json

import numpy as np
import pytest
from forms import FORM_TYPE, form_body, saved
from harness import Server
from loads import MIB, memory, processor_seconds
from wire import HALVE, binary_request, exchange, post_bytes

OP = {"op": "onnx.LeakyRelu"}


def values(count):
    return np.random.default_rng(1).standard_normal(count, np.float32)


def case(count):
    return HALVE | {"inputs": [{"data": values(count).astype(float).round(3).tolist()}]}


def upload(name, file_name, save):
    def request(count):
        body = form_body(OP | {name: (file_name, saved(save, values(count)))})
        return post_bytes(body, f"Content-Type: {FORM_TYPE}", "Accept: application/x-npy")

    return request


def save_safetensors(file, x):
    entry = {"dtype": "F32", "shape": x.shape, "data_offsets": [0, x.nbytes]}
    header = json.dumps({"X": entry}).encode()
    header += b" " * (-len(header) % 8)  # as the library pads it, so that the values are aligned
    file.write(len(header).to_bytes(8, "little") + header + x.tobytes())


def save_text(file, x):
    file.write("\n".join(map(str, x.tolist())).encode())


def verb(name, extra=None):
    def request(count):
        x = values(count)
        outputs = [x] if name == "compare" else []
        return binary_request(OP | (extra or {}), [x], outputs, f"/api/v1/{name}")

    return request


def many_tensors(count):
    inputs = [{"data": [1]}] * (count // 100)
    return post_bytes({"op": "onnx.Concat", "attributes": {"axis": 0}, "inputs": inputs})


def protocol(count):
    tensor = case(count)["inputs"][0] | {"name": "X", "datatype": "FP32", "shape": [count]}
    return post_bytes({"inputs": [tensor]}, path="/v2/models/onnx.LeakyRelu/infer")


JOBS = {
    "JSON": lambda count: post_bytes(case(count)),
    "JSON, many tensors": many_tensors,
    "gzip": lambda count: post_bytes(
        gzip.compress(json.dumps(case(count)).encode(), 1), "Content-Encoding: gzip"
    ),
    ".npy": upload("X", "x.npy", np.save),
    ".npz": upload("tensors", "x.npz", lambda file, x: np.savez_compressed(file, X=x)),
    ".safetensors": upload("tensors", "x.safetensors", save_safetensors),
    "text dump": upload("X", "x.txt", save_text),
    "/v2": protocol,
    "run": verb("run"),
    "shapes": verb("shapes"),
    "compare": verb("compare"),
    "diff": verb("diff"),
    "trace": verb("trace", {"index": 0}),
    "cases": lambda count: post_bytes(OP | {"count": count // 2000}, path="/api/v1/cases"),
}


def cost(request, repeats):
    """Processor time at best, and the growth of peak memory."""
    with Server("--threads", 1, "--no-log") as server:
        idle, times = memory(server, "VmRSS"), []
        for _ in range(repeats):
            start = processor_seconds(server)
            reply = exchange(server, request)
            assert reply.status == 200, reply.body
            server.get("/v2/health/live")
            times.append(processor_seconds(server) - start)
        return min(times), memory(server, "VmHWM") - idle


@pytest.mark.parametrize("name", JOBS)
def test_ten_times_the_size(name, full):
    usual = 500_000 if full else 20_000
    small, large = (cost(JOBS[name](count), 5 if full else 1) for count in (usual, 10 * usual))
    time, growth = large[0] / small[0], large[1] / max(small[1], MIB)
    print(f"\n{name}: {time:.1f} times the time, {growth:.1f} times the memory", end="")
    assert growth < 13
    # The larger job no longer fits in the caches. Quadratic work would show as 100.
    assert time < 20 or not full
