#!/usr/bin/env -S bash -c 'exec "$("$(dirname "$0")/../support/venv" tflite)/bin/python" "$0" "$@"'
"""Writes examples/: a tiny model, an input, and its tensors as TensorFlow Lite computes them."""

from pathlib import Path

import numpy as np
from flat_models import tiny
from tensorflow.lite.python import interpreter as api
from tensorflow.lite.python import schema_py_generated as schema

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

model = tiny(schema).finish()
image = np.random.default_rng(1).integers(-100, 100, (1, 6, 6, 2), np.int8)
(EXAMPLES / "models" / "tiny.tflite").write_bytes(model)
np.save(EXAMPLES / "image.npy", image)
for name, kernels in {
    "reference": "BUILTIN_REF",
    "device": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
}.items():
    interpreter = api.Interpreter(
        model_content=model,
        experimental_op_resolver_type=api.OpResolverType[kernels],
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, image)
    interpreter.invoke()
    tensors = {
        t["name"]: interpreter.get_tensor(t["index"])
        for t in interpreter.get_tensor_details()
        if t["name"] in ("conv", "leaky", "sum", "pool", "scores")
    }
    np.savez(EXAMPLES / f"{name}.npz", **tensors)
