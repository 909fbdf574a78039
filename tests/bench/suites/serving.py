import os
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import servers
from measure import IS_BRIEF, Row, wanted
from onnx import TensorProto, helper

TITLE = "Serving"
METHOD = (
    "LeakyRelu over loopback. One client process shares the machine with the server and compares "
    "every reply with one that NumPy confirmed. Each peer calls onnxruntime; FastAPI has uvloop, "
    "httptools and orjson, takes bare bytes, and runs with one worker and with one for each core. "
    "The best peer stands in the table, and the others in brackets. The echo is libmicrohttpd "
    "alone, on one thread. Request logs are off. MB/s counts the tensor once."
)
ENVIRONMENT = "serving"
ROUNDS, ROUND_SECONDS, MOST_SECONDS = 15, 0.3, 15
STARTS = 5
CORES = str(os.cpu_count())
FASTAPI = ("fastapi", "serving", "fastapi_peer.py", servers.fastapi_request)
KSERVE = ("kserve", "peer-kserve", "kserve_peer.py", servers.protocol_request)
TRITON = ("nvidia-pytriton", "peer-triton", "triton_peer.py", servers.protocol_request)
PEERS = [
    ("FastAPI {}", FASTAPI, ["1"]),
    (f"FastAPI {{}} on {CORES} workers", FASTAPI, [CORES]),
    ("KServe {}", KSERVE, []),
    ("PyTriton {}", TRITON, []),
]
SMALL_FLAGS = [("--always-pool",), ("--loops", CORES)]
LARGE_FLAGS = [("--connection-buffer", "512K"), ("--connection-buffer", "512K", "--loops", CORES)]
if IS_BRIEF:  # The other peers are slower, and take long to install.
    PEERS, SMALL_FLAGS, LARGE_FLAGS, ROUNDS = PEERS[:2], [], [], 7

random = np.random.default_rng(1)


def write_model(folder):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"]) for name in "xy")
    node = helper.make_node("LeakyRelu", ["x"], ["y"], alpha=servers.SLOPE)
    graph = helper.make_graph([node], "leaky", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 16)], ir_version=8)
    path = Path(folder, "leaky.onnx")
    path.write_bytes(model.SerializeToString())
    return path


def sample(folder, x, binary, connections, convert, contenders):
    """Each server's samples, taken in turns after one round that warms it up. A server whose one
    request takes seconds gets fewer."""
    loads = [server.loader(folder, x, binary) for server in contenders]
    samples, spent = [[] for _ in loads], [0] * len(loads)
    for _ in range(ROUNDS + 1):
        for i, load in enumerate(loads):
            if spent[i] < MOST_SECONDS or len(samples[i]) <= 3:
                start = time.perf_counter()
                samples[i].append(convert(*load(connections, ROUND_SECONDS)))
                spent[i] += time.perf_counter() - start
    return [kept[1:] for kept in samples]


def against_peers(name, unit, ours, peers, samples, target, lower_is_better=False):
    ranked = sorted(
        zip(peers, samples, strict=True),
        key=lambda pair: statistics.median(pair[1]),
        reverse=not lower_is_better,
    )
    others = "; ".join(f"{p.name}: {statistics.median(s):,.0f}" for p, s in ranked[1:])
    best, theirs = ranked[0]
    return Row(name, unit, ours, best.name, theirs, target, lower_is_better, note=others)


def throughput_rows(name, unit, take_samples, opserve, echo, peers, variants, targets):
    """opserve against the best peer and the echo, and then with each of the flags in `variants`."""
    with ExitStack() as stack:
        tuned = [stack.enter_context(servers.opserve(*flags)) for flags in variants]
        ours, ceiling, *rest = take_samples([opserve, echo, *tuned, *peers])
    best = against_peers(name, unit, ours, peers, rest[len(tuned) :], targets[0])
    yield best
    yield Row(f"{name}, against the ceiling", unit, ours, echo.name, ceiling, targets[1])
    for flags, samples in zip(variants, rest, strict=False):
        yield Row(f"{name}, `{' '.join(flags)}`", unit, samples, best.peer_name, best.peer)


def loaded_rows(folder, opserve, echo, peers):
    small = np.float32([0, 1, 3, 1, -1, -2])
    if wanted(name := "6-element JSON, 32 connections"):
        take = partial(sample, folder, small, False, 32, lambda rate, _: rate)
        yield from throughput_rows(
            name, "requests/s", take, opserve, echo, peers, SMALL_FLAGS, (4, 0.55)
        )
    if wanted(name := "6-element JSON, p99 on one connection"):
        ours, *rest = sample(folder, small, False, 1, lambda _, p99: p99 * 1e6, [opserve, *peers])
        yield against_peers(name, "µs", ours, peers, rest, 3, lower_is_better=True)
    for size in (4, 32):
        if wanted(name := f"{size} MiB binary, 2 connections"):
            x = random.standard_normal(size << 18, np.float32)
            take = partial(sample, folder, x, True, 2, lambda rate, _, x=x: rate * x.nbytes / 1e6)
            yield from throughput_rows(
                name, "MB/s", take, opserve, echo, peers, LARGE_FLAGS, (3, 0.8)
            )
    if wanted(name := "A million floats in JSON, one connection"):
        x = random.standard_normal(1_000_000, np.float32)
        ours, *rest = sample(folder, x, False, 1, lambda rate, _: 1e3 / rate, [opserve, *peers])
        yield against_peers(name, "ms", ours, peers, rest, 1.8, lower_is_better=True)


def footprint_rows():
    x = random.standard_normal(32 << 20, np.float32)
    request = servers.opserve_request(x, True)
    starts, idle, peaks = [], [], []
    for _ in range(STARTS):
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
        ours = [servers.opserve(), servers.echo()]
        peers = [
            stack.enter_context(servers.python_peer(name, *peer, [model, *arguments]))
            for name, peer, arguments in PEERS
        ]
        yield from loaded_rows(folder, *map(stack.enter_context, ours), peers)
    if wanted("footprint"):
        yield from footprint_rows()
