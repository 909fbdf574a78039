"""With the wheel, pytest finds the plugin by itself, and it needs no server."""

import subprocess
import sys

import numpy as np
import opserve

TESTS = """
import pytest

@pytest.mark.opserve("onnx.Neg", datatypes=["FP32"], count=3)
def test_right(case):
    case.assert_matches(-case.inputs[0])

@pytest.mark.opserve("onnx.Neg", datatypes=["FP32"], count=2)
def test_wrong(case):
    case.assert_matches(case.inputs[0])
"""


def test_the_mark_works_with_no_setting(tmp_path):
    (tmp_path / "test_kernel.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "--strict-markers"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 3 passed" in printed and "\nMismatch in" in printed, printed


def test_reports_show_in_a_notebook():
    report = opserve.compare("onnx.Neg", np.float32([1, 2]), outputs=np.float32([1, 2]))
    assert "<svg" in report._repr_html_() and report["verdict"] in report._repr_html_()
