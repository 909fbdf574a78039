"""Saves the smaller of onnxruntime_graphs.py, and a digest of what each build gives for them.

tests/e2e/test_runtimes.py replays them without onnxruntime. Run this in the `models` environment,
on a processor with AVX-512 and VNNI.
"""

import hashlib
import json
import re
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "e2e"), str(TESTS / "frameworks")]

import onnxruntime_graphs  # noqa: E402
from runners import onnxruntime_builds as builds  # noqa: E402

FOLDER = TESTS / "models" / "onnxruntime"
LARGEST = 8000


def record(name):
    model, inputs = onnxruntime_graphs.build(name)
    content = model.SerializeToString()
    if len(content) > LARGEST or name.startswith("weights_alone"):
        return {}
    file = re.sub(r"\W+", "-", name).strip("-").lower() + ".onnx"
    (FOLDER / file).write_bytes(content)
    digests = {}
    for arithmetic in builds.SOURCES:
        # Adding 0 makes both zeros one.
        values = b"".join((y + 0).tobytes() for y in builds.run(arithmetic, content, inputs))
        digests[arithmetic] = hashlib.sha256(values).hexdigest()[:16]
    return {file: digests}


if __name__ == "__main__":
    assert builds.HAS_VNNI
    FOLDER.mkdir(exist_ok=True)
    results = {k: v for name in onnxruntime_graphs.GRAPHS for k, v in record(name).items()}
    recorded = {"sources": builds.SOURCES, "results": results}
    (FOLDER / "results.json").write_text(json.dumps(recorded, indent=1) + "\n")
