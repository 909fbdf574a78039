"""`extract` as a model or a header, and suites of a model's layers. tests/devices gives such
files to the real runtimes."""

import json
import subprocess

import numpy as np
import pytest
from chain_models import field
from dump_models import Model, node
from harness import ROOT, cli

EXAMPLES = ROOT / "examples"
TINY, IMAGE = EXAMPLES / "models/tiny.tflite", EXAMPLES / "image.npy"
REFERENCE = dict(np.load(EXAMPLES / "reference.npz"))  # from TensorFlow Lite 2.19.1


def succeed(*words):
    done = cli(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def names(model, key):
    return [tensor["name"] for tensor in json.loads(succeed("inspect", model, "--json"))[key]]


def assert_gives_the_reference(model, inputs, outputs):
    succeed("run", model, inputs, "-o", found := model.with_name("found.npz"))
    assert list(np.load(found)) == outputs
    for name, array in np.load(found).items():
        np.testing.assert_array_equal(array, REFERENCE[name])


@pytest.mark.parametrize(
    ("words", "inputs", "outputs"),
    [
        (["node=0"], ["image"], ["conv"]),
        (["node=sum"], ["conv", "leaky"], ["sum"]),
        (["nodes=0-1"], ["image"], ["conv", "leaky"]),
        (["nodes=1-4"], ["conv"], ["scores"]),
        (["nodes=1-3", "outputs=*"], ["conv"], ["pool", "leaky", "sum"]),
        ([EXAMPLES / "device.npz"], ["image"], ["conv"]),
    ],
)
def test_a_part_gives_what_the_whole_model_does(tmp_path, words, inputs, outputs):
    succeed("extract", TINY, IMAGE, *words, "-o", part := tmp_path / "part.tflite")
    assert names(part, "inputs") == inputs
    assert_gives_the_reference(part, tmp_path / "part.inputs.npz", outputs)


def test_a_part_has_only_its_own_tensors(tmp_path):
    succeed("extract", TINY, "node=1", "-o", part := tmp_path / "part.tflite")
    assert names(part, "tensors") == ["conv", "leaky"]
    assert [path.name for path in tmp_path.iterdir()] == ["part.tflite"]


@pytest.mark.parametrize(
    ("word", "outputs"), [("*", ["scores", "conv", "leaky", "sum", "pool"]), ("sum", ["sum"])]
)
def test_inner_tensors_become_outputs(tmp_path, word, outputs):
    succeed("extract", TINY, f"outputs={word}", "-o", exposed := tmp_path / "exposed.tflite")
    assert_gives_the_reference(exposed, IMAGE, outputs)


def test_an_operator_that_opserve_lacks_is_carried_over(tmp_path):
    strange = field(
        1, field(1, "a") + field(2, "b") + field(4, "Mystery") + field(99, "its secret")
    )
    nodes = node("Neg", "x", "a"), strange, node("Abs", "b", "y")
    model = Model(tmp_path, np.float32([1, 2]), *nodes).path
    succeed("extract", model, "node=1", "-o", part := tmp_path / "part.onnx")
    assert strange in part.read_bytes() and b"Neg" not in part.read_bytes()
    assert (names(part, "inputs"), names(part, "outputs")) == (["a"], ["b"])


def test_an_operators_files_become_a_model(tmp_path):
    succeed("extract", "onnx.Sub", "A=5,7", "B=1,2", "-o", model := tmp_path / "sub.onnx")
    reply = json.loads(succeed("run", model, tmp_path / "sub.inputs.npz", "--json"))
    assert reply["outputs"][0]["data"] == [4, 5]


def test_a_depth_multiplier_that_is_left_out_is_stated(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((1, 2, 2, 2), np.float32))
    np.save(tmp_path / "w.npy", np.ones((1, 1, 1, 6), np.float32))
    words = "tflite.DEPTHWISE_CONV_2D", tmp_path / "x.npy", tmp_path / "w.npy"
    succeed("extract", *words, "-o", model := tmp_path / "layer.tflite")
    [layer] = json.loads(succeed("inspect", model, "--json"))["nodes"]
    assert layer["attributes"]["depth_multiplier"] == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nodes=3-1", "-o", "a.tflite"], "as in 3-7, both below 5"),
        (["nodes=0-5", "-o", "a.tflite"], "both below 5"),
        (["nodes=", "-o", "a.tflite"], "both below 5"),
        (["node=1", "nodes=1-2", "-o", "a.tflite"], "keep one"),
        (["node=1", "-o", "a.onnx"], "does not convert models"),
        (["-o", "a.tflite"], "say what to write"),
        (["node=0", "outputs=pool", "-o", "a.tflite"], "'pool' cannot be an output"),
        (["nodes=0-1", "-o", "a.h"], "use `opserve cases MODEL`"),
    ],
)
def test_refusals_write_nothing(tmp_path, words, message):
    refused = cli("extract", TINY, *words, cwd=tmp_path)
    assert refused.returncode == 2 and message in refused.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_suite_of_a_models_layers(tmp_path):
    cases = [json.loads(line) for line in succeed("cases", TINY, IMAGE).splitlines()]
    assert [case["outputs"][0]["data"] for case in cases] == [
        REFERENCE[name].ravel().tolist() for name in ("conv", "leaky", "sum", "pool", "scores")
    ]
    succeed("cases", "tflite.MAX_POOL_2D", TINY, "--seed", 7, "--format", "model", "-o", tmp_path)
    case = json.loads((tmp_path / "tflite.MAX_POOL_2D-7-3/case.json").read_text())
    assert (case["attributes"], case["inputs"][0]["shape"]) == (
        cases[3]["attributes"],
        [1, 6, 6, 8],
    )
    assert succeed("check", tmp_path).endswith("1 passed, 0 failed\n")
    assert "has no tflite.MUL" in cli("cases", "tflite.MUL", TINY).stderr


