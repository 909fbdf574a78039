"""An operator's example, restated with the same real numbers in other datatypes."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import program
from tensors import DTYPES, is_float, to_array, to_tensor

PROBABILITIES = ("LOGISTIC", "SOFTMAX")


@dataclass(frozen=True)
class Form:
    """How a tensor stores its numbers."""

    datatype: str
    zero_point: int | None = None  # None for plain numbers
    per_channel: bool = False

    @property
    def scale(self):
        return 1 / 8 if DTYPES[self.datatype].itemsize == 1 else 1 / 1024


def form_of(tensor):
    zero_point = 128 if tensor["datatype"] == "UINT8" else 0
    return Form(tensor["datatype"], zero_point if "quantization" in tensor else None)


def steps_of(tensor):
    """The scales, shaped to broadcast against the tensor."""
    given, rank = tensor.get("quantization", {}), len(tensor["shape"])
    along = [-1 if axis == given.get("axis") else 1 for axis in range(rank)]
    return np.reshape(given.get("scale", 1), along)


def encode(reals, form, scale, axis):
    dtype = DTYPES[form.datatype]
    if form.zero_point is None:
        return to_tensor(reals.astype(dtype))
    quantization = {"scale": scale, "zero_point": form.zero_point}
    if form.per_channel:
        scales = [scale * (1 + channel % 2) for channel in range(reals.shape[axis])]
        zero_points = [form.zero_point] * len(scales)
        quantization = {"scale": scales, "zero_point": zero_points, "axis": axis % reals.ndim}
    tensor, limits = {"shape": list(reals.shape), "quantization": quantization}, np.iinfo(dtype)
    codes = np.rint(reals / steps_of(tensor)) + form.zero_point
    return tensor | to_tensor(codes.clip(limits.min, limits.max).astype(dtype))


def decode(array, tensor):
    zero_point = np.ravel(tensor.get("quantization", {}).get("zero_point", 0))[0]
    return (array.astype(np.float64) - zero_point) * steps_of(tensor)


class Example:
    """The example in `description`, as `opserve ops NAME` gives it, filled with `numbers`."""

    def __init__(self, description, numbers):
        self.case = copy.deepcopy(description["example"])
        self.name = self.case["op"].partition(".")[2]
        tensors, ports = self.case["inputs"], description["inputs"]
        self.has_filter = any(port["name"] == "filter" for port in ports)
        if self.has_filter and len(tensors) < len(ports):
            tensors.append(to_tensor(np.zeros(self.case["outputs"][0]["shape"][-1], np.float32)))
        ports = [ports[min(i, len(ports) - 1)] for i in range(len(tensors))]
        # Axes, sizes and the like keep their values.
        self.lists = [i for i, p in enumerate(ports) if set(p["datatypes"]) <= {"INT32", "INT64"}]
        self.main = 2 if self.name == "TRANSPOSE_CONV" else 0
        self.reals = [
            to_array(tensor) if i in self.lists else np.resize(np.roll(numbers, i), tensor["shape"])
            for i, tensor in enumerate(tensors)
        ]
        if self.name == "TRANSPOSE":  # Read as INT32, an INT64 [1, 0] would still be [1, 0].
            self.reals[1].sort()
        if self.name.endswith(("CONV", "CONV_2D")):
            self.double_the_channels()
        self.forms = [form_of(tensor) for tensor in tensors]
        self.output_form = form_of(self.case["outputs"][0])
        self.result = np.zeros(1)
        reply = program.run(self.restated(self.forms, self.output_form, "reference"))
        output = reply.get("outputs", [to_tensor(np.array(np.nan))])[0]
        self.result = decode(to_array(output), output)

    def double_the_channels(self):
        """One output channel could not show quantization per channel."""
        self.reals[1] = self.reals[1].repeat(2, self.channel_axis)
        self.reals[-1] = self.reals[-1].repeat(2)
        if self.lists:
            self.reals[0][-1] *= 2
        if "depth_multiplier" in self.case["attributes"]:
            self.case["attributes"]["depth_multiplier"] *= 2

    @property
    def channel_axis(self):
        return 0 if self.has_filter and self.name != "DEPTHWISE_CONV_2D" else -1

    def restated(self, forms, output_form, arithmetic):
        scales = [form.scale for form in forms]
        axes = [self.channel_axis if i == 1 else -1 for i in range(len(forms))]
        sum_scale = scales[self.main] * scales[1 % len(scales)]
        if self.has_filter:
            scales[-1] = sum_scale
        inputs = list(map(encode, self.reals, forms, scales, axes))
        outputs = [self.output(output_form, sum_scale)]
        return self.case | {"inputs": inputs, "outputs": outputs, "arithmetic": arithmetic}

    def output(self, form, sum_scale):
        """With the quantization that the kernels take for granted, if there is one."""
        if form.zero_point is None:
            return encode(self.result, form, None, None)
        scale, limits = form.scale, np.iinfo(DTYPES[form.datatype])
        if self.name in PROBABILITIES and limits.bits == 8:
            scale, form = 1 / 256, replace(form, zero_point=limits.min)
        elif self.name in (*PROBABILITIES, "TANH"):
            scale = 2.0 ** (1 - limits.bits)
        elif limits.bits == 32 and (self.has_filter or self.name == "BATCH_MATMUL"):
            scale = sum_scale
        elif self.name == "MUL" and limits.bits == 8 and sum_scale == 2**-20:
            scale = sum_scale * 2**23  # From INT16, the kernel only shifts.
        while abs(self.result).max() > scale * (limits.max - form.zero_point + 1) < np.inf:
            scale *= 2
        return encode(self.result, form, scale, -1)

    def is_result(self, array, case):
        """Whether `array` holds the example's result, as nearly as the case's output can."""
        output = case["outputs"][0]
        wanted = DTYPES[output["datatype"]]
        is_promoted = (
            is_float(array.dtype) and not is_float(wanted) and "quantization" not in output
        )
        if array.shape != self.result.shape or not (
            array.dtype == wanted or is_promoted and self.case["op"].startswith("mindspore")
        ):
            return False
        if array.dtype == bool:
            return np.array_equal(array, self.result != 0)
        step = 0 if is_float(array.dtype) else steps_of(output)
        error = abs(decode(array, output) - self.result)
        return bool(np.all(error <= step + 0.02 * abs(self.result).max()) and array.any())
