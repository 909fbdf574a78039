"""Runs a framework in a child process, because some abort or hang on cases they dislike."""

import contextlib
import multiprocessing
import os
import re
import resource
import signal
import tempfile

from runners import Refusal

SECONDS_PER_CASE = 120
LOG_LINE_PREFIX = re.compile(r"^\[[A-Z]+\] \w+\(.*?\] ", re.MULTILINE)  # MindSpore's


def serve(run, connection, log):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    while True:
        case = connection.recv()
        try:
            connection.send(run(case))
        except Exception as error:  # Each framework has exception types of its own.
            connection.send(Refusal(f"{type(error).__name__}: {error}"))


class Isolated:
    """Calls `run(case)` in a fork, so that a restart does not repeat the framework's import."""

    def __init__(self, run, log):
        self.run, self.log, self.child = run, log, None

    def start(self):
        context = multiprocessing.get_context("fork")
        self.connection, theirs = context.Pipe()

        def main():
            self.connection.close()  # Then the parent's death ends the child's recv().
            serve(self.run, theirs, self.log)

        self.child = context.Process(target=main, daemon=True)
        self.child.start()
        theirs.close()

    def stop(self):
        self.child.kill()
        self.child.join()
        code, self.child = self.child.exitcode, None
        self.connection.close()
        return signal.Signals(-code).name if code < 0 else f"exit status {code}"

    def exchange(self, case):
        try:
            self.connection.send(case)
            if self.connection.poll(SECONDS_PER_CASE):
                return self.connection.recv()
        except (EOFError, ConnectionError):
            return Refusal(f"crashed with {self.stop()}")
        self.stop()
        return Refusal(f"gave no answer in {SECONDS_PER_CASE} s")

    def __call__(self, case):
        if self.child is None:
            self.start()
        self.log.seek(0)
        self.log.truncate()
        result = self.exchange(case)
        if isinstance(result, Refusal):
            self.log.seek(0)
            printed = self.log.read(2000).decode(errors="replace")
            printed = LOG_LINE_PREFIX.sub("", printed)
            return Refusal(" ".join(f"{result.reason} {printed}".split()))
        return result


@contextlib.contextmanager
def isolated(run):
    with tempfile.TemporaryFile(buffering=0) as log:
        call = Isolated(run, log)
        try:
            yield call
        finally:
            if call.child:
                call.stop()
