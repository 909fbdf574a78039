import sys

import numpy as np
import onnxruntime
from footprint import memory_row
from kernels import opserve_kernel, tensor
from measure import ROOT, race, timed, wanted

TITLE = "FP32 models"
METHOD = (
    "One thread runs a loaded model, and the outputs agree within 1e-4. onnxruntime has all its "
    "graph optimizations on; opserve computes every tensor of the file as it stands."
)
ENVIRONMENT = "models"

sys.path.append(str(ROOT / "tests" / "models"))


def model_rows(name, path, inputs, reports_memory):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    expected = session.run(None, inputs)[0]
    case = {"inputs": [tensor(x, name=key) for key, x in inputs.items()]}
    with opserve_kernel(case, model=path) as (ours, output):
        np.testing.assert_allclose(np.frombuffer(output, np.float32), expected.ravel(), 0, 1e-4)
        peer = timed(lambda: session.run(None, inputs))
        yield race(
            name, ours, peer, f"onnxruntime {onnxruntime.__version__}", unit="ms", target=0.6
        )
    if reports_memory:
        yield memory_row(name, path, case)


def rows():
    import real_models

    for length in (16, 128):
        if wanted(name := f"MiniLM-L6, {length} tokens"):
            yield from model_rows(name, *real_models.minilm(1, length), length == 128)
    if wanted(name := "ResNet-18"):
        yield from model_rows(name, *real_models.resnet18(), True)
