"""Default sessions of onnxruntime, on the processor that each of its arithmetics stands for.

An emulated Python imports this file too, and has only NumPy beside onnxruntime.
"""

import ctypes
import sys
from pathlib import Path

import numpy as np
import onnxruntime

from .emulation import ARM64, Emulated

VERSION = f"onnxruntime {onnxruntime.__version__}"
SOURCES = {
    "onnxruntime": f"{VERSION} with AVX-512 and VNNI",
    "onnxruntime-avx2": f"{VERSION} on an emulated Haswell",
    "onnxruntime-arm64": f"{VERSION} on an emulated Cortex-A76",
}
EMULATED = {
    "onnxruntime-avx2": Emulated(["qemu-x86_64", "-cpu", "Haswell,check=off", sys.executable]),
    "onnxruntime-arm64": Emulated(ARM64),
}
# qemu cannot emulate AVX-512, so elsewhere that arithmetic has only its recorded results.
HAS_VNNI = "avx512_vnni" in Path("/proc/cpuinfo").read_text()
ARITHMETICS = [name for name in SOURCES if name in EMULATED or HAS_VNNI]


def content(value):
    size = value.tensor_size_in_bytes()
    return ctypes.string_at(value.data_ptr(), size) if size else b""


def run_here(model, feeds):
    """NumPy lacks some datatypes, so a tensor is its element type and its bits."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A float sum can depend on how threads share a product.
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
    values = {name: wrap(bits, kind) for name, (kind, bits) in feeds.items()}
    results = session.run_with_ort_values(None, values)
    return [(value.element_type(), value.shape(), content(value)) for value in results]


def run(arithmetic, model, inputs):
    """The outputs of a model, which is a path or a file's bytes, as arrays."""
    from onnx import TensorProto, helper, numpy_helper

    model = model if isinstance(model, bytes) else str(model)
    feeds = {
        name: (
            helper.np_dtype_to_tensor_dtype(x.dtype),
            np.array(x, order="C").view(f"u{x.itemsize}"),
        )
        for name, x in inputs.items()
    }
    if arithmetic in EMULATED:
        results = EMULATED[arithmetic].apply(run_here, model, feeds)
    else:
        results = run_here(model, feeds)
    protos = (TensorProto(data_type=kind, dims=shape, raw_data=raw) for kind, shape, raw in results)
    return [numpy_helper.to_array(proto) for proto in protos]
