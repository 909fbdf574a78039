"""Strings and complex numbers in each format. NumPy and Python's own codecs give the values."""

import json
import struct

import numpy as np
import pytest
from forms import assert_refused, loaded, post_form, saved
from harness import cli

WORDS = np.array([["one", "", 'a,"b"]'], ["größe", "数", "x\ny"]])
NUMBERS = np.complex64([[1 + 2j, -0.5j, 3], [complex(np.inf, -1), 1e-40, 7 - 7j]])
FLATTEN = {"op": "tflite.RESHAPE", "new_shape": "-1"}


def flatten_json(server, tensor, verb="run", **more):
    case = {"op": "tflite.RESHAPE", "attributes": {"new_shape": [-1]}, "inputs": [tensor]}
    return server.post(f"/api/v1/{verb}", case | more)


def with_sizes(strings):
    return b"".join(struct.pack("<I", len(string)) + string for string in strings)


def test_strings_in_json(server):
    data = [["one", "", 'a,"b"]'], ["\0nul", "数", {"hex": "ff00"}]]
    (output,) = flatten_json(server, {"datatype": "BYTES", "data": data}).json()["outputs"]
    assert (output["datatype"], output["shape"], output["data"]) == (
        "BYTES",
        [6],
        data[0] + data[1],
    )


@pytest.mark.parametrize(
    "element", [1, None, {"hex": "f"}, {"hex": "zz"}, {"b64": "AA=="}, "\ud800"]
)
def test_what_is_no_string_is_refused(server, element):
    reply = flatten_json(server, {"datatype": "BYTES", "data": ["a", element]})
    assert_refused(reply, "data", "element 1", "BYTES")


@pytest.mark.parametrize("data", [[[1, 2], [3, "NaN"]], [1, 2, 3, "NaN"]])
def test_complex_in_json(server, data):
    (output,) = flatten_json(server, {"datatype": "COMPLEX64", "data": data}).json()["outputs"]
    assert (output["shape"], output["data"]) == ([2], [[1, 2], [3, "NaN"]])


@pytest.mark.parametrize("data", [1, [1, 2, 3], [[1, 2, 3], [4, 5, 6]]])
def test_numbers_that_are_no_pairs_are_refused(server, data):
    assert_refused(flatten_json(server, {"datatype": "COMPLEX64", "data": data}), "data", "pairs")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<U9", ">U9", "S12"])
def test_strings_in_npy(server, dtype, order):
    encoded = np.char.encode(WORDS, "utf-8")
    stored = (encoded if dtype == "S12" else WORDS).astype(dtype, order=order)
    reply = post_form(server, FLATTEN | {"input": stored}, "application/x-npy")
    assert loaded(reply).tolist() == encoded.ravel().tolist()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<c8", ">c8"])
def test_complex_in_npy(server, dtype, order):
    stored = NUMBERS.astype(dtype, order=order)
    reply = post_form(server, FLATTEN | {"input": stored}, "application/x-npy")
    assert reply.body == saved(np.save, NUMBERS.ravel())


def test_damaged_strings_in_npy_are_refused(server):
    whole = saved(np.save, WORDS)
    assert_refused(post_form(server, FLATTEN | {"input": ("x.npy", whole[:-1])}), "data", "trunc")
    no_code_point = whole[:-4] + b"\xff\xff\xff\xff"
    reply = post_form(server, FLATTEN | {"input": ("x.npy", no_code_point)})
    assert_refused(reply, "data", "not Unicode")


def test_formats_that_would_change_a_string_refuse_it(tmp_path):
    case = {"op": "tflite.RESHAPE", "attributes": {"new_shape": [-1]}}
    case["inputs"] = [{"datatype": "BYTES", "data": ["a\nb\0"]}]
    for suffix, word in ("npy", "zero byte"), ("txt", "line break"), ("safetensors", "cannot hold"):
        done = cli("run", "-", "-o", tmp_path / f"y.{suffix}", stdin=json.dumps(case))
        assert done.returncode != 0 and word in done.stderr


def test_strings_as_raw_bytes_and_text(tmp_path):
    strings = [b"one", b"", b"\xff two"]
    (tmp_path / "x.bin").write_bytes(with_sizes(strings))
    (tmp_path / "x.txt").write_bytes(b"one\r\n\r\n\xff two")
    flatten = ["run", "tflite.RESHAPE", "new_shape=-1", "input.datatype=BYTES"]
    cli(*flatten, "input=x.bin", "-o", "y.txt", cwd=tmp_path)
    cli(*flatten, "input=x.txt", "-o", "y.bin", cwd=tmp_path)
    assert (tmp_path / "y.txt").read_bytes() == b"one\n\n\xff two\n"
    assert (tmp_path / "y.bin").read_bytes() == with_sizes(strings)


@pytest.mark.parametrize("raw", [b"\x08\0\0\0abcd", with_sizes([b"a"]) + b"\1", b"\xff" * 8])
def test_raw_bytes_that_are_no_strings_are_refused(server, raw):
    parts = FLATTEN | {"input": ("x.bin", raw), "input.datatype": "BYTES", "input.shape": "1"}
    assert_refused(post_form(server, parts), "data", "after its size")


def compare(server, datatype, data, output, **more):
    tensor = {"datatype": datatype, "data": data}
    return flatten_json(server, tensor, "compare", outputs=[output], **more).json()


def test_compare_strings(server):
    words = ["a", "b", "c"]
    assert compare(server, "BYTES", words, {"data": words})["match"]
    loose = {"atol": 1e9}
    reply = compare(server, "BYTES", words, {"data": ["a", "B", "c"]}, tolerance=loose)
    (first,) = reply["outputs"][0]["first"]
    assert (reply["match"], first["index"], first["expected"], first["actual"]) == (
        False,
        1,
        "b",
        "B",
    )
    # Eight bytes of another datatype must never be taken for a string.
    reply = compare(server, "BYTES", words, {"datatype": "INT64", "data": [1, 2, 3]})
    assert not reply["match"] and reply["outputs"][0]["remedy"] is None


def test_compare_complex_by_the_modulus(server):
    right, off = [[3, 4], [0, 1]], {"data": [[3.3, 4.4], [0, 1]]}
    assert compare(server, "COMPLEX64", right, off, tolerance={"rtol": 0.11})["match"]
    reply = compare(server, "COMPLEX64", right, off, tolerance={"rtol": 0.09})
    assert reply["outputs"][0]["mismatches"] == 1
    assert reply["outputs"][0]["max_abs_error"] == pytest.approx(0.5)
    assert reply["outputs"][0]["first"][0]["expected"] == [3, 4]


def test_strings_as_a_word():
    flatten = ["run", "tflite.RESHAPE", "new_shape=-1", "input.datatype=BYTES"]
    done = cli(*flatten, 'input=[["a,b"], ["c]"]]')
    assert json.loads(done.stdout)["outputs"][0]["data"] == ["a,b", "c]"]
    for damaged in '["a"', '["a', '["a",]', '["a"]x', '[{"hex"', "[":
        assert cli(*flatten, f"input={damaged}").returncode == 2, damaged
