"""Three replicas behind HAProxy, each restarted in turn under load."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from harness import ROOT, Server
from wire import HALVE, wait_until

CLIENTS, MOST_REQUESTS, MOST_SECONDS = 8, 200_000, 120
FLAGS = ("--drain-delay", 2)


def keep_asking(port, stop, size):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    deadline = time.monotonic() + MOST_SECONDS
    for count in range(1, MOST_REQUESTS):
        body = json.dumps(HALVE | {"inputs": [{"data": [-2 * count] * size}]})
        connection.request("POST", "/api/v1/run", body)
        reply = connection.getresponse()
        text = reply.read()
        assert reply.status == 200, text
        assert json.loads(text)["outputs"][0]["data"] == [-count] * size
        if stop.is_set() or time.monotonic() > deadline:
            break
    return count


def has_served(replica):
    return "mindspore.LeakyRelu" in replica.get("/metrics").body.decode()


def start_proxy(stack, replicas):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    addresses = {f"REPLICA{i + 1}": f"127.0.0.1:{r.port}" for i, r in enumerate(replicas)}
    program = shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin")
    proxy = subprocess.Popen(
        [program, "-db", "-f", ROOT / "deploy" / "haproxy.cfg"],
        env=addresses | {"LISTEN": f"127.0.0.1:{port}"},
    )
    stack.callback(proxy.wait)
    stack.callback(proxy.kill)

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    wait_until(is_listening)
    return port


def test_a_rolling_restart_fails_no_request():
    with ExitStack() as stack:
        lives = [stack.enter_context(ExitStack()) for _ in range(3)]
        replicas = [life.enter_context(Server(*FLAGS)) for life in lives]
        port = start_proxy(stack, replicas)
        stop = threading.Event()
        pool = stack.enter_context(ThreadPoolExecutor(CLIENTS))
        stack.callback(stop.set)
        sizes = [6, 5000] * (CLIENTS // 2)
        clients = [pool.submit(keep_asking, port, stop, size) for size in sizes]
        for life, replica in zip(lives, replicas, strict=True):
            wait_until(lambda old=replica: has_served(old))
            life.close()
            successor = life.enter_context(Server(*FLAGS, port=replica.port))
            wait_until(lambda new=successor: has_served(new))
        assert not any(client.done() and not client.exception() for client in clients)
        stop.set()
        print(sum(client.result() for client in clients), "requests, none failed")
