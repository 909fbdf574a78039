"""Learns a device's arithmetic, with the `opserve` command on this machine."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from ._device import File, Runner, case_words, drive
from ._tensors import Json


def identify(
    subject: File,
    /,
    *inputs: ArrayLike | File,
    runner: Runner,
    ops: list[str] | None = None,
    datatype: str | None = None,
    max_runs: int | None = None,
    output: File | None = None,
    timeout: int | None = None,
    progress: bool = False,
    program: File | None = None,
    **keywords: Any,
) -> Json:
    """Probes the device: `profile`, `operators`, `runs`, `match`, and the report as `text`.

    `subject` is a model's file, which may come with inputs, or a dialect, which may come with `ops`
    and a `datatype`. `runner` is as for bisect. `output` is a file for the profile.
    """
    with tempfile.TemporaryDirectory() as folder:
        words = [os.fspath(subject), *(ops or []), *case_words(Path(folder), inputs, keywords)]
        words += ["--json"]
        words += ["--datatype", datatype] if datatype else []
        words += ["--max-runs", max_runs] if max_runs else []
        words += ["-o", os.fspath(output)] if output else []
        printed = drive(
            "identify", words, runner, timeout=timeout, progress=progress, program=program
        )
    reply: Json = json.loads(printed)
    return reply
