"""The part of the LiteRT runner that runs on the emulated processor.

Emulated Python is slow, so a case crosses to it once, and is run there through the wrapper's own
calls, without the dictionaries of details that the public methods build.
"""

import numpy as np
from ai_edge_litert import interpreter


def invoke(content, resolver, arrays):
    """Gives the outputs, and whether the delegate took a node."""
    wrapper = interpreter.Interpreter(
        model_content=content,
        experimental_op_resolver_type=interpreter.OpResolverType[resolver],
        num_threads=1,
    )._interpreter
    wrapper.AllocateTensors()
    for index, array in zip(wrapper.InputIndices(), arrays, strict=True):
        wrapper.SetTensor(index, array)
    wrapper.Invoke()
    outputs = [read_output(wrapper, index) for index in wrapper.OutputIndices()]
    return outputs, wrapper.NodeName(wrapper.NumNodes() - 1) == "DELEGATE"


def read_output(wrapper, index):
    shape, dtype = wrapper.TensorSize(index, 0), wrapper.TensorType(index, 0)
    dtype = object if dtype is np.bytes_ else dtype
    if 0 in shape:  # GetTensor refuses a tensor without bytes.
        return np.empty(shape, dtype)
    return np.asarray(wrapper.GetTensor(index, 0), object if dtype is object else None)
