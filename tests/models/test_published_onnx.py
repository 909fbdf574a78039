"""Published models against onnxruntime. docs/onnx.md has the method."""

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import cli
from onnx import helper, numpy_helper
from published_onnx import MODELS

LARGEST_ERROR = 2e-4  # As a share of the tensor's largest value.


def on_onnxruntime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Without VNNI its products of UINT8 and INT8 would saturate.
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, inputs), strict=True))


def on_opserve(model, inputs, folder):
    onnx.save(model, folder / "m.onnx")
    np.savez(folder / "x.npz", **inputs)
    done = cli("run", folder / "m.onnx", folder / "x.npz", "--format", "pb", "-o", folder / "y")
    (folder / "m.onnx").unlink()
    assert done.returncode == 0, done.stderr
    return {
        output.name: numpy_helper.to_array(onnx.load_tensor(folder / "y" / f"output_{i}.pb"))
        for i, output in enumerate(model.graph.output)
    }


def go_on_from(graph, values):
    """Makes the readers of these tensors read new inputs instead, and gives those."""
    renamed = {name: f"given_{i}" for i, name in enumerate(values)}
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    graph.input.extend(
        helper.make_tensor_value_info(renamed[name], onnx.TensorProto.FLOAT, x.shape)
        for name, x in values.items()
    )
    return {renamed[name]: x for name, x in values.items()}


@pytest.mark.parametrize("published", MODELS, ids=lambda published: published.name)
def test_it_agrees_with_onnxruntime(published, tmp_path):
    model, inputs = onnx.load(published.fetch()), published.inputs()
    brinks = sorted(published.brinks(model.graph)) if published.brinks else []
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, brinks))
    theirs = on_onnxruntime(model, inputs)
    inputs |= go_on_from(model.graph, {name: theirs[name] for name in brinks})
    ours = on_opserve(model, inputs, tmp_path)
    errors = {}
    for name, wanted in theirs.items():
        assert ours[name].shape == wanted.shape, name
        assert np.abs(wanted).max() > 0.01, f"the input leaves {name} near 0"
        errors[name] = np.abs(ours[name] - wanted).max() / np.abs(wanted).max()
    print(f"{published.name}: {max(errors.values()):.1e} over {len(errors)} tensors")
    assert all(error <= LARGEST_ERROR for error in errors.values()), errors
