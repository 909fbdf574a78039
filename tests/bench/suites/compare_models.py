import http.client
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import servers
from faulty_kernels import NAMES
from measure import ROOT, Row, alternate, wanted
from suites.compare import contender

TITLE = "Compare of a model"
METHOD = (
    "INT8 MobileNetV2 is loaded in a server with one thread, and tensors go as bytes over "
    "loopback. Each figure is the time of a request over that of `run`. Each reply must name the "
    "runtime or the node."
)
ENVIRONMENT = "e2e"
MODEL = ROOT.parent / "shared" / "models" / "mobilenet_v2_quantized_1x3x224x224.tflite"
RUNTIME = "litert-optimized-arm64"


def command(verb, *words):
    return subprocess.check_output([ROOT / "build" / "opserve", verb, MODEL, *words])


def tensors_of(folder, *words):
    command("run", MODEL.with_suffix(".input0.bin"), *words, "-o", folder / "dump.npz")
    return dict(np.load(folder / "dump.npz"))


def framed(inputs, outputs):
    def stated(tensors):
        return [
            {"name": name, "datatype": NAMES[x.dtype], "shape": x.shape}
            | {"parameters": {"binary_data_size": x.nbytes}}
            for name, x in tensors.items()
        ]

    case = {"model": MODEL.stem, "inputs": stated(inputs), "outputs": stated(outputs)}
    text = json.dumps(case | {"parameters": {"binary_data_output": True}}).encode()
    text += b" " * (-len(text) % 64)
    values = [*inputs.values(), *outputs.values()]
    return text + b"".join(x.tobytes() for x in values), {servers.LENGTH: len(text)}


def requests(folder):
    """The request for `run`, and for each row its name, verb, request, answer and target."""
    described = json.loads(command("inspect"))
    [image] = described["inputs"]
    dtype = next(dtype for dtype, name in NAMES.items() if name == image["datatype"])
    x = np.fromfile(MODEL.with_suffix(".input0.bin"), dtype).reshape(image["shape"])
    inputs = {image["name"]: x}
    layers = [i for i, node in enumerate(described["nodes"]) if node["op"] == "tflite.CONV_2D"]
    last = tensors_of(folder, f"arithmetic={RUNTIME}")
    rows = [("A model's final output alone", "compare", framed(inputs, last), RUNTIME, 25)]
    for place, node in {"late": layers[len(layers) * 3 // 4], "early": layers[1]}.items():
        wrong = tensors_of(
            folder, "outputs=*", f'arithmetics={{"{node}": {{"rounding": "floor"}}}}'
        )
        label = f"Every tensor, and one {place} node wrong"
        rows.append((label, "compare", framed(inputs, wrong), f"at node {node} ", 10))
    rows.append(("`diff` over all runtimes", "diff", framed(inputs, {}), '"agreeing"', None))
    return framed(inputs, {}), rows


def rows():
    if not MODEL.exists():
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(MODEL, folder)
        plain, others = requests(folder)
        with servers.opserve("--models", folder, "--threads", "1") as server:
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
            run = contender(server, connection, "run", plain, b'"outputs"')
            for label, verb, request, expected, target in others:
                if not wanted(label):
                    continue
                ask = contender(server, connection, verb, request, expected.encode())
                ours, base = alternate(ask, run)
                ratios = [a / b for a, b in zip(ours, base, strict=True)]
                note = f"run takes {min(base) * 1e3:.2f} ms"
                row = {"target": target, "lower_is_better": True, "note": note}
                yield Row(label, "times `run`", ratios, **row)
