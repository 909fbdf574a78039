"""Keeps one object, such as an interpreter, in a Python that runs on an emulated processor.

Emulated Python is slow, so models are built outside it and only the runtime's own calls cross.
Run as a program, this file is the emulated side.
"""

import importlib
import os
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

ARM64 = [Path(__file__).resolve().parents[2] / "support" / "arm64-python"]
HOLDS, RETURNS = True, False  # What the emulated side does with a result


class Emulated:
    def __init__(self, python):
        self.python, self.process = python, None

    def ask(self, *request):
        if self.process is None:
            command = [*self.python, "-P", __file__]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            result = pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            status, self.process = self.process.wait(), None
            raise RuntimeError(f"crashed with status {status}") from None
        if isinstance(result, Exception):
            raise result
        return result

    def apply(self, function, *arguments):
        """Calls a function of one of the runners there."""
        return self.ask(function.__module__, function.__name__, arguments, {}, RETURNS)

    def create(self, module, maker, **arguments):
        """Replaces the object with what `maker` of that module returns."""
        self.ask(module, maker, (), arguments, HOLDS)
        return self

    def call(self, method, *arguments, **keywords):
        return self.ask(None, method, arguments, keywords, RETURNS)

    def __getattr__(self, method):
        return partial(self.call, method)


def serve():
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The runtimes print.
    sys.path.append(str(Path(__file__).resolve().parents[1]))
    held = None
    while sys.stdin.buffer.peek(1):
        module, name, arguments, keywords, holds = pickle.load(sys.stdin.buffer)
        try:
            owner = importlib.import_module(module) if module else held
            result = getattr(owner, name)(*arguments, **keywords)
            if holds:
                held, result = result, None
        except Exception as error:  # Each runtime has exception types of its own.
            result = (ValueError if isinstance(error, ValueError) else RuntimeError)(str(error))
        pickle.dump(result, replies)
        replies.flush()


if __name__ == "__main__":
    serve()
