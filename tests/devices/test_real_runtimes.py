"""Written models and the example runners on LiteRT, TFLite Micro and onnxruntime."""

import json
import os
import random
import re
import shlex
import struct
import sys

import cut_models
import faults
import numpy as np
import onert
import onnx
import opserve
import planted
import pytest
import run_litert
import run_micro
from ai_edge_litert import schema_py_generated as schema
from cut_models import extract
from harness import ROOT, cli
from onnx import helper, numpy_helper

TINY = ROOT / "examples/models/tiny.tflite"
IMAGE = {"image": np.load(ROOT / "examples/image.npy")}


def example(name, *flags):
    words = [sys.executable, str(ROOT / f"examples/runners/run_{name}.py"), *flags]
    return f"{shlex.join(words)} {{model}} {{inputs}} {{outputs}}"


@pytest.mark.parametrize(
    ("runner", "op", "arithmetic"),
    [
        (example("litert", "--kernels", "reference"), "tflite.FULLY_CONNECTED", "litert"),
        (example("litert", "--kernels", "builtin"), "tflite.CONV_2D", "litert-optimized"),
        (example("litert"), "tflite.CONV_2D", "litert-xnnpack"),
        (example("micro"), "tflite.ADD", "micro"),
        (example("onnxruntime"), "onnx.DequantizeLinear", "reference"),
    ],
    ids=["reference", "builtin", "default", "micro", "onnxruntime"],
)
def test_each_example_runner_passes_a_suite(tmp_path, runner, op, arithmetic):
    flags = ["--arithmetic", arithmetic, "--datatype", "INT8", "--max-elements", 500, "--count", 2]
    flags += ["--opset", 13] if op.startswith("onnx") else []
    cli("cases", op, *flags, "-o", suite := tmp_path / "suite.jsonl")
    assert cli("check", suite, "--runner", runner).stdout.endswith("2 passed, 0 failed\n")


def test_the_manuals_ssh_runner_on_a_mock(tmp_path, monkeypatch):
    """Both commands act on a local folder that stands for the board's home."""
    [script] = re.findall(
        r"```sh\n(#!/bin/sh\n# over-ssh.*?)```", (ROOT / "docs/devices.md").read_text(), re.S
    )
    (board := tmp_path / "board").mkdir()
    (board / "run_litert.py").symlink_to(ROOT / "examples/runners/run_litert.py")
    programs = {
        "over-ssh": script,
        "ssh": f'#!/bin/sh\ncd {board} && for last; do :; done && exec sh -c "$last"\n',
        "scp": f'#!/bin/bash\nset -- "${{@:3}}"\nexec cp "${{@/#board:/{board}/}}"\n',
    }
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    runner = "over-ssh {model} {inputs} {outputs}"
    assert opserve.bisect(TINY, runner=runner, arithmetic="litert-xnnpack")["match"]


def residual_block(path, **saving):
    draw = np.random.default_rng(0)
    text = """
        <ir_version: 8, opset_import: ["": 13, "local": 1], producer_name: "someone">
        block (float[n, 2, 5, 5] x) => (float[n, 50] y) {
            a = Conv<pads = [1, 1, 1, 1]>(x, w, b)
            r = Relu(a)
            c = Conv<pads = [1, 1, 1, 1]>(r, w, b)
            s = Add(c, x)
            t = local.Twice(s)
            sizes = Constant<value = int64[2] {-1, 50}>()
            y = Reshape(t, sizes)
        }
        <domain: "local", opset_import: ["": 13]>
        Twice (p) => (q) {
            q = Add(p, p)
        }
    """
    model = onnx.parser.parse_model(text)
    for name, shape in ("w", (2, 2, 3, 3)), ("b", 2):
        values = draw.standard_normal(shape, np.float32)
        model.graph.initializer.append(numpy_helper.from_array(values, name))
    helper.set_model_props(model, {"trained on": "a Tuesday"})
    model.graph.node[0].doc_string = "the first layer"
    onnx.save(model, path, **saving)
    return path


@pytest.mark.parametrize("name", ["tiny", "lstm", "nest", "block"])
def test_each_part_gives_what_the_whole_model_does(tmp_path, name):
    words = ["--seed=1"]
    model = TINY if name == "tiny" else ROOT / f"tests/models/stateful/{name}.tflite"
    if name == "block":
        (folder := tmp_path / "elsewhere").mkdir()
        model = residual_block(folder / "block.onnx", save_as_external_data=True, size_threshold=0)
        words.append("x.shape=3,2,5,5")
    attempts = 0
    for _, _, attempt in cut_models.cut(model, words, 5, random.Random(0), tmp_path):
        attempt()
        attempts += 1
    assert attempts == 11


def test_what_opserve_does_not_read_in_an_onnx_file_stays(tmp_path):
    model = residual_block(tmp_path / "block.onnx")
    part = onnx.load(extract(model, tmp_path / "part.onnx", "node=0"))
    assert (part.producer_name, part.metadata_props[0].value) == ("someone", "a Tuesday")
    assert list(part.graph.node) == [onnx.load(model).graph.node[0]]
    assert part.graph.input[0].type.tensor_type.shape.dim[0].dim_param == "n"


def test_a_constant_node_becomes_a_weight_of_the_one_node(tmp_path):
    model = residual_block(tmp_path / "block.onnx")
    part = onnx.load(extract(model, tmp_path / "part.onnx", "node=y")).graph
    assert ([node.op_type for node in part.node], part.initializer[0].name) == (
        ["Reshape"],
        "sizes",
    )


