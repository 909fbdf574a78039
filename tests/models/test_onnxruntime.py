"""Models under the onnxruntime arithmetics, against default sessions on each kind of processor.

An emulated processor runs only some of the quantized published models, unless OPSERVE_SUBJECTS
names subjects of sweep/onnxruntime_tools.py.
"""

import json
import os
import re

import numpy as np
import onnx
import onnxruntime_graphs
import pytest
from harness import cli
from runners import onnxruntime_builds as builds
from sweep import onnxruntime_tools as tools

each_build = pytest.mark.parametrize("arithmetic", builds.ARITHMETICS)


class Subject:
    def __init__(self, folder, model, inputs):
        self.folder, self.model, self.inputs = folder, model, inputs
        self.files = folder / "model.onnx", folder / "inputs.npz"
        onnx.save(model, self.files[0])
        np.savez(self.files[1], **inputs)

    def run_in_onnxruntime(self, arithmetic, exposing=()):
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, exposing))
        values = builds.run(arithmetic, model.SerializeToString(), self.inputs)
        return {output.name: x for output, x in zip(model.graph.output, values, strict=True)}

    def run(self, *words):
        done = cli("run", *self.files, *words, "-o", self.folder / "outputs.npz")
        assert done.returncode == 0 and "as reference" not in done.stderr, done.stderr
        return dict(np.load(self.folder / "outputs.npz"))

    def ask(self, verb, *words):
        done = cli(verb, "--json", *self.files, *words)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def compare(self, dump, *words):
        np.savez(self.folder / "dump.npz", **dump)
        return self.ask("compare", self.folder / "dump.npz", *words)


def small(folder, name):
    return Subject(folder, *onnxruntime_graphs.build(name))


def assert_same(ours, theirs):
    for name, x in theirs.items():
        np.testing.assert_array_equal(ours[name], x, name, strict=True)


@pytest.mark.parametrize("name", onnxruntime_graphs.GRAPHS)
@each_build
def test_each_rewrite_gives_the_sessions_values(arithmetic, name, tmp_path):
    subject = small(tmp_path, name)
    ours, theirs = subject.run(f"arithmetic={arithmetic}"), subject.run_in_onnxruntime(arithmetic)
    if name.startswith("weights_alone"):
        # The order of MatMulNBits's sums is not followed. Without the rewrite it is 0.03 off.
        [(output, wanted)] = theirs.items()
        np.testing.assert_allclose(ours[output], wanted, rtol=0, atol=1e-4)
    else:
        assert_same(ours, theirs)


NAMED = os.environ.get("OPSERVE_SUBJECTS", "").split()
QUANTIZED = [
    (arithmetic, subject, tool)
    for arithmetic in builds.ARITHMETICS
    for subject in NAMED or ["resnet18-in-short", "minilm-in-short"]
    for tool in tools.tools_for(subject)
    if re.search("dynamic|qdq|qoperator|nbits|bnb4", tool)
    if NAMED or arithmetic not in builds.EMULATED or tool in ("dynamic", "qdq", "qoperator")
]


@pytest.mark.parametrize(("arithmetic", "subject", "tool"), QUANTIZED)
def test_a_quantized_published_model_gives_the_sessions_output(arithmetic, subject, tool, tmp_path):
    path, inputs = tools.made(subject, tool)
    model = Subject(tmp_path, onnx.load(path), inputs)
    theirs = model.run_in_onnxruntime(arithmetic)
    # These have MatMulNBits or Attention, whose sums opserve orders otherwise.
    if subject in tools.TRANSFORMERS and re.search("nbits|bert|16-bit-contrib", tool):
        reply = model.compare(theirs, f"arithmetic={arithmetic}")
        assert reply["match"] and not reply["fallbacks"], reply["verdict"]
    else:
        assert_same(model.run(f"arithmetic={arithmetic}"), theirs)


@each_build
def test_compare_names_the_runtime_from_the_final_output(arithmetic, tmp_path):
    """This model gives another result on each of the three."""
    subject = small(tmp_path, "branch-uint8")
    reply = subject.compare(subject.run_in_onnxruntime(arithmetic))
    assert reply["runtimes"] == [arithmetic]


@each_build
def test_a_dump_of_inner_tensors_is_of_a_session_that_could_not_fuse_them(arithmetic, tmp_path):
    subject = small(tmp_path, "float_weights_and_bias")
    [conv] = [node for node in subject.model.graph.node if node.op_type == "Conv"]
    dump = subject.run_in_onnxruntime(arithmetic, conv.output)
    reply = subject.compare(dump, f"arithmetic={arithmetic}", "strict=true")
    assert reply["match"] and len(reply["outputs"]) == 2
    assert arithmetic in subject.compare(dump)["runtimes"]


@each_build
def test_diff_counts_what_the_session_changes(arithmetic, tmp_path):
    subject = small(tmp_path, "branch-int8")
    [(name, theirs)] = subject.run_in_onnxruntime(arithmetic).items()
    [entry] = [e for e in subject.ask("diff")["arithmetics"] if e["arithmetic"] == arithmetic]
    changed = np.count_nonzero(subject.run()[name] != theirs)
    assert [(gap["tensor"], gap["mismatches"]) for gap in entry["outputs"]] == [(name, changed)]
    assert changed > 0
