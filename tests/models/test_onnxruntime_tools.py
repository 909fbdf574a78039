"""What onnxruntime's tools write, against onnxruntime with its optimizations off.

By default the subjects are the first layers of a CNN and of a transformer, and a small network of
assorted operators. OPSERVE_SUBJECTS names others of sweep/onnxruntime_tools.py, such as "resnet18".
"""

import functools
import json
import os

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import cli
from sweep import onnxruntime_tools as tools

SUBJECTS = os.environ.get("OPSERVE_SUBJECTS", "resnet18-in-short minilm-in-short assorted").split()
PAIRS = [(subject, tool) for subject in SUBJECTS for tool in tools.tools_for(subject)]
ROOM_FOR_A_DUMP = ["--max-body", "1G", "--max-request-memory", "4G"]


def tensors_of(path, inputs):
    """The names of the model's outputs, and every tensor that a node writes."""
    model = onnx.load(path)
    outputs = [value.name for value in model.graph.output]
    names = [name for node in model.graph.node for name in node.output if name]
    inner = [name for name in names if name not in outputs]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, inner))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feeds = {value.name: inputs[value.name] for value in session.get_inputs()}
    return outputs, dict(zip(names, session.run(names, feeds), strict=True))


@functools.cache
def first_output_before_any_tool(subject):
    outputs, tensors = tensors_of(*tools.original(subject))
    return tensors[outputs[0]]


def rms(values):
    return np.sqrt(np.mean(np.square(values, dtype=np.float64)))


@pytest.mark.parametrize(("subject", "tool"), PAIRS)
def test_agrees_with_onnxruntime(subject, tool, tmp_path):
    path, inputs = tools.made(subject, tool)
    outputs, theirs = tensors_of(path, inputs)
    np.savez(tmp_path / "in.npz", **inputs)
    np.savez(tmp_path / "theirs.npz", **theirs)

    # Node by node, each on onnxruntime's own inputs: codes are equal, and floats within rounding.
    # In FP16 it does not round between nodes, so there the dump is not what its nodes read.
    runtime = ["arithmetic=onnxruntime"] if tool.endswith("fp16") else []
    files = path, tmp_path / "in.npz", tmp_path / "theirs.npz"
    done = cli("compare", *files, *runtime, *ROOM_FOR_A_DUMP, "--json")
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert report["match"], report["verdict"]
    assert not report.get("ignored")
    assert not [row["name"] for row in report["outputs"] if row.get("error") == "unchecked"]

    # From end to end, without `compare`. A quantizer turns a float's last bit into a whole code,
    # so the two runs may part, but by less than the tool moved onnxruntime's own result.
    done = cli("run", path, tmp_path / "in.npz", "-o", tmp_path / "ours.npz")
    assert done.returncode == 0, done.stderr
    ours, wanted = np.load(tmp_path / "ours.npz")[outputs[0]], theirs[outputs[0]]
    assert (ours.dtype, ours.shape) == (wanted.dtype, wanted.shape)
    moved = rms(wanted - first_output_before_any_tool(subject))
    print(f"{subject} {tool}: {rms(ours - wanted):.2g} apart, moved by {moved:.2g}")
    # In FP16 opserve rounds after each node, while onnxruntime's CPU stays in FP32 between them.
    rounding = 4 * np.finfo(np.float16).eps if tool.endswith("fp16") else 1e-5
    assert rms(ours - wanted) <= max(moved, rounding * rms(wanted))
