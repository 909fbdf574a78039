import json
import subprocess
import sys
from importlib.metadata import version

import flatbuffers
import numpy as np
from footprint import memory_row
from kernels import opserve_kernel, tensor
from measure import ROOT, Row, alternate, race, timed, wanted
from tensorflow.lite.python import interpreter as api
from tensorflow.lite.python import schema_py_generated as schema

TITLE = "Quantized models"
METHOD = (
    "One thread runs a loaded model, and its output has the bits of TFLite's reference kernels. "
    "The first two models are TFLite Micro's, read from `../shared/models` if that is there."
)
ENVIRONMENT = "tflite"
TFLITE = f"TFLite {version('tensorflow-cpu')}"
MODELS = {"MobileNetV2": "mobilenet_v2_quantized_1x3x224x224", "Person detection": "person_detect"}
COLD_START = """
import sys, numpy as np, tensorflow as tf
kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
model = tf.lite.Interpreter(sys.argv[1], experimental_op_resolver_type=kernels)
model.allocate_tensors()
model.set_tensor(0, np.load(sys.argv[2]))
model.invoke()
print(model.get_tensor(model.get_output_details()[0]["index"]).ravel().tolist())
"""


def mended(path):
    """TensorFlow Lite refuses a bias whose quantization names its filter's axis."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    for t in model.subgraphs[0].tensors:
        if t.quantization and len(t.shape) == 1:
            t.quantization.quantizedDimension = 0
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def model_rows(name, path):
    peers = {}
    for label, kernels in {"XNNPACK": "BUILTIN", "reference": "BUILTIN_REF"}.items():
        resolver = api.OpResolverType[kernels]
        peer = peers[label] = api.Interpreter(
            model_content=mended(path), experimental_op_resolver_type=resolver, num_threads=1
        )
        peer.allocate_tensors()
        [details] = peer.get_input_details()
        x = np.fromfile(path.with_suffix(".input0.bin"), details["dtype"]).reshape(details["shape"])
        peer.set_tensor(details["index"], x)
        peer.invoke()
    expected = peer.get_tensor(peer.get_output_details()[0]["index"])
    case = {"inputs": [tensor(x)]}
    with opserve_kernel(case, model=path) as (ours, output):
        assert output == expected.tobytes(), name
        for label, peer in peers.items():
            target = 0.8 if label == "XNNPACK" else None
            yield race(
                name, ours, timed(peer.invoke), f"{TFLITE} {label}", unit="ms", target=target
            )
    if name == "MobileNetV2":
        yield memory_row(name, path, case)


def cold_start_row(name):
    files = [ROOT / "examples/models/tiny.tflite", ROOT / "examples/image.npy"]
    commands = [[ROOT / "build/opserve", "run", *files], [sys.executable, "-c", COLD_START, *files]]
    calls = [lambda c=c: subprocess.check_output(c, stderr=subprocess.DEVNULL) for c in commands]
    assert json.loads(calls[0]())["outputs"][0]["data"] == json.loads(calls[1]())
    ours, peer = ([t * 1e3 for t in side] for side in alternate(*map(timed, calls), rounds=3))
    peer_name = f"Python with TensorFlow {version('tensorflow-cpu')}"
    return Row(name, "ms", ours, peer_name, peer, target=100, lower_is_better=True)


def rows():
    for name, stem in MODELS.items():
        path = ROOT.parent / "shared" / "models" / f"{stem}.tflite"
        if wanted(name) and path.exists():
            yield from model_rows(name, path)
    if wanted(name := "From a cold command line to one answer"):
        yield cold_start_row(name)
