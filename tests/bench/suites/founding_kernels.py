import ctypes

import numpy as np
from kernels import kernel_row, opserve_kernel, tensor, tflite_peer
from measure import PROGRAMS, Row, alternate, timed, wanted

TITLE = "Kernels against memory and plain C"
METHOD = "One thread executes a prepared plan. GB/s counts the bytes read and written."
ENVIRONMENT = "kernel-peers"
LARGE = 16 << 20

random = np.random.default_rng(1)


def against_memcpy(name, case, expected):
    source = case["inputs"][0]["data"]
    copy = np.empty_like(source)
    memcpy = timed(lambda: ctypes.memmove(copy.ctypes.data, source.ctypes.data, source.nbytes))
    moved = expected.nbytes + sum(given["data"].nbytes for given in case["inputs"])
    with opserve_kernel(case) as (ours, output):
        assert output == expected.tobytes(), name
        ours, peer = alternate(ours, memcpy, rounds=15)
    ours, peer = [moved / t / 1e9 for t in ours], [2 * source.nbytes / t / 1e9 for t in peer]
    return Row(name, "GB/s", ours, "memcpy", peer, target=0.8)


def large_rows():
    x, y = random.standard_normal((2, 4, 64, 256, 256), np.float32)
    weight, slope = random.standard_normal(64, np.float32), np.float32(0.2)
    cases = {
        "LeakyRelu": ([x], {"negative_slope": 0.2}, lambda: np.where(x < 0, x * slope, x)),
        "PReLU": ([x, weight], {}, lambda: np.where(x < 0, x * weight[:, None, None], x)),
        "AddFusion": ([x, y], {}, lambda: x + y),
    }
    for op, (inputs, attributes, expected) in cases.items():
        if wanted(name := f"{op} FP32, 64 MiB"):
            case = {"op": op, "attributes": attributes, "inputs": [tensor(a) for a in inputs]}
            yield against_memcpy(name, case, expected())


def rows():
    yield from large_rows()
    if wanted(name := "circle.LeakyRelu UINT8, 1 MiB"):
        codes = random.integers(0, 256, 1 << 20, np.uint8)
        case = {
            "op": "circle.LeakyRelu",
            "attributes": {"alpha": 0.2},
            "inputs": [tensor(codes, quantization={"scale": 0.05, "zero_point": 120})],
            "outputs": [{"quantization": {"scale": 0.03, "zero_point": 40}}],
        }
        peer = tflite_peer(case | {"op": "tflite.LEAKY_RELU"}, "reference")
        yield kernel_row(name, case, peer, amount=2 * codes.nbytes / 1e9, unit="GB/s", target=5)
    if wanted(name := "Log1p FP32, 1 MiB"):
        x = random.uniform(-0.9, 8, 1 << 18).astype(np.float32)
        y = np.empty_like(x)
        loop = ctypes.CDLL(PROGRAMS / "liblog1pf_loop.so").log1pf_loop
        loop.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
        contender = timed(lambda: loop(x.ctypes.data, y.ctypes.data, x.size))
        contender(1)
        peer = (contender, y, "a loop over glibc's log1pf")
        case = {"op": "Log1p", "inputs": [tensor(x)]}
        yield kernel_row(name, case, peer, 2e-7, amount=2 * x.nbytes / 1e9, unit="GB/s", target=3)
