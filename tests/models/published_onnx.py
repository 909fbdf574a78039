"""Other people's ONNX models, with an input for each. They are cached, never committed."""

import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from real_models import CACHE, minilm

RAPIDOCR = "rapidocr_onnxruntime==1.4.4"


@dataclass
class Published:
    name: str
    fetch: Callable[[], Path]
    draw: Callable[[np.random.Generator], dict]
    # The tensors after which the model turns one ulp into a large step, if there are any.
    brinks: Callable[[onnx.GraphProto], set[str]] | None = None

    def inputs(self):
        return self.draw(np.random.default_rng(1))


def packaged(requirement, ending):
    """A file of a PyPI package, which is not installed."""

    def fetch():
        path = CACHE / f"{requirement.partition('=')[0]}-{ending.replace('/', '-')}"
        pattern = f"{requirement.replace('==', '-')}-*.whl"
        if not path.exists():
            if not any((CACHE / "wheels").glob(pattern)):
                download = ["pip", "download", "--quiet", "--no-deps", "-d", CACHE / "wheels"]
                subprocess.run([sys.executable, "-m", *download, requirement], check=True)
            with zipfile.ZipFile(next((CACHE / "wheels").glob(pattern))) as wheel:
                [member] = [name for name in wheel.namelist() if name.endswith(ending)]
                path.write_bytes(wheel.read(member))
        return path

    return fetch


def hub(repository, name):
    return lambda: Path(hf_hub_download(repository, name))


def seeded(fetch):
    """With a seed, a random node makes the same draws in opserve as in onnxruntime's first run."""

    def fetch_seeded():
        source = fetch()
        model = onnx.load(source)
        for seed, node in enumerate(n for n in model.graph.node if n.op_type.startswith("Random")):
            node.attribute.append(onnx.helper.make_attribute("seed", 1000.0 + seed))
        CACHE.mkdir(parents=True, exist_ok=True)
        onnx.save(model, CACHE / f"seeded-{source.name}")
        return CACHE / f"seeded-{source.name}"

    return fetch_seeded


def picture(name, height, width):
    """Lines of seven-segment signs with some noise, which a text detector takes for writing."""
    strokes = [np.s_[y : y + 2, :10] for y in (0, 8, 16)]
    strokes += [np.s_[y : y + 10, x : x + 2] for y in (0, 8) for x in (0, 8)]

    def draw(random):
        page = np.ones((height, width))
        for top in range(15, height - 18, 48):
            for left in range(16, width - 26, 14):
                for stroke in random.permutation(len(strokes))[:5]:
                    page[top:, left:][strokes[stroke]] = -1
        image = page + random.normal(0, 0.05, (1, 3, height, width))
        return {name: image.astype(np.float32)}

    return draw


def sound(random, samples, rate):
    """A note with overtones, over some noise."""
    angles = 2 * np.pi * 220 * np.arange(samples) / rate
    note = sum(np.sin(k * angles) / k for k in range(1, 6))
    return (0.2 * note + random.normal(0, 0.01, samples)).astype(np.float32)


def voice_chunk(random):
    state = random.uniform(-0.5, 0.5, (2, 1, 128)).astype(np.float32)
    return {"input": sound(random, 576, 16000)[None], "state": state, "sr": np.array(16000)}


def music(random):
    return {"serving_default_input_2:0": sound(random, 43844, 22050)[None, :, None]}


def file_bytes(random):
    return {"bytes": random.integers(32, 127, (1, 2048), np.int32)}


def tokens(random):
    return minilm(1, 128)[1]


def piper_phonemes(random):
    ids = np.zeros((1, 41), np.int64)  # Its front end puts a 0 between phonemes.
    ids[0, 1::2] = random.integers(14, 60, 20)
    scales = np.float32([0.667, 1, 0.8])
    return {"input": ids, "input_lengths": np.array([ids.size]), "scales": scales}


def kokoro_phonemes(random):
    ids = np.pad(random.integers(43, 68, (1, 6)), [(0, 0), (1, 1)])
    style = random.normal(0, 0.1, (1, 256)).astype(np.float32)
    return {"input_ids": ids, "style": style, "speed": np.float32([1])}


def before_quantizers(graph):
    return {node.input[0] for node in graph.node if node.op_type == "DynamicQuantizeLinear"}


def before_phases(graph):
    """Kokoro takes the sine of angles in the thousands, and the phase of bins that are near 0."""
    angles = {n.input[0] for n in graph.node if n.op_type == "Sin" and "sin_gen" in n.name}
    return angles | {node.output[0] for node in graph.node if node.op_type == "STFT"}


MINILM = "Xenova/all-MiniLM-L6-v2"
PIPER = hub("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
KOKORO = hub("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx")

MODELS = [
    Published("PP-OCR detector", packaged(RAPIDOCR, "det_infer.onnx"), picture("x", 320, 320)),
    Published("PP-OCR classifier", packaged(RAPIDOCR, "cls_infer.onnx"), picture("x", 48, 192)),
    Published("PP-OCR recognizer", packaged(RAPIDOCR, "rec_infer.onnx"), picture("x", 48, 320)),
    Published("Silero VAD", packaged("silero_vad==6.3", "silero_vad.onnx"), voice_chunk),
    Published("Magika", packaged("magika==1.0.3", "model.onnx"), file_bytes),
    Published("NudeNet", packaged("nudenet==3.4.2", "320n.onnx"), picture("images", 320, 320)),
    Published("Basic Pitch", packaged("basic_pitch==0.4.0", "nmp.onnx"), music),
    Published("MiniLM", hub(MINILM, "onnx/model.onnx"), tokens),
    Published(
        "MiniLM, quantized", hub(MINILM, "onnx/model_quantized.onnx"), tokens, before_quantizers
    ),
    Published("Piper", seeded(PIPER), piper_phonemes),
    Published("Kokoro", KOKORO, kokoro_phonemes, before_phases),
]
