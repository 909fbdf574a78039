import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np
from kernels import kernel_row, opserve_kernel, tensor, tflite_peer
from measure import ROOT, race, timed, wanted

sys.path.append(str(ROOT / "tests" / "models" / "sweep"))

TITLE = "TFLite's rarer layers"
METHOD = "One thread executes a prepared plan, against LiteRT's built-in kernel without a delegate."
ENVIRONMENT = "litert"
TARGET = 0.5
RANDOM = np.random.default_rng(1)
UNIT_STEPS = {"padding": "SAME", "stride_h": 1, "stride_w": 1}
DOUBLING = {"padding": "SAME", "stride_h": 2, "stride_w": 2}
UNDILATED = {"dilation_h_factor": 1, "dilation_w_factor": 1}


def reals(*shape, low=-1.0):
    return tensor(RANDOM.uniform(low, 1, shape).astype(np.float32))


def indices(count, size):
    return tensor(RANDOM.integers(0, size, count, np.int32))


def codes(*shape, dtype=np.int8, scale=0.002, reach=127, axis=None):
    scales = {"scale": scale} if axis is None else {"scale": [scale] * shape[axis], "axis": axis}
    if axis is not None:
        scales["scale"][0] /= 2  # Equal scales select another kernel.
    values = RANDOM.integers(-reach, reach, shape).astype(dtype)
    return tensor(values, quantization=scales | {"zero_point": 0})


def node(op, inputs, outputs=({"datatype": "FP32"},), **attributes):
    return {"op": f"tflite.{op}", "inputs": inputs, "outputs": outputs, "attributes": attributes}


