"""Tensor files, read and written. NumPy makes the files and the expected values."""

import base64
import bz2
import gzip
import io
import json
import lzma
import pickle
import struct
import zipfile

import numpy as np
import pytest
from chain_models import chain_model
from forms import assert_refused, loaded, post_form, saved
from harness import Server, cli

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
X = np.float32([[1, -2, 3], [4, 5, -6]])


def send(server, file, accept="application/x-npy", **properties):
    """Through Transpose, which takes every datatype."""
    parts = {f"data.{key}": value for key, value in properties.items()}
    return post_form(server, {"op": "onnx.Transpose", "data": file} | parts, accept)


def read(server, file, **properties):
    return loaded(send(server, file, **properties)).T


def send_archive(server, contents):
    return post_form(server, {"op": "onnx.Transpose", "tensors": ("t", contents)})


def assert_same(got, wanted):
    assert (got.dtype, got.shape, got.tobytes()) == (wanted.dtype, wanted.shape, wanted.tobytes())


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_in_every_layout(server, dtype):
    random = np.random.default_rng(0)
    for shape in [(), (0,), (3, 0, 2), (5,), (2, 3, 4), (2, 1, 2, 1, 2, 1, 2, 3)]:
        x = np.array(random.integers(0, 2 if dtype == "?" else 120, shape), dtype)
        for order, endian, version in ["C<\1", "F<\2", "C>\3", "F>\1"]:
            stored = x.astype(x.dtype.newbyteorder(endian), order=order)
            file = saved(np.lib.format.write_array, stored, (ord(version), 0))
            assert_same(read(server, ("x.npy", file)), x)


def test_npy_reply_is_what_numpy_saves(server):
    assert send(server, X).body == saved(np.save, X.T.copy())


