"""Runs an .onnx model on onnxruntime's CPU provider, for opserve's --runner."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-not-found]
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
DECLINED = 77


def run(model: Path, inputs: Arrays, optimizes: bool = True) -> Arrays:
    options = onnxruntime.SessionOptions()
    if not optimizes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors have no base of their own
        raise NotImplementedError(error) from None
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "inputs", "outputs":
        parser.add_argument(name, type=Path)
    parser.add_argument("--no-optimizer", action="store_true", help="run each node as it is")
    given = parser.parse_args()
    try:
        outputs: dict[str, Any] = run(
            given.model, dict(np.load(given.inputs)), not given.no_optimizer
        )
    except NotImplementedError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(DECLINED)
    np.savez(given.outputs, **outputs)


if __name__ == "__main__":
    main()
