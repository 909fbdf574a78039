"""Profiles, strings and a runner's outputs, in the forms in which people save them."""

import json
import sys

import pytest
from harness import ROOT, cli

RESCALE = (
    "tflite.QUANTIZE 1,3 input_dtype=i8 output_dtype=i8 zp=0 output.zp=0 scale=1 output.scale=2"
)
PROFILE = {
    "format": 1,
    "rules": [{"op": "tflite.QUANTIZE", "arithmetic": {"rounding": "half-even"}}],
}


def first_output(*words):
    done = cli("run", *words)
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout)
    return reply["outputs"][0]["data"], reply.get("notes", [])


@pytest.mark.parametrize("word", ["@{}/npu.json", "{}/NPU.JSON", "@{}/npu.profile", "{}/npu"])
def test_a_profile_may_have_any_name(tmp_path, word):
    path = word.format(tmp_path)
    with open(path.lstrip("@"), "w", encoding="utf-8-sig") as file:
        json.dump(PROFILE, file)
    assert first_output(*RESCALE.split(), f"profile={path}")[0] == [0, 2]  # of 0.5 and 1.5


@pytest.mark.parametrize("words", [[ROOT / "examples/models/tiny.tflite", "profile=@{}"], ["{}"]])
def test_a_comment_before_json_is_named(tmp_path, words):
    path = tmp_path / "commented.json"
    path.write_text("// from the board\n" + json.dumps(PROFILE))
    done = cli("run", *(str(word).format(path) for word in words))
    assert "line 1, column 1: JSON has no comments" in done.stderr


@pytest.mark.parametrize(
    "text, strings",
    [(f"a{end}b c{end}", ["a", "b c"]) for end in ("\n", "\r\n", "\r")]
    + [("a\rb\n", ["a\rb"]), ("a\n\n", ["a", ""]), ("a \n", ["a "])],
)
def test_strings_are_lines(tmp_path, text, strings):
    (tmp_path / "x.txt").write_bytes(text.encode())
    data, notes = first_output("onnx.Identity", tmp_path / "x.txt", "dtype=BYTES")
    assert data == strings
    assert any("blank or ends with a space" in note for note in notes) == (strings[-1][-1:] in " ")


def test_a_runner_is_told_what_it_saved(tmp_path):
    cli("cases", "onnx.Neg", "--datatype=FP32", "--count=1", "-o", tmp_path / "suite.jsonl")
    script = "import sys, numpy; numpy.savez(sys.argv[3], logits=1)"
    runner = f"{sys.executable} -c '{script}' {{model}} {{inputs}} {{outputs}}"
    done = cli("check", tmp_path / "suite.jsonl", "--runner", runner)
    assert "1 array lacks the output 'Y': it saved 'logits'" in done.stdout
