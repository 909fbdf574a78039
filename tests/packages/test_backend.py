"""opserve.backend under ONNX's own runner, and InferenceSession beside onnxruntime's."""

import re
import unittest
import warnings

import numpy as np
import onnx.backend.test
import onnxruntime
import opserve
import pytest
from harness import ROOT
from numpy.testing import assert_equal
from onnx import helper
from onnx.parser import parse_model
from opserve import OpserveError

MIXED = parse_model("""<ir_version: 8, opset_import: ["" : 18]>
    g (float[N, 2] x, int32[2] k, string[M] words, seq(float[]) items, optional(float[2]) maybe)
      => (float[N, 2] y, int32[2] twice, string[M] same, seq(float[]) more, bool has) {
        y = Neg(x)
        twice = Add(k, k)
        same = Identity(words)
        more = SequenceInsert(items, y)
        has = OptionalHasElement(maybe)
    }""").SerializeToString()
FEED = {
    "k": [1, 2],
    "x": np.float32([[1, 2], [3, 4]]).T,
    "words": np.array(["é", ""], object),
    "items": [np.float32([np.inf, 0.1])],
    "maybe": None,
}
KNOWN_MISSES = "|".join(
    [
        "bernoulli|training_dropout",  # they expect NumPy's random numbers
        "dft_inverse",  # they expect NumPy's rounding errors where the result is 0
        "small_log_probability.*expanded|causal_fp16_expanded",  # the expansions are less precise
        "loop16_seq_none",  # the runner cannot compare a sequence of scalars
    ]
)


def described(ports):
    return [(p.name, p.type, [n if isinstance(n, int) else None for n in p.shape]) for p in ports]


@pytest.mark.parametrize("names", [None, [], ["has", "more", "y", "has"]])
@pytest.mark.parametrize("maybe", [None, np.float32([1, 2])])
def test_a_feed_works_as_in_onnxruntime(names, maybe):
    ours, theirs = opserve.InferenceSession(MIXED), onnxruntime.InferenceSession(MIXED)
    feed = FEED | {"maybe": maybe}
    got, wanted = ours.run(names, feed), theirs.run(names, feed)
    assert_equal(got, wanted)
    assert [getattr(v, "dtype", list) for v in got] == [getattr(v, "dtype", list) for v in wanted]


def test_ports_are_described_as_in_onnxruntime():
    ours, theirs = opserve.InferenceSession(MIXED), onnxruntime.InferenceSession(MIXED)
    assert described(ours.get_inputs())[:4] == described(theirs.get_inputs())[:4]
    assert ours.get_inputs()[4].type == theirs.get_inputs()[4].type
    assert described(ours.get_outputs()) == described(theirs.get_outputs())


@pytest.mark.parametrize(
    "change, words",
    [({"x": np.zeros((1, 2))}, "FP64"), ({"x": None}, "'x'"), ({"z": np.zeros(1)}, "'z'")],
)
def test_a_wrong_feed_is_refused(change, words):
    with pytest.raises(OpserveError, match=words):
        opserve.InferenceSession(MIXED).run(None, FEED | change)


def test_a_session_takes_tensorflow_lite_and_an_arithmetic():
    image, device = np.load(ROOT / "examples/image.npy"), np.load(ROOT / "examples/device.npz")
    session = opserve.InferenceSession(ROOT / "examples/models/tiny.tflite", arithmetic="optimized")
    assert_equal(session.run(list(device), {"image": image}), list(device.values()))


def test_one_node_and_outputs_by_name():
    x = np.float32([-2, 0.5, 2])
    clip = helper.make_node("Clip", ["x", "", "high"], ["y"])
    assert opserve.backend.run_node(clip, [x, np.float32(1)])["y"].tolist() == [-2, 0.5, 1]
    old = helper.make_node("Unsqueeze", ["x"], ["y"], axes=[0])
    assert opserve.backend.run_node(old, x, opset_version=11)[0].shape == (1, 3)
    assert opserve.backend.run_model(MIXED, FEED).twice.tolist() == [2, 4]


def test_what_it_cannot_do_it_declines():
    lacking = parse_model("""<ir_version: 8, opset_import: ["" : 18, "mine" : 1]>
        g (float[1] x) => (float[1] y) { y = mine.Secret(x) }""")
    assert opserve.backend.is_compatible(MIXED) and not opserve.backend.is_compatible(lacking)
    assert not opserve.backend.supports_device("CUDA")
    with pytest.raises(OpserveError, match="Secret"):
        opserve.backend.run_model(lacking, [np.float32([1])])


def test_onnx_s_runner():
    """Its nine "real" models are left out, since they would double its time."""
    with warnings.catch_warnings(action="ignore"):
        cases = onnx.backend.test.BackendTest(opserve.backend).test_cases
    result = unittest.TestResult()
    for kind in "OnnxBackendNodeModelTest", "OnnxBackendSimpleModelTest":
        unittest.defaultTestLoader.loadTestsFromTestCase(cases[kind]).run(result)
    failed = result.errors + result.failures
    unexplained = [
        test.id()
        for test, report in failed
        if "opserve lacks" not in report and not re.search(KNOWN_MISSES, test.id())
    ]
    assert unexplained == []
    assert result.testsRun - len(result.skipped) - len(failed) >= 2173
