"""Records a few invocations of each model, by an interpreter at its default settings.

Usage: invoke_default.py MODULE RESOLVER FOLDER MODEL...

NAME.in.npz gets the inputs by position and NAME.npz the outputs, with the steps along axis 0. A
model that is refused gets neither. It imports little, since it also runs under emulation.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
from interpret import STEPS, draw


def record(api, resolver, model, stem):
    interpreter = api.Interpreter(
        str(model), experimental_op_resolver_type=api.OpResolverType[resolver]
    )
    interpreter.allocate_tensors()
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    rng = np.random.default_rng(1)
    arrays = [draw(rng, details) for details in inputs]
    steps = []
    for step in range(STEPS):
        for details, array in zip(inputs, arrays, strict=True):
            interpreter.set_tensor(details["index"], array[step])
        interpreter.invoke()
        steps.append([interpreter.get_tensor(details["index"]) for details in outputs])
    np.savez(f"{stem}.in.npz", *arrays)
    np.savez(f"{stem}.npz", *map(np.stack, zip(*steps, strict=True)))


def main(module, resolver, folder, *models):
    for model in map(Path, models):
        try:
            record(importlib.import_module(module), resolver, model, Path(folder, model.stem))
        except (RuntimeError, ValueError) as error:
            print(f"{model.name} is refused: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
