import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import servers
from measure import Row, wanted
from onnx import TensorProto, helper

TITLE = "Serving"
METHOD = (
    "LeakyRelu over loopback. One client process shares the machine with the server and compares "
    "every reply with one that NumPy confirmed. Each peer is one process that calls onnxruntime; "
    "FastAPI has uvloop, httptools and orjson, and takes bare bytes. Request logs are off. "
    "MB/s counts the tensor once."
)
ENVIRONMENT = "serving"
ROUNDS = 5
PEERS = [
    ("FastAPI", "fastapi", "serving", "fastapi_peer.py", servers.fastapi_request),
    ("KServe", "kserve", "peer-kserve", "kserve_peer.py", servers.protocol_request),
    ("PyTriton", "nvidia-pytriton", "peer-triton", "triton_peer.py", servers.protocol_request),
]

random = np.random.default_rng(1)


def write_model(folder):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"]) for name in "xy")
    node = helper.make_node("LeakyRelu", ["x"], ["y"], alpha=servers.SLOPE)
    graph = helper.make_graph([node], "leaky", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 16)], ir_version=8)
    path = Path(folder, "leaky.onnx")
    path.write_bytes(model.SerializeToString())
    return path


def sample(contenders, folder, x, binary, connections, convert):
    """Each server's samples, taken in turns after one round that warms it up."""
    loads = [server.loader(folder, x, binary) for server in contenders]
    rounds = [[convert(*load(connections, 0.7)) for load in loads] for _ in range(ROUNDS + 1)]
    return [list(samples) for samples in zip(*rounds[1:], strict=True)]


def against_peers(name, unit, ours, peers, samples, target, lower_is_better=False):
    ranked = sorted(
        zip(peers, samples, strict=True),
        key=lambda pair: statistics.median(pair[1]),
        reverse=not lower_is_better,
    )
    others = ", ".join(f"{p.name} {statistics.median(s):,.0f}" for p, s in ranked[1:])
    best, theirs = ranked[0]
    return Row(name, unit, ours, best.name, theirs, target, lower_is_better, note=others)


def loaded_rows(folder, opserve, pooled, echo, peers):
    small = np.float32([0, 1, 3, 1, -1, -2])
    if wanted(name := "6-element JSON, 32 connections"):
        everyone = [opserve, pooled, echo, *peers]
        ours, always, ceiling, *rest = sample(everyone, folder, small, False, 32, lambda r, _: r)
        best = against_peers(name, "requests/s", ours, peers, rest, 4)
        yield best
        yield Row(f"{name}, against the ceiling", best.unit, ours, echo.name, ceiling, 0.6)
        yield Row(f"{name}, `--always-pool`", best.unit, always, best.peer_name, best.peer)
    if wanted(name := "6-element JSON, p99 on one connection"):
        ours, *rest = sample([opserve, *peers], folder, small, False, 1, lambda _, p99: p99 * 1e6)
        yield against_peers(name, "µs", ours, peers, rest, 3, lower_is_better=True)
    for size in (4, 32):
        if wanted(name := f"{size} MiB binary, 2 connections"):
            x = random.standard_normal(size << 18, np.float32)
            ours, ceiling, *rest = sample(
                [opserve, echo, *peers], folder, x, True, 2, lambda r, _, x=x: r * x.nbytes / 1e6
            )
            yield against_peers(name, "MB/s", ours, peers, rest, 3)
            yield Row(f"{name}, against the ceiling", "MB/s", ours, echo.name, ceiling, 0.8)
    if wanted(name := "A million floats in JSON, one connection"):
        x = random.standard_normal(1_000_000, np.float32)
        ours, *rest = sample([opserve, *peers], folder, x, False, 1, lambda rate, _: 1e3 / rate)
        yield against_peers(name, "ms", ours, peers, rest, 1.8, lower_is_better=True)


def footprint_rows():
    x = random.standard_normal(32 << 20, np.float32)
    request = servers.opserve_request(x, True)
    starts, idle, peaks = [], [], []
    for _ in range(ROUNDS):
        with servers.opserve() as server:
            starts.append(server.started_in * 1e3)
            idle.append(server.memory("VmRSS") / 1e6)
            server.checked_reply(request, x, True)
            peaks.append(server.memory("VmHWM") / x.nbytes)
    yield Row("From start to the first reply", "ms", starts, target=50, lower_is_better=True)
    yield Row("Resident memory when idle", "MB", idle, target=15, lower_is_better=True)
    name = "Peak memory for a 128 MiB binary request"
    yield Row(name, "times its size", peaks, target=2.2, lower_is_better=True)


def rows():
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        model = write_model(folder)
        ours = [servers.opserve(), servers.opserve("--always-pool"), servers.echo()]
        peers = [stack.enter_context(servers.python_peer(*peer, model)) for peer in PEERS]
        yield from loaded_rows(folder, *map(stack.enter_context, ours), peers)
    if wanted("footprint"):
        yield from footprint_rows()
