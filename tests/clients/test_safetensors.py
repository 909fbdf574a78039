"""Files that Hugging Face's own library writes and reads."""

import numpy as np
import pytest
from harness import cli
from safetensors.numpy import load_file, save_file


@pytest.mark.parametrize(
    "dtype", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
)
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 5)])
def test_round_trip(tmp_path, dtype, shape):
    a = np.arange(np.prod(shape, dtype=int), dtype=dtype).reshape(shape)
    save_file({"data": a}, tmp_path / "in.safetensors", {"by": "a test"})
    done = cli("run", "onnx.Transpose", "in.safetensors", "-o", "out.safetensors", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(
        load_file(tmp_path / "out.safetensors")["transposed"], a.T, strict=True
    )


def test_several_outputs(tmp_path):
    x = np.float32([1, 2, 3, 4, 5])
    save_file({"split": np.int64([2, 0, 3]), "input": x}, tmp_path / "in.safetensors")
    done = cli("run", "onnx.Split", "in.safetensors", "-o", "out.safetensors", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    got = {name: t.tolist() for name, t in load_file(tmp_path / "out.safetensors").items()}
    assert got == {"outputs_0": [1, 2], "outputs_1": [], "outputs_2": [3, 4, 5]}
