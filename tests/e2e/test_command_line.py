"""The list of a dialect, the man page, the shells' completions and the progress line."""

import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from dump_models import Model, node
from harness import OPSERVE, ROOT, cli

ENV = {"PATH": f"{Path(OPSERVE).parent}:{os.environ['PATH']}", "TERM": "dumb"}
COMMANDS = re.findall(r"^  (\w+)", cli("--help").stdout, re.M)


@pytest.mark.parametrize("dialect", ["tflite", "com.microsoft"])
def test_ops_lists_a_dialect(dialect):
    own = [line for line in cli("ops").stdout.splitlines() if line.startswith(f"{dialect}.")]
    assert own and cli("ops", dialect).stdout.splitlines() == own
    listed = json.loads(cli("ops", dialect.upper(), "--json").stdout)
    assert [op["name"] for op in listed["ops"]] == [line.split()[0] for line in own]
    assert {op["dialect"] for op in listed["model_ops"]} <= {dialect}


def test_the_man_page_has_every_command_and_flag(tmp_path):
    script = ROOT / "deploy/package/write-extras"
    subprocess.run([script, OPSERVE, tmp_path], check=True, env=ENV | {"OPSERVE_PORT": "4321"})
    page = (tmp_path / "opserve.1").read_text().replace("\\-", "-")
    sections = {text.split()[0]: text for text in re.split(r"(?m)^\.S[SH] ", page)}
    assert {"bisect", "identify", "run"} <= set(COMMANDS)
    for name in COMMANDS:
        like = re.search(r"those of\n\.BR (\w+)", sections[name])
        text = sections[like[1] if like else name] + sections["KERNELS"]
        flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", cli(name, "--help").stdout, re.M)
        assert [flag for flag in flags if f"{flag}\\fI" not in text] == [], name
    assert "[8000]" in sections["serve"] and "4321" not in page and "@COMMANDS@" not in page


def by_bash(line, folder):
    script = f"""source <(opserve completion bash); compopt() {{ :; }}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        _opserve opserve; printf '%s\\n' "${{COMPREPLY[@]}}" """
    return subprocess.check_output(["bash", "-c", script], cwd=folder, env=ENV, text=True).split()


@pytest.mark.parametrize(
    "line, offered",
    [
        ("opserve ", COMMANDS),
        ("opserve help bi", ["bisect"]),
        ("opserve bisect --runn", ["--runner", "--runner-timeout"]),
        ("opserve completion --", ["--help"]),
        ("opserve run tf", ["tflite."]),
        ("opserve ops tflite.logis", ["tflite.LOGISTIC"]),
        ("opserve run onnx.LeakyRelu x.npy al", ["alpha="]),
        ("opserve run tflite.CONV_2D padding=", ["SAME", "VALID"]),
        ("opserve run onnx.Neg X.datatype=UINT1", ["UINT16"]),
        ("opserve cases tflite.ADD --arithmetic mic", ["micro"]),
        ("opserve run o", []),  # bash then offers the file
        ("opserve nothing ", []),
    ],
)
def test_bash_completes(tmp_path, line, offered):
    (tmp_path / "out.json").touch()
    assert by_bash(line, tmp_path) == offered


def read_until(descriptor, pattern):
    text = ""
    while not re.search(pattern, text):
        assert select.select([descriptor], [], [], 60)[0], text
        chunk = os.read(descriptor, 4096)
        assert chunk, text
        text += chunk.decode(errors="replace")
    return text


@pytest.mark.parametrize(
    "shell, setup",
    [
        ("bash --norc", "source <(opserve completion bash)"),
        ("zsh -f", "autoload compinit; compinit -uD; source <(opserve completion zsh)"),
        (
            "zsh -f",
            "opserve completion zsh >_opserve; fpath+=$PWD; autoload compinit; compinit -uD",
        ),
    ],
)
def test_the_tab_key_in_a_real_shell(tmp_path, shell, setup):
    if not shutil.which(shell.split()[0]):
        pytest.skip("that shell is not installed")
    own, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    command = ["setsid", "--ctty", *shell.split()]
    process = subprocess.Popen(command, cwd=tmp_path, env=ENV | {"HOME": str(tmp_path)}, **streams)
    try:
        os.write(own, f"{setup}; echo $((6 * 7))\n".encode())
        read_until(own, r"42\r")
        os.write(own, b"opserve ru\tonnx.LeakyR\t-8 alp\t0.5 arithmetic=refer\t\n")
        assert '"data":[-4]' in read_until(own, r"\]\}\]\}|opserve: .*\n")
    finally:
        process.kill()
        process.wait()
        os.close(own)
        os.close(theirs)


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish_completes(tmp_path):
    script = "opserve completion fish | source; complete -C 'opserve run onnx.LeakyRelu alp'"
    env = ENV | {"HOME": str(tmp_path)}
    assert subprocess.check_output(["fish", "-N", "-c", script], env=env).split() == [b"alpha="]


def test_long_commands_show_progress(tmp_path):
    """They run side by side, and each is stopped as soon as it has shown its line."""
    products = [node("MatMul", f"t{i} x" if i else "x x", f"t{i + 1}") for i in range(2000)]
    model = Model(tmp_path, np.zeros((1024, 1024), np.float32), *products, output="t2000").path
    jobs = [
        (pty.openpty, ["cases", "onnx.Conv", "--count", "100000", "--max-cases", "100000",
                       "-o", tmp_path / "a.jsonl"], r"cases: \d+ s, \d+ of 100000 cases"),
        (os.pipe, ["run", model, tmp_path / "x.npy", "--max-work", str(10**14), "--isa", "scalar",
                   "--threads", "1", "--progress"], r"run: \d+ s, \d+ of 2000 nodes\n"),
    ]  # fmt: skip
    started = []
    try:
        for channel, words, line in jobs:
            own, theirs = channel()
            process = subprocess.Popen([OPSERVE, *words], stdout=subprocess.DEVNULL, stderr=theirs)
            os.close(theirs)
            started.append((process, own, line))
        for process, own, line in started:
            read_until(own, line)
            process.terminate()
    finally:
        for process, own, _ in started:
            process.kill()
            process.wait()
            os.close(own)


def test_a_short_command_shows_none():
    assert cli("run", "onnx.Neg", "1", "--progress").stdout.endswith("[-1]}]}\n")
    assert cli("cases", "onnx.Neg").stderr == ""
