"""NVIDIA's perf_analyzer, from the last tritonclient wheels that carry it for Debian 12."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the wheel is for x86-64")


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "mindspore.LeakyRelu", "--shape", "x:1,3,8,8"],
        ["-m", "PReLU-fp16", "--shape", "input_x:1,3,64,64", "--shape", "weight:3", "--async"],
        ["-m", "circle.LeakyRelu", "--shape", "input:6", "-H", 'Opserve-Parameters:{"alpha":0.2}'],
    ],
)
def test_it_measures(server, arguments):
    venv = Path(
        subprocess.check_output([ROOT / "tests/support/venv", "perf-analyzer"], text=True).strip()
    )
    (cuda,) = venv.glob("lib/*/site-packages/nvidia/cuda_runtime/lib")
    brief = ["--measurement-mode", "count_windows", "--measurement-request-count", "20"]
    done = subprocess.run(
        [venv / "bin/perf_analyzer", "-u", f"127.0.0.1:{server.port}", *arguments, *brief]
        + ["--stability-percentage", "100000"],
        env=os.environ | {"LD_LIBRARY_PATH": str(cuda)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert float(re.search(r"Throughput: ([\d.]+)", done.stdout)[1]) > 0
    assert int(re.search(r"Successful request count: (\d+)", done.stdout)[1]) >= 20
