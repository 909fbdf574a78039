"""Writes small models whose weights or state no single-operator case can hold.

Usage, in the `litert` environment: make_single_nodes.py FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

TYPES = schema.TensorType
RNG = np.random.default_rng(1)


class Builder:
    """A model of one node, or two, whose first tensor is its input."""

    def __init__(self, datatype: int, shape: list[int]) -> None:
        self.model, self.graph = schema.ModelT(), schema.SubGraphT()
        self.model.version, self.model.subgraphs = 3, [self.graph]
        self.model.buffers, self.graph.tensors = [schema.BufferT()], []
        self.graph.inputs = [self.add(datatype, shape)]

    def add(self, datatype: int, shape: list[int], data: np.ndarray | None = None) -> int:
        tensor = schema.TensorT()
        tensor.name, tensor.type, tensor.shape = f"t{len(self.graph.tensors)}", datatype, shape
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT())
            self.model.buffers[-1].data = np.frombuffer(data.tobytes(), np.uint8)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def add_blocks(self, rows: int, length: int, block: int) -> int:
        """INT4 weights with a scale for each block of a row."""
        details = schema.BlockwiseQuantizationT()
        scales = RNG.uniform(0.05, 0.2, (rows, length // block)).astype(np.float16)
        details.scales = self.add(TYPES.FLOAT16, list(scales.shape), scales)
        details.zeroPoints, details.blockSize = -1, block
        pairs = RNG.integers(0, 256, rows * length // 2, np.uint8)
        index = self.add(TYPES.INT4, [rows, length], pairs)
        quantization = self.graph.tensors[index].quantization = schema.QuantizationParametersT()
        quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
        quantization.details = details
        return index

    def quantize(self, index: int, scale: float, zero_point: int = 0) -> int:
        quantization = self.graph.tensors[index].quantization = schema.QuantizationParametersT()
        quantization.scale, quantization.zeroPoint = [scale], [zero_point]
        return index

    def add_computed(self, values: list[int]) -> int:
        """A list that a node copies from a constant."""
        count = [len(values)]
        stored = [self.add(TYPES.INT32, [len(v)], np.int32(v)) for v in (values, count)]
        copy = self.add(TYPES.INT32, count)
        self.finish("RESHAPE", stored, [copy], opcodeIndex=1)
        return copy

    def finish(self, builtin: str, inputs: list[int], outputs: list[int], **fields: Any) -> bytes:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, builtin)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.customCode = fields.pop("customCode", None)
        operator.inputs, operator.outputs, self.graph.outputs = inputs, outputs, outputs
        vars(operator).update(fields)
        self.model.operatorCodes = [code, *(self.model.operatorCodes or [])]
        self.graph.operators = [*(self.graph.operators or []), operator]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def blocks_fully_connected(
    activation: int, rows: int = 3, depth: int = 96, units: int = 8, block: int = 32
) -> bytes:
    b = Builder(TYPES.FLOAT32, [rows, depth])
    bias = b.add(TYPES.FLOAT32, [units], RNG.uniform(-1, 1, units).astype(np.float32))
    options = schema.FullyConnectedOptionsT()
    options.fusedActivationFunction = activation
    return b.finish(
        "FULLY_CONNECTED",
        [0, b.add_blocks(units, depth, block), bias],
        [b.add(TYPES.FLOAT32, [rows, units])],
        builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
        builtinOptions=options,
    )


def blocks_lookup() -> bytes:
    b = Builder(TYPES.FLOAT32, [1])
    rows = b.add(TYPES.INT32, [3], np.array([4, 0, 2], np.int32))
    output = b.add(TYPES.FLOAT32, [3, 64])
    return b.finish("EMBEDDING_LOOKUP", [rows, b.add_blocks(5, 64, 16)], [output])


def computed_transpose_conv() -> bytes:
    b = Builder(TYPES.INT8, [1, 8, 8, 4])
    weights = b.add(TYPES.INT8, [16, 3, 3, 4], RNG.integers(-127, 127, 576, np.int8))
    options = schema.TransposeConvOptionsT()
    options.strideH = options.strideW = 2
    return b.finish(
        "TRANSPOSE_CONV",
        [b.add_computed([1, 16, 16, 16]), b.quantize(weights, 0.011), b.quantize(0, 0.03)],
        [b.quantize(b.add(TYPES.INT8, [1, 16, 16, 16]), 0.07)],
        builtinOptionsType=schema.BuiltinOptions.TransposeConvOptions,
        builtinOptions=options,
    )


def computed_resize() -> bytes:
    b = Builder(TYPES.INT8, [1, 4, 4, 4])
    return b.finish(
        "RESIZE_BILINEAR",
        [b.quantize(0, 0.03), b.add_computed([8, 11])],
        [b.quantize(b.add(TYPES.INT8, [1, 8, 11, 4]), 0.03)],
        builtinOptionsType=schema.BuiltinOptions.ResizeBilinearOptions,
        builtinOptions=schema.ResizeBilinearOptionsT(),
    )


def basic_lstm_chain() -> bytes:
    """The first node's states are variables. The second's are the first's outputs."""
    b = Builder(TYPES.UINT8, [2, 3])

    def add_rows(width: int) -> list[int]:
        output = b.quantize(b.add(TYPES.UINT8, [2, width]), 2**-7, 128)
        return [output, b.quantize(b.add(TYPES.INT16, [2, width]), 2**-11)]

    weights = b.add(TYPES.UINT8, [20, 8], RNG.integers(0, 256, 160, np.uint8))
    bias = b.add(TYPES.INT32, [20], RNG.integers(-9000, 9000, 20, np.int32))
    layer = [b.quantize(weights, 0.01, 120), b.quantize(bias, 0.01 / 128)]
    options, states = schema.LSTMOptionsT(), add_rows(5)
    options.kernelType = schema.LSTMKernelType.BASIC
    options.fusedActivationFunction = schema.ActivationFunctionType.TANH
    for index in states:
        b.graph.tensors[index].isVariable = True
    for _ in range(2):
        inputs, states = [b.quantize(0, 2**-7, 128), states[0], *layer, states[1]], add_rows(5)
        scratch = [b.add(TYPES.UINT8, [2, 8]), b.add(TYPES.INT16, [2, 20])]
        kind = schema.BuiltinOptions.LSTMOptions
        content = b.finish(
            "LSTM", inputs, states + scratch, builtinOptionsType=kind, builtinOptions=options
        )
    return content


