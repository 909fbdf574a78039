"""`check --runner` and `cases --format model`, with scripts for devices. tests/devices has the real
runtimes."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from harness import OPSERVE, cli

MARKS = "{model} {inputs} {outputs}"
ITSELF = f"{shlex.quote(OPSERVE)} run {{model}} {{inputs}} -o {{outputs}}"


def script(folder, text, program="sh"):
    (folder / "runner").write_text(text)
    return f"{shlex.quote(program)} {shlex.quote(str(folder / 'runner'))} {MARKS}"


def make_suite(folder, op="tflite.ADD", *words):
    path = folder / "suite.jsonl"
    assert cli("cases", op, "--count", 3, "--max-elements", 300, *words, "-o", path).returncode == 0
    return path


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return make_suite(tmp_path_factory.mktemp("suite"), "onnx.Sub", "--datatype", "INT32")


def test_a_runner_gets_the_inputs_by_name_and_may_answer_by_position(suite, tmp_path):
    text = (
        "import sys, numpy as np\n"
        "assert sys.argv[1].endswith('model.onnx')\n"
        "x = np.load(sys.argv[2])\n"
        "np.savez(sys.argv[3], x['A'] - x['B'])\n"
    )
    checked = cli("check", suite, "--runner", script(tmp_path, text, sys.executable))
    assert checked.stdout.splitlines()[-1] == "3 passed, 0 failed"


def test_a_device_that_rounds_otherwise_is_named(tmp_path):
    suite = make_suite(tmp_path, "tflite.CONV_2D", "--datatype", "INT8", "--count", 8)
    checked = cli("check", suite, "--runner", f"{ITSELF} arithmetic=single-rounding")
    assert checked.returncode == 1
    [verdict] = [line for line in checked.stdout.splitlines() if line.startswith("Verdict")]
    assert "on all 8 cases" in verdict and "`single-rounding`" in verdict


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("echo one; echo 'no NPU found' >&2; exit 3", "failed with status 3: one | no NPU found"),
        ("echo at 0x0; kill -KILL $$", "died of signal 9 (Killed): at 0x0"),
        ("exit 0", "wrote no file at {outputs}, and printed nothing"),
        ('echo text > "$3"; exit 0', "is no .npz file"),
        ('cp "$2" "$3"; exit 0', "2 arrays lack the output 'C'"),
        ("printf 'a\\033[2Jb\\0c'; exit 1", "status 1: a?[2Jb c"),
        ("seq 100000; exit 1", "99998 | 99999 | 100000"),
    ],
)
def test_a_failure_is_told_in_the_runners_words_and_the_rest_go_on(suite, tmp_path, trouble, words):
    once = f"if mkdir {tmp_path}/once 2>/dev/null; then {trouble}; fi\n"
    runner = script(tmp_path, once + f'exec {OPSERVE} run "$1" "$2" -o "$3"')
    checked = cli("check", suite, "--runner", runner)
    lines = checked.stdout.splitlines()
    assert words in lines[0]
    assert (checked.returncode, lines[-1]) == (1, "2 passed, 1 failed")


def test_a_declined_case_is_skipped(suite, tmp_path):
    once = f"if mkdir {tmp_path}/once 2>/dev/null; then echo rank too high; exit 77; fi\n"
    runner = script(tmp_path, once + f'exec {OPSERVE} run "$1" "$2" -o "$3"')
    checked = cli("check", suite, "--runner", runner)
    assert "is skipped: the runner declined the model: rank too high" in checked.stdout
    assert (checked.returncode, checked.stdout.splitlines()[-1]) == (0, "2 passed, 0 failed")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def hanging(folder):
    return script(
        folder, f"echo waiting for the board\nsleep 100 &\necho $! > {folder}/child\nwait"
    )


def test_a_runner_that_hangs_is_stopped_with_its_children(suite, tmp_path):
    (tmp_path / "one.jsonl").write_text(suite.read_text().splitlines()[0])
    runner = hanging(tmp_path)
    checked = cli("check", tmp_path / "one.jsonl", "--runner", runner, "--runner-timeout", 2)
    assert "after the 2 s of --runner-timeout: waiting for the board" in checked.stdout
    wait_until(lambda: has_ended(int((tmp_path / "child").read_text())))


def test_an_interrupt_ends_the_runner_and_clears_its_files(suite, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [OPSERVE, "check", suite, "--runner", hanging(tmp_path)]
    child = tmp_path / "child"
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        wait_until(lambda: child.exists() and child.read_text())
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert list(scratch.iterdir()) == []
    wait_until(lambda: has_ended(int(child.read_text())))


def test_paths_stay_arguments(suite, tmp_path, monkeypatch):
    (scratch := tmp_path / "it's a $(folder); {inputs}").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    runner = f"{shlex.quote(OPSERVE)} 'run' \"{{model}}\" {{inputs}} --output={{outputs}}"
    assert cli("check", suite, "--runner", runner).returncode == 0
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("runner", "words"),
    [
        ("board {model} {inputs}", "--runner lacks {outputs}"),
        (f"push && board {MARKS}", "no shell reads it"),
        (f"'board {MARKS}", "never closes it"),
        (f"./no-such-board {MARKS}", "cannot start './no-such-board': No such file"),
    ],
)
def test_a_command_that_cannot_work_stops_the_check(suite, runner, words):
    checked = cli("check", suite, "--runner", runner)
    assert (checked.returncode, checked.stdout) == (2, "")
    assert words in checked.stderr


@pytest.mark.parametrize(
    ("op", "suffix", "fed"),
    [
        ("tflite.CONV_2D", "tflite", ["input"]),
        ("tflite.MUL", "tflite", ["input1", "input2"]),
        ("tflite.TRANSPOSE_CONV", "tflite", ["input"]),
        ("circle.InstanceNorm", "circle", ["input"]),
        ("onnx.QLinearMatMul", "onnx", ["a"]),
        ("onnx.Where", "onnx", ["condition", "X", "Y"]),
    ],
)
def test_a_cases_model_takes_its_data_and_stores_its_weights(tmp_path, op, suffix, fed):
    assert cli("cases", op, "--count", 1, "--format", "model", "-o", tmp_path).returncode == 0
    folder = tmp_path / f"{op}-0-0"
    model = folder / f"model.{suffix}"
    assert [t["name"] for t in json.loads(cli("inspect", model).stdout)["inputs"]] == fed
    words = [f"{name}={folder / name}.npy" for name in fed]
    assert cli("run", model, *words, "-o", tmp_path / "found.npy").returncode == 0
    [expected] = folder.glob("*.expected.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "found.npy"), np.load(expected))


def test_a_new_suite_clears_old_models_but_not_the_users(tmp_path):
    cli("cases", "onnx.Neg", "--count", 2, "--format", "model", "-o", tmp_path)
    (tmp_path / "onnx.Neg-0-1/model.onnx").write_text("mine")
    cli("cases", "onnx.Abs", "--count", 1, "--format", "model", "-o", tmp_path)
    assert sorted(path.parent.name for path in tmp_path.glob("*/model.onnx")) == [
        "onnx.Abs-0-0",
        "onnx.Neg-0-1",
    ]


def test_a_dialect_without_a_model_format_is_refused(tmp_path):
    refused = cli("cases", "mindspore.LeakyRelu", "--format", "model", "-o", tmp_path / "suite")
    assert "has no model format" in refused.stderr
    assert not (tmp_path / "suite").exists()
