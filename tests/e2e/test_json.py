"""Numbers and syntax in JSON. Expected values come from exact fractions and from NumPy."""

import json
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from forms import assert_refused
from harness import Server, cli

LENGTH = "Inference-Header-Content-Length"
# The bits of the fraction and of the exponent, and the integer type that holds them.
FLOATS = {
    "FP16": (10, 5, "u2"),
    "BF16": (7, 8, "u2"),
    "FP32": (23, 8, "u4"),
    "FP64": (52, 11, "u8"),
}


def post_data(server, datatype, data, more=""):
    """Through Transpose, which leaves a vector's bits alone."""
    tensor = f'{{"datatype": "{datatype}", "data": {data}}}'
    return server.post("/api/v1/run", f'{{"op": "onnx.Transpose", "inputs": [{tensor}]{more}}}')


def parse(server, datatype, data, dtype):
    reply = post_data(server, datatype, data, ', "parameters": {"binary_data_output": true}')
    assert reply.status == 200, reply.body
    return np.frombuffer(reply.body[int(reply.headers[LENGTH]) :], dtype)


def post_binary(server, tensor, values, length=None):
    text = json.dumps({"op": "onnx.Transpose", "inputs": [tensor]}).encode()
    return server.post("/api/v1/run", text + values, {LENGTH: length or len(text)})


def printed(server, datatype, array):
    tensor = {"datatype": datatype, "parameters": {"binary_data_size": array.nbytes}}
    reply = post_binary(server, tensor, array.tobytes())
    return json.loads(reply.body, parse_float=str, parse_int=str)["outputs"][0]["data"]


def value_of(datatype, bits):
    """Of a pattern without its sign. Infinity counts as the next power of two."""
    fraction_bits, exponent_bits, _ = FLOATS[datatype]
    exponent, fraction = divmod(bits, 1 << fraction_bits)
    scale = max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits
    return (fraction + (exponent > 0) * (1 << fraction_bits)) * Fraction(2) ** scale


def patterns(datatype, count):
    """Positive and finite: the ends, powers of two with their neighbours, and random ones."""
    fraction_bits, exponent_bits, _ = FLOATS[datatype]
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    random = np.random.default_rng(0)
    powers = [int(e) << fraction_bits for e in random.integers(1, infinity >> fraction_bits, 40)]
    usual = (infinity >> 1) + random.integers(-15 << fraction_bits, 15 << fraction_bits, count)
    drawn = [*random.integers(1, infinity - 1, count), *usual]
    return [1, 2, infinity - 2, *powers, *(p - 1 for p in powers), *map(int, drawn)]


def decimal_of(fraction, digits, rounding="ROUND_HALF_EVEN"):
    with localcontext() as context:
        context.prec, context.rounding = digits, rounding
        return Decimal(fraction.numerator) / fraction.denominator


@pytest.mark.parametrize("datatype", FLOATS)
def test_ties_and_their_neighbours_round_correctly(server, datatype):
    texts, wanted = [], []
    for bits in patterns(datatype, 150):
        tie = (value_of(datatype, bits) + value_of(datatype, bits + 1)) / 2
        for digits in 17, 19, 25, 900:
            for rounding in "ROUND_DOWN", "ROUND_UP":
                near = decimal_of(tie, digits, rounding)
                texts.append(str(near))
                wanted.append(bits + (bits % 2 if Fraction(near) == tie else Fraction(near) > tie))
        for side in 0, 1:
            texts.append(str(decimal_of(tie * (1 + Fraction(2 * side - 1, 10**200)), 900)))
            wanted.append(bits + side)
    dtype = np.dtype(FLOATS[datatype][2])
    assert parse(server, datatype, f"[{','.join(texts)}]", dtype).tolist() == wanted
    negative = parse(server, datatype, f"[-{', -'.join(texts)}]", dtype)
    assert negative.tolist() == [bits | 1 << 8 * dtype.itemsize - 1 for bits in wanted]


@pytest.mark.parametrize("datatype", FLOATS)
def test_floats_are_printed_shortest(server, datatype):
    def reads_back(text, bits):
        below, own, above = (value_of(datatype, bits + step) for step in (-1, 0, 1))
        low, high, value = (below + own) / 2, (own + above) / 2, Fraction(text)
        return low < value < high or (value in (low, high) and bits % 2 == 0)

    chosen = patterns(datatype, 300)
    for bits, text in zip(
        chosen, printed(server, datatype, np.array(chosen, FLOATS[datatype][2])), strict=True
    ):
        assert reads_back(text, bits), (bits, text)
        own, digits = value_of(datatype, bits), len(Decimal(text).normalize().as_tuple().digits)
        is_whole_number = own.denominator == 1 and text.isdigit()
        for rounding in ["ROUND_DOWN", "ROUND_UP"] if digits > 1 and not is_whole_number else []:
            assert not reads_back(decimal_of(own, digits - 1, rounding), bits), (bits, text)