def sparse_level(dense_size: int, kept: np.ndarray | None = None) -> Any:
    level = schema.DimensionMetadataT()
    level.denseSize = dense_size
    if kept is not None:
        level.format = schema.DimensionType.SPARSE_CSR
        level.arraySegmentsType = schema.SparseIndexVector.Uint16Vector
        level.arrayIndicesType = schema.SparseIndexVector.Uint8Vector
        level.arraySegments, level.arrayIndices = schema.Uint16VectorT(), schema.Uint8VectorT()
        level.arraySegments.values = [0, *np.cumsum(kept.sum(axis=1)).tolist()]
        level.arrayIndices.values = np.nonzero(kept)[1].tolist()
    return level


def sparse_blocks() -> bytes:
    """DENSIFY on a matrix of 6 by 12, of whose blocks of 2 by 4 some are left out."""
    b = Builder(TYPES.FLOAT32, [1])
    kept = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1]])
    weights = b.add(TYPES.FLOAT32, [6, 12], RNG.uniform(-1, 1, 8 * kept.sum()).astype(np.float32))
    sparsity = b.graph.tensors[weights].sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder, sparsity.blockMap = [0, 1, 2, 3], [0, 1]
    sparsity.dimMetadata = [sparse_level(3), sparse_level(0, kept), *map(sparse_level, (2, 4))]
    return b.finish("DENSIFY", [weights], [b.add(TYPES.FLOAT32, [6, 12])])


def signal(name: str, shape: list[int], result: list[int], **options: int) -> bytes:
    b = Builder(TYPES.INT16, shape)
    outputs = [b.add(TYPES.INT16, result)]
    if name in ("Framer", "Stacker"):
        outputs.append(b.add(TYPES.BOOL, []))
    packed = list(flexbuffers.Dumps(options))
    return b.finish("CUSTOM", [0], outputs, customCode=f"Signal{name}", customOptions=packed)


