"""Drives a device. A server never starts a program, so these run the `opserve` command here."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._case import Case
from ._local import has_engine
from ._notebook import Report
from ._tensors import Array, Json, as_array
from ._transport import OpserveError, json_bytes

Outputs = Mapping[str, ArrayLike] | Sequence[ArrayLike] | Array
Function = Callable[[Path, dict[str, Array]], Outputs]
# A function, or the text that --runner takes.
Runner = Function | str
File = str | os.PathLike[str]

MISMATCH, DECLINED = 1, 77
LONGEST_REQUEST = 1 << 16
REFUSAL = re.compile(r"opserve: (?P<message>.*?)(?: \((?P<code>\w+)(?: at (?P<where>\S+))?\))?")


def save_arrays(path: File, arrays: Mapping[str, ArrayLike]) -> None:
    """As np.savez, whose own parameters would take a tensor that is called `file`."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, as_array(values), allow_pickle=False)


def call(function: Function, model: str, inputs: str, outputs: str) -> tuple[int, str]:
    """The exit status that a command would have, and its words."""
    try:
        with np.load(inputs) as archive:
            result = function(Path(model), dict(archive))
        if not isinstance(result, Mapping):
            arrays = [result] if isinstance(result, np.ndarray) else result
            result = {f"arr_{position}": array for position, array in enumerate(arrays)}
        save_arrays(outputs, result)
    except NotImplementedError as refusal:
        return DECLINED, str(refusal)
    except (Exception, SystemExit):
        return 1, traceback.format_exc()
    return 0, ""


def answer(function: Function, request: bytes, descriptor: int) -> None:
    # If the function has taken too long, nobody waits any more.
    with socket.socket(fileno=descriptor) as bridge, suppress(BrokenPipeError):
        bridge.sendall(json.dumps(call(function, *json.loads(request))).encode())


def serve(function: Function, requests: socket.socket) -> None:
    """Each call has a thread, so that one which hangs does not hold up the next."""
    with requests:
        while (received := socket.recv_fds(requests, LONGEST_REQUEST, 1))[0]:
            arguments = function, received[0], received[1][0]
            threading.Thread(target=answer, args=arguments, daemon=True).start()


def find_program(program: File | None) -> list[str]:
    """The words that start it. The wheel's own command is not on PATH in an inactive venv."""
    if not program and "OPSERVE_PROGRAM" not in os.environ and has_engine():
        return [sys.executable, "-m", "opserve_command"]
    found = shutil.which(program or os.environ.get("OPSERVE_PROGRAM", "opserve"))
    if not found:
        raise FileNotFoundError(
            "driving a device needs the opserve program on this machine; put it on PATH, "
            "or give its path as `program` or in OPSERVE_PROGRAM"
        )
    return [found]


def run_program(words: list[str], inherited: list[int], progress: bool) -> str:
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as printed,
        subprocess.Popen(
            words, stdout=printed, stderr=subprocess.PIPE, pass_fds=inherited, encoding="utf-8"
        ) as process,
    ):
        last = ""
        try:
            for last in process.stderr or ():
                if progress:
                    print(last, end="", file=sys.stderr)
        except BaseException:
            process.terminate()
            raise
        status = process.wait()
        printed.seek(0)
        if status in (0, MISMATCH):
            return printed.read()
        if refusal := REFUSAL.fullmatch(last.strip()):
            message = printed.read() + refusal["message"]
            raise OpserveError(message, refusal["code"] or "", refusal["where"] or "")
        raise OpserveError(f"opserve ended with status {status}: {last.strip()}")


def drive(
    command: str,
    words: Iterable[object],
    runner: Runner,
    *,
    timeout: int | None = None,
    progress: bool = False,
    program: File | None = None,
) -> str:
    """What `opserve COMMAND WORD... --runner` prints. A refusal raises OpserveError."""
    line = [*find_program(program), command, *map(str, words)]
    line += [f"--runner-timeout={timeout}"] if timeout else []
    line += ["--progress"] if progress else []
    if isinstance(runner, str):
        return run_program([*line, "--runner", runner], [], progress)
    requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    threading.Thread(target=serve, args=(runner, requests), daemon=True).start()
    with theirs:
        bridge = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_bridge.py"))]
        text = f"{shlex.join(bridge)} {theirs.fileno()} {{model}} {{inputs}} {{outputs}}"
        return run_program([*line, "--runner", text], [theirs.fileno()], progress)


def as_word(value: Any) -> str:
    return value if isinstance(value, str) else json_bytes(value).decode()


def case_words(folder: Path, inputs: Sequence[Any], keywords: Json) -> list[object]:
    """A call's inputs and settings as words. Its arrays become files in `folder`."""
    words: list[object] = []
    for position, given in enumerate(inputs):
        if isinstance(given, str | os.PathLike):
            words.append(Path(given).absolute())
        else:
            np.save(path := folder / f"{position}.npy", as_array(given))
            words.append(path)
    named = dict(keywords.get("inputs", {}))
    for key, value in keywords.items():
        if isinstance(value, np.ndarray):
            named[key] = value
        elif isinstance(value, os.PathLike):
            words.append(f"{key}=@{os.fspath(value)}")
        elif key != "inputs":
            words.append(f"{key}={as_word(value)}")
    if named:
        save_arrays(folder / "named.npz", named)
        words.append(folder / "named.npz")
    return words


def bisect(
    model: File,
    /,
    *inputs: ArrayLike | File,
    runner: Runner,
    output: File | None = None,
    timeout: int | None = None,
    progress: bool = False,
    program: File | None = None,
    **keywords: Any,
) -> Report:
    """Finds the first node that the device gets wrong: the reply of compare, `runs` and `part`.

    `runner(model, inputs)` gets a model's path and its inputs by name, and gives the outputs by
    name or in order. It raises NotImplementedError to decline the model. `output` is the file or
    folder for the model that shows the fault. Other keywords are inputs and settings, as for
    compare.
    """
    with tempfile.TemporaryDirectory() as folder:
        words = [Path(model).absolute(), *case_words(Path(folder), inputs, keywords), "--json"]
        words += ["-o", os.fspath(output)] if output else []
        printed = drive(
            "bisect", words, runner, timeout=timeout, progress=progress, program=program
        )
    return Report(json.loads(printed))


def check(
    suite: File | Iterable[Case | Json],
    /,
    *,
    runner: Runner,
    tolerance: int | Json | None = None,
    timeout: int | None = None,
    progress: bool = False,
    program: File | None = None,
) -> Json:
    """Runs each case of a suite on the device: `passed`, `failed`, and the report as `text`.

    `suite` is a file, a folder or a list of cases, and `runner` is as for bisect.
    """
    with tempfile.TemporaryDirectory() as folder:
        if not isinstance(suite, str | os.PathLike):
            documents = [case.document if isinstance(case, Case) else case for case in suite]
            suite = Path(folder, "suite.jsonl")
            suite.write_bytes(b"\n".join(map(json_bytes, documents)))
        words: list[object] = [Path(suite).absolute()]
        words += [] if tolerance is None else ["--tolerance", as_word(tolerance)]
        text = drive("check", words, runner, timeout=timeout, progress=progress, program=program)
    passed, failed = map(int, re.findall(r"\d+", text.splitlines()[-1]))
    return {"passed": passed, "failed": failed, "text": text}
