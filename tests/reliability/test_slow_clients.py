import os
import resource
import select
import signal
import time
from contextlib import ExitStack

import pytest
from harness import Server, cli
from loads import MIB, open_files
from wire import (
    assert_serves,
    connect,
    exchange,
    halving,
    head,
    logged,
    metrics,
    read_reply,
    wait_for_close,
    wait_for_metric,
    wait_until,
)

NEVER = [f"--{phase}-timeout=3600" for phase in ("idle", "receive", "send")]


def test_a_silent_connection_is_closed():
    with Server(*NEVER, "--idle-timeout=1") as server, connect(server) as silent:
        wait_for_close(silent)


def test_a_reply_that_is_never_read_is_dropped():
    with Server(*NEVER, "--send-timeout=1") as server, connect(server) as deaf:
        deaf.sendall(halving(32 * MIB)[0])
        assert logged(server, 1)[0]["status"] == 408
        wait_for_metric(server, "opserve_connections", 1)


@pytest.mark.parametrize(
    "opening", [b"POST / HTTP/1.1\r\nX-Slow: ", head("/api/v1/run", "Content-Length: 10000")]
)
def test_dripping_does_not_extend_the_time_to_send(opening):
    with Server(*NEVER, "--receive-timeout=1") as server, connect(server) as connection:
        connection.sendall(opening)
        wait_until(lambda: select.select([connection], [], [], 0.1)[0] or not connection.send(b"a"))
        assert connection.recv(1000).startswith(b"HTTP/1.1 408 ")


@pytest.mark.parametrize("opening", [b"", head("/api/v1/run", "Content-Length: 9")])
def test_waiting_connections_give_way_at_the_limit(opening):
    with Server("--max-connections", 20, "--loops", 2, *NEVER) as server, ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(connect(server)).sendall(opening)
        assert_serves(server)
        found = metrics(server)
        assert found["opserve_evicted_connections_total"] > 0
        assert found["opserve_connections"] <= 20


@pytest.mark.parametrize("unsent", [1000, 0], ids=["stalled upload", "unread reply"])
def test_a_stalled_client_gives_up_memory_that_others_need(unsent):
    request, expected = halving(20 * MIB)
    with Server("--max-memory", "64M", *NEVER) as server, connect(server) as stalled:
        stalled.sendall(request[: len(request) - unsent])
        assert exchange(server, request).status == 503
        wait_until(lambda: exchange(server, request).body.endswith(expected))
        assert metrics(server)["opserve_evicted_connections_total"] == 1


def test_running_out_of_descriptors_is_survived():
    with Server(*NEVER) as server, ExitStack() as stack:
        room = open_files(server) + 10
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (room, room))
        for _ in range(15):
            stack.enter_context(connect(server))
        wait_until(lambda: open_files(server) == room)
        request, expected = halving(MIB)
        assert exchange(server, request).body.endswith(expected)


def test_a_log_that_nobody_reads_costs_only_lines(tmp_path):
    os.mkfifo(pipe := tmp_path / "log")
    unread = Server()
    unread.command = ["sh", "-c", 'exec "$@" 1<>"$0"', pipe, *unread.command]
    request = head("/" + "%01" * 200, method="GET")
    with unread as server, connect(server) as connection:
        for _ in range(7000):
            connection.sendall(request)
            assert read_reply(connection).status == 404
        assert metrics(server)["opserve_dropped_log_lines_total"] > 0


def test_the_drain_delay_serves_on_while_unready():
    with Server("--drain-delay", 3) as server:
        signalled = time.monotonic()
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: server.get("/v2/health/ready").status == 503)
        assert server.get("/v2/health/live").status == 200
        assert cli("health", "--port", server.port).returncode == 1
        assert_serves(server)
        assert server.process.wait(60) == 0
        assert time.monotonic() - signalled > 2.9
