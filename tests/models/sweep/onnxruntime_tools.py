"""What onnxruntime's quantizers, its FP16 converter and its optimizers make of published models.

`made(subject, tool)` gives a file and inputs for it. The files are cached, never committed.
"""

import functools
import hashlib
import logging
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxruntime_graphs
import published_onnx
import real_models
from onnx import numpy_helper
from onnxruntime import GraphOptimizationLevel, quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers import float16, optimizer

logging.disable(logging.WARNING)

# Without VNNI onnxruntime saturates pairs of UINT8 x INT8 products, unless weights have 7 bits.
SATURATES = "vnni" not in Path("/proc/cpuinfo").read_text()
RECIPE = Path(__file__).read_bytes() + f"{onnxruntime.__version__} {SATURATES}".encode()
FOLDER = real_models.CACHE.with_name("onnxruntime-tools") / hashlib.sha1(RECIPE).hexdigest()[:12]


def minilm_in_short():
    """MiniLM's embeddings and first layer, for its first 2,000 tokens: a tenth of the weights."""
    source, inputs = real_models.minilm(2, 16)
    path = FOLDER / "minilm-in-short.onnx"
    if not path.exists():
        model = onnx.shape_inference.infer_shapes(onnx.load(source))
        last = "/encoder/layer.0/output/LayerNorm/Add_1_output_0"
        model = onnx.utils.Extractor(model).extract_model(list(inputs), [last])
        [words] = [t for t in model.graph.initializer if "word_embeddings" in t.name]
        words.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(words)[:2000], words.name))
        del model.graph.value_info[:]
        save(model, path)
    return path, inputs | {"input_ids": inputs["input_ids"] % 2000}


def resnet18_in_short():
    """ResNet-18's stem, its first three blocks and a slice of its classifier."""
    net = real_models.ResNet18()
    x = net.add("Relu", net.conv("image", "conv1", "bn1", 2))
    x = net.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in ("layer1.0", "layer1.1", "layer2.0"):
        x = net.block(x, block)
    x = net.add("Flatten", net.add("GlobalAveragePool", x))
    x = net.add("Gemm", x, net.weights["fc.weight"][:, :128], net.weights["fc.bias"], transB=1)
    image = np.random.default_rng(1).standard_normal((1, 3, 64, 64), np.float32)
    ends = [
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in [("image", image.shape), (x, [1, 1000])]
    ]
    graph = onnx.helper.make_graph(net.nodes, "resnet18", *ends, net.constants)
    opsets = [onnx.helper.make_opsetid("", 17)]
    path = FOLDER / "resnet18-in-short.onnx"
    save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path, {"image": image}


def assorted():
    """Random weights in a U-Net and a recurrent head, for the operators that the others lack."""
    b = onnxruntime_graphs.Builder(1)

    def conv(x, inputs, outputs, op="Conv", size=3, **attributes):
        weights = b.floats(outputs, inputs, size, size) / np.float32(size * inputs**0.5)
        return b.op(op, x, weights, b.floats(outputs) / 4, **attributes)

    def resized(x, scale, **mode):
        return b.op("Resize", x, "", np.float32([1, 1, scale, scale]), **mode)

    padded = b.op("Pad", b.input(1, 3, 24, 24), np.int64([0, 0, 1, 1] * 2), mode="reflect")
    top = b.op("LeakyRelu", conv(padded, 3, 8))
    # The mean of an odd number of codes is never a tie, which a float's last bit would decide.
    middle = b.op(
        "AveragePool", top, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4, count_include_pad=1
    )
    low = b.op("Clip", conv(middle, 8, 8, strides=[3, 3]), 0.0, 6.0)
    low = conv(b.op("InstanceNormalization", low, b.floats(8), b.floats(8)), 8, 8, size=1)
    gate = b.op("Sigmoid", conv(b.op("GlobalAveragePool", low), 8, 8, size=1))
    up = resized(b.op("Mul", low, gate), 3, mode="linear")
    up = conv(b.op("Add", up, middle), 8, 8, "ConvTranspose", 2, strides=[2, 2])
    joined = b.op("Concat", up, top, resized(middle, 2), axis=1)
    x = b.op("PRelu", conv(joined, 24, 2, strides=[4, 4]), b.floats(2, 1, 1))
    x = b.op("Transpose", b.op("Reshape", x, np.int64([1, 12, 6])), perm=[2, 0, 1])
    x = b.op("LSTM", x, b.floats(1, 32, 12), b.floats(1, 32, 8), b.floats(1, 64), hidden_size=8)
    x = b.op("Gather", b.op("Squeeze", x, np.int64([1, 2])), np.int64([5, 0, 3]))
    x = b.op("Relu", b.op("Gemm", x, b.floats(8, 16), b.floats(16)))
    model = b.model([b.op("Softmax", b.op("MatMul", x, b.floats(16, 10)))])
    path = FOLDER / "assorted.onnx"
    save(onnx.shape_inference.infer_shapes(model), path)
    return path, b.inputs


def prepared(name):
    """With constants folded into initializers, as onnxruntime asks before a model is quantized."""

    def subject():
        [published] = [model for model in published_onnx.MODELS if model.name == name]
        path = FOLDER / f"{name}.onnx"
        FOLDER.mkdir(parents=True, exist_ok=True)
        TOOLS["basic"](published.fetch(), path, None)
        return path, published.inputs()

    return subject


SUBJECTS = {
    "resnet18-in-short": resnet18_in_short,
    "minilm-in-short": minilm_in_short,
    "assorted": assorted,
    "resnet18": real_models.resnet18,
    "minilm": lambda: real_models.minilm(2, 64),
    "ocr-classifier": prepared("PP-OCR classifier"),
    "ocr-recognizer": prepared("PP-OCR recognizer"),
    "yolo": prepared("NudeNet"),
}
TRANSFORMERS = {"minilm-in-short", "minilm"}


