"""compare and cases, held against kernels that make each listed mistake."""

import json
import os
from collections import Counter

import numpy as np
import pytest
from faulty_kernels import (
    ADD,
    BOUNDS,
    CHOICES,
    CONV,
    LEAKY,
    OPS,
    PRELU,
    TYPES,
    WEIGHTED,
    Inapplicable,
    Kernel,
    array,
    causes_of,
    differ,
    tensor,
)
from harness import vectors

ROUNDS = int(os.environ.get("CAUSE_ROUNDS", "1"))


def datatypes_of(op):
    if op.startswith("mindspore"):
        return ["FP32", "FP16"]
    if op.startswith("circle"):
        return ["FP32", "UINT8"]
    return ["FP32", "INT8", "UINT8"] + ["INT16"] * (op == "tflite.LEAKY_RELU")


def draw_shapes(rng, op, size):
    def sizes(count, low=2):
        return [int(n) for n in rng.integers(low, 8, count)]

    if op in CONV:
        depth, kernel = int(rng.integers(2, 12)), [int(rng.integers(1, 4))] * 2
        filters = [1, *kernel, depth] if "DEPTHWISE" in op else [size + 3, *kernel, depth]
        return [[1, *(n * size for n in sizes(2, 4)), depth], filters]
    if op in WEIGHTED:
        rows, depth, units = sizes(3, 5)
        return [[rows * size**2, depth], [units * size, depth]]
    shape = sizes(rng.choice([2, 4]), 3)
    shape[0] *= size**3 * (1 if len(shape) == 4 else 5)
    if op in PRELU:
        shape[1] = shape[-1]
        shape[0] = shape[1] if size == 1 and len(shape) == 2 else shape[0]
        return [shape, shape[-1:]]
    return [shape, shape if rng.random() < 0.7 else shape[-1:]][: 1 + (op in ADD or "MUL" in op)]


def draw_floats(rng, dtype, shape, is_plain):
    x = rng.normal(0, 3, shape)
    if not is_plain:
        tiny = float(np.finfo(dtype).tiny)
        x = np.where(rng.random(shape) < 0.2, x * 10.0 ** rng.integers(-8, 0, shape), x)
        odd = rng.choice([np.nan, np.inf, -np.inf, 0, -0.0, tiny / 3, -tiny / 5], shape)
        x = np.where(rng.random(shape) < 0.25, odd, x)
    return tensor(x.astype(dtype))


def draw_quantization(rng, dtype, has_ties, factor=1):
    scale = 2.0 ** -rng.integers(4, 7) if has_ties else rng.uniform(0.01, 0.08)
    middle = 0 if dtype.kind == "i" else 128
    zero = 0 if dtype.itemsize == 2 else middle + int(rng.integers(-50, 50))
    return {"scale": float(np.float32(scale * factor)), "zero_point": zero}


def draw_quantized(rng, op, dtype, shapes):
    limits, has_ties = np.iinfo(dtype), rng.random() < 0.5
    inputs = [
        tensor(
            rng.integers(limits.min, limits.max + 1, shape).astype(dtype),
            quantization=draw_quantization(
                rng, dtype, has_ties, 1 / 4 if i and op not in ADD else 1
            ),
        )
        for i, shape in enumerate(shapes)
    ]
    if op in WEIGHTED:
        axis = 3 if "DEPTHWISE" in op else 0
        channels, own = shapes[1][axis], inputs[1]["quantization"]
        own["zero_point"] *= dtype.kind == "u"
        spread = 4 if has_ties else 75
        weights = own["zero_point"] + rng.integers(-spread, spread, shapes[1])
        own["scale"] *= 16 / spread
        if dtype.kind == "i" and rng.random() < 0.6:
            scales = (own["scale"] * rng.choice([0.5, 1, 2], channels)).tolist()
            own = {"scale": scales, "zero_point": [0] * channels, "axis": axis}
        inputs[1] = tensor(weights.astype(dtype), quantization=own)
        inputs.append(tensor(rng.integers(-60, 60, channels).astype("i4") * spread))
    return inputs, {"quantization": draw_quantization(rng, dtype, has_ties, rng.choice([1, 2]))}


def draw_case(rng, op, datatype, cause, size):
    dtype, shapes = np.dtype(TYPES[datatype]), draw_shapes(rng, op, size)
    case = {"op": op, "attributes": {}, "tolerance": {"ulp": 0}}
    if op in LEAKY:
        name = "negative_slope" if op.startswith("mindspore") else "alpha"
        case["attributes"][name] = float(rng.choice([0.125, 0.2, 0.5, 0.7, 1.5, -0.4]))
    elif op == "mindspore.AddFusion":
        case["attributes"]["activation_type"] = str(rng.choice(["NO_ACTIVATION", "RELU", "RELU6"]))
    elif op in ADD | WEIGHTED | {"tflite.MUL"}:
        case["attributes"]["fused_activation_function"] = str(rng.choice(["NONE", "NONE", *BOUNDS]))
    if op in CONV:
        stride = int(rng.integers(1, 3))
        padding = str(rng.choice(["SAME", "VALID"]))
        case["attributes"] |= {"padding": padding, "stride_h": stride, "stride_w": stride}
    if dtype.kind != "f":
        case["inputs"], output = draw_quantized(rng, op, dtype, shapes)
        return case | {"outputs": [output]}
    shapes += [[shapes[1][3 if "DEPTHWISE" in op else 0]]] if op in WEIGHTED else []
    is_plain = cause not in ("flush-to-zero", "special-values", "naive-log1p")
    case["inputs"] = [draw_floats(rng, dtype, shape, is_plain) for shape in shapes]
    case["tolerance"] = {"rtol": 1e-5, "atol": 1e-4} if op in WEIGHTED else {"ulp": 1}
    return case | {"outputs": [{}]}


