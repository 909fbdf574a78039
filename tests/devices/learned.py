"""How often a profile predicts every bit of a model on new inputs.

"$(tests/support/venv devices)/bin/python" tests/devices/learned.py MODEL.tflite DEVICE...

A device is one of REAL_DEVICES, or the seed of a simulated one. --dialect hides the model from
identify, which then probes only what it generates.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import conftest  # noqa: F401
import numpy as np
import opserve
import simulated
from harness import OPSERVE
from opserve._device import save_arrays

ROOT = Path(__file__).resolve().parents[2]
LITERT, MICRO = (ROOT / f"examples/runners/run_{name}.py" for name in ("litert", "micro"))
ARM = ROOT / "tests/support/arm64-python"
REAL_DEVICES = {
    "reference": [sys.executable, LITERT, "--kernels=reference"],
    "builtin": [sys.executable, LITERT, "--kernels=builtin"],
    "default": [sys.executable, LITERT, "--kernels=default"],
    "arm-builtin": [ARM, LITERT, "--kernels=builtin"],
    "arm-default": [ARM, LITERT, "--kernels=default"],
    "micro": [sys.executable, MICRO],
}


def run_opserve(folder, model, *words):
    result = Path(folder, "ours.npz")
    subprocess.run([OPSERVE, "run", model, *words, "-o", result], check=True, capture_output=True)
    return dict(np.load(result))


def as_function(words):
    def run(model, inputs):
        with tempfile.TemporaryDirectory() as folder:
            given, taken = Path(folder, "in.npz"), Path(folder, "out.npz")
            save_arrays(given, inputs)
            subprocess.run([*words, model, given, taken], check=True, capture_output=True)
            return list(np.load(taken).values())

    return run


def count_wrong(model, device, profile, seeds=(101, 102)):
    """The output elements in which profile and device differ, on inputs from those seeds."""
    described = json.loads(subprocess.check_output([OPSERVE, "inspect", model]))
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "profile.json").write_text(json.dumps(profile))
        for seed in seeds:
            rng = np.random.default_rng(seed)
            inputs = {
                t["name"]: rng.integers(-128, 128, np.abs(t["shape"]), np.int8)  # -1 is a batch
                for t in described["inputs"]
            }
            save_arrays(Path(folder, "in.npz"), inputs)
            ours = run_opserve(folder, model, f"{folder}/in.npz", f"profile=@{folder}/profile.json")
            for mine, theirs in zip(ours.values(), device(Path(model), inputs), strict=True):
                wrong += np.count_nonzero(mine != theirs)
    return wrong


def learn(model, name, subject=None, **settings):
    """The reply of identify, and count_wrong for its profile."""
    if name in REAL_DEVICES:
        words = list(map(str, REAL_DEVICES[name]))
        runner, device = shlex.join(words) + " {model} {inputs} {outputs}", as_function(words)
    else:
        runner = device = simulated.Device(simulated.draw_rules(int(name)))
    found = opserve.identify(subject or model, runner=runner, **settings)
    return found, count_wrong(model, device, found["profile"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("devices", nargs="+")
    parser.add_argument("--dialect", action="store_true")
    given = parser.parse_args()
    exact = 0
    for name in given.devices:
        found, wrong = learn(given.model, name, "tflite" if given.dialect else None)
        exact += wrong == 0
        print(f"{name}: {found['runs']} runs, {wrong} wrong elements", flush=True)
        if wrong or not found["match"]:
            print(found["text"], simulated.draw_rules(int(name)) if name.isdigit() else "")
    print(f"Every bit was predicted for {exact} of {len(given.devices)} devices.")


if __name__ == "__main__":
    main()
