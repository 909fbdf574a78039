"""Installed away from the checkout, opserve does its main job."""

import os
import subprocess

import harness
from harness import ROOT, Server
from wire import assert_serves


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_works(program, monkeypatch, folder):
    monkeypatch.setattr(harness, "OPSERVE", str(program))
    monkeypatch.chdir(folder)
    with Server() as server:
        assert_serves(server)
        assert server.get("/openapi.json").json()["openapi"].startswith("3.")


def test_the_debian_package(tmp_path, monkeypatch):
    run("cpack", "-B", tmp_path, cwd=ROOT / "build")
    [package] = tmp_path.glob("*.deb")
    assert "libmicrohttpd" in run("dpkg-deb", "--field", package, "Depends")
    assert "Inst opserve" in run("apt-get", "install", "--simulate", "--reinstall", package)
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root" / "usr"
    assert_works(usr / "bin" / "opserve", monkeypatch, tmp_path)

    page = run("man", "--warnings", "--local-file", usr / "share/man/man1/opserve.1")
    assert "warning" not in page
    usage = run(usr / "bin" / "opserve", "--help").splitlines()
    commands = [line.split()[0] for line in usage if line.startswith("  ")]
    assert "serve" in commands
    assert [name for name in commands if f"\n   {name}\n" not in page] == []
    for script in "bash-completion/completions/opserve", "zsh/vendor-completions/_opserve":
        assert "completion words" in (usr / "share" / script).read_text()
    examples = usr / "share/doc/opserve/examples"
    run(usr / "bin" / "opserve", "run", examples / "models/tiny.tflite", examples / "image.npy")

    unit = usr / "lib/systemd/system/opserve.service"
    unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={usr}/bin/"))
    assert "opserve" not in run("systemd-analyze", "verify", "--man=no", unit)


def test_a_clone_of_a_git_url(tmp_path, monkeypatch):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    settings = {"cwd": clone, "env": os.environ | {"CCACHE_BASEDIR": str(clone)}}
    run("cmake", "-S", ".", "-B", "build", "-DOPSERVE_WERROR=ON", **settings)
    run("cmake", "--build", "build", f"-j{os.cpu_count()}", **settings)
    run("cmake", "--install", "build", "--prefix", prefix, **settings)
    run("rm", "-rf", clone)
    assert_works(prefix / "bin" / "opserve", monkeypatch, tmp_path)
