"""What a one-operator model needs for state, intermediates, custom operators and narrow weights."""

import ml_dtypes
import numpy as np
from flatbuffers import flexbuffers
from program import folded

# The variable tensors among the inputs. A case's last outputs are their new values.
STATE_POSITIONS = {
    "basiclstm": [1, 4],
    "lstm": [18, 19],
    "unidirectionalsequencelstm": [18, 19],
    "bidirectionalsequencelstm": [35, 36, 37, 38],
    "rnn": [4],
    "unidirectionalsequencernn": [4],
    "bidirectionalsequencernn": [4, 8],
    "svdf": [4],
}
# These kernels count their inputs, the skipped ones too.
INPUT_COUNTS = {
    "lstm": 24,
    "unidirectionalsequencelstm": 24,
    "bidirectionalsequencelstm": 48,
    "bidirectionalsequencernn": 12,
}
OPTIONS_TABLES = {
    "basiclstm": "lstm",
    "unidirectionalsequencernn": "sequencernn",
    "conv3dtranspose": "conv3d",
}


def state_positions(case):
    return STATE_POSITIONS.get(folded(case["op"]), [])


def custom_code(case):
    """The name of a custom operator, or None."""
    name = case["op"].split(".")[-1]
    is_custom = folded(name).startswith(
        ("signal", "tflite", "audiospectrogram", "mfcc", "convolution2d", "circularbuffer")
    )
    return name if is_custom else None


def builtin_name(case):
    if custom_code(case):
        return "CUSTOM"
    return "LSTM" if folded(case["op"]) == "basiclstm" else case["op"]


def is_mediapipes(case):
    """Only XNNPACK has a kernel for such an operator, and its options are a C struct."""
    return case["op"] == "tflite.Convolution2DTransposeBias"


def builtin_attributes(case):
    attributes = {} if custom_code(case) else case.get("attributes", {})
    return {key: value for key, value in attributes.items() if not key.startswith("intermediate_")}


def stored_bytes(array):
    """Integers of fewer than 8 bits are packed, the first in the lowest bits."""
    if array.dtype == object:  # The count of strings, where each starts and ends, and their bytes.
        ends = np.cumsum([4 * (array.size + 2), *map(len, array.flat)])
        return np.frombuffer(
            np.int32([array.size, *ends]).tobytes() + b"".join(array.flat), np.uint8
        )
    if array.dtype not in (ml_dtypes.int4, ml_dtypes.uint4, ml_dtypes.int2):
        return np.frombuffer(array.tobytes(), np.uint8)
    width = ml_dtypes.iinfo(array.dtype).bits
    codes = array.astype(np.int8).view(np.uint8).reshape(-1, 1)
    return np.packbits(np.unpackbits(codes, 1, width, "little"), bitorder="little")


def add_intermediates(schema, graph, attributes):
    scales = attributes.get("intermediate_scales", [])
    zero_points = attributes.get("intermediate_zero_points", [0] * len(scales))
    graph.operators[0].intermediates = []
    for scale, zero_point in zip(scales, zero_points, strict=True):
        made = schema.TensorT()
        made.type, made.shape = schema.TensorType.INT16, [0]
        made.quantization = schema.QuantizationParametersT()
        made.quantization.scale, made.quantization.zeroPoint = [scale], [zero_point]
        graph.operators[0].intermediates.append(len(graph.tensors))
        graph.tensors.append(made)


def expose_state(schema, model, case):
    graph = model.subgraphs[0]
    operator = graph.operators[0]
    variables = [operator.inputs[position] for position in state_positions(case)]
    for index in variables:
        graph.tensors[index].isVariable = True
    own = operator.outputs[: -len(variables)]
    graph.outputs = own + variables
    operator.outputs = own
    if case.get("attributes", {}).get("merge_outputs"):
        # The node then has no second output, so an empty constant stands for the case's.
        operator.outputs = own[:1]
        graph.tensors[own[1]].buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.zeros(4, np.uint8)


def add_reader(schema, model):
    """The delegate fails on a DENSIFY whose output no node reads, so a RANK reads it."""
    graph = model.subgraphs[0]
    code, operator, rank = schema.OperatorCodeT(), schema.OperatorT(), schema.TensorT()
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.RANK
    rank.name, rank.type, rank.shape = "rank", schema.TensorType.INT32, []
    operator.opcodeIndex, operator.inputs, operator.outputs = 1, graph.outputs, [len(graph.tensors)]
    model.operatorCodes.append(code)
    graph.tensors.append(rank)
    graph.operators.append(operator)


def make_sparse(schema, model):
    """Stores DENSIFY's input without its zeros: the last axis lists the indexes that are left."""
    graph = model.subgraphs[0]
    tensor, buffer = graph.tensors[0], model.buffers[graph.tensors[0].buffer]
    rows = buffer.data.reshape(-1, tensor.shape[-1], len(buffer.data) // np.prod(tensor.shape))
    kept = rows.any(axis=2)
    kept.flat[0] = True  # Without any bytes, the tensor would be no constant.
    buffer.data = rows[kept].ravel()
    tensor.sparsity = schema.SparsityParametersT()
    tensor.sparsity.traversalOrder = list(range(len(tensor.shape)))
    tensor.sparsity.dimMetadata = [schema.DimensionMetadataT() for _ in tensor.shape]
    for level, size in zip(tensor.sparsity.dimMetadata, tensor.shape, strict=True):
        level.denseSize = size
    last = tensor.sparsity.dimMetadata[-1]
    last.format = schema.DimensionType.SPARSE_CSR
    last.arraySegmentsType = last.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    last.arraySegments, last.arrayIndices = schema.Int32VectorT(), schema.Int32VectorT()
    last.arraySegments.values = [0, *np.cumsum(kept.sum(axis=1)).tolist()]
    last.arrayIndices.values = np.nonzero(kept)[1].tolist()


def complete(schema, model, case):
    graph, attributes = model.subgraphs[0], case.get("attributes", {})
    operator = graph.operators[0]
    operator.inputs += [-1] * (INPUT_COUNTS.get(folded(case["op"]), 0) - len(operator.inputs))
    add_intermediates(schema, graph, attributes)
    if state_positions(case):
        expose_state(schema, model, case)
    if folded(case["op"]) == "basiclstm":
        operator.builtinOptions.kernelType = schema.LSTMKernelType.BASIC
    if folded(case["op"]) == "densify":
        make_sparse(schema, model)
        if "xnnpack" in case.get("arithmetic", ""):
            add_reader(schema, model)
    if custom_code(case):
        model.operatorCodes[0].customCode = custom_code(case)
        # Micro finds an option by its place among the sorted keys, so none may be missing.
        is_generic = folded(case["op"]) in ("signalrfft", "signalirfft", "signaloverlapadd")
        typed = {"T": graph.tensors[0].type} if is_generic else {}
        operator.customOptions = list(flexbuffers.Dumps(attributes | typed))
    if folded(case["op"]) == "circularbuffer":
        graph.tensors[operator.outputs[0]].isVariable = True
        options = {"cycles_max": attributes.get("cycles_max", 0)}
        operator.customOptions = list(flexbuffers.Dumps(options))
    if is_mediapipes(case):
        padding = 1 + ["SAME", "VALID"].index(attributes.get("padding", "SAME"))
        strides = [attributes.get(name, 1) for name in ("stride_w", "stride_h")]
        fields = np.int32([padding, *strides, 0, 0])
        operator.customOptions = list(fields.tobytes())