# Kernels that take from a header only what a library would: no scale, and no padding's name.
KERNELS = r"""
#include <stdio.h>
#include "conv.h"
#include "add.h"
#include "dense.h"

#define ATTRIBUTE(name) (int)opserve_attribute_value(c, name)

static const opserve_parameter *parameters;

static int32_t get(const char *name, int at)
{
    return opserve_parameter_values(parameters, name)[at];
}

static int32_t rescale(int32_t x, int32_t multiplier, int shift)
{
    int64_t high = ((int64_t)x * (1LL << (shift > 0 ? shift : 0)) * multiplier + (1 << 30)) >> 31;
    return (int32_t)(shift >= 0 ? high : (high + (1LL << (-shift - 1)) - (high < 0)) >> -shift);
}

static int differs(const opserve_case *c, size_t at, int32_t value)
{
    value += (int32_t)c->outputs->zero_points[0];
    value = value < get("activation_min", 0) ? get("activation_min", 0) : value;
    value = value > get("activation_max", 0) ? get("activation_max", 0) : value;
    return value != ((const int8_t *)c->outputs->data)[at];
}

static int32_t centred(const opserve_tensor *t, size_t at)
{
    return ((const int8_t *)t->data)[at] - (int32_t)t->zero_points[0];
}

static int conv(const opserve_case *c)
{
    const opserve_tensor *x = c->inputs, *w = x + 1, *y = c->outputs;
    int wrong = 0;
    for (size_t at = 0; at < y->count; at++) {
        int channel = at % y->shape[3], column = at / y->shape[3] % y->shape[2];
        int row = at / y->shape[3] / y->shape[2] % y->shape[1];
        int image = at / (y->count / y->shape[0]);
        int32_t sum = c->input_count > 2 ? ((const int32_t *)x[2].data)[channel] : 0;
        int taps = w->count / w->shape[0];
        for (int tap = 0; tap < taps; tap++) {
            int i = row * ATTRIBUTE("stride_h") - get("pad_top", 0) +
                    tap / w->shape[3] / w->shape[2] * ATTRIBUTE("dilation_h_factor");
            int j = column * ATTRIBUTE("stride_w") - get("pad_left", 0) +
                    tap / w->shape[3] % w->shape[2] * ATTRIBUTE("dilation_w_factor");
            if (i >= 0 && j >= 0 && i < x->shape[1] && j < x->shape[2])
                sum += centred(w, channel * taps + tap) *
                       centred(x, ((image * x->shape[1] + i) * x->shape[2] + j) * x->shape[3] +
                                      tap % w->shape[3]);
        }
        wrong += differs(c, at, rescale(sum, get("accumulator_multiplier", channel),
                                        get("accumulator_shift", channel)));
    }
    return wrong;
}

static int add(const opserve_case *c)
{
    int wrong = 0, unit = 1 << get("left_shift", 0);
    for (size_t at = 0; at < c->outputs->count; at++) {
        int32_t a = centred(c->inputs, at) * unit, b = centred(c->inputs + 1, at) * unit;
        int32_t sum = rescale(a, get("input1_multiplier", 0), get("input1_shift", 0)) +
                      rescale(b, get("input2_multiplier", 0), get("input2_shift", 0));
        wrong += differs(c, at, rescale(sum, get("sum_multiplier", 0), get("sum_shift", 0)));
    }
    return wrong;
}

int main(void)
{
    int wrong = 0, tried = 0;
    for (int i = 0; i < conv_case_count; i++) {
        parameters = conv_parameters[i];
        if (strcmp(conv_cases[i]->inputs[1].datatype, "INT8") == 0)
            wrong += conv(conv_cases[i]), tried++;
    }
    parameters = add_parameters[0];
    wrong += add(add_cases[0]);
    printf("%d %d %zu\n", wrong, tried > 5, dense_parameters[0]->count);
}
"""