def npy(header, values=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + values


def test_npy_from_other_writers(server):
    header = '{"shape":(2L, 3L),"fortran_order":False,"descr":"=f4"}'
    assert_same(read(server, ("no suffix", npy(header, X.tobytes()))), X)


def test_npy_of_bf16(server):
    file = npy("{'descr': '<V2', 'fortran_order': False, 'shape': (2,), }", b"\x80\x3f\x20\xc0")
    (output,) = send(server, ("x.npy", file), "application/json").json()["outputs"]
    assert (output["datatype"], output["data"]) == ("BF16", [1, -2.5])
    assert read(server, ("x.npy", file)).tobytes() == file[-4:]


def test_truncated_files_are_refused(server):
    files = {"x.npy": saved(np.save, X), "x.npz": saved(np.savez_compressed, data=X)}
    files["x.safetensors"] = safetensors({"data": entry("F32", [2, 3], 0, 24)}, X.tobytes())
    for name, whole in files.items():
        assert_same(read(server, (name, whole)), X)
        for size in [*range(12), *range(12, len(whole), 5), len(whole) - 1]:
            assert_refused(send(server, (name, whole[:size])), "data", name)


@pytest.mark.parametrize(
    ("file", "code", "word"),
    [
        (saved(np.save, np.array([{}, 1], object)), "data", "pickled"),
        (saved(np.save, np.complex128([1])), "unsupported", "<c16"),
        (saved(np.save, np.zeros(1, [("a", "f4")])), "unsupported", "named fields"),
        (saved(np.save, np.zeros([1] * 9)), "shape", "rank"),
        (saved(np.save, X) + b"\0", "data", "more than its header"),
        (saved(np.save, np.uint8([2]).view(bool)), "data", "0 or 1"),
        (npy("{'descr':'<f4','fortran_order':False,'shape':(9999999999,)}"), "data", "truncated"),
        (npy(f"{{'descr':'<f4','fortran_order':False,'shape':({2**62},4)}}"), "data", "truncated"),
        (npy(f"{{'descr':'<f4','fortran_order':False,'shape':({2**64},)}}"), "data", "damaged"),
        (npy("{'descr':'<f4','fortran_order':False,'shape':(-1,)}"), "data", "damaged"),
        (npy("{'descr':'<f4','shape':()}", bytes(4)), "data", "damaged"),
        (b"\x93NUMPY\4\0\0\0\0\0", "data", "version"),
        (X.tobytes(), "data", "np.save"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(server, file, code, word):
    assert_refused(send(server, ("x.npy", file)), code, word)


def test_float64_gets_its_cure(server):
    reply = post_form(server, {"op": "PReLU", "input_x": X.astype("f8"), "weight": np.ones(3)})
    assert_refused(reply, "datatype", "float64", "astype(np.float32)")


def test_a_file_must_agree_with_the_case(server):
    assert_refused(send(server, X, datatype="FP16"), "datatype", "FP32", "astype(np.float16)")
    assert_refused(send(server, X, shape="3,2"), "data", "[2, 3]", "[3, 2]")
    assert_same(read(server, X.ravel(), shape="3x2"), X.reshape(3, 2))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(server, save):
    x = np.random.default_rng(0).standard_normal((3, 70_000), np.float32)
    split = np.int64([1, 2])
    for file in saved(save, split=split, input=x), saved(save, x, split):
        parts = {"op": "onnx.Split", "tensors": ("t.npz", file)}
        got = loaded(post_form(server, parts, "application/x-npz"))
        assert list(got) == ["outputs_0", "outputs_1"]
        assert_same(got["outputs_0"], x[:1])
        assert_same(got["outputs_1"], x[1:])
    assert_refused(
        post_form(server, parts, "application/x-npy"), "unsupported", "2 outputs", ".npz"
    )


def test_bad_npz(server):
    whole = saved(np.savez, data=X)
    assert_refused(send_archive(server, whole.replace(X.tobytes(), bytes(24))), "data", "CRC")
    assert_refused(send_archive(server, saved(np.savez, date=X)), "input_count", "'date'", "data")
    assert_refused(send_archive(server, saved(np.savez, data=[None])), "data", "pickled")
    packed = bytearray(saved(np.savez_compressed, data=X))
    for claimed in 100, 153, 200_000_000:
        struct.pack_into("<I", packed, packed.index(b"PK\1\2") + 24, claimed)
        assert_refused(send_archive(server, bytes(packed)), "data", "damaged")
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("data.npy", saved(np.save, X))
    assert_refused(send_archive(server, file.getvalue()), "unsupported", "np.savez")


def test_archives_obey_the_limits():
    with Server("--max-body", "1M", "--max-json-size", "1K") as server:
        big = saved(np.savez_compressed, a=np.zeros(600_000, "u1"), b=np.zeros(600_000, "u1"))
        assert_refused(send_archive(server, big), "too_large", "--max-body")
        many = saved(np.savez, **{f"{i:0>900}": 0 for i in range(300)})
        assert_refused(send_archive(server, many), "too_large", "--max-json-size")
        wordy = safetensors({"__metadata__": {"note": "a" * 2000}})
        assert_refused(send_archive(server, wordy), "too_large", "--max-json-size")


def entry(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def safetensors(header, values=b""):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + values


@pytest.mark.parametrize(
    ("header", "code", "word"),
    [
        ({"data": entry("F32", [3], 0, 8)}, "data", "takes 12"),
        ({"data": entry("F32", [1], 0, 4)}, "data", "bytes over"),
        ({"data": entry("F32", [2], 4, 12)}, "data", "truncated"),
        ({"data": entry("F32", [2], -4, 4)}, "data", "header is wrong"),
        ({"data": entry("F32", [-1], 0, 8)}, "data", "shape"),
        ({"data": entry("C128", [1], 0, 8)}, "unsupported", "C128"),
        ({"data": {"dtype": "F32"}}, "data", "lacks"),
        ({"data": entry("F32", [2], 0, 8), "b": entry("F32", [2], 0, 8)}, "data", "overlap"),
        ({"data": entry("F32", [1], 0, 4), "b": entry("F32", [1], 2, 6)}, "data", "overlap"),
        ({"data": entry("F32", [1], 4, 8)}, "data", "bytes over, from byte 0"),
    ],
)
def test_bad_safetensors(server, header, code, word):
    assert_refused(send_archive(server, safetensors(header, bytes(8))), code, word)


def test_raw_dumps(server):
    for name in "x.bin", "dump", None:
        assert_same(read(server, (name, X.tobytes()), datatype="float32", shape="(2, 3)"), X)
    assert_same(read(server, ("x", b"ab 1"), datatype="INT8", shape=4), np.int8([97, 98, 32, 49]))
    assert_same(read(server, ("x.raw", b"1234"), datatype="UINT8"), np.uint8([49, 50, 51, 52]))
    assert_refused(send(server, ("x.bin", X.tobytes())), "data", "data.datatype")
    short = send(server, ("x.bin", bytes(20)), datatype="FP32", shape="2,3")
    assert_refused(short, "data", "x.bin", "20 bytes", "24")
    either = send(server, ("x", b"1.5,2.5\n"), datatype="FP32", shape=2)
    assert_refused(either, "data", ".txt or .bin")


@pytest.mark.parametrize(
    ("contents", "word"),
    [
        (pickle.dumps(X, 2), "pickle"),
        (pickle.dumps(X, 5), "pickle"),
        (gzip.compress(saved(np.save, X), mtime=0), "gunzip"),
        (bz2.compress(X.tobytes()), "bzip2"),
        (lzma.compress(X.tobytes()), "xz"),
        ("1\r\n2\r\n".encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_never_pass_for_raw_bytes(server, contents, word):
    for properties in {}, {"datatype": "UINT8"}:
        assert_refused(send(server, ("x.dat", contents), **properties), "data", "x.dat", word)
    stated = read(server, ("x.dat", contents), datatype="UINT8", format="raw")
    assert stated.tobytes() == contents


def test_a_pytorch_file_is_named(server):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("x/data.pkl", pickle.dumps(None))
    for reply in send(server, ("x.bin", file.getvalue())), send_archive(server, file.getvalue()):
        assert_refused(reply, "data", "PyTorch", "np.save")


def test_pb(server):
    whole = bytes.fromhex("0802 0803 1001 4201 78 4a18") + X.tobytes()  # as onnx 1.24.0 saves it
    for name in "x.pb", "x.bin", "x":
        assert_same(read(server, (name, whole)), X)
    for size in range(len(whole)):
        assert_refused(send(server, ("x.pb", whole[:size]), datatype="FP32"), "data", "x.pb")


def polygraphy_outputs(*runners):
    """As Polygraphy 0.53 saves them."""

    def lazy(x):
        array = {
            "array": base64.b64encode(saved(np.save, x)).decode(),
            "polygraphy_class": "ndarray",
        }
        return {"values": array, "polygraphy_class": "LazyArray"}

    results = [
        ["r", [{"outputs": {name: lazy(x) for name, x in outputs.items()}, "runner_name": "r"}]]
        for outputs in runners
    ]
    return json.dumps({"lst": results, "polygraphy_class": "RunResults"}, indent=4)


def test_polygraphy(server, tmp_path):
    assert_same(read(server, ("o.json", polygraphy_outputs({"y": X}))), X)
    assert_refused(
        send_archive(server, polygraphy_outputs({"data": X}, {"data": X})), "data", "2 runners"
    )
    (tmp_path / "o.json").write_text(polygraphy_outputs({"X": X, "Y": -X}))
    assert cli("compare", "onnx.Neg", str(tmp_path / "o.json")).returncode == 0


def test_narrow_datatypes(server):
    """The bytes are those of ml_dtypes 0.7.0."""
    header = "{'descr': '<V1', 'fortran_order': False, 'shape': (3,), }"
    for datatype, codes in ("INT4", b"\x01\x0f\x02"), ("float8_e4m3fn", b"\x38\xb8\x40"):
        for file in ("x.npy", npy(header, codes)), ("x.bin", codes), ("x.txt", "1 -1 2"):
            reply = send(server, file, "application/json", datatype=datatype)
            assert reply.json()["outputs"][0]["data"] == [1, -1, 2]
            assert read(server, file, datatype=datatype).tobytes() == codes
    assert_refused(send(server, ("x.npy", npy(header, codes))), "data", "data.datatype")
    packed = ("x.bin", b"\xf1\x02")
    assert read(server, packed, datatype="INT4", shape=3).tobytes() == b"\x01\x0f\x02"
    assert_refused(send(server, packed, datatype="INT4"), "data", "packed")
    for datatype, value in (
        ("INT4", "8"),
        ("FP8E4M3FN", "465"),
        ("FP8E4M3FN", "inf"),
        ("FP4E2M1", "nan"),
    ):
        assert_refused(send(server, ("x.txt", value), datatype=datatype), "data", "cannot hold")
    assert_refused(send(server, ("x.txt", "1"), datatype="INT2"), "datatype", "opset 25")


def test_rtol_and_atol_are_words(server):
    parts = {"op": "onnx.Neg", "X": "100", "output": "-101"}
    for words, matches in [
        ({"rtol": 0.02}, True),
        ({"atol": 0.5}, False),
        ({"rtol": 0.006, "atol": 0.5}, True),
    ]:
        assert post_form(server, parts | words, verb="compare").json()["match"] == matches


def test_a_models_tensor_may_be_named_atol(server):
    def compare(names, words):
        model = ("m.onnx", chain_model("Neg", names))
        return post_form(server, {"model": model} | words, verb="compare").json()["match"]

    assert compare(["x", "y"], {"x": "100", "y": "-101", "atol": 2})
    assert not compare(["x", "y"], {"x": "100", "y": "-101", "atol": 0.5})
    assert compare(["atol", "y"], {"atol": "100", "y": "-100"})


def test_blocks_are_refused_where_an_operator_has_no_use_for_them(server):
    words = {"scale": "1,2", "zero_point": 0, "axis": 0, "block_size": 2}
    parts = {"op": "tflite.DEQUANTIZE", "input": np.int8([1, 2, 3, 4])}
    reply = post_form(server, parts | {f"input.{key}": value for key, value in words.items()})
    assert_refused(reply, "quantization", "in blocks")
