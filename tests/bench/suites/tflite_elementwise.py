import numpy as np
from kernels import kernel_row, tensor, tflite_peer
from measure import wanted

TITLE = "TensorFlow Lite's elementwise operators"
METHOD = (
    "One thread. The peer is the default interpreter: XNNPACK, or its own kernel where XNNPACK has "
    "none. opserve runs the reference arithmetic, so codes may differ from XNNPACK's by one. The "
    "size is that of the widest tensor, and GB/s counts the bytes read and written."
)
ENVIRONMENT = "tflite"
SMALL, LARGE = 128 << 10, 64 << 20

# Operator, input datatype, input count, output datatype, output scale, and whether to run it large.
KERNELS = [
    ("ADD", "float32", 2, "float32", None, True),
    ("MUL", "float32", 2, "float32", None, False),
    ("DIV", "float32", 2, "float32", None, False),
    ("SQUARED_DIFFERENCE", "float32", 2, "float32", None, False),
    ("RELU6", "float32", 1, "float32", None, True),
    ("HARD_SWISH", "float32", 1, "float32", None, False),
    ("ADD", "int8", 2, "int8", 0.0731, True),
    ("SUB", "uint8", 2, "uint8", 0.0731, False),
    ("MUL", "int8", 2, "int8", 0.1913, True),
    ("ADD", "int16", 2, "int16", 0.0731, False),
    ("MUL", "int16", 2, "int16", 0.1913, False),
    ("PRELU", "int8", 2, "int8", 0.0731, False),
    ("LEAKY_RELU", "int8", 1, "int8", 0.0371, True),
    ("HARD_SWISH", "int8", 1, "int8", 0.0371, False),
    ("LOGISTIC", "int8", 1, "int8", 1 / 256, False),
    ("TANH", "int16", 1, "int16", 1 / 128, False),
    ("QUANTIZE", "float32", 1, "int8", 0.0371, True),
    ("QUANTIZE", "int8", 1, "int8", 0.0371, False),
    ("DEQUANTIZE", "int8", 1, "float32", None, True),
]

random = np.random.default_rng(1)


def quantization(datatype, scale):
    if datatype == "float32":
        return {}
    zero_point = {"int8": -9, "uint8": 119, "int16": 0}[datatype]
    scale /= 256 if datatype == "int16" else 1
    return {"quantization": {"scale": scale, "zero_point": zero_point}}


def operand(datatype, count, scale):
    if datatype == "float32":
        return tensor(random.standard_normal(count, np.float32))
    limits = np.iinfo(datatype)
    codes = random.integers(limits.min, limits.max, count, datatype, endpoint=True)
    return tensor(codes, **quantization(datatype, scale))


def rows():
    for size, label, target in ((SMALL, "128 KiB", 1.2), (LARGE, "64 MiB", 0.9)):
        for op, source, operands, result, scale, runs_large in KERNELS:
            types = " to ".join(dict.fromkeys((source, result))).replace("float", "fp")
            name = f"{op} {types.upper().replace('TO', 'to')}, {label}"
            if not wanted(name) or (size == LARGE and not runs_large):
                continue
            count = size // max(np.dtype(source).itemsize, np.dtype(result).itemsize)
            case = {
                "op": f"tflite.{op}",
                "attributes": {"alpha": 0.2} if op == "LEAKY_RELU" else {},
                "inputs": [operand(source, count, s) for s in (0.0473, 0.0319)[:operands]],
                "outputs": [{"datatype": result, **quantization(result, scale)}],
            }
            moved = count * (operands * np.dtype(source).itemsize + np.dtype(result).itemsize)
            rtol, atol = (1e-6, 1e-6) if result == "float32" else (0, 1)
            peer = tflite_peer(case)
            yield kernel_row(
                name,
                case,
                peer,
                rtol,
                atol,
                amount=moved / 1e9,
                unit="GB/s",
                target=target,
                group=f"{label}, beside {peer[2]}",
            )
