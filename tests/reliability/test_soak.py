"""Mixed requests from many clients at once, with bad ones and disconnects among them."""

import gzip
import json
import os
import random
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from forms import FORM_TYPE, form_body
from harness import Server
from loads import MIB, convolution, memory, open_files
from wire import (
    HALVE,
    binary_request,
    connect,
    halving,
    head,
    metrics,
    post_bytes,
    read_reply,
    wait_until,
)

CLIENTS = 8
UNDER_TSAN = "TSAN_OPTIONS" in os.environ


def gives(values):
    return lambda reply: reply.status == 200 and reply.json()["outputs"][0]["data"] == values


def ends_with(expected):
    return lambda reply: reply.status == 200 and reply.body.endswith(expected)


def refuses(status, code):
    return lambda reply: (reply.status, reply.json()["code"]) == (status, code)


def menu(seed):
    """(weight, request, check of its reply). Values differ by client, so a crossed reply shows."""
    x = np.random.default_rng(seed).integers(-1000, 1000, 3000)
    y = np.where(x > 0, x, x / 2).tolist()
    tiny, medium = (HALVE | {"inputs": [{"data": x[:count].tolist()}]} for count in (6, x.size))
    text = json.dumps(tiny).encode()
    column, row = np.float32(x[:200, None]), np.float32(x[None, :200])
    outer_sum = binary_request({"op": "AddFusion"}, [column, row])
    wrong = tiny | {"outputs": [{"data": [*y[:5], 5000]}]}
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(text), text)
    yield 600, post_bytes(tiny), gives(y[:6])
    yield 20, post_bytes(medium), gives(y)
    yield 20, post_bytes(gzip.compress(text), "Content-Encoding: gzip"), gives(y[:6])
    yield 20, post_bytes(form_body({"case": text}), f"Content-Type: {FORM_TYPE}"), gives(y[:6])
    yield 20, head("/api/v1/run", "Transfer-Encoding: chunked") + chunks, gives(y[:6])
    yield 20, outer_sum, ends_with((column + row).tobytes())
    for weight, (request, expected) in [
        (60, halving(4096, seed)),
        (10, halving(200_000 + 9000 * seed, seed)),
        (10 if UNDER_TSAN else 0.5, halving(6 * MIB, seed)),
        (2, convolution(100)),
    ]:
        yield weight, request, ends_with(expected)
    shapes, compare = "/api/v1/shapes", "/api/v1/compare"
    yield 30, post_bytes(tiny, path=shapes), lambda r: r.json()["outputs"][0]["shape"] == [6]
    yield 20, post_bytes(wrong, path=compare), lambda r: r.json()["outputs"][0]["mismatches"] == 1
    yield 30, head("/v2/health/ready", method="GET"), lambda reply: reply.json()["ready"]
    yield 2, head("/metrics", method="GET"), lambda reply: b"opserve_ready 1" in reply.body
    yield 40, post_bytes(text[:-9]), refuses(400, "malformed")
    yield 20, post_bytes(tiny | {"op": "Nothing"}), refuses(404, "unknown_op")
    yield 20, post_bytes(tiny | {"attributes": {"slope": 1}}), refuses(422, "attribute")
    yield 5, head("/api/v1/run", f"Content-Length: {1 << 40}"), refuses(413, "too_large")
    yield 5, post_bytes(text, "Content-Length: 1"), refuses(400, "malformed")


def abandon(server, request, chance):
    with connect(server) as connection:
        if chance.random() < 0.5:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        connection.sendall(request[: chance.choice([len(request), chance.randrange(len(request))])])


def client(server, dishes, count, seed):
    chance, connection = random.Random(seed), connect(server)
    for _, request, is_right in chance.choices(dishes, [dish[0] for dish in dishes], k=count):
        if chance.random() < 0.02:
            abandon(server, request, chance)
        connection.sendall(request)
        reply = read_reply(connection)
        assert is_right(reply), (request[:300], reply.body[:300])
        if reply.headers["Connection"] == "close":
            connection.close()
            connection = connect(server)
    connection.close()


def settled_memory(server):
    def is_settled():
        found = metrics(server)
        return found["opserve_connections"] == 1 and found["opserve_memory_idle_bytes"] < MIB

    wait_until(is_settled)
    assert metrics(server)["opserve_memory_bytes"] < MIB
    return memory(server, "VmRSS")


def test_every_answer_is_right_and_memory_stays_flat(full):
    total = (100_000 if full else 4000) if UNDER_TSAN else (1_000_000 if full else 20_000)
    menus = [list(menu(seed)) for seed in range(CLIENTS)]
    rounds, levels, files = 5 if full else 2, [], []
    with Server("--threads", 3, "--loops", 2) as server, ThreadPoolExecutor(CLIENTS) as pool:
        for first in range(0, rounds * CLIENTS, CLIENTS):
            count = total // rounds // CLIENTS
            runs = [pool.submit(client, server, m, count, first + i) for i, m in enumerate(menus)]
            for run in runs:
                run.result()
            levels.append(settled_memory(server))
            files.append(open_files(server))
    print(f"\n{total:,} requests; resident MiB:", *(f"{n / MIB:.1f}" for n in levels), end="")
    # The connection of the last scrape may not have closed yet.
    assert files[-1] <= files[0] + 1
    assert UNDER_TSAN or levels[-1] < levels[0] + 2 * MIB
