"""Follows docs/tutorial.md: saves its C files, runs its commands and expects its output."""

import os
import re
import subprocess
from pathlib import Path

from harness import OPSERVE, ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text()


def run(command, folder):
    path = f"{Path(OPSERVE).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode in ((0, 1) if command.startswith("opserve") else (0,)), done.stderr
    return done.stdout


def test_the_tutorial(tmp_path):
    for source, name in re.findall(r"```c\n(/\* (\S+) \*/.*?)```", PAGE, re.S):
        (tmp_path / name).write_text(source)
    sessions = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.S))
    steps = re.findall(r"^\$ ([^\n]*)\n(.*?)(?=^\$ |\Z)", sessions, re.S | re.M)
    assert len(steps) == 11
    for command, shown in steps:
        printed = run(command, tmp_path)
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, printed, re.S), f"$ {command}\n{printed}"

    rounded = (tmp_path / "cast.c").read_text().replace("(int32_t)(", "(int32_t)roundf(")
    (tmp_path / "roundf.c").write_text("#include <math.h>\n" + rounded)
    run("cc main.c kernel.c roundf.c -o test -lm && ./test", tmp_path)
    verdict = run("opserve check suite.jsonl --results out", tmp_path)
    assert "matches `float-ties-away` on all 20 cases" in verdict