def test_a_kernel_needs_no_more_than_a_headers_parameters(tmp_path):
    flags = ["--datatype", "INT8", "--exclude", "groups", "--max-elements", 400, "--count", 10]
    succeed("cases", "tflite.CONV_2D", *flags, "--name", "conv", "-o", tmp_path / "conv.h")
    succeed("extract", TINY, IMAGE, "node=2", "-o", tmp_path / "add.h")
    succeed("cases", "tflite.FULLY_CONNECTED", TINY, "--name", "dense", "-o", tmp_path / "dense.h")
    (tmp_path / "main.c").write_text(KERNELS)
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == "0 1 4\n"


def parameters_in(tmp_path, *words):
    succeed("extract", *words, "-o", tmp_path / "one.h")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "one.h"\nint main(void) {'
        "for (const opserve_parameter *p = one_parameters[0]; p->name; p++)"
        '    printf("%s %d\\n", p->name, p->values[0]); }'
    )
    subprocess.run(["cc", "main.c"], cwd=tmp_path, check=True)
    lines = subprocess.check_output([tmp_path / "a.out"], text=True).splitlines()
    return {name: int(value) for name, value in map(str.split, lines)}


def test_softmaxs_constants(tmp_path):
    """2^-4 * 2^26 is 2^30 * 2^(23 - 31), and 31 * 2^26 / 2^23 is 248."""
    words = "input=1,2 input.datatype=INT8 input.zero_point=0 input.scale=0.0625 beta=1"
    words += " output.scale=0.00390625 output.zero_point=-128"
    found = parameters_in(tmp_path, "tflite.SOFTMAX", *words.split())
    assert found == {"difference_multiplier": 2**30, "difference_shift": 23, "diff_min": -248}


def test_a_leaky_activation_has_both_multipliers_whatever_its_input(tmp_path):
    words = "input=1,2 input.datatype=INT8 input.scale=1 output.scale=1 alpha=0.25"
    words += " input.zero_point=0 output.zero_point=0"
    found = parameters_in(tmp_path, "tflite.LEAKY_RELU", *words.split())
    assert (found["positive_shift"], found["negative_shift"]) == (1, -1)
