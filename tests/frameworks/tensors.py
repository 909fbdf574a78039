"""A case's tensors as NumPy arrays, and their comparison. Shares no code with opserve."""

import math

import ml_dtypes
import numpy as np

NARROW_FLOATS = {
    "FP8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "FP8E4M3FNUZ": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "FP8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "FP8E5M2FNUZ": np.dtype(ml_dtypes.float8_e5m2fnuz),
    "FP8E8M0": np.dtype(ml_dtypes.float8_e8m0fnu),
    "FP6E2M3": np.dtype(ml_dtypes.float6_e2m3fn),
    "FP6E3M2": np.dtype(ml_dtypes.float6_e3m2fn),
    "FP4E2M1": np.dtype(ml_dtypes.float4_e2m1fn),
}
DTYPES = {
    "BOOL": np.dtype(bool),
    **{f"INT{bits}": np.dtype(f"int{bits}") for bits in (2, 4, 8, 16, 32, 64)},
    **{f"UINT{bits}": np.dtype(f"uint{bits}") for bits in (2, 4, 8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "BF16": np.dtype(ml_dtypes.bfloat16),
    **NARROW_FLOATS,
    "COMPLEX64": np.dtype(np.complex64),
    "BYTES": np.dtype(object),
}
DATATYPES = {dtype: name for name, dtype in DTYPES.items()}


def is_float(dtype):
    return dtype.kind == "f" or dtype in (DTYPES["BF16"], *NARROW_FLOATS.values())


def datatype_of(tensor):
    name = tensor.get("datatype", "FP32")
    return name.upper() if name.upper() in DTYPES else DATATYPES[np.dtype(name.lower())]


def datatypes(case):
    """Of the inputs, then the outputs."""
    return tuple(tensor["datatype"] for tensor in case["inputs"] + case["outputs"])


def string_bytes(value):
    if isinstance(value, dict):
        return bytes.fromhex(value["hex"])
    return value.encode() if isinstance(value, str) else bytes(value)


def json_string(value):
    try:
        return string_bytes(value).decode()
    except UnicodeDecodeError:
        return {"hex": value.hex()}


def to_array(tensor):
    """The tensor's values, or None for a skipped input."""
    if tensor is None:
        return None
    dtype = DTYPES[datatype_of(tensor)]
    if dtype.kind == "O":
        array = np.vectorize(string_bytes, otypes=[object])(np.array(tensor["data"], object))
    elif dtype.kind == "c":
        array = np.array(tensor["data"], object).astype(np.float32).ravel().view(dtype)
    else:
        array = np.array(tensor["data"], np.float64 if is_float(dtype) else dtype).astype(dtype)
    return array.reshape(tensor.get("shape", array.shape))


def json_float(value):
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return float(str(value))  # NumPy prints the shortest digits that its own type reads back.


def to_tensor(array):
    if array.dtype.kind in "OSU":
        array = array.astype(object)
        data = [json_string(value) for value in array.ravel()]
    elif array.dtype.kind == "c":
        data = [[json_float(value.real), json_float(value.imag)] for value in array.ravel()]
    elif is_float(array.dtype):
        printable = array.astype(np.float32) if array.dtype == DTYPES["BF16"] else array
        if array.dtype in NARROW_FLOATS.values():
            printable = array.astype(np.float64)
        data = [json_float(value) for value in printable.ravel()]
    else:
        data = array.ravel().tolist()
    return {"datatype": DATATYPES[array.dtype], "shape": list(array.shape), "data": data}


def steps(array):
    """Numbers the values so that neighbours differ by one. Python integers cannot overflow."""
    if not is_float(array.dtype):
        return array.astype(object)
    bits = array.view(f"int{8 * array.itemsize}").astype(object)
    return np.where(bits < 0, -(1 << (8 * array.itemsize - 1)) - bits, bits)


def complex_mismatches(ours, theirs, tolerance):
    """A relative tolerance bounds the modulus of the difference, and ulps bound each part."""
    in_ulps = {"ulp": tolerance.get("ulp", 0)}
    off = mismatches(ours.real, theirs.real, in_ulps) | mismatches(ours.imag, theirs.imag, in_ulps)
    if "rtol" not in tolerance and "atol" not in tolerance:
        return off
    with np.errstate(all="ignore"):
        a, b = ours.astype(np.complex128), theirs.astype(np.complex128)
        close = abs(a - b) <= tolerance.get("atol", 0) + tolerance.get("rtol", 0) * abs(a)
    return off & ~(close & np.isfinite(a) & np.isfinite(b))


def mismatches(ours, theirs, tolerance):
    """Which elements of two arrays of one datatype and shape lie outside a case's tolerance."""
    shape, ours, theirs = ours.shape, ours.ravel(), theirs.ravel()
    if ours.dtype.kind == "O":
        unequal = [string_bytes(a) != string_bytes(b) for a, b in zip(ours, theirs, strict=True)]
        return np.array(unequal, bool).reshape(shape)
    if ours.dtype.kind == "c":
        return complex_mismatches(ours, theirs, tolerance).reshape(shape)
    bits = f"uint{8 * ours.itemsize}"
    with np.errstate(all="ignore"):
        a, b = ours.astype(np.float64), theirs.astype(np.float64)
        same = (ours.view(bits) == theirs.view(bits)) | (np.isnan(a) & np.isnan(b))
        if "rtol" in tolerance or "atol" in tolerance:
            close = abs(a - b) <= tolerance.get("atol", 0) + tolerance.get("rtol", 0) * abs(a)
        elif tolerance.get("ulp", 0) > 0:
            close = abs(steps(ours) - steps(theirs)) <= tolerance["ulp"]
        else:
            close = False
    return ~(same | (close & np.isfinite(a) & np.isfinite(b))).reshape(shape)