def save(model, path):
    """Under its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(model.SerializeToString())
    partial.replace(path)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.batches = iter([inputs])

    def get_next(self):
        return next(self.batches, None)


def dynamic(**options):
    def tool(source, target, inputs):
        known = {"DefaultTensorType": onnx.TensorProto.FLOAT}  # for the outputs of fused operators
        quantization.quantize_dynamic(source, target, extra_options=known, **options)

    return tool


def static(form, activations, weights, **options):
    def tool(source, target, inputs):
        model = onnx.load(source)
        opset = next(o.version for o in model.opset_import if not o.domain)
        if opset < 13:  # A scale for each channel needs that opset.
            model = onnx.version_converter.convert_version(model, 13)
        types = {"activation_type": activations, "weight_type": weights}
        quantization.quantize_static(model, target, Calibration(inputs), form, **types, **options)

    return tool


def weights_only(make_quantizer, opset=None):
    def tool(source, target, inputs):
        model = onnx.load(source)
        if opset:  # The quantizer only renumbers the opset that its 4-bit tensors need.
            model = onnx.version_converter.convert_version(model, opset)
        quantizer = make_quantizer(model)
        quantizer.process()
        quantizer.model.save_model_to_file(str(target), False)

    return tool


def nbits(opset=None, **options):
    return weights_only(lambda model: MatMulNBitsQuantizer(model, **options), opset)


def to_fp16(source, target, inputs):
    onnx.save(float16.convert_float_to_float16(onnx.load(source), keep_io_types=True), target)


def optimized(level):
    def tool(source, target, inputs):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = level
        options.optimized_model_filepath = str(target)
        options.log_severity_level = 3
        onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])

    return tool


def fused_as_bert(**choices):
    def tool(source, target, inputs):
        options = optimizer.FusionOptions("bert")
        vars(options).update(choices)
        fused = optimizer.optimize_model(
            str(source), "bert", optimization_options=options, opt_level=0
        )
        fused.save_model_to_file(str(target))

    return tool


QDQ, QOPERATOR = QuantFormat.QDQ, QuantFormat.QOperator
INT8, UINT8 = QuantType.QInt8, QuantType.QUInt8
CONTRIB = {"extra_options": {"UseQDQContribOps": True}}
FOR_ANY = {
    # An LSTM gets INT8 weights, whatever the type that is asked for.
    "dynamic": dynamic(weight_type=UINT8, reduce_range=SATURATES),
    "qdq": static(QDQ, INT8, INT8, per_channel=True),
    "qdq-uint8": static(QDQ, UINT8, UINT8),
    "qdq-4-bit": static(QDQ, UINT8, QuantType.QInt4, per_channel=True),
    "qdq-4-bit-contrib": static(QDQ, UINT8, QuantType.QUInt4, **CONTRIB),
    "qdq-16-bit": static(QDQ, QuantType.QInt16, QuantType.QInt16),
    "qdq-16-bit-contrib": static(QDQ, QuantType.QUInt16, INT8, per_channel=True, **CONTRIB),
    "qoperator": static(QOPERATOR, UINT8, INT8, per_channel=True, reduce_range=SATURATES),
    "qoperator-uint8": static(QOPERATOR, UINT8, UINT8),
    "qoperator-int8": static(QOPERATOR, INT8, INT8, reduce_range=SATURATES),
    "fp16": to_fp16,
    "basic": optimized(GraphOptimizationLevel.ORT_ENABLE_BASIC),
    "extended": optimized(GraphOptimizationLevel.ORT_ENABLE_EXTENDED),
}
# The quantizers of weights alone change only MatMul and Gather.
FOR_TRANSFORMERS = {
    "dynamic-int8": dynamic(weight_type=INT8, per_channel=True, reduce_range=SATURATES),
    "nbits-4": nbits(block_size=32),
    "nbits-4-gather": nbits(21, is_symmetric=True, op_types_to_quantize=("MatMul", "Gather")),
    "nbits-4-level-4": nbits(block_size=32, is_symmetric=True, accuracy_level=4),
    "nbits-4-qdq": nbits(21, block_size=32, quant_format=QDQ),
    "nbits-8": nbits(bits=8, block_size=64),
    "nbits-2": nbits(bits=2, block_size=16),
    "bnb4-nf4": weights_only(lambda model: MatMulBnb4Quantizer(model, 1, 64)),
    "bnb4-fp4": weights_only(lambda model: MatMulBnb4Quantizer(model, 0, 64)),
    "bert": fused_as_bert(),
    "bert-multi-head": fused_as_bert(use_multi_head_attention=True, enable_gelu_approximation=True),
}
TOOLS = FOR_ANY | FOR_TRANSFORMERS
# A plus sign joins tools that run one after another.
CHAINS_FOR_ANY = ["dynamic+extended", "qdq-uint8+extended"]
CHAINS_FOR_TRANSFORMERS = ["bert+dynamic", "bert+fp16", "bert+nbits-4", "nbits-4-qdq+extended"]


def tools_for(subject):
    more = [*FOR_TRANSFORMERS, *CHAINS_FOR_TRANSFORMERS] if subject in TRANSFORMERS else []
    return [*FOR_ANY, *CHAINS_FOR_ANY, *more]


@functools.cache
def original(subject):
    return SUBJECTS[subject]()


def made(subject, tools):
    earlier, _, last = tools.rpartition("+")
    source, inputs = made(subject, earlier) if earlier else original(subject)
    target = FOLDER / f"{subject}.{tools}.onnx"
    if not target.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(".partial.onnx")
        TOOLS[last](source, partial, inputs)
        partial.replace(target)
    return target, inputs
