"""The built program, as a command and as a server on a free loopback port."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPSERVE = os.environ.get("TESTED_OPSERVE", str(ROOT / "build" / "opserve"))


def cli(*arguments, stdin=None, cwd=None):
    return subprocess.run(
        [OPSERVE, *map(str, arguments)], input=stdin, cwd=cwd, capture_output=True, text=True
    )


def vectors(pattern="*/*.jsonl"):
    for path in sorted((ROOT / "tests" / "vectors").glob(pattern)):
        yield from map(json.loads, filter(str.strip, path.read_text().splitlines()))


def self_signed(folder):
    """The files of a certificate for 127.0.0.1 and of its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    return certificate, key


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


class Server:
    """Runs `opserve serve` within a `with` block, and requires a clean exit at its end."""

    def __init__(self, *flags, env=None, port=0):
        self.command = [OPSERVE, "serve", "--port", str(port), *map(str, flags)]
        self.env = {**os.environ, **(env or {})}

    def __enter__(self):
        self.log = tempfile.NamedTemporaryFile("a")
        self.process = subprocess.Popen(
            self.command, stdout=self.log, stderr=self.log, env=self.env
        )
        deadline = time.monotonic() + 60
        while not (found := re.search(r"listening on (https?://[^\s\"]+:(\d+))", self.output())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"the server did not start: {self.output()}")
            time.sleep(0.005)
        self.url, self.port = found[1], int(found[2])
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        try:
            assert self.process.wait(timeout=90) == 0, self.output()[-4000:]
        finally:
            self.process.kill()
            self.log.close()

    def output(self):
        return Path(self.log.name).read_text(errors="replace")

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, body, headers=None):
        return self.request(
            "POST", path, json.dumps(body) if isinstance(body, dict) else body, headers
        )
