"""Holds `opserve compare A B` to real conversions, sound and with planted mistakes.

docs/two-models.md has the method and the figures.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import subjects
from conversion_mistakes import MISTAKES
from onnxruntime import quantization
from onnxruntime.transformers import float16
from subjects import ANGLE, DETECTOR, READER, YOLO, floats, packaged, qdq

ROOT = Path(__file__).resolve().parents[2]
OPSERVE = os.environ.get("TESTED_OPSERVE", str(ROOT / "build" / "opserve"))
LAYERS = ("Conv", "ConvTranspose", "MatMul", "Gemm")
onnxruntime.set_default_logger_severity(4)
logging.disable(logging.WARNING)


@dataclass
class Pair:
    name: str
    a: Callable[[], Path]
    b: Callable[[], Path]
    draw: Callable[[np.random.Generator], dict]  # in B's form if that is ONNX, and else in A's
    mistakes: int = 0  # how many kinds to plant in B, which must then be ONNX
    is_quantized: bool = False


def derived(fetch, suffix, make):
    def made():
        path = subjects.CACHE / f"{fetch().stem}.{suffix}.onnx"
        if not path.exists() or path.stat().st_mtime < fetch().stat().st_mtime:
            path.parent.mkdir(parents=True, exist_ok=True)
            make(fetch(), path)
        return path

    return made


def optimized(fetch, level="BASIC"):
    def make(source, path):
        options = onnxruntime.SessionOptions()
        levels = onnxruntime.GraphOptimizationLevel
        options.graph_optimization_level = getattr(levels, f"ORT_ENABLE_{level}")
        options.optimized_model_filepath = str(path)
        onnxruntime.InferenceSession(source, options)

    return derived(fetch, level.lower(), make)


def halved(fetch):
    def make(source, path):
        onnx.save(float16.convert_float_to_float16(onnx.load(source), keep_io_types=True), path)

    return derived(fetch, "fp16", make)


def dynamic(fetch):
    return derived(optimized(fetch), "dynamic", quantization.quantize_dynamic)


def static(fetch, draw, suffix, **options):
    def make(source, path):
        quantization.quantize_static(source, path, subjects.Calibration(draw), **options)

    return derived(fetch, suffix, make)


def example(name):
    return lambda: ROOT / "examples" / "conversion" / name


def pitch(suffix):
    return packaged("basic_pitch==0.4.0", f"nmp.{suffix}")


def chord(random):
    seconds = np.arange(43844) / 22050
    notes = [np.sin(2 * np.pi * pitch * seconds) for pitch in random.uniform(100, 900, 3)]
    sound = 0.2 * sum(notes) + random.normal(0, 0.01, seconds.shape)
    return {"serving_default_input_2:0": sound.astype(np.float32).reshape(1, -1, 1)}


def token(random):
    """Each of its normalizations has just one mean."""
    return {name: values[:, :1] for name, values in subjects.tokens(random).items()}


PIXELS, IMAGE = floats("pixels", 1, 3, 12, 12), floats("image", 1, 12, 12, 3)
KERAS, EVERY = example("float.tflite"), len(MISTAKES)
SOUND = derived(example("sound.onnx"), "copy", lambda a, b: b.write_bytes(a.read_bytes()))
TYPES = quantization.QuantType
OPERATORS = {"quant_format": quantization.QuantFormat.QOperator, "activation_type": TYPES.QUInt8}
WIDE = {"activation_type": TYPES.QUInt16, "extra_options": {"UseQDQContribOps": True}}
NARROW = {"weight_type": TYPES.QInt4, "extra_options": {"UseQDQContribOps": True}}
PAIRS = [
    Pair("basic-pitch, TFLite to ONNX", pitch("tflite"), pitch("onnx"), chord, 2),
    Pair("basic-pitch, ONNX to TFLite", pitch("onnx"), pitch("tflite"), chord),
    Pair("Keras, TFLite to tf2onnx", KERAS, example("sound.onnx"), PIXELS, EVERY),
    Pair("Keras, TFLite to INT8", KERAS, example("int8.tflite"), IMAGE),
    Pair("Keras, ONNX to INT8 TFLite", example("sound.onnx"), example("int8.tflite"), PIXELS),
    Pair("Keras, TFLite to QDQ", KERAS, qdq(SOUND, PIXELS, "QInt8"), PIXELS, EVERY, True),
    Pair("PP-OCR angle, optimized", ANGLE[0], optimized(ANGLE[0]), ANGLE[1], EVERY),
    Pair("PP-OCR angle, fused", ANGLE[0], optimized(ANGLE[0], "EXTENDED"), ANGLE[1]),
    Pair("PP-OCR angle, FP16", ANGLE[0], halved(ANGLE[0]), ANGLE[1]),
    Pair("PP-OCR angle, dynamic", ANGLE[0], dynamic(ANGLE[0]), ANGLE[1]),
    Pair("PP-OCR angle, QDQ", ANGLE[0], qdq(*ANGLE, "QUInt8"), ANGLE[1], EVERY, True),
    Pair("PP-OCR detector, optimized", DETECTOR[0], optimized(DETECTOR[0]), DETECTOR[1], 4),
    Pair(
        "PP-OCR detector, QDQ", DETECTOR[0], qdq(*DETECTOR, "QInt8", reduce_range=True), DETECTOR[1]
    ),
    Pair("PP-OCR reader, optimized", READER[0], optimized(READER[0]), READER[1], 4),
    Pair("YOLOv8, optimized", YOLO[0], optimized(YOLO[0]), YOLO[1], 4),
    Pair(
        "MiniLM, dynamic INT8",
        subjects.hub("model"),
        subjects.hub("model_quantized"),
        subjects.tokens,
    ),
    Pair("Keras, QOperator", KERAS, static(SOUND, PIXELS, "operators", **OPERATORS), PIXELS),
    Pair("Keras, QDQ of 16 bits", KERAS, static(SOUND, PIXELS, "wide", **WIDE), PIXELS),
    Pair("Keras, QDQ with 4-bit weights", KERAS, static(SOUND, PIXELS, "narrow", **NARROW), PIXELS),
    Pair(
        "PP-OCR angle, QOperator",
        ANGLE[0],
        static(optimized(ANGLE[0]), ANGLE[1], "operators", **OPERATORS),
        ANGLE[1],
    ),
    Pair("MiniLM, FP16, one token", subjects.hub("model"), halved(subjects.hub("model")), token),
]


def renamed(model):
    """With no inner name that A has."""
    graph = model.graph
    names = {name: f"t{i}.{k}" for i, n in enumerate(graph.node) for k, name in enumerate(n.output)}
    for node in graph.node:
        node.name = ""
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names[name] for name in node.output]
    for output in graph.output:
        output.name = names[output.name]
    del graph.value_info[:]
    return model


def run(model, inputs, names=None):
    """The model's outputs, or those tensors, from onnxruntime with no fusion."""
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    if names:
        del exposed.graph.output[:]
        exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exposed.SerializeToString(), options)
    return dict(zip((o.name for o in exposed.graph.output), session.run(None, inputs), strict=True))


