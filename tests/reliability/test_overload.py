from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from harness import Server
from loads import MIB, memory
from wire import SMALL_CASE, connect, exchange, halving, metrics, post_bytes, read_reply, wait_until


@pytest.mark.parametrize("crowded", [False, True], ids=["alone", "among connections"])
def test_large_requests_stay_within_the_budget(full, crowded):
    budget, size, senders, crowd = (512, 64, 64, 4000) if full else (128, 16, 16, 500)
    large, expected = halving(size * MIB)
    small = post_bytes(SMALL_CASE)

    def send_large(_):
        reply = exchange(server, large)
        assert reply.body.endswith(expected) or "Retry-After" in reply.headers
        return reply.status

    def send_small():
        for connection in connections:
            connection.sendall(small)
        for reply in map(read_reply, connections):
            assert reply.json()["outputs"][0]["data"] == [3, -1]

    with Server("--max-memory", f"{budget}M", "--no-log") as server, ExitStack() as stack:
        connections = [stack.enter_context(connect(server)) for _ in range(crowd * crowded)]
        send_small()
        with ThreadPoolExecutor(senders) as pool:
            pending = pool.map(send_large, range(3 * senders))
            send_small()
            statuses = Counter(pending)
        peak = memory(server, "VmHWM") / (budget * MIB)
        print(f"\n{len(connections)} connections, {senders} senders: {dict(statuses)}", end="")
        print(f", peak {peak:.2f} times the budget", end="")
        assert set(statuses) == {200, 503}
        assert peak <= 1.2
        stack.close()
        wait_until(lambda: metrics(server)["opserve_memory_bytes"] < MIB)
        wait_until(lambda: memory(server, "VmRSS") < 24 * MIB)
