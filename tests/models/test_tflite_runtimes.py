"""Quantized .tflite models give each runtime's outputs at its default settings, with no fallback.

LiteRT's four builds run under qemu, so the host's processor does not matter. With OPSERVE_SWEEP=all
the large models run too, and so does TensorFlow Lite, on the host. See docs/checking-runtimes.md.
"""

import json
import subprocess

import numpy as np
import pytest
from harness import ROOT, cli
from test_tflite_sweep import (
    APPLICATIONS,
    FIELD,
    FLOAT_TOLERANCE,
    FORMS,
    IS_WHOLE,
    KERAS,
    NO_INTERPRETER_RUNS,
    PUBLISHED,
    SCRIPTS,
    all_converted,  # noqa: F401
    converted,  # noqa: F401
    difference,
)

LARGEST_BYTES = float("inf") if IS_WHOLE else 64 << 10
LITERT, TENSORFLOW = "ai_edge_litert.interpreter", "tensorflow.lite.python.interpreter"
DEFAULT, BUILT_IN = "AUTO", "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
RUNTIMES = {
    "litert-optimized": ("haswell", LITERT, BUILT_IN),
    "litert-xnnpack": ("haswell", LITERT, DEFAULT),
    "litert-optimized-arm64": ("arm64", LITERT, BUILT_IN),
    "litert-xnnpack-arm64": ("arm64", LITERT, DEFAULT),
}
if IS_WHOLE:
    RUNTIMES["optimized"] = ("host", TENSORFLOW, BUILT_IN)
    RUNTIMES["xnnpack"] = ("host", TENSORFLOW, DEFAULT)

FLOAT_MODELS = {"residual_fp32_s1", "tflm_trained_lstm", "hand_converter_reshape_to_scalar"}
REFUSED = {
    "tflm_audio_preprocessor_int8": "Only Micro has the Signal operators.",
    "person_detect": "Its biases are quantized along an axis that they lack.",
    **NO_INTERPRETER_RUNS,
}
REFUSED_BY_TENSORFLOW = {"probe_matmul2d_16x8", "unet_16x8"}

SHARED = [*FIELD.glob("*.tflite"), *PUBLISHED.glob("*.tflite"), *PUBLISHED.parent.glob("*.tflite")]
PATHS = {
    path.stem: path
    for path in sorted(SHARED)
    if path.stem not in FLOAT_MODELS and path.stat().st_size <= LARGEST_BYTES
}
CONVERTED = [
    name
    for name in KERAS + [f"{model}_{form}" for model in APPLICATIONS for form in FORMS]
    if not name.endswith(("float", "fp16")) and (IS_WHOLE or not name.startswith("mobilenet"))
]


def python_on(processor):
    if processor == "arm64":
        return [ROOT / "tests/support/arm64-python"]
    environment = "tflite" if processor == "host" else "litert"
    folder = subprocess.check_output([ROOT / "tests/support/venv", environment], text=True).strip()
    emulator = ["qemu-x86_64", "-cpu", "Haswell,check=off"] if processor == "haswell" else []
    return [*emulator, f"{folder}/bin/python"]


@pytest.fixture(scope="module")
def models(all_converted):  # noqa: F811
    subprocess.run([ROOT / "deploy/install-packages", "emulation"], check=True)
    return PATHS | {name: all_converted[name] for name in CONVERTED}


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request, models, tmp_path_factory):
    """Its arithmetic, and the folder of what it gave."""
    processor, module, resolver = RUNTIMES[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    script = [SCRIPTS / "invoke_default.py", module, resolver, folder, *models.values()]
    subprocess.run([*python_on(processor), *script], check=True)
    return request.param, folder


def runs(arithmetic, name):
    is_tensorflow = RUNTIMES[arithmetic][1] == TENSORFLOW
    return name not in REFUSED and not (is_tensorflow and name in REFUSED_BY_TENSORFLOW)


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
    assert (folder / f"{name}.npz").exists() == runs(arithmetic, name)
    if runs(arithmetic, name):
        assert compare(models[name], arithmetic, folder) == ([], [])


def first_step(model, folder, scratch):
    """The files of the inputs and the final outputs, and those outputs."""
    inputs, outputs = (np.load(folder / f"{model.stem}.{end}") for end in ("in.npz", "npz"))
    final = {f"output_{i}": steps[0] for i, steps in enumerate(outputs.values())}
    np.savez(scratch / "x.npz", *(steps[0] for steps in inputs.values()))
    np.savez(scratch / "y.npz", **final)
    return scratch / "x.npz", scratch / "y.npz", list(final.values())


def test_compare_and_diff_tell_the_runtime(runtime, models, tmp_path):
    """Wherever its codes are not the reference's, which must be so for some model."""
    arithmetic, folder = runtime
    told = 0
    for name in (name for name in CONVERTED if name.endswith("_int8")):
        x, y, theirs = first_step(models[name], folder, tmp_path)
        ours = json.loads(cli("run", models[name], x, "--json").stdout)["outputs"]
        changed = [
            np.count_nonzero(np.array(own["data"], values.dtype) != values.ravel())
            for own, values in zip(ours, theirs, strict=True)
        ]
        entries = json.loads(cli("diff", models[name], x, "--json").stdout)["arithmetics"]
        [entry] = [entry for entry in entries if entry["arithmetic"] == arithmetic]
        assert [gap["mismatches"] for gap in entry["outputs"]] == changed, name
        if any(changed):
            reply = json.loads(cli("compare", models[name], x, y, "--json").stdout)
            assert arithmetic in reply["runtimes"], name
            told += 1
    assert told
