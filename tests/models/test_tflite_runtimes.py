"""Quantized .tflite models give each runtime's outputs at its default settings, with no fallback.

LiteRT's four builds run under qemu, so the host's processor does not matter. With ALL_MODELS=1 the
large models run too, and so does TensorFlow Lite's XNNPACK, on the host. See docs/verification.md.
"""

import json
import os
import subprocess

import numpy as np
import pytest
from harness import ROOT, cli
from test_tflite_sweep import (
    FIELD,
    FLOAT_TOLERANCE,
    KERAS,
    NO_INTERPRETER_RUNS,
    PUBLISHED,
    SCRIPTS,
    converted,  # noqa: F401
    difference,
)

RUNS_ALL = os.environ.get("ALL_MODELS") == "1"
LARGEST_BYTES = float("inf") if RUNS_ALL else 64 << 10
LITERT, TENSORFLOW = "ai_edge_litert.interpreter", "tensorflow.lite.python.interpreter"
DEFAULT, BUILT_IN = "AUTO", "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
RUNTIMES = {
    "litert-optimized": ("haswell", LITERT, BUILT_IN),
    "litert-xnnpack": ("haswell", LITERT, DEFAULT),
    "litert-optimized-arm64": ("arm64", LITERT, BUILT_IN),
    "litert-xnnpack-arm64": ("arm64", LITERT, DEFAULT),
} | ({"xnnpack": ("host", TENSORFLOW, DEFAULT)} if RUNS_ALL else {})

FLOAT_MODELS = {"residual_fp32_s1", "tflm_trained_lstm", "hand_converter_reshape_to_scalar"}
REFUSED = {
    "tflm_audio_preprocessor_int8": "Only Micro has the Signal operators.",
    **NO_INTERPRETER_RUNS,
}

SHARED = [*FIELD.glob("*.tflite"), *PUBLISHED.glob("*.tflite"), *PUBLISHED.parent.glob("*.tflite")]
PATHS = {
    path.stem: path
    for path in sorted(SHARED)
    if path.stem not in FLOAT_MODELS and path.stat().st_size <= LARGEST_BYTES
}
CONVERTED = [
    name
    for name in KERAS
    if not name.endswith(("float", "fp16")) and (RUNS_ALL or not name.startswith("mobilenet"))
]


def python_on(processor):
    if processor == "arm64":
        return [ROOT / "tests/support/arm64-python"]
    environment = "tflite" if processor == "host" else "litert"
    folder = subprocess.check_output([ROOT / "tests/support/venv", environment], text=True).strip()
    emulator = ["qemu-x86_64", "-cpu", "Haswell,check=off"] if processor == "haswell" else []
    return [*emulator, f"{folder}/bin/python"]


@pytest.fixture(scope="module")
def models(converted):  # noqa: F811
    subprocess.run([ROOT / "deploy/install-packages", "emulation"], check=True)
    return PATHS | {name: converted / f"{name}.tflite" for name in CONVERTED}


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request, models, tmp_path_factory):
    """Its arithmetic, and the folder of what it gave."""
    processor, module, resolver = RUNTIMES[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    script = [SCRIPTS / "invoke_default.py", module, resolver, folder, *models.values()]
    subprocess.run([*python_on(processor), *script], check=True)
    return request.param, folder


def compare(model, arithmetic, folder):
    """opserve's fallbacks, and in words how each of its outputs differs from the runtime's."""
    recorded = list(np.load(folder / f"{model.stem}.npz").values())
    words = [f"arithmetic={arithmetic}", "--steps", len(recorded[0]), "--json"]
    done = cli("run", model, folder / f"{model.stem}.in.npz", *words)
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout)
    differences = [
        difference(np.array(ours["data"], theirs.dtype), theirs, FLOAT_TOLERANCE)
        for ours, theirs in zip(reply["outputs"], recorded, strict=True)
    ]
    return reply["fallbacks"], [words for words in differences if words]


@pytest.mark.parametrize("name", [*PATHS, *CONVERTED])
def test_outputs_are_the_runtimes(runtime, name, models):
    arithmetic, folder = runtime
    assert (folder / f"{name}.npz").exists() == (name not in REFUSED)
    assert name in REFUSED or compare(models[name], arithmetic, folder) == ([], [])


def test_the_reference_does_not_pass_for_it(runtime, models):
    _, folder = runtime
    run = [models[name] for name in CONVERTED if name not in REFUSED]
    assert any(compare(model, "litert", folder)[1] for model in run)
