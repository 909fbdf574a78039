"""NumPy arrays as the tensors of a case, and back."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Json = dict[str, Any]
TEXT_KINDS = "SUTO"


@dataclass(frozen=True)
class Quantization:
    """A code q stands for scale * (q - zero_point). Per channel: two sequences and an axis. In
    blocks along that axis: also a block size, with the sequences flat in row-major order."""

    scale: ArrayLike
    zero_point: ArrayLike = 0
    axis: int | None = None
    block_size: int | None = None


class QuantizedArray(np.ndarray[Any, np.dtype[Any]]):
    """Codes with their quantization. Arrays made from it have none, since it may not fit them."""

    quantization: Quantization | None = None

    def __array_wrap__(self, array: Any, *context: Any) -> Any:  # type: ignore[override,unused-ignore]
        return np.asarray(array)[()]


def quantized(
    codes: Array,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    axis: int | None = None,
    block_size: int | None = None,
) -> QuantizedArray:
    """A view of integer `codes` that carries their quantization."""
    view = np.asarray(codes).view(QuantizedArray)
    view.quantization = Quantization(scale, zero_point, axis, block_size)
    return view


@dataclass(frozen=True)
class Spec:
    """A tensor without values. In a shape, -1 is an unknown size and (-2,) an unknown rank."""

    shape: Sequence[int] | None = None
    dtype: DTypeLike | None = None
    quantization: Quantization | None = None
    name: str | None = None
    min_shape: Sequence[int] | None = None
    max_shape: Sequence[int] | None = None


@dataclass(frozen=True)
class Container:
    """An ONNX sequence or optional, with its `datatype` and `of` as in a case."""

    datatype: str
    of: str
    items: Sequence["Array | Container"]


@cache
def numpy_type(datatype: str) -> np.dtype[Any]:
    if datatype in ("SEQUENCE", "OPTIONAL", "BYTES"):
        return np.dtype(object)
    name = datatype.lower().replace("bf", "bfloat").replace("fp", "float")
    if name in np.sctypeDict:
        return np.dtype(name)
    # ml_dtypes spells FP8E5M2 as float8_e5m2, and FP4E2M1 with a suffix, as float4_e2m1fn.
    ml_dtypes = importlib.import_module("ml_dtypes")
    fitting = [own for own in dir(ml_dtypes) if own.replace("_", "").startswith(name)]
    scalar_type: type[np.generic] = getattr(ml_dtypes, min(fitting, key=len))
    return np.dtype(scalar_type)


def is_text(dtype: DTypeLike) -> bool:
    """Whether it is one of NumPy's types of strings, or that of objects, which then are strings."""
    return np.dtype(dtype).kind in TEXT_KINDS


def strings_of(array: Array) -> list[bytes]:
    items = array.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        raise TypeError("an array of objects must hold only str or bytes")
    return [item.encode() if isinstance(item, str) else item for item in items]


def string_json(string: bytes) -> str | Json:
    try:
        return string.decode()
    except UnicodeDecodeError:
        return {"hex": string.hex()}


def string_from_json(value: str | Json) -> bytes:
    return value.encode() if isinstance(value, str) else bytes.fromhex(value["hex"])


def as_array(values: ArrayLike) -> Array:
    """Little-endian and row-major. Python's own floats become FP32, as they do in a case."""
    array = np.asarray(values)
    dtype = array.dtype
    if isinstance(values, np.ndarray) and dtype.byteorder != ">" and array.flags.c_contiguous:
        return array
    if not hasattr(values, "dtype"):
        dtype = np.dtype({"float64": "<f4", "complex128": "<c8"}.get(dtype.name, dtype))
    return np.asarray(
        array, dtype.newbyteorder("<") if dtype.byteorder == ">" else dtype, order="C"
    )


def without_nones(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


@cache
def datatype_name(dtype: np.dtype[Any]) -> str:
    return "BYTES" if is_text(dtype) else dtype.name


def array_json(values: ArrayLike) -> Json:
    """Its `data` is an array, which is not copied if it is row-major already."""
    array = as_array(values)
    tensor = {"datatype": datatype_name(array.dtype), "shape": array.shape, "data": array}
    if quantization := getattr(values, "quantization", None):
        tensor["quantization"] = without_nones(vars(quantization))
    return tensor


def values_json(array: Array) -> list[Any]:
    if is_text(array.dtype):
        return [string_json(string) for string in strings_of(array)]
    values: list[Any] = array.ravel().tolist()
    return [[value.real, value.imag] for value in values] if array.dtype.kind == "c" else values


def container_json(container: Container) -> Json:
    items = [
        container_json(item)
        if isinstance(item, Container)
        else array_json(item) | {"data": values_json(item)}
        for item in container.items
    ]
    return {"datatype": container.datatype, "of": container.of, "items": items}


def spec_json(spec: Spec) -> Json:
    dtype, quantization = spec.dtype, spec.quantization
    is_named = isinstance(dtype, str) and dtype.isupper()
    if dtype is not None and not is_named:
        dtype = datatype_name(np.dtype(dtype))
    return without_nones(
        {
            "name": spec.name,
            "datatype": dtype,
            "shape": spec.shape,
            "min_shape": spec.min_shape,
            "max_shape": spec.max_shape,
            "quantization": quantization and without_nones(vars(quantization)),
        }
    )


def read_spec(tensor: Json) -> Spec:
    shapes = {key: tuple(tensor[key]) for key in tensor if key.endswith("shape")}
    quantization = tensor.get("quantization")
    return Spec(
        shapes["shape"],
        numpy_type(tensor["datatype"]),
        Quantization(**quantization) if quantization else None,
        tensor.get("name"),
        shapes.get("min_shape"),
        shapes.get("max_shape"),
    )


def values_from_json(data: Any, datatype: str) -> Any:
    if not isinstance(data, list):
        return data
    if datatype == "BYTES":
        return [string_from_json(value) for value in data]
    if datatype == "COMPLEX64":
        return [complex(float(real), float(imaginary)) for real, imaginary in data]
    return [float(value) if isinstance(value, str) else value for value in data]


def read_array(tensor: Json) -> Array:
    """`data` is a flat list, or the array that the transport has read. A sequence or an optional
    becomes an array of objects: its items."""
    if "items" in tensor:
        items = np.empty(len(tensor["items"]), object)
        for index, item in enumerate(tensor["items"]):
            items[index] = read_array(item)
        return items
    array: Array = tensor["data"]
    dtype, shape = numpy_type(tensor["datatype"]), tuple(tensor["shape"])
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.shape != shape:
        array = np.asarray(values_from_json(array, tensor["datatype"]), dtype).reshape(shape)
    quantization = tensor.get("quantization")
    return quantized(array, **quantization) if quantization else array
