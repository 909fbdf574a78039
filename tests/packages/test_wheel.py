"""The wheel in dist/, and a git URL, each in a fresh environment away from the checkout."""

import os
import re
import signal
import subprocess
import sys
import zipfile

import harness
import opserve
import pytest
from harness import ROOT, Server
from wire import assert_serves

BASE_LIBRARIES = r"(ld-linux.*|lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+))\.so.*"


def printed(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)


def the_wheel():
    (wheel,) = (ROOT / "dist").glob("opserve-*.whl")
    return wheel


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The environment's folder. pip clones below it, where ccache then sees relative paths."""
    folder = tmp_path_factory.mktemp(request.param)
    source = the_wheel() if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    printed(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    variables = os.environ | {
        "TMPDIR": str(folder),
        "CCACHE_BASEDIR": str(folder),
        "PYTHONPATH": "",
    }
    printed(*pip, "install", "--no-compile", source, cwd=folder, env=variables)
    return folder


def test_the_first_examples_run_in_process(installed):
    scripts = [python_blocks("docs/python.md")[0], *python_blocks("README.md")[:1]]
    for script in scripts:
        output = printed(installed / "bin/python", "-c", script, cwd=installed, env={})
        assert output.splitlines() == re.findall(r"^print\(.*\) +# (.*)", script, re.M) != []


def test_it_needs_only_a_manylinux_base(installed):
    (engine,) = installed.glob("lib/*/site-packages/opserve/_engine.abi3.so")
    loaded = re.findall(r"(\S+) => (.*)", printed("ldd", engine))
    outside = [name for name, path in loaded if not path.startswith(str(installed))]
    assert outside and [name for name in outside if not re.fullmatch(BASE_LIBRARIES, name)] == []


def test_the_command_runs_and_serves(installed, monkeypatch):
    command = installed / "bin/opserve"
    assert printed(command, "--version", env={}).split() == ["opserve", opserve.__version__]
    mismatch = subprocess.run([command, "compare", "onnx.Neg", "X=1", "Y=1"], capture_output=True)
    assert mismatch.returncode == 1 and b'"match":false' in mismatch.stdout
    with subprocess.Popen(
        [command, "cases", "onnx.Add", "--count=500"], stdout=subprocess.PIPE
    ) as p:
        p.stdout.close()
        assert p.wait() == -signal.SIGPIPE
    monkeypatch.setattr(harness, "OPSERVE", str(command))
    monkeypatch.chdir(installed)
    with Server() as server:
        assert_serves(server)


def test_the_wheel_holds_the_engine_once():
    assert re.fullmatch(rf"opserve-{opserve.__version__}-cp311-abi3-manylinux.*", the_wheel().name)
    with zipfile.ZipFile(the_wheel()) as wheel:
        engines = [name for name in wheel.namelist() if b"HARD_SWISH" in wheel.read(name)]
        assert engines == ["opserve/_engine.abi3.so"] and "opserve/py.typed" in wheel.namelist()


def test_the_manual_s_blocks_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(python_blocks("docs/python.md")), {})
