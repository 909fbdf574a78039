"""pytest, in a process of its own, on tests that use the mark."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import opserve
import pytest
from harness import ROOT, cli

MANUAL = re.search(r"```python\n(.*?)```", (ROOT / "docs/python-testing.md").read_text(), re.S)[1]
KERNELS = """
from pathlib import Path

@pytest.mark.opserve("circle.LeakyRelu", datatypes=["FP32"], attributes={"alpha": 0.25}, count=8)
def test_slope(case):
    case.assert_matches(my_leaky_relu(*case.inputs, alpha=0.125))

@pytest.mark.opserve("onnx.Abs", count=1)
def test_forgetful(case):
    np.abs(*case.inputs)

@pytest.mark.opserve("onnx.Abs", count=1)
def test_none(case):
    case.assert_matches(None)

@pytest.mark.opserve("onnx.TopK", count=1)
def test_half(case):
    case.assert_matches(case.outputs[0])

@pytest.mark.opserve("onnx.TopK", count=2)
@pytest.mark.opserve("onnx.Split", count=2)
@pytest.mark.parametrize("tile", [1, 2])
def test_several(case, tile):
    case.assert_matches(*case.outputs)

@pytest.mark.opserve("requantize.json")
def test_passed_on(case):
    case.assert_matches(case.inputs[0])

@pytest.mark.opserve("typed.jsonl")
def test_typed(case):
    case.assert_matches(-case.inputs[0] * np.float32(1.0001), rtol=1e-3)

@pytest.mark.opserve(Path("layers"))
def test_layers(case):
    case.assert_matches(*case.outputs)
"""


def run_pytest(folder, source, *flags):
    (folder / "test_kernels.py").write_text(source)
    env = os.environ | {
        "PYTHONPATH": os.path.dirname(opserve.__path__[0]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "-p", "opserve.pytest_plugin", "--strict-markers"]
    command += ["--junit-xml", folder / "junit.xml", folder, *flags]
    printed = subprocess.run(command, cwd=folder.parent, env=env, capture_output=True, text=True)
    outcomes = {}
    for test in ElementTree.parse(folder / "junit.xml").iter("testcase"):
        tags = [child.tag for child in test if child.tag != "properties"]
        outcomes.setdefault(test.get("name").partition("[")[0], []).append(
            (test.find(tags[0]).text or "") if tags else "passed"
        )
    return outcomes, printed.stdout


@pytest.fixture(scope="module")
def backend(server):
    return [f"--opserve-url={server.url}"]


@pytest.fixture(scope="module")
def session(backend, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    codes = {"datatype": "INT8", "data": [8], "quantization": {"scale": 1, "zero_point": 0}}
    output = {"datatype": "INT8", "quantization": {"scale": 2, "zero_point": 0}}
    case = {"op": "tflite.QUANTIZE", "inputs": [codes], "outputs": [output]}
    (folder / "requantize.json").write_text(json.dumps({"cases": [case]}, indent=1))
    typed = [{"op": "onnx.Neg", "inputs": [[[1, 2]]]}, {"op": "onnx.Neg", "error": {}}]
    (folder / "typed.jsonl").write_text("\r\n\r\n".join(map(json.dumps, typed)), "utf-8-sig")
    cli("cases", ROOT / "examples/models/tiny.tflite", "--format", "npy", "-o", folder / "layers")
    return run_pytest(folder, MANUAL + KERNELS, *backend)


def test_right_kernels_pass(session):
    outcomes, _ = session
    assert outcomes["test_leaky_relu"] == ["passed"] * 30
    assert outcomes["test_several"] == ["passed"] * 8
    assert outcomes["test_layers"] == ["passed"] * 5
    assert outcomes["test_typed"][0] == "passed" and "a refusal" in outcomes["test_typed"][1]


def test_a_failure_is_the_diagnosis(session):
    outcomes, printed = session
    failures = [text for text in outcomes["test_slope"] if text != "passed"]
    assert len(failures) >= 6
    assert all(text.startswith("Mismatch in") and "def test" not in text for text in failures)
    assert "Your alpha is 0.125, not 0.25" in failures[0] and "alpha=0.25)" in failures[0]
    count = len(failures)
    assert f"test_slope: `other-slope` fits {count} of the {count} " in printed


def test_nothing_passes_unchecked(session):
    outcomes, _ = session
    assert "the test checked nothing" in outcomes["test_forgetful"][0]
    assert "has 1 output(s), but assert_matches got 0" in outcomes["test_none"][0]
    assert "has 2 output(s), but assert_matches got 1" in outcomes["test_half"][0]
    assert outcomes["test_passed_on"][0].startswith("Mismatch in 1 of 1")


def test_options_choose_the_suite(backend, tmp_path):
    _, printed = run_pytest(
        tmp_path, MANUAL, *backend, "-v", "--opserve-seed=7", "--opserve-count=2"
    )
    assert re.findall(r"\[(\S+)\] PASSED", printed) == [f"circle.LeakyRelu-7-{i}" for i in (0, 1)]


def test_a_suite_that_cannot_be_had_says_why(backend, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "broken.jsonl").write_text('{"op": "onnx.Neg"}\n{"op": }\n')
    reasons = {
        "tflite.sigmoid": "did you mean tflite.LOGISTIC?",
        "empty.jsonl": "it has no cases",
        "broken.jsonl": "line 2 column 8",
        "absent.jsonl": "No such file",
    }
    for number, subject in enumerate(reasons):
        source = f"import pytest\n@pytest.mark.opserve({subject!r})\ndef test(case): pass\n"
        (tmp_path / f"test_{number}.py").write_text(source)
    _, printed = run_pytest(tmp_path, "", *backend)
    for subject, reason in reasons.items():
        assert re.search(f"no suite of {subject}: .*{re.escape(reason)}", printed), printed