@pytest.mark.parametrize("datatype", ["FP16", "BF16"])
def test_every_16_bit_float_survives(server, datatype):
    bits = np.arange(1 << 16, dtype="u2")
    values = bits.view("f2") if datatype == "FP16" else (bits.astype("u4") << 16).view("f4")
    got = parse(server, datatype, f"[{','.join(printed(server, datatype, bits))}]", "u2")
    assert (got == bits)[~np.isnan(values)].all()
    assert printed(server, datatype, got[np.isnan(values)][:3]) == ["NaN"] * 3


def test_special_values(server):
    data = '[NaN, "NaN", Infinity, "-Infinity", -0, -0.0, 1e-46, -1e-999, 1E5, 0e999999999999]'
    assert post_data(server, "FP32", data).body.endswith(
        b'["NaN","NaN","Infinity","-Infinity",-0.0,-0.0,0,-0.0,1e+05,0]}]}\n'
    )


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_integers_are_exact_and_bounded(server, dtype):
    name, low, high = np.dtype(dtype).name, np.iinfo(dtype).min, np.iinfo(dtype).max
    data = f"[{low}, {high}, {high}.000, {high}0e-1, 1e2, -0]"
    reply = post_data(server, name, data)
    assert reply.json()["outputs"][0]["data"] == [low, high, high, high, 100, 0]
    for bad in low - 1, high + 1, "1.5", f"1.{'0' * 30}1", "1e30", "NaN", "null", "true", '"1"':
        reply = post_data(server, name, f"[0, 1, {bad}, 3]")
        assert_refused(reply, "data", "element 2")
        assert reply.json()["where"] == "/inputs/0/data/2"


@pytest.mark.parametrize(
    ("datatype", "fits", "overflows"),
    [
        ("FP16", "65519.99", "65520"),
        ("FP32", "3.4028235e38", "3.4028236e38"),
        ("FP64", "1e308", "2e308"),
    ],
)
def test_floats_are_bounded(server, datatype, fits, overflows):
    assert math.isfinite(post_data(server, datatype, fits).json()["outputs"][0]["data"][0])
    assert_refused(post_data(server, datatype, f"[-{overflows}]"), "data", "element 0", datatype)


def test_a_long_list_reads_the_same_on_any_number_of_threads():
    random = np.random.default_rng(0)
    texts = [f"{v:.{i % 20}f}" for i, v in enumerate(random.standard_normal(50_000) * 100)]
    wanted = np.array(texts, "f8")
    with Server("--threads", 1) as one, Server("--threads", 3) as three:
        for server in one, three:
            assert (parse(server, "FP64", f"[{', '.join(texts)}]", "f8") == wanted).all()
            for at in 1, 34_321, 49_999:

                def holding(text, at=at):
                    return f"[{','.join([*texts[:at], text, *texts[at + 1 :]])}]"

                got = parse(server, "FP64", holding('"Infinity" '), "f8")
                assert (got == np.where(np.arange(wanted.size) == at, np.inf, wanted)).all()
                commas = f'"{"1," * 40_000}"'
                for bad in "null", "1e999", commas:
                    assert_refused(
                        post_data(server, "FP64", holding(bad)), "data", f"element {at} "
                    )
                assert_refused(post_data(server, "FP64", holding("[1, 2]")), "data", "depth")
                assert_refused(post_data(server, "FP64", holding("01")), "malformed")


@pytest.mark.parametrize(
    ("data", "shape"),
    [("5", []), ("[]", [0]), ("[[], []]", [0, 2]), ("[ [1 ,2] , [3,4] ]", [2, 2])],
)
def test_nesting_gives_the_shape(server, data, shape):
    assert post_data(server, "FP32", data).json()["outputs"][0]["shape"] == shape


