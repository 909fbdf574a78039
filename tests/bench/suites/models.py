import json
import subprocess
import sys
from importlib.metadata import version

import flatbuffers
import numpy as np
import onnxruntime
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema
from kernels import opserve_kernel, tensor
from measure import ROOT, USES_CPU_TIME, Row, alternate, race, timed, wanted
from model_files import ONNX_MODELS, TFLITE_MODELS, UNSTABLE_MODELS, case_for, tflite_model

TITLE = "Whole models"
METHOD = (
    "One thread runs a loaded model. onnxruntime has all its graph optimizations on, and LiteRT "
    "its default delegate. opserve gives the bits that the file's nodes give one by one, and for "
    "TFLite models those of the reference kernels."
)
ENVIRONMENT = "kernel-peers"
LITERT = f"LiteRT {version('ai-edge-litert')}"
TARGETS = {
    "MiniLM": 1,
    "ResNet-18": 1,
    "PP-OCR recognizer": 0.8,
    "MiniLM, quantized": 0.8,
    "INT8 MobileNetV2": 1.1,
}
THREADED = ["MiniLM", "ResNet-18", "INT8 MobileNetV2"]
SLOW = ["Piper", "Kokoro"]
COLD_START = """
import sys, numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
model = Interpreter(sys.argv[1], experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
model.allocate_tensors()
model.set_tensor(0, np.load(sys.argv[2]))
model.invoke()
print(model.get_tensor(model.get_output_details()[0]["index"]).ravel().tolist())
"""


def raced(name, path, case, peer, peer_name, check):
    """`check` is given the bytes of opserve's first output."""
    with opserve_kernel(case, model=path) as (ours, output):
        check(output)
        row = {"unit": "ms", "rounds": 5 if name in SLOW else 25}
        yield race(name, ours, timed(peer), peer_name, target=TARGETS.get(name, 0.5), **row)
        if name not in THREADED or USES_CPU_TIME:
            return
        with opserve_kernel(case, 2, path) as (two, same):
            assert same == output, name
            yield race(f"{name}, on two threads", two, ours, "one thread", target=1.7, **row)


def onnx_rows(name, path, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options)
    expected = session.run(None, inputs)[0].ravel()

    def check(output):
        got = np.frombuffer(output, expected.dtype)
        assert got.shape == expected.shape, name
        if name not in UNSTABLE_MODELS:
            np.testing.assert_allclose(got, expected, 0, 1e-3 * abs(expected).max(), err_msg=name)

    peer_name = f"onnxruntime {onnxruntime.__version__}"
    yield from raced(
        name, path, case_for(inputs), lambda: session.run(None, inputs), peer_name, check
    )


def mended(path):
    """LiteRT refuses a bias whose quantization names its filter's axis."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    for t in model.subgraphs[0].tensors:
        if t.quantization and len(t.shape) == 1:
            t.quantization.quantizedDimension = 0
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def invoked(path, x, kernels):
    interpreter = litert.Interpreter(
        model_content=mended(path),
        experimental_op_resolver_type=litert.OpResolverType[kernels],
        num_threads=1,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return interpreter


def tflite_rows(name, path, x):
    reference = invoked(path, x, "BUILTIN_REF")
    expected = reference.get_tensor(reference.get_output_details()[0]["index"])

    case = {"inputs": [tensor(x)]}
    with opserve_kernel(case | {"arithmetic": "litert"}, model=path) as (_, output):
        assert output == expected.tobytes(), name

    def check(output):
        """The default arithmetic is TensorFlow Lite's, whose dense layers round otherwise."""
        np.testing.assert_allclose(np.frombuffer(output, np.int8), 1.0 * expected.ravel(), 0, 1)

    peer = invoked(path, x, "AUTO")
    yield from raced(name, path, case, peer.invoke, LITERT, check)


def cold_start_row(name):
    files = [ROOT / "examples/models/tiny.tflite", ROOT / "examples/image.npy"]
    commands = [[ROOT / "build/opserve", "run", *files], [sys.executable, "-c", COLD_START, *files]]
    calls = [lambda c=c: subprocess.check_output(c, stderr=subprocess.DEVNULL) for c in commands]
    assert json.loads(calls[0]())["outputs"][0]["data"] == json.loads(calls[1]())
    ours, peer = ([t * 1e3 for t in side] for side in alternate(*map(timed, calls), rounds=5))
    return Row(name, "ms", ours, f"Python with {LITERT}", peer, lower_is_better=True)


def rows():
    for name in TFLITE_MODELS:
        if wanted(name) and (found := tflite_model(name)):
            yield from tflite_rows(name, *found)
    for name, fetch in ONNX_MODELS.items():
        if wanted(name):
            yield from onnx_rows(name, *fetch())
    if not USES_CPU_TIME and wanted(name := "From a cold command line to one answer"):
        yield cold_start_row(name)
