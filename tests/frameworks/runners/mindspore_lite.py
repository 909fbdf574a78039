"""MindSpore Lite's CPU kernels, from the only release that its makers put on PyPI."""

import ctypes
import fcntl
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from tensors import DTYPES, datatype_of, to_array

from . import Answer, mindspore_lite_model

DIALECT = "mindspore"
ARITHMETICS = ["reference"]
VERSION = "2.0.0"
PACKAGE = Path(sys.prefix) / f"lite-{VERSION}" / "mindspore_lite"
DTYPES_BY_ID = {number: DTYPES[name] for name, number in mindspore_lite_model.TYPE_IDS.items()}
AS_ACTIVATION = {
    "mindspore.LeakyRelu": ("LEAKY_RELU", "negative_slope"),
    "mindspore.Elu": ("ELU", "alpha"),
}
Receiver = ctypes.CFUNCTYPE(
    None, ctypes.c_int, ctypes.POINTER(ctypes.c_int64), *[ctypes.c_size_t] * 3
)


def install():
    """The wheel is tagged for Python 3.7, but only its native libraries and headers are used."""
    tags = ["--python-version=3.7", "--platform=manylinux1_x86_64", "--only-binary=:all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", *tags]
    subprocess.run([*pip, "--target", PACKAGE.parent, f"mindspore-lite=={VERSION}"], check=True)


def load_bridge():
    source = Path(__file__).with_name("mindspore_lite_bridge.cc")
    bridge, libraries = PACKAGE / "bridge.so", PACKAGE / "lib"
    with open(Path(sys.prefix) / "lite.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not PACKAGE.exists():
            install()
        if not bridge.exists() or bridge.stat().st_mtime < source.stat().st_mtime:
            compiler = ["c++", "-std=c++17", "-shared", "-fPIC", "-D_GLIBCXX_USE_CXX11_ABI=0"]
            # Unlike RUNPATH, the older RPATH also serves the library's own dependencies.
            link = [f"-L{libraries}", "-lmindspore-extendrt_python"]
            link += [f"-Wl,--disable-new-dtags,-rpath,{libraries}"]
            subprocess.run([*compiler, f"-I{PACKAGE}", source, "-o", bridge, *link], check=True)
    os.environ["GLOG_v"] = "3"  # noqa: SIM112 (MindSpore spells it so)
    # Lite is linked with -ffast-math, so loading it makes the whole process flush subnormals.
    libm, float_mode = ctypes.CDLL("libm.so.6"), ctypes.create_string_buffer(64)
    libm.fegetenv(float_mode)
    run_model = ctypes.CDLL(str(bridge)).run_model
    libm.fesetenv(float_mode)
    run_model.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_void_p, Receiver]
    run_model.restype = ctypes.c_bool
    return run_model


run_model = load_bridge()


def datatypes_of(op):
    if op == "mindspore.PReLU":  # Lite's is PReLUFusion.
        return []
    is_quantized = op in ("mindspore.AddFusion", "mindspore.LeakyRelu", "mindspore.Activation")
    return ["FP32", "INT32", "BOOL", *["INT8"] * is_quantized]


def speaks_for(case):
    return case["op"] != "mindspore.PReLU"


def as_lite_has_it(case):
    """Lite loads LeakyRelu and Elu only as an Activation."""
    if case["op"] not in AS_ACTIVATION:
        return case
    activation, alpha = AS_ACTIVATION[case["op"]]
    attributes = {"activation_type": activation, "alpha": case.get("attributes", {}).get(alpha, 0)}
    return case | {"op": "mindspore.Activation", "attributes": attributes}


def run(case):
    if datatype_of(case["inputs"][0]) == "FP16":
        raise TypeError("on x86-64, Lite has no FP16 kernels and answers in FP32")
    outputs = []

    def receive(datatype, shape, rank, data, size):
        values = np.frombuffer(ctypes.string_at(data, size), DTYPES_BY_ID[datatype])
        outputs.append(values.reshape(shape[:rank]))

    model = mindspore_lite_model.build(as_lite_has_it(case))
    inputs = [to_array(tensor).tobytes() for tensor in case["inputs"] if tensor]
    pointers = (ctypes.c_char_p * len(inputs))(*inputs)
    if not run_model(model, len(model), pointers, Receiver(receive)):
        raise RuntimeError("Lite failed")
    return Answer(outputs, f"MindSpore Lite {VERSION}, x86-64 AVX")
