"""A seed that opserve refuses would keep the model fuzzer from all that lies behind the refusal."""

import json
import runpy

import pytest
from harness import ROOT, cli


@pytest.mark.parametrize("file", ["models", "tflite_models"])
def test_every_node_of_each_model_seed_can_run(tmp_path, file):
    seeds = runpy.run_path(str(ROOT / "tests" / "fuzz" / "seeds" / f"{file}.py"))["seeds_model"]
    for number, seed in enumerate(seeds()):
        (tmp_path / "m.onnx").write_bytes(seed)  # the bytes tell the format
        done = cli("inspect", tmp_path / "m.onnx")
        assert done.returncode == 0, (number, done.stderr)
        listing = json.loads(done.stdout)
        assert listing["unsupported"] == [] or listing["format"] == "circle", number
