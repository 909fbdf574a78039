"""Strings and complex numbers in .pb files, which the onnx package writes and reads."""

import numpy as np
import onnx
import pytest
from harness import cli
from onnx import TensorProto, helper, numpy_helper

MESSAGES = {
    "strings": numpy_helper.from_array(np.array([["one", ""], ["größe", "\0"]], object)),
    "raw complex": numpy_helper.from_array(np.complex64([[1 + 2j, -0.5j]])),
    "listed complex": helper.make_tensor("x", TensorProto.COMPLEX64, [2], [1 + 2j, -0.5j]),
}


def flatten(message, folder):
    onnx.save_tensor(message, folder / "x.pb")
    return cli("run", "tflite.RESHAPE", "x.pb", "new_shape=-1", "-o", "y.pb", cwd=folder)


@pytest.mark.parametrize("name", MESSAGES)
def test_there_and_back(name, tmp_path):
    assert flatten(MESSAGES[name], tmp_path).returncode == 0
    got = numpy_helper.to_array(onnx.load_tensor(tmp_path / "y.pb"))
    np.testing.assert_array_equal(got, numpy_helper.to_array(MESSAGES[name]).ravel(), strict=True)


def test_strings_are_never_raw(tmp_path):
    raw = TensorProto(data_type=TensorProto.STRING, dims=[1], raw_data=b"12345678")
    done = flatten(raw, tmp_path)
    assert done.returncode != 0 and "do not fill BYTES" in done.stderr
