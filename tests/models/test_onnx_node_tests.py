"""Holds opserve to the counts that docs/onnx.md gives for ONNX's node tests."""

from dataclasses import replace

import numpy as np
import onnx_node_tests as node_tests
import pytest
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

# Their expected values hold rounding errors that are larger than their own tolerance.
INEXACT = {"test_dft_inverse", "test_dft_inverse_opset19", "test_attention_4d_causal_fp16_expanded"}


@pytest.fixture(scope="module")
def tests():
    return {test.name: test for test in node_tests.collect()}


def test_the_manual_is_true_and_no_other_test_gives_other_values(tests):
    outcomes = {name: node_tests.on_opserve(test) for name, test in tests.items()}
    wrong = {name: outcome.reason for name, outcome in outcomes.items() if outcome.kind == "wrong"}
    assert wrong.keys() == INEXACT, wrong
    stated = node_tests.GENERATED.search(node_tests.MANUAL.read_text())[0]
    [their_row] = [row for row in stated.splitlines() if row.startswith("| onnxruntime")]
    section = node_tests.manual_section(tests.values(), outcomes, their_row)
    assert section == stated, "run tests/models/onnx_node_tests.py --write"


def expecting(test, outputs):
    [(inputs, _)] = test.data_sets
    return replace(test, data_sets=[(inputs, outputs)])


@pytest.mark.parametrize("name", ["test_dft_inverse", "test_dft_inverse_opset19"])
def test_the_inverse_transforms_pass_against_fp64(tests, name):
    [([x, *_], _)] = tests[name].data_sets
    exact = np.fft.ifft(x[..., 0].astype(np.float64) + 1j * x[..., 1].astype(np.float64), axis=1)
    wanted = np.stack([exact.real, exact.imag], -1).astype(np.float32)
    assert node_tests.on_opserve(expecting(tests[name], [wanted])).kind == "passed"


def test_the_expanded_attention_passes_against_a_softmax_that_rounds_once(tests):
    class Softmax(OpRun):
        def _run(self, x, axis):
            powers = np.exp(x.astype(np.float64) - x.max(axis, keepdims=True))
            return ((powers / powers.sum(axis, keepdims=True)).astype(x.dtype),)

    test = tests["test_attention_4d_causal_fp16_expanded"]
    wanted = ReferenceEvaluator(test.model, new_ops=[Softmax]).run(None, node_tests.feeds_of(test))
    assert node_tests.on_opserve(expecting(test, wanted)).kind == "passed"


def test_the_excused_log_softmax_graphs_give_what_they_spell_out(tests):
    names = [name for name in tests if "logsoftmax" in name and node_tests.EXCUSED.fullmatch(name)]
    assert len(names) == 18
    for test in map(tests.get, names):
        wanted = ReferenceEvaluator(test.model).run(None, node_tests.feeds_of(test))
        assert node_tests.on_opserve(expecting(test, wanted)).kind == "passed", test.name
