"""`-o FILE.html`. tests/web opens such files in a browser."""

import json
import re

from chain_models import chain_model
from harness import ROOT, cli

EXAMPLES = ROOT / "examples"


def findings_in(path):
    return json.loads(re.search(r'id="findings">([^<]*)</script>', path.read_text())[1])


def test_a_report_holds_the_reply_and_a_text_for_viewers_without_scripts(tmp_path):
    words = "compare", "models/tiny.tflite", "image.npy", "device.npz"
    assert cli(*words, "-o", tmp_path / "r.html", cwd=EXAMPLES).returncode == 1
    reply = json.loads(cli(*words, cwd=EXAMPLES).stdout)
    assert f"<pre>{reply.pop('text')}</pre>" in (tmp_path / "r.html").read_text()
    assert findings_in(tmp_path / "r.html")["reply"] == reply


def test_names_are_escaped_in_both(tmp_path):
    name = "</pre></script><b>&amp;"
    (tmp_path / "m.onnx").write_bytes(chain_model("Neg", ["x", name]))
    assert cli("inspect", "m.onnx", "-o", "r.html", cwd=tmp_path).returncode == 0
    page = (tmp_path / "r.html").read_text()
    assert "<b>" not in page and "&lt;/pre>&lt;/script>&lt;b>&amp;amp;" in page
    assert findings_in(tmp_path / "r.html")["subject"]["model"]["outputs"][0]["name"] == name


def test_loaded_models_are_drawn_too(tmp_path):
    case = json.dumps({"reference": "float", "model": "int8"})
    flags = "--models", EXAMPLES / "conversion", "-o", tmp_path / "r.html"
    assert cli("compare", "-", *flags, stdin=case).returncode == 0
    findings = findings_in(tmp_path / "r.html")
    assert [findings[key]["model"]["name"] for key in ("reference", "subject")] == ["float", "int8"]


def test_a_refusal_leaves_the_old_file(tmp_path):
    report = tmp_path / "r.html"
    report.write_text("old")
    for words, cure in [
        ("run onnx.Neg X=1", "an HTML report is for compare"),
        ("compare models/tiny.tflite image.npy", "nothing to compare"),
    ]:
        done = cli(*words.split(), "-o", report, cwd=EXAMPLES)
        assert done.returncode == 2 and cure in done.stderr and report.read_text() == "old"
