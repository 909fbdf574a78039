import time
from contextlib import ExitStack

import numpy as np
import pytest
from harness import Server
from loads import convolution
from wire import (
    HALVE,
    SMALL_CASE,
    connect,
    exchange,
    head,
    logged,
    post_bytes,
    read_reply,
    wait_for_metric,
    wait_until,
)

# Minutes of work on any processor, so a test that sees one end has seen it stopped.
ENDLESS = 2000
SLOWLY = ["--isa", "scalar", "--max-work", 10**15, "--compute-timeout"]


def occupy(server, stack, count, request):
    connections = [stack.enter_context(connect(server)) for _ in range(count)]
    for connection in connections:
        connection.sendall(request)
    return connections


def test_work_stops_at_its_deadline():
    requests = [convolution(ENDLESS, verb)[0] for verb in ("run", "compare", "diff")]
    with Server(*SLOWLY, 1, "--threads", 3) as server, ExitStack() as stack:
        for (connection,) in [occupy(server, stack, 1, request) for request in requests]:
            reply = read_reply(connection)
            assert (reply.status, reply.json()["code"]) == (504, "deadline")
            assert "--compute-timeout" in reply.json()["error"]


def test_the_queue_is_bounded_and_work_stops_when_its_client_leaves():
    request, _ = convolution(ENDLESS)
    with Server(*SLOWLY, 3600, "--threads", 1, "--max-queue", 2) as server:
        with ExitStack() as stack:
            occupy(server, stack, 3, request)
            wait_for_metric(server, "opserve_queued_requests", 2)
            refusal = exchange(server, request)
            assert (refusal.status, refusal.headers["Retry-After"]) == (503, "1")
            assert "--max-queue" in refusal.json()["error"]
        wait_for_metric(server, "opserve_running_requests", 0)
        wait_for_metric(server, "opserve_queued_requests", 0)
        wait_until(lambda: [line["status"] for line in logged(server, 1)].count(499) == 3)


@pytest.mark.parametrize("verb", ["run", "compare"])
def test_a_request_that_only_looks_small_waits_its_turn_and_is_right(verb):
    request, expected = convolution(100, verb)
    with Server(*SLOWLY, 3600, "--threads", 1) as server, ExitStack() as stack:
        [blocker] = occupy(server, stack, 1, convolution(ENDLESS)[0])
        wait_for_metric(server, "opserve_running_requests", 1)
        waiting = occupy(server, stack, 3, request)
        assert server.get("/api/v1/ops/PReLU").status == 200
        blocker.close()
        for reply in map(read_reply, waiting):
            assert reply.body.endswith(expected) if verb == "run" else reply.json()["match"]


def test_small_requests_pass_while_the_pool_is_saturated(full):
    outputs = {"outputs": [{"data": [3, -1]}]}
    requests = {
        "probe": head("/v2/health/ready", method="GET"),
        "run, 2 values": post_bytes(SMALL_CASE),
        "run, 5,000 values": post_bytes(HALVE | {"inputs": [{"data": [-2] * 5000}]}),
        "compare, 2 values": post_bytes(SMALL_CASE | outputs, path="/api/v1/compare"),
    }
    with Server(*SLOWLY, 3600, "--threads", 2) as server, ExitStack() as stack:
        occupy(server, stack, 6, convolution(ENDLESS)[0])
        wait_for_metric(server, "opserve_queued_requests", 4)
        connection = stack.enter_context(connect(server))
        for name, request in requests.items():
            times = []
            for _ in range(2000 if full else 50):
                start = time.perf_counter()
                connection.sendall(request)
                assert read_reply(connection).status == 200
                times.append(time.perf_counter() - start)
            p99 = 1000 * np.percentile(times, 99)
            print(f"\nsaturated pool, {name}: p99 {p99:.1f} ms", end="")
            assert p99 < 20 or not full
        wait_for_metric(server, "opserve_queued_requests", 4)