def faulty_case(rng, op, datatype, cause, size=1):
    """A fresh case whose output shows the mistake, or None."""
    for _ in range(15):
        case, choices = draw_case(rng, op, datatype, cause, size), CHOICES.get(cause, [None])
        try:
            got = Kernel(case, cause, choices[rng.integers(len(choices))]).run()
        except Inapplicable:
            continue
        if cause is None or differ(Kernel(case).run(), got, case["tolerance"]):
            case["outputs"][0] |= tensor(got)
            return case
    return None


def named(server, case):
    reply = server.post("/api/v1/compare", case)
    assert reply.status == 200, reply.body
    assert not reply.json()["match"]
    return [cause["name"] for cause in reply.json()["causes"]]


def test_the_labelled_cause_is_among_the_first_three(server):
    cases = list(vectors("diagnosis/*.jsonl"))
    assert len(cases) == 117
    for case in cases:
        found = named(server, case)
        assert case["cause"] in found[:3] if case["cause"] else not found, (case["id"], found)


def rank_causes(server, ops, datatypes, size):
    rng, places = np.random.default_rng(size), Counter()
    for op in ops:
        for datatype in datatypes(op):
            for cause in causes_of(op, datatype) * ROUNDS:
                if case := faulty_case(rng, op, datatype, cause, size):
                    found = named(server, case)
                    assert cause in found, (cause, found, op, datatype, json.dumps(case)[:300])
                    places[found.index(cause)] += 1
    print("place of the true cause:", sorted(places.items()))
    assert places[0] + places[1] + places[2] >= 0.95 * places.total()
    return places.total()


def test_fresh_mistakes_are_named(server):
    assert rank_causes(server, OPS, datatypes_of, 1) > 300


def test_mistakes_in_tensors_large_enough_to_be_probed_are_named(server):
    ops = ["tflite.PRELU", "tflite.CONV_2D", "mindspore.Log1p"]
    assert rank_causes(server, ops, lambda op: [datatypes_of(op)["tflite" in op]], 3) > 30


@pytest.mark.parametrize("op", OPS)
def test_a_right_kernel_matches_and_noise_has_no_cause(server, op):
    rng = np.random.default_rng(7)
    for datatype in datatypes_of(op) * ROUNDS:
        case = faulty_case(rng, op, datatype, None)
        reply = server.post("/api/v1/compare", case).json()
        assert reply["match"] and reply["causes"] == [], reply
        got = array(case["outputs"][0])
        hit = rng.permutation(got.size).reshape(got.shape) < 6
        spoilt = np.where(np.isnan(got), 1, got + 2) if got.dtype.kind == "f" else got ^ 0x10
        case["outputs"][0] |= tensor(np.where(hit, spoilt, got).astype(got.dtype))
        assert named(server, case) == []


def exposes(case, cause, choice):
    """Counts a case only if the faultless kernel gives its expected output."""
    try:
        wanted, tolerance = array(case["outputs"][0]), case["tolerance"]
        return differ(wanted, Kernel(case, cause, choice).run(), tolerance) and not differ(
            wanted, Kernel(case).run(), tolerance
        )
    except Inapplicable:
        return False


def hidden_causes(server, op, seed, datatypes, constraint):
    reply = server.post("/api/v1/cases", {"op": op, "seed": seed, "count": 20, **constraint})
    exposed = set()
    for case in reply.json()["cases"]:
        datatype = case["inputs"][0]["datatype"]
        if datatype in datatypes and all(t["datatype"] in TYPES for t in case["inputs"] if t):
            for cause in set(causes_of(op, datatype)) - exposed:
                if any(exposes(case, cause, choice) for choice in CHOICES.get(cause, [None])):
                    exposed.add(cause)
    return {cause for datatype in datatypes for cause in causes_of(op, datatype)} - exposed


@pytest.mark.parametrize("op", OPS)
def test_twenty_cases_expose_every_cause(server, op):
    datatypes = datatypes_of(op)
    for seed in range(ROUNDS):
        assert hidden_causes(server, op, seed, datatypes, {}) == set(), seed
        one = [datatypes[1]]
        assert hidden_causes(server, op, seed, one, {"datatypes": one}) == set(), seed
