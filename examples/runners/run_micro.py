"""Runs a .tflite model on TFLite Micro, for opserve's --runner. It needs `tflite-micro`."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tflite_micro.python.tflite_micro import runtime  # type: ignore[import-not-found]
from tflite_micro.tensorflow.lite.micro.python import (  # type: ignore[import-not-found]
    schema_py_generated as schema,
)

Arrays = dict[str, NDArray[Any]]
DECLINED = 77
ARENA_BYTES = 128 << 20


def run(model: Path, inputs: Arrays, arena_bytes: int = ARENA_BYTES) -> Arrays:
    content = model.read_bytes()
    try:
        interpreter = runtime.Interpreter.from_bytes(content, arena_size=arena_bytes)
    except RuntimeError as error:
        raise NotImplementedError(error) from None
    # Micro knows tensors by position alone, and the inputs come in the model's order.
    for position, array in enumerate(inputs.values()):
        interpreter.set_input(array, position)
    interpreter.invoke()
    graph = schema.Model.GetRootAs(content).Subgraphs(0)
    outputs = {}
    for position in range(graph.OutputsLength()):
        name = graph.Tensors(graph.Outputs(position)).Name()
        outputs[name.decode() if name else f"arr_{position}"] = interpreter.get_output(position)
    return outputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "inputs", "outputs":
        parser.add_argument(name, type=Path)
    parser.add_argument("--arena-bytes", type=int, default=ARENA_BYTES)
    given = parser.parse_args()
    try:
        outputs: dict[str, Any] = run(given.model, dict(np.load(given.inputs)), given.arena_bytes)
    except NotImplementedError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(DECLINED)
    np.savez(given.outputs, **outputs)


if __name__ == "__main__":
    main()
