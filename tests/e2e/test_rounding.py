"""Arithmetics that no package runs, against their definitions in exact fractions."""

import json
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from harness import cli

HALF = Fraction(1, 2)


def away(x):
    return int(math.copysign(math.floor(abs(x) + HALF), x))


def up(x):
    return math.floor(x + HALF)


ONCE = {"half-up": up, "half-away": away, "half-even": round, "floor": math.floor}
ONCE["toward-zero"] = math.trunc
ROUNDINGS = ["double", "double-up", *ONCE, "fp64-half-away"]
ROUNDINGS += ["fp32-half-even", "fp32-half-away", "fp32-toward-zero"]


def times(x, ratio, rounding="double", bits=32):
    if rounding.startswith("fp"):
        real = np.float32 if rounding.startswith("fp32") else np.float64
        return ONCE[rounding[5:]](Fraction(float(real(x) * real(ratio))))
    fraction, shift = math.frexp(ratio)
    step = 2 ** (32 - bits)
    multiplier = up(Fraction(away(Fraction(fraction) * 2**31), step)) * step
    if rounding in ONCE:
        return ONCE[rounding](x * multiplier * Fraction(2) ** (shift - 31))
    high = up(Fraction(x * 2 ** max(shift, 0) * multiplier, 2**31))
    return (away if rounding == "double" else up)(Fraction(high, 2 ** max(-shift, 0)))


def check(cases, tmp_path):
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    result = cli("check", tmp_path / "cases.jsonl")
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{len(cases)} passed" in result.stdout


def clamped(values, low, high):
    return [min(max(value, low), high) for value in values]


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_rescale(rounding, tmp_path):
    r, cases = random.Random(1), []
    for _ in range(30):
        ratios = [r.choice([r.uniform(-2, 2), 0.75, 0.5]) / 2 ** r.randrange(9) for _ in range(3)]
        bits = 32 if rounding.startswith("fp") else r.choice([32, 16, 8, 2])
        sums = [r.randrange(-3000, 3000) for _ in range(60)]
        codes = [times(x, ratios[i // 10 % 3], rounding, bits) + 7 for i, x in enumerate(sums)]
        cases.append(
            {
                "op": "opserve.Rescale",
                "arithmetic": {"rounding": rounding}
                | ({"multiplier_bits": bits} if bits < 32 else {}),
                "attributes": {"scale": ratios, "axis": 1, "zero_point": 7, "min": -999},
                "inputs": [{"datatype": "INT32", "shape": [2, 3, 10], "data": sums}],
                "outputs": [
                    {"datatype": "INT16", "shape": [2, 3, 10], "data": clamped(codes, -999, 32767)}
                ],
            }
        )
    check(cases, tmp_path)


def words(codes, scale):
    quantization = {"scale": scale, "zero_point": 0}
    if isinstance(scale, list):
        quantization = {"scale": scale, "zero_point": [0] * len(scale), "axis": 0}
    return {"datatype": "INT16", "shape": [len(codes)], "data": codes, "quantization": quantization}


def single(*factors, over):
    return float(np.prod(np.float32(factors)) / np.float32(over))


def sum_of(a, b, sa, sb, so, shift, rounding, sign=1):
    common = 2 * max(sa, sb)
    total = times(a << shift, sa / common, rounding) + sign * times(
        b << shift, sb / common, rounding
    )
    return times(total, common / (2**shift * so), rounding)


# Operator and arithmetic: the lowest code, and one element from two codes and three scales.
RECIPES = {
    ("tflite.ADD", "single-rounding"): (-32768, lambda a, b, *s: sum_of(a, b, *s, 15, "half-up")),
    ("tflite.SUB", "single-rounding"): (
        -32768,
        lambda a, b, *s: sum_of(a, b, *s, 15, "half-up", -1),
    ),
    ("tflite.MUL", "single-rounding"): (
        -32768,
        lambda a, b, sa, sb, so: times(a * b, single(sa, sb, over=so), "half-up"),
    ),
    ("circle.Add", "reference"): (-32767, lambda a, b, *s: sum_of(a, b, *s, 12, "double")),
    ("circle.Mul", "reference"): (-32767, lambda a, b, sa, sb, so: times(a * b, sa * sb / so)),
    ("circle.PRelu", "reference"): (
        -32768,
        lambda a, b, sa, sb, so: (
            times(a, single(sa, over=so)) if a >= 0 else times(a * b, sa * sb / so)
        ),
    ),
}


@pytest.mark.parametrize(("op", "arithmetic"), RECIPES)
def test_recipe(op, arithmetic, tmp_path):
    r, cases = random.Random(2), []
    lowest, element = RECIPES[op, arithmetic]

    def scale():
        return float(np.float32(r.randrange(1, 20) / 1e5))

    for _ in range(20):
        a, b = ([r.randrange(-32768, 32768) for _ in range(70)] for _ in range(2))
        sa, so = scale(), scale()
        sb = [scale() for _ in b] if op == "circle.PRelu" else scale()
        each = sb if isinstance(sb, list) else [sb] * len(b)
        codes = [element(x, y, sa, s, so) for x, y, s in zip(a, b, each, strict=True)]
        inputs, output = [words(a, sa), words(b, sb)], words(clamped(codes, lowest, 32767), so)
        cases.append({"op": op, "arithmetic": arithmetic, "inputs": inputs, "outputs": [output]})
    check(cases, tmp_path)
