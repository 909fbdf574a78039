"""Small .tflite and .circle models, built with the object API of either schema."""

import flatbuffers
import numpy as np

TYPES = {"float32": 0, "int32": 2, "uint8": 3, "int8": 9}


class Builder:
    def __init__(self, schema):
        self.schema = schema
        self.model, self.graph = schema.ModelT(), schema.SubGraphT()
        self.model.version, self.model.subgraphs, self.model.operatorCodes = 3, [self.graph], []
        self.model.buffers = [schema.BufferT()]
        self.graph.tensors, self.graph.operators = [], []

    def tensor(self, name, dtype, shape, scale=None, zero_point=0, values=None):
        """Without values, a leading size of 1 is a batch that may grow."""
        made = self.schema.TensorT()
        made.name, made.type, made.shape = name, TYPES[dtype], list(shape)
        if scale is not None:
            made.quantization = self.schema.QuantizationParametersT()
            made.quantization.scale = np.atleast_1d(scale).tolist()
            made.quantization.zeroPoint = [zero_point] * np.size(scale)
        if values is None:
            made.shapeSignature = [-1, *shape[1:]]
        else:
            made.buffer = len(self.model.buffers)
            self.model.buffers.append(self.schema.BufferT())
            self.model.buffers[-1].data = np.frombuffer(np.array(values, dtype).tobytes(), np.uint8)
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def node(self, code, inputs, output, tag=0, options=None, **fields):
        entry, operator = self.schema.OperatorCodeT(), self.schema.OperatorT()
        entry.builtinCode, entry.deprecatedBuiltinCode = code, min(code, 127)
        operator.opcodeIndex = len(self.model.operatorCodes)
        operator.inputs, operator.outputs, operator.builtinOptionsType = inputs, [output], tag
        if options:
            operator.builtinOptions = getattr(self.schema, f"{options}OptionsT")()
            for name, value in fields.items():
                assert hasattr(operator.builtinOptions, name)
                setattr(operator.builtinOptions, name, value)
        self.model.operatorCodes.append(entry)
        self.graph.operators.append(operator)
        return output

    def finish(self, identifier=b"TFL3"):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=identifier)
        return bytes(builder.Output())


def tiny(schema, dtype="int8"):
    """Convolution, leaky unit, residual sum, pooling and a dense layer, with seeded weights."""
    b, random = Builder(schema), np.random.default_rng(7)
    middle = 128 if dtype == "uint8" else 0

    def activation(name, shape, scale, zero_point):
        return b.tensor(name, dtype, shape, scale, middle + zero_point)

    def weights(name, shape, input_scale):
        codes = middle + random.integers(-40, 40, shape)
        bias = random.integers(-300, 300, shape[0])
        return [
            b.tensor(f"{name}/filter", dtype, shape, 1 / 64, middle, codes),
            b.tensor(f"{name}/bias", "int32", shape[:1], input_scale / 64, 0, bias),
        ]

    maps, unit, halving = [1, 6, 6, 8], {"strideW": 1, "strideH": 1}, {"strideW": 2, "strideH": 2}
    image = activation("image", [1, 6, 6, 2], 1 / 32, -3)
    filters = weights("conv", [8, 3, 3, 2], 1 / 32)
    conv = b.node(3, [image, *filters], activation("conv", maps, 1 / 16, 5), 1, "Conv2D", **unit)
    leaky = b.node(98, [conv], activation("leaky", maps, 0.04, -70), 75, "LeakyRelu", alpha=0.2)
    total = b.node(0, [conv, leaky], activation("sum", maps, 0.11, -20), 11, "Add")
    pooled = activation("pool", [1, 3, 3, 8], 0.11, -20)
    b.node(17, [total], pooled, 5, "Pool2D", filterWidth=2, filterHeight=2, **halving)
    scores = activation("scores", [1, 4], 0.5, 0)
    b.node(9, [pooled, *weights("dense", [4, 72], 0.11)], scores, 8, "FullyConnected")
    b.graph.inputs, b.graph.outputs = [image], [scores]
    return b