def detection():
    anchors = 1917
    inputs = [reals(1, anchors, 4), reals(1, anchors, 91, low=0), reals(anchors, 4, low=0.1)]
    scales = {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    limits = {"max_detections": 10, "max_classes_per_detection": 1, "num_classes": 90}
    thresholds = {"nms_score_threshold": 0.3, "nms_iou_threshold": 0.6}
    outputs = [{"datatype": "FP32"}] * 4
    return node("TFLite_Detection_PostProcess", inputs, outputs, **scales, **limits, **thresholds)


def sparse_lookup():
    places = np.int32([[entry // 16, entry % 16] for entry in range(4096)])
    inputs = [indices(4096, 5000), tensor(places), tensor(np.int32([256, 16]))]
    inputs += [reals(4096, low=0.1), reals(5000, 64)]
    return node("EMBEDDING_LOOKUP_SPARSE", inputs, combiner="MEAN")


def wide_filter():
    inputs = [codes(16, 256, dtype=np.int16), codes(256, 256, dtype=np.int16, reach=2000)]
    output = {"datatype": "INT16", "quantization": {"scale": 0.001, "zero_point": 0}}
    return node("FULLY_CONNECTED", inputs, [output]) | {"arithmetic": "litert"}


def stated(datatype, scale, zero_point=0):
    return {"datatype": datatype, "quantization": {"scale": scale, "zero_point": zero_point}}


def bytes_around_128(*shape, scale):
    """Without the code 128, which shuffled weights may not have twice."""
    values = RANDOM.integers(0, 128, shape).astype(np.uint8) * 2 + 1
    return tensor(values, quantization={"scale": scale, "zero_point": 128})


def basic_lstm():
    inputs = [reals(1, 128), reals(1, 128), reals(512, 256), reals(512), reals(1, 128)]
    return node("BASIC_LSTM", inputs, [{"datatype": "FP32"}] * 6)


def quantized_basic_lstm():
    inputs = [bytes_around_128(1, 128, scale=2**-7) for _ in range(2)]
    inputs += [bytes_around_128(512, 256, scale=2**-9), codes(512, dtype=np.int32, scale=2**-16)]
    inputs += [codes(1, 128, dtype=np.int16, scale=2**-11)]
    state, cell = stated("UINT8", 2**-7, 128), stated("INT16", 2**-11)
    return node("BASIC_LSTM", inputs, [state, cell, state, stated("INT16", 2**-12), state, cell])


def shuffled():
    inputs = [bytes_around_128(rows, 1024, scale=2**-7) for rows in (1, 1024)]
    inputs += [codes(1024, dtype=np.int32, scale=2**-14)]
    outputs = [stated("INT16", 2**-4), stated("UINT8", 2**-7, 128) | {"shape": [1, 1024]}]
    return node("FULLY_CONNECTED", inputs, outputs, weights_format="SHUFFLED4x16INT8")


LAYERS = {
    "BASIC_LSTM FP32, 128 cells": basic_lstm,
    "BASIC_LSTM UINT8, 128 cells": quantized_basic_lstm,
    "Shuffled FULLY_CONNECTED, 1x1024 by 1024": shuffled,
    "Dynamic-range FULLY_CONNECTED, 1x1024 by 1024": lambda: node(
        "FULLY_CONNECTED", [reals(1, 1024), codes(1024, 1024), reals(1024)]
    ),
    "Dynamic-range CONV_2D, 3x3 on 28x28x64": lambda: node(
        "CONV_2D",
        [reals(1, 28, 28, 64), codes(64, 3, 3, 64, axis=0), reals(64)],
        **UNIT_STEPS,
        **UNDILATED,
    ),
    "Dynamic-range TRANSPOSE_CONV, 3x3 on 16x16x32": lambda: node(
        "TRANSPOSE_CONV",
        [tensor(np.int32([1, 32, 32, 32])), codes(32, 3, 3, 32, axis=0), reals(1, 16, 16, 32)],
        **DOUBLING,
    ),
    "CONV_3D_TRANSPOSE, 3x3x3 on 6x8x8x16": lambda: node(
        "CONV_3D_TRANSPOSE",
        [tensor(np.int32([1, 13, 17, 17, 16])), reals(3, 3, 3, 16, 16), reals(1, 6, 8, 8, 16)],
        **DOUBLING | {"padding": "VALID"},
        **UNDILATED,
        stride_d=2,
        dilation_d_factor=1,
    ),
    "FULLY_CONNECTED with INT16 weights, 16x256 by 256": wide_filter,
    "EMBEDDING_LOOKUP FP32, 512 of 128": lambda: node(
        "EMBEDDING_LOOKUP", [indices(512, 2000), reals(2000, 128)]
    ),
    "EMBEDDING_LOOKUP INT8 to FP32, 512 of 128": lambda: node(
        "EMBEDDING_LOOKUP", [indices(512, 2000), codes(2000, 128, axis=0)]
    ),
    "EMBEDDING_LOOKUP INT4 to FP32, 512 of 128": lambda: node(
        "EMBEDDING_LOOKUP", [indices(512, 2000), codes(2000, 128, dtype=ml_dtypes.int4, reach=7)]
    ),
    "EMBEDDING_LOOKUP_SPARSE, 4096 of 64": sparse_lookup,
    "HASHTABLE_LOOKUP, 2048 of 32": lambda: node(
        "HASHTABLE_LOOKUP",
        [indices(2048, 6000), tensor(np.arange(0, 6000, 2, np.int32)), reals(3000, 32)],
        [{"datatype": "FP32"}, {"datatype": "UINT8"}],
    ),
    "LSH_PROJECTION, 16x8 bits of 64 rows": lambda: node(
        "LSH_PROJECTION", [reals(16, 8), reals(64, 4)], [{"datatype": "INT32"}], type="DENSE"
    ),
    "RFFT2D, 50 rows of 512": lambda: node(
        "RFFT2D", [reals(50, 1, 512), tensor(np.int32([1, 512]))], [{"datatype": "COMPLEX64"}]
    ),
    "AudioSpectrogram, 1 s at 16 kHz": lambda: node(
        "AudioSpectrogram", [reals(16000, 1)], window_size=480, stride=160, magnitude_squared=True
    ),
    "Mfcc, 98 frames": lambda: node(
        "Mfcc",
        [reals(1, 98, 257, low=0), tensor(np.array(16000, np.int32))],
        upper_frequency_limit=4000,
        lower_frequency_limit=20,
        filterbank_channel_count=40,
        dct_coefficient_count=13,
    ),
    "RANDOM_STANDARD_NORMAL, 16384": lambda: node(
        "RANDOM_STANDARD_NORMAL", [tensor(np.int32([16384]))], seed=1
    ),
    "REDUCE_WINDOW, 3x3 on 28x28x32": lambda: node(
        "REDUCE_WINDOW",
        [reals(28, 28, 32), reals(1), *map(tensor, np.int64([[3, 3, 1], [1] * 3, [1] * 3]))],
        reduce_function="ADD",
    ),
    "TFLite_Detection_PostProcess, SSD's 1917 boxes": detection,
}


def block_row(name, rows):
    """A case for the peer cannot hold blocks, so both sides read a model."""
    from ai_edge_litert import interpreter as api
    from make_single_nodes import blocks_fully_connected

    content = blocks_fully_connected(0, rows, 1024, 1024)
    resolver = api.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    peer = api.Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    peer.allocate_tensors()
    x = reals(rows, 1024)
    peer.set_tensor(peer.get_input_details()[0]["index"], x["data"])
    peer.invoke()
    expected = peer.get_tensor(peer.get_output_details()[0]["index"]).ravel()
    with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
        Path(file.name).write_bytes(content)
        with opserve_kernel({"inputs": [x]}, model=Path(file.name)) as (ours, output):
            np.testing.assert_allclose(np.frombuffer(output, np.float32), expected, 1e-3, 1e-3)
            return race(name, ours, timed(peer.invoke), "LiteRT built-in", target=TARGET)


def rows():
    for name, make in LAYERS.items():
        if wanted(name):
            case = {"arithmetic": "litert-optimized"} | make()
            contender, expected, _ = tflite_peer(case, "optimized")
            parts = expected.view(np.float32) if expected.dtype.kind == "c" else expected
            peer = contender, parts, "LiteRT built-in"
            yield kernel_row(name, case, peer, 1e-4, 1e-3, target=TARGET)
    for count in 1, 32:
        if wanted(name := f"FULLY_CONNECTED in blocks of 32, {count}x1024 by 1024"):
            yield block_row(name, count)