@pytest.mark.parametrize("data", ["[[1, 2], [3]]", "[[1], 2]", "[1, [2]]", "[[1], [2, 3, 4]]"])
def test_ragged_lists(server, data):
    assert_refused(post_data(server, "FP32", data), "data", "evenly")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"op": "Log1p",\n "inputs": [{"data": [1, 2,§]}]}', "trailing comma"),
        ('{"op": "Log1p", "inputs": [{"data": [1,\n2]}],\n§}', "trailing comma"),
        ('{"note": "é", "inputs": [{"data": [-0]}], §\'op\': 1}', "single quotes"),
        ('{"op": "Log1p", "inputs": [{"data": [1, 2, §.5]}]}', "expected a number"),
        ('{"op": "Log1p", "inputs": [{"data": [1, 2, 0§1, 2]}]}', "comma"),
        ('{"op": "Log1p", "inputs": [{"data": [1, 2 §3]}]}', "comma"),
        ('{"op": "Log1p", "inputs": [{"data": [§nan]}]}', "NaN"),
        ('{"op": "Log1p", §// why\n}', "comments"),
        ('{"op": "Log1p", §"op": "Log1p"}', "duplicate"),
        ("§", "empty"),
        ("§case.json", "@"),
    ],
)
def test_syntax_errors_have_a_place_and_a_cause(server, text, cause):
    before = text.partition("§")[0].split("\n")
    place = f"line {len(before)}, column {len(before[-1]) + 1}:"
    reply = server.post("/api/v1/run", text.replace("§", "").encode())
    assert_refused(reply, "malformed", place, cause)


def test_case_files_as_editors_save_them(tmp_path):
    case = {"inputs": [{"data": [1e5]}], "op": "LeakyRelu", "outputs": [{"data": [1e5]}]}
    clean = cli("run", "-", stdin=json.dumps(case)).stdout
    path = tmp_path / "case.json"
    text = json.dumps(case, indent="\t").replace("100000.0", "1E5").replace("data", "\\u0064ata")
    path.write_text(text, "utf-8-sig", newline="\r\n")
    assert cli("run", path).stdout == clean != ""
    for encoding in "utf-16", "utf-16-le", "utf-16-be":
        path.write_text(text, encoding)
        assert "UTF-16" in cli("run", path).stderr
    path.write_text(f"{json.dumps(case)}\n\n \n{json.dumps(case)}", "utf-8-sig", newline="\r\n")
    assert cli("check", path).stdout.endswith("2 passed, 0 failed\n")


def test_limits_count_only_what_is_outside_data():
    with Server("--max-json-size", 200, "--max-json-depth", 5) as server:
        assert post_data(server, "FP32", str([[1] * 500] * 2)).status == 200
        assert_refused(post_data(server, "FP32", "[[[1]]]"), "too_large", "--max-json-depth")
        wordy = post_data(server, "FP32", "1", f', "note": "{"a" * 200}"')
        assert_refused(wordy, "too_large", "--max-json-size")


@pytest.mark.parametrize(
    ("changes", "size", "length", "code", "word"),
    [
        ({}, 7, None, "data", "only 7"),
        ({}, 9, None, "data", "no tensor"),
        ({"shape": [3]}, 8, None, "data", "takes 12"),
        ({"data": [1, 2]}, 8, None, "data", "keep one"),
        ({"datatype": "BOOL"}, 8, None, "data", "0 or 1"),
        ({}, 8, "99999", "malformed", LENGTH),
        ({}, 8, "-1", "malformed", LENGTH),
    ],
)
def test_bad_binary_framing(server, changes, size, length, code, word):
    tensor = {"parameters": {"binary_data_size": 8}} | changes
    assert_refused(post_binary(server, tensor, b"\2" * size, length), code, word)


def test_replies_are_written_as_python_writes_them(server):
    """A case's id is echoed, so it can carry any value through the writer."""
    texts = ["", "#", 'a"b\\c\n\x01\x7f', "größe €𝄞", *("x" * size for size in range(60, 66))]
    label = {text: [text, {}, [], [[]], None, True, False, -(2**63), 0.1] for text in texts}
    reply = post_data(server, "INT8", "[1]", f', "id": {json.dumps(label)}')
    written = json.dumps(label, ensure_ascii=False, separators=(",", ":"))
    assert reply.body.decode().startswith(f'{{"id":{written},"op":')


def test_a_value_in_place_of_an_object_is_shown_the_keys(server):
    assert_refused(post_data(server, "INT8", "[1]", ', "tolerance": "1"'), "malformed", '{"ulp"')
    reply = server.post("/api/v1/run", {"op": "Log1p", "inputs": ["x"]})
    assert_refused(reply, "malformed", "/inputs/0", '"data"')


@pytest.mark.parametrize(
    ("given", "offered"),
    [("leaky", "mindspore.LeakyRelu"), ("onnx.Sofmax", "onnx.Softmax"), ("PRELU", "tflite.PRELU")],
)
def test_an_unknown_operator_is_offered_near_ones(server, given, offered):
    assert_refused(server.post("/api/v1/run", {"op": given}), "unknown_op", offered)
