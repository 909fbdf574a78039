import numpy as np
from kernels import kernel_row, tensor, tflite_peer
from measure import wanted

from .tflite_layers import TARGET, codes, indices, node, reals

TITLE = "TFLite's moves, reductions and comparisons"
METHOD = (
    "One thread executes a prepared plan on 56x56x32 values, against LiteRT's built-in kernel "
    "without a delegate."
)
ENVIRONMENT = "litert"
IMAGE = (1, 56, 56, 32)
CODES = {"datatype": "INT8", "quantization": {"scale": 0.002, "zero_point": 0}}
FLAGS, INTEGERS = [{"datatype": "BOOL"}], [{"datatype": "INT32"}]


def ints(values):
    return tensor(np.array(values, np.int32))


def flags():
    return tensor(reals(*IMAGE)["data"] > 0)


def on_codes(op, *arguments, outputs=1, shape=IMAGE, **attributes):
    return node(op, [codes(*shape), *map(ints, arguments)], [CODES] * outputs, **attributes)


def cases():
    x, square = reals(*IMAGE), [[0, 0], [2, 2], [2, 2], [0, 0]]
    yield on_codes("BATCH_TO_SPACE_ND", [2, 2], [[0, 0], [0, 0]], shape=(4, 28, 28, 32))
    yield on_codes("SPACE_TO_BATCH_ND", [2, 2], [[2, 2], [2, 2]])
    yield on_codes("DEPTH_TO_SPACE", block_size=2)
    yield on_codes("SPACE_TO_DEPTH", block_size=2)
    yield on_codes("BROADCAST_TO", IMAGE, shape=(1, 56, 1, 32))
    yield on_codes("TILE", [1, 2, 2, 1], shape=(1, 28, 28, 32))
    yield on_codes("MIRROR_PAD", square, mode="REFLECT")
    yield on_codes("REVERSE_V2", [2])
    yield on_codes("SLICE", [0, 1, 1, 0], [1, 50, 50, 16])
    yield on_codes("UNPACK", outputs=56, num=56, axis=1)
    yield node("SPLIT", [ints(3), codes(*IMAGE)], [CODES] * 2, num_splits=2)
    yield node("PACK", [codes(*IMAGE), codes(*IMAGE)], [CODES], values_count=2, axis=3)
    yield node("GATHER", [x, indices(56, 56)], axis=2)
    yield node("GATHER_ND", [reals(56, 56, 32), ints(indices(6000, 56)["data"].reshape(-1, 2))])
    yield node("SELECT_V2", [flags(), x, reals(*IMAGE)])
    yield node("CAST", [x], INTEGERS)
    yield node("GREATER", [x, reals(*IMAGE)], FLAGS)
    yield node("GREATER", [codes(*IMAGE), codes(*IMAGE, scale=0.003)], FLAGS)
    yield node("LOGICAL_AND", [flags(), flags()], FLAGS)
    yield on_codes("REDUCE_MAX", [1, 2])
    yield node("REDUCE_MAX", [x, ints([3])])
    yield on_codes("SUM", [3])
    yield node("SUM", [x, ints([1, 2])])
    yield node("SUM", [x, ints([3])])
    yield node("CUMSUM", [x, ints(2)])
    yield node("ARG_MIN", [x, ints(3)], INTEGERS, output_type="INT32")
    yield node("TOPK_V2", [reals(56, 1792), ints(10)], [{"datatype": "FP32"}, *INTEGERS])
    yield node("L2_NORMALIZATION", [x])
    yield node("LOG_SOFTMAX", [x])
    yield node("POW", [reals(*IMAGE, low=0.1), reals(*IMAGE)])


def rows():
    for case in cases():
        data = max(case["inputs"], key=lambda t: t["data"].size)
        lists = [str(t["data"].tolist()) for t in case["inputs"] if t["data"].size <= 2]
        name = " ".join([case["op"].removeprefix("tflite."), data["datatype"], *lists])
        if wanted(name):
            case["arithmetic"] = "litert-optimized"
            contender, expected, _ = tflite_peer(case, "optimized")
            peer = contender, expected, "LiteRT built-in"
            tolerances = (1e-4, 1e-3) if expected.dtype.kind == "f" else (0, 0)
            yield kernel_row(name, case, peer, *tolerances, target=TARGET)
