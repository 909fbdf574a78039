"""Runs a .tflite model on LiteRT, for opserve's --runner. It needs `ai-edge-litert`."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType  # type: ignore[import-not-found]
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
DECLINED = 77
KERNELS = {
    "reference": OpResolverType.BUILTIN_REF,
    "builtin": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "default": OpResolverType.BUILTIN,  # with the XNNPACK delegate
}


def run(model: Path, inputs: Arrays, kernels: str = "default") -> Arrays:
    try:
        interpreter = Interpreter(str(model), experimental_op_resolver_type=KERNELS[kernels])
        # The inputs come in the model's order, which serves even where a file has no names.
        fed = list(zip(interpreter.get_input_details(), inputs.values(), strict=True))
        for details, array in fed:
            if tuple(details["shape"]) != array.shape:
                interpreter.resize_tensor_input(details["index"], array.shape)
        interpreter.allocate_tensors()
    except (ValueError, RuntimeError) as error:
        raise NotImplementedError(error) from None
    for details, array in fed:
        if array.dtype.kind == "V":  # how a .npz file holds BF16
            array = array.view(details["dtype"])
        if array.size > 0:
            interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    outputs = {}
    for position, details in enumerate(interpreter.get_output_details()):
        is_empty = 0 in details["shape"]  # get_tensor refuses a tensor without bytes
        outputs[details["name"] or f"arr_{position}"] = (
            np.empty(details["shape"], details["dtype"])
            if is_empty
            else interpreter.get_tensor(details["index"])
        )
    return outputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "model", "inputs", "outputs":
        parser.add_argument(name, type=Path)
    parser.add_argument("--kernels", choices=KERNELS, default="default")
    given = parser.parse_args()
    try:
        outputs: dict[str, Any] = run(given.model, dict(np.load(given.inputs)), given.kernels)
    except NotImplementedError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(DECLINED)
    np.savez(given.outputs, **outputs)


if __name__ == "__main__":
    main()