def test_onert_runs_a_part_of_a_circle_model(tmp_path):
    """But for ONE's own operators, its format is TFLite's under another mark."""
    source = ROOT / "tests/models/field/signature.tflite"
    (model := tmp_path / "model.circle").write_bytes(
        source.read_bytes().replace(b"TFL3", b"CIR0", 1)
    )
    part = extract(model, tmp_path / "part.circle", "--seed=0", "node=0")
    inputs = dict(np.load(tmp_path / "part.inputs.npz"))
    [found] = onert.infer.session(str(part)).infer(list(inputs.values()))
    [expected] = run_litert.run(extract(source, tmp_path / "a.tflite", "node=0"), inputs).values()
    np.testing.assert_allclose(found.ravel(), expected.ravel(), atol=1e-5)  # it drops an axis


def tiny_with_metadata(**entries):
    model = faults.read_tflite(TINY)
    model.metadata = []
    for name, content in entries.items():
        model.metadata.append(schema.MetadataT())
        model.metadata[-1].name, model.metadata[-1].buffer = name, len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(content, np.uint8)
    return model


@pytest.mark.parametrize("word", ["node=2", "outputs=*"])
def test_metadata_and_custom_operators_stay(tmp_path, word):
    model = tiny_with_metadata(vendor=b"calibration")
    model.operatorCodes.append(code := schema.OperatorCodeT())
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
    code.customCode = "VendorAdd"
    operator = model.subgraphs[0].operators[2]
    operator.opcodeIndex, operator.customOptions = len(model.operatorCodes) - 1, [1, 2, 3]
    faults.write_tflite(model, path := tmp_path / "vendor.tflite")
    part = faults.read_tflite(extract(path, tmp_path / "part.tflite", word))
    [operator] = [o for o in part.subgraphs[0].operators if o.customOptions is not None]
    assert part.operatorCodes[operator.opcodeIndex].customCode == b"VendorAdd"
    assert list(operator.customOptions) == [1, 2, 3]
    assert bytes(part.buffers[part.metadata[0].buffer].data) == b"calibration"


def test_a_field_of_a_newer_schema_stays(tmp_path, monkeypatch):
    """Each Tensor gets a string in a slot that no schema has yet."""
    slot, texts, pack, end = 20, [], schema.TensorT.Pack, schema.TensorEnd

    def pack_with_text(tensor, builder):
        texts.append(builder.CreateString(b"of " + tensor.name))
        return pack(tensor, builder)

    def end_with_text(builder):
        builder.PrependUOffsetTRelativeSlot(slot, texts[-1], 0)
        return end(builder)

    monkeypatch.setattr(schema.TensorT, "Pack", pack_with_text)
    monkeypatch.setattr(schema, "TensorStart", lambda builder: builder.StartObject(slot + 1))
    monkeypatch.setattr(schema, "TensorEnd", end_with_text)
    faults.write_tflite(faults.read_tflite(TINY), path := tmp_path / "newer.tflite")
    part = extract(path, tmp_path / "part.tflite", "node=3")
    graph = schema.Model.GetRootAs(part.read_bytes()).Subgraphs(0)
    table = graph.Tensors(graph.Outputs(0))._tab
    assert table.String(table.Pos + table.Offset(4 + 2 * slot)) == b"of pool"
    reference = np.load(ROOT / "examples/reference.npz")
    for run in run_micro.run, lambda *given: run_litert.run(*given, "reference"):
        found = run(part, {"sum": reference["sum"]})
        np.testing.assert_array_equal(found["pool"], reference["pool"])


def test_micros_plan_of_memory_does_not_overwrite_exposed_tensors(tmp_path):
    """The plan gives the pooling's output the place of the convolution's, which is dead by then."""
    names = [tensor.name.decode() for tensor in faults.read_tflite(TINY).subgraphs[0].tensors]
    places = [0 if name in ("conv", "pool") else -1 for name in names]
    plan = struct.pack(f"<{3 + len(places)}i", 1, 0, len(places), *places)
    path = tmp_path / "planned.tflite"
    faults.write_tflite(tiny_with_metadata(OfflineMemoryAllocation=plan), path)
    found = run_micro.run(extract(path, tmp_path / "exposed.tflite", "outputs=*"), IMAGE)
    np.testing.assert_array_equal(found["conv"], np.load(ROOT / "examples/reference.npz")["conv"])


def test_tensors_that_share_a_name_get_their_own(tmp_path):
    model = faults.read_tflite(TINY)
    for tensor in model.subgraphs[0].tensors:
        tensor.name = "same"
    faults.write_tflite(model, path := tmp_path / "alike.tflite")
    reply = opserve.bisect(path, runner=run_micro.run, arithmetic="micro")
    assert (reply["match"], len(reply["outputs"])) == (True, 5)


@pytest.mark.parametrize("kind", ["plain", "narrow", "fusing"])
@pytest.mark.parametrize("runtime", ["reference", "micro", "onnxruntime"])
def test_bisect_finds_a_planted_fault(tmp_path, runtime, kind):
    if runtime == "onnxruntime":
        subject, fault = faults.Onnx(residual_block(tmp_path / "block.onnx")), faults.drop_onnx_bias
        words = {"x": np.random.default_rng(0).standard_normal((1, 2, 5, 5), np.float32)}
    else:
        subject, fault, words = faults.Tflite(TINY, runtime), faults.flip_kernel, IMAGE
    facts, reply = planted.try_fault(subject, words, kind, fault, *subject.sites(fault)[-1])
    assert facts.get("found") and all(facts.values()), json.dumps(facts) + reply["text"]
