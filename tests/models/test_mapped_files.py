"""Models whose files are large enough to be mapped, against NumPy."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import Server, cli
from onnx_text import parse

WIDTH = 601  # A matrix is above 1 MiB, and the second one starts within a page.
X = np.arange(WIDTH, dtype=np.float32) % 7
REQUEST = {"model": "m", "inputs": [{"data": X.tolist()}]}


def save_model(folder, seed):
    """Gives the output for X, which FP32 holds exactly."""
    a, b = np.random.default_rng(seed).integers(-2, 3, (2, WIDTH, WIDTH)).astype(np.float32)
    model = parse(
        f"g (float[{WIDTH}] x) => (float[{WIDTH}] y) {{ t = MatMul(x, a) y = MatMul(t, b) }}"
    )
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, (a, b), "ab"))
    (folder / "m").mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "m.onnx", save_as_external_data=True, location="m/weights")
    return (X @ a @ b).tolist()


def answer(server):
    return server.post("/api/v1/run", REQUEST).json()["outputs"][0]["data"]


def test_the_command_line_needs_no_memory_for_the_unpacked_weights(tmp_path):
    expected = save_model(tmp_path, 1)
    np.save(tmp_path / "x.npy", X)
    words = ["run", tmp_path / "m.onnx", f"x={tmp_path / 'x.npy'}", "--json"]
    done = cli(*words, "--max-request-memory", "5M")  # The weights take 2.8 MiB, each time.
    assert json.loads(done.stdout)["outputs"][0]["data"] == expected


@pytest.mark.parametrize("flags", [[], ["--map-models"]])
def test_a_server_maps_only_if_it_is_told_to(tmp_path, flags):
    expected = save_model(tmp_path, 2)
    with Server("--models", tmp_path, "--allow-model-control", *flags) as server:
        maps = Path(f"/proc/{server.process.pid}/maps")
        assert answer(server) == answer(server) == expected
        assert ("m/weights" in maps.read_text()) == bool(flags)
        assert server.post("/v2/repository/models/m/unload", {}).status == 200
        assert "m/weights" not in maps.read_text()


def test_a_model_that_was_read_outlasts_its_file(tmp_path):
    expected = save_model(tmp_path, 3)
    with Server("--models", tmp_path) as server:
        (tmp_path / "m" / "weights").write_bytes(b"")
        assert answer(server) == expected