def shows(sound, wrong, least):
    """Whether it changes an output by more than that share of its amplitude."""
    return any(
        sound[name].shape == x.shape
        and np.isfinite(x).all()
        and np.linalg.norm(x - sound[name]) > least * np.linalg.norm(sound[name])
        for name, x in wrong.items()
    )


def plant(model, values, inputs, mistake, least, random):
    """A copy with the mistake at a node where it shows, that node's output, and the true causes."""
    wrong, tries = onnx.ModelProto(), 0
    wrong.CopyFrom(model)
    for index in random.permutation(len(model.graph.node)):
        node = wrong.graph.node[index]
        output = node.output[0]
        if not (causes := mistake(wrong.graph, node, values)):
            continue
        try:
            if shows(values, run(wrong, inputs), least):
                return wrong, output, causes
        except Exception:  # onnxruntime's errors share no class, and such a model is no conversion
            pass
        if (tries := tries + 1) == 4:
            return None
        wrong.CopyFrom(model)
    return None


def layer_of(model, output):
    """The tensors from that one up to the next layer. If its node only moves values, or was left
    out, the values first differ in that next layer."""
    writer = next(node for node in model.graph.node if output in node.output)
    passes = writer.op_type in ("Identity", "Flatten", "Reshape")
    depths = dict.fromkeys([output, *writer.input[: writer.op_type == "Identity"]], 0)
    for node in model.graph.node:
        if reached := [depths[name] for name in node.input if name in depths]:
            depths |= dict.fromkeys(node.output, min(reached) + (node.op_type in LAYERS))
    return {name for name, depth in depths.items() if depth <= passes}


def compare(a, b, inputs, folder):
    np.savez(folder / "inputs.npz", **inputs)
    words = [OPSERVE, "compare", a, b, folder / "inputs.npz", "--threads", "1"]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        return {"match": None, "verdict": done.stderr.strip() or f"status {done.returncode}"}
    return json.loads(done.stdout)


def try_pair(pair, random, folder, times, tally):
    inputs, a, b = pair.draw(random), pair.a(), pair.b()
    reply = compare(a, b, inputs, folder)
    tally.update(sound=1, matched=reply["match"] is True)
    print(f"{'ok  ' if reply['match'] else 'FAIL'} {pair.name}: {reply['verdict']}", flush=True)
    if pair.mistakes == 0:
        return
    model, planted = renamed(onnx.load(b)), 0
    values = run(model, inputs, [name for node in model.graph.node for name in node.output])
    for kind in random.permutation(len(MISTAKES)):
        least = 0.1 if pair.is_quantized else 0.01
        if planted == pair.mistakes * times:
            break
        if not (found := plant(model, values, inputs, MISTAKES[kind], least, random)):
            continue
        wrong, output, causes = found
        onnx.save(wrong, folder / "wrong.onnx")
        reply, planted = compare(a, folder / "wrong.onnx", inputs, folder), planted + 1
        is_placed = reply["match"] is False and reply["first_mismatch"]["tensor"] in layer_of(
            wrong, output
        )
        is_named = is_placed and any(cause["name"] in causes for cause in reply["causes"])
        tally.update(planted=1, noticed=reply["match"] is False, placed=is_placed, named=is_named)
        if not is_named:
            print(f"     {MISTAKES[kind].__name__} at {output}: {reply['verdict']}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the pairs' names; default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--times", type=int, default=1, help="so many times the usual mistakes")
    arguments = parser.parse_args()
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number, pair in enumerate(PAIRS):
            if not arguments.names or any(name in pair.name for name in arguments.names):
                random = np.random.default_rng([arguments.seed, number])
                try_pair(pair, random, Path(folder), arguments.times, tally)
    print(
        f"{tally['matched']:d} of {tally['sound']} sound conversions match. Of {tally['planted']}"
        f" mistakes, {tally['noticed']} were noticed, {tally['placed']} put in their layer, and"
        f" {tally['named']} of those given a true cause."
    )
    sys.exit(tally["matched"] < tally["sound"] or tally["placed"] < 0.9 * tally["planted"])


if __name__ == "__main__":
    main()
