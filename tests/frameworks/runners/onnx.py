"""ONNX Runtime on the CPU, with graph optimizations off."""

import ctypes

import numpy as np
import onnxruntime
from onnx import helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from program import folded

from . import Answer, Model, onnx_model, onnx_reference

DIALECT = "onnx"
ARITHMETICS = ["reference"]
SOURCE = f"onnxruntime {onnxruntime.__version__}"
FIRST_UNKNOWN_OPSET = 29  # From this on, ONNX's evaluator stands in.
WITH_FEW_KERNELS = {"onehot", "swiglu"}  # It also stands in for the kernels that these lack.


# The plain run() has no BF16, so tensors cross as OrtValues.
def to_value(array):
    element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(array, element_type)


def from_value(value):
    size = value.tensor_size_in_bytes()
    data = ctypes.string_at(value.data_ptr(), size) if size else b""
    dtype = helper.tensor_dtype_to_np_dtype(value.element_type())
    return np.frombuffer(data, dtype).reshape(value.shape())


def run_with_strings(session, feeds):
    """OrtValues have none, and the plain run() takes and gives them as text."""
    decoded, encoded = np.frompyfunc(bytes.decode, 1, 1), np.frompyfunc(str.encode, 1, 1)

    def converted(array, convert):
        return np.asarray(convert(array), object) if array.dtype == object else array

    arrays = session.run(None, {name: converted(x, decoded) for name, x in feeds.items()})
    return [converted(array, encoded) for array in arrays]


def as_file(model, case):
    return Model(".onnx", model.SerializeToString(), [t for t in case["inputs"] if t])


def run_kernel(case):
    model, feeds = onnx_model.build(case)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    if "BYTES" in (t["datatype"] for t in case["inputs"] + case.get("outputs", []) if t):
        return Answer(run_with_strings(session, feeds), SOURCE, model=as_file(model, case))
    values = session.run_with_ort_values(None, {name: to_value(x) for name, x in feeds.items()})
    return Answer([from_value(value) for value in values], SOURCE, model=as_file(model, case))


def run(case):
    name = folded(case["op"])
    if case.get("opset", 0) >= FIRST_UNKNOWN_OPSET:
        return onnx_reference.run(case)
    try:
        answer = run_kernel(case)
    except (errors.NotImplemented, errors.Fail):
        if name not in WITH_FEW_KERNELS:
            raise
        return onnx_reference.run(case)
    if name == "bernoulli":
        # ONNX's function body, which onnxruntime runs, gives 1 with the probability of 0.
        [y] = answer.outputs
        return Answer([np.asarray(y == 0, y.dtype)], f"{SOURCE}, inverted", model=answer.model)
    return answer
