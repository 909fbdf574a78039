"""The keywords that a newcomer tries first."""

import numpy as np
import opserve
import pytest


@pytest.fixture(scope="module")
def client(server):
    return opserve.Client(server.url)


@pytest.mark.parametrize("dtype", ["u8", np.uint8, np.dtype("uint8")])
def test_quantization_and_datatypes_are_keywords(client, dtype):
    y = client.run("tflite.QUANTIZE", [1.0, 2.0], output_dtype=dtype, scale=0.5, zero_point=3)
    assert y.dtype == np.uint8 and y.tolist() == [5, 7]


def test_tolerances_are_keywords(client):
    x, y = np.float32([1]), np.float32([-1.01])
    assert client.compare("onnx.Neg", x=x, outputs=y, rtol=0.02)["match"]
    assert not client.compare("onnx.Neg", x=x, outputs=y, atol=0.005)["match"]
    with pytest.raises(opserve.OpserveError, match="write atol=0.001 or rtol=0.001"):
        client.compare("onnx.Neg", x, outputs=y, tolerance=1e-3)


def test_keywords_name_inputs_in_any_letter_case_and_order(client):
    one, five = np.float32([1]), np.float32([5])
    assert client.run("onnx.Sub", b=one, a=five).tolist() == [4]
    assert client.run("onnx.Sub", five, b=one).tolist() == [4]
    with pytest.raises(opserve.OpserveError, match="there is no operator"):
        client.run("onnx.Subb", b=one, a=five)
