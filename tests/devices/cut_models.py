"""Cuts models in every way, and holds each part against the whole model on the real runtime.

"$(tests/support/venv devices)/bin/python" tests/devices/cut_models.py MODEL... [--count N]
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import conftest  # noqa: F401
import numpy as np
import onnx
import onnxruntime
import run_litert
import run_onnxruntime
from harness import cli

onnxruntime.set_default_logger_severity(4)


class Inapplicable(Exception):
    """The runtime does not load the model itself, or the nodes give nothing but a handle."""


def run(path, inputs):
    if path.suffix == ".tflite":
        # A file may have no names, and opserve then knows its tensors by index.
        names = [tensor["name"] for tensor in inspect(path)["outputs"]]
        return dict(zip(names, run_litert.run(path, inputs, "builtin").values(), strict=True))
    onnx.checker.check_model(path, full_check=True)
    return run_onnxruntime.run(path, inputs, optimizes=False)


def inspect(path):
    return json.loads(cli("inspect", path, "--json").stdout)


def extract(model, path, *words):
    done = cli("extract", model, *words, "-o", path)
    if "write nothing" in done.stderr:
        raise Inapplicable
    assert done.returncode == 0, done.stderr
    return path


def assert_same(found, expected):
    assert found
    for name, array in found.items():
        np.testing.assert_array_equal(array, expected[name], name)


def cut(model, words, count, draw, folder):
    """Yields each way of cutting, with a function that tries it."""
    part, tensors = folder / f"part{model.suffix}", {}
    nodes = len(inspect(model)["nodes"])

    def expose():
        extract(model, part, *words, f"nodes=0-{nodes - 1}")
        inputs = dict(np.load(part.with_suffix(".inputs.npz")))
        try:
            own = run(model, inputs)
        except NotImplementedError:
            raise Inapplicable from None
        tensors.update(inputs | run(extract(model, part, *words, "outputs=*"), inputs))
        assert_same(own, tensors)

    def take(word):
        fed = [tensor["name"] for tensor in inspect(extract(model, part, *words, word))["inputs"]]
        assert_same(run(part, {name: tensors[name] for name in fed}), tensors)

    yield "exposed", "", expose
    for _ in range(count if tensors else 0):
        first, last = sorted(draw.randrange(nodes) for _ in range(2))
        yield "one node", first, lambda word=f"node={first}": take(word)
        yield "a range", (first, last), lambda word=f"nodes={first}-{last}": take(word)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="each may be followed by words, as x.shape=1,8")
    parser.add_argument("--count", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    totals, draw = Counter(), random.Random(given.seed)
    for text in given.models:
        model, *words = text.split()
        with tempfile.TemporaryDirectory() as folder:
            words.append(f"--seed={given.seed}")
            for kind, place, attempt in cut(Path(model), words, given.count, draw, Path(folder)):
                try:
                    attempt()
                    totals[kind, "right"] += 1
                except Inapplicable:
                    totals[kind, "inapplicable"] += 1
                except Exception as error:  # Each runtime has exception types of its own.
                    totals[kind, "wrong"] += 1
                    print(model, kind, place, " ".join(repr(error).split())[:400], flush=True)
    for (kind, outcome), count in sorted(totals.items()):
        print(kind, outcome, count)
    return any(outcome == "wrong" for _, outcome in totals)


if __name__ == "__main__":
    sys.exit(main())
