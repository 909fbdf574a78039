"""Published and converted models against TensorFlow Lite's own results, node by node.

The models are other people's, so they are read from ../shared/models if that is there.
"""

import hashlib
import json

import numpy as np
import pytest
from harness import ROOT, cli

FOLDER = ROOT.parent / "shared" / "models"
NAMES = sorted(path.name.partition(".")[0] for path in FOLDER.glob("*.golden.json"))
ISAS = [
    isa
    for isa in ("scalar", "avx2", "avx512", "avx512vnni", "neon", "neondot")
    if not cli("ops", "--isa", isa).returncode
]


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("name", NAMES)
def test_every_node(name, isa, tmp_path):
    golden = json.loads((FOLDER / f"{name}.golden.json").read_text())
    inputs = [f"{given['name']}={FOLDER / given['file']}" for given in golden["inputs"]]
    command = ["run", "--isa", isa, FOLDER / f"{name}.tflite", *inputs]
    done = cli(*command, "outputs=*", "-o", tmp_path / "all.npz")
    assert done.returncode == 0, done.stderr
    tensors = np.load(tmp_path / "all.npz")
    for node in golden["nodes"]:
        values = tensors[node["tensor"]]
        assert list(values.shape) == node["shape"], node
        if "sha256" in node:
            assert hashlib.sha256(values.tobytes()).hexdigest() == node["sha256"], node

    # This run shares buffers between tensors, which the one above could not.
    for got, wanted in zip(
        json.loads(cli(*command).stdout)["outputs"], golden["outputs"], strict=True
    ):
        values = tensors[wanted["name"]].ravel()
        assert np.array_equal(np.array(got["data"], values.dtype), values)
        if "data" in wanted:
            room = 1e-5 if "fp32" in name else 0
            np.testing.assert_allclose(values, np.array(wanted["data"], values.dtype), room, room)
