"""Strings and complex numbers through the clients. Expected values are NumPy's."""

import numpy as np
import pytest
import safetensors.numpy
import tritonclient.http as triton
from harness import cli
from numpy.testing import assert_array_equal
from opserve import Client

WORDS = np.array([[b"one", b""], ["größe".encode(), b"a,b"]], object)
NUMBERS = np.complex64([[1 + 2j, -0.5j], [np.inf, 7 - 7j]])


def test_own_client(server):
    with Client(server.url) as client:
        for given, wanted in [
            (WORDS, WORDS),
            (np.array(["größe", "a"]), np.array(["größe".encode(), b"a"], object)),
            (np.array([b"\xff\0"], object),) * 2,
            (NUMBERS, NUMBERS),
        ]:
            got = client.run("tflite.RESHAPE", input=given, new_shape=[-1])
            assert_array_equal(got, wanted.ravel(), strict=True)


@pytest.mark.parametrize("binary", [True, False])
def test_tritonclient(server, binary):
    given = triton.InferInput("input", [2, 2], "BYTES").set_data_from_numpy(WORDS, binary)
    wanted = triton.InferRequestedOutput("output", binary_data=binary)
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        reply = client.infer(
            "tflite.RESHAPE", [given], outputs=[wanted], parameters={"new_shape": "-1"}
        )
    got = [s if binary else s.encode() for s in reply.as_numpy("output")]
    assert got == WORDS.ravel().tolist()


def test_complex_in_safetensors(tmp_path):
    safetensors.numpy.save_file({"input": NUMBERS}, tmp_path / "x.safetensors")
    arguments = ["tflite.RESHAPE", "new_shape=-1", "x.safetensors", "-o", "y.safetensors"]
    assert cli("run", *arguments, cwd=tmp_path).returncode == 0
    got = safetensors.numpy.load_file(tmp_path / "y.safetensors")["output"]
    assert_array_equal(got, NUMBERS.ravel(), strict=True)