def circular_buffer() -> bytes:
    """Without options, five slots mean that it runs in every step."""
    b = Builder(TYPES.INT8, [1, 1, 2, 3])
    output = b.quantize(b.add(TYPES.INT8, [1, 5, 2, 3]), 0.1, -7)
    b.graph.tensors[output].isVariable = True
    return b.finish("CUSTOM", [b.quantize(0, 0.1, -7)], [output], customCode="CIRCULAR_BUFFER")


def composite() -> bytes:
    """Its decomposition is one TANH."""
    inner = Builder(TYPES.FLOAT32, [2, 5])
    inner.finish("TANH", [0], [inner.add(TYPES.FLOAT32, [2, 5])], opcodeIndex=1)
    b = Builder(TYPES.FLOAT32, [2, 5])
    b.model.subgraphs.append(inner.graph)
    b.model.operatorCodes = inner.model.operatorCodes
    options = schema.StableHLOCompositeOptionsT()
    options.name, options.decompositionSubgraphIndex = "example.tanh", 1
    options.compositeAttributes = list(flexbuffers.Dumps({"unread": 1.5}))
    return b.finish(
        "STABLEHLO_COMPOSITE",
        [0],
        [b.add(TYPES.FLOAT32, [2, 5])],
        builtinOptions2Type=schema.BuiltinOptions2.StableHLOCompositeOptions,
        builtinOptions2=options,
    )


def loop_without_ranks() -> bytes:
    """Older converters write an unknown rank as a scalar's. The body reorders a list of flags, for
    as long as the first is set."""
    cond, body, b = Builder(TYPES.BOOL, []), Builder(TYPES.BOOL, []), Builder(TYPES.FLOAT32, [1])
    first = cond.add(TYPES.INT32, [], np.int32([0]))
    cond.finish("GATHER", [0, first], [cond.add(TYPES.BOOL, [])], opcodeIndex=1, **gathering())
    body.model.buffers = cond.model.buffers
    order = body.add(TYPES.INT32, [3], np.int32([1, 2, 0]))
    body.finish("GATHER", [0, order], [body.add(TYPES.BOOL, [])], opcodeIndex=1, **gathering())
    b.model.buffers, b.model.operatorCodes = body.model.buffers, body.model.operatorCodes
    b.model.subgraphs += [cond.graph, body.graph]
    options = schema.WhileOptionsT()
    options.condSubgraphIndex, options.bodySubgraphIndex = 1, 2
    return b.finish(
        "WHILE",
        [b.add(TYPES.BOOL, [3], np.array([True, True, False]))],
        [b.add(TYPES.BOOL, [])],
        builtinOptionsType=schema.BuiltinOptions.WhileOptions,
        builtinOptions=options,
    )


def gathering() -> dict[str, Any]:
    kind = schema.BuiltinOptions.GatherOptions
    return {"builtinOptionsType": kind, "builtinOptions": schema.GatherOptionsT()}


def main(folder: Path) -> None:
    stack = {"stacker_left_context": 2, "stacker_right_context": 0, "stacker_step": 1}
    models = {
        "blocks_fully_connected": blocks_fully_connected(schema.ActivationFunctionType.NONE),
        "blocks_fully_connected_relu": blocks_fully_connected(schema.ActivationFunctionType.RELU),
        "blocks_lookup": blocks_lookup(),
        "blocks_delegated": blocks_fully_connected(schema.ActivationFunctionType.RELU6),
        "blocks_declined": blocks_fully_connected(schema.ActivationFunctionType.NONE, block=16),
        "circular_buffer": circular_buffer(),
        "composite": composite(),
        "computed_resize": computed_resize(),
        "computed_transpose_conv": computed_transpose_conv(),
        "loop_without_ranks": loop_without_ranks(),
        "sparse_blocks": sparse_blocks(),
        "signal_delay": signal("Delay", [2, 4], [2, 4], delay_length=5),
        "signal_framer": signal(
            "Framer", [2, 4], [2, 2, 7], frame_size=7, frame_step=2, prefill=True
        ),
        "signal_overlap_add": signal("OverlapAdd", [2, 2, 7], [2, 4], T=TYPES.INT16, frame_step=2),
        "signal_stacker": signal("Stacker", [3], [9], num_channels=3, **stack),
        "basic_lstm_chain": basic_lstm_chain(),
    }
    for name, content in models.items():
        (folder / f"{name}.tflite").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
