"""Measures `bisect` on real runtimes with planted faults. docs/devices.md has the figures.

    "$(tests/support/venv devices)/bin/python" tests/devices/planted.py MODEL... [--count N]

Each fault is tried on three devices. A `plain` one always has it. A `narrow` one declines a model
with many outputs. A `fusing` one has it only while the faulty node's tensor is no output.
"""

import argparse
import json
import math
import random
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import conftest  # noqa: F401
import faults
import numpy as np
import opserve
from harness import cli

MOST_OUTPUTS = 4


def narrow(run, model, inputs):
    outputs = run(model, inputs)
    if len(outputs) > MOST_OUTPUTS:
        raise NotImplementedError("too many outputs")
    return outputs


def reproduces(subject, part, run):
    """Whether the model that was left fails on the device, by compare's own word."""
    model = Path(part["model"])
    np.savez(model.with_name("again.npz"), **run(model, dict(np.load(part["inputs"]))))
    words = [part["inputs"], model.with_name("again.npz"), f"arithmetic={subject.arithmetic}"]
    return cli("compare", model, *words).returncode == 1


def changes_outputs(subject, run, inputs):
    """Beyond what FP32 rounding could, by the runtime's own two runs."""
    sound, faulty = subject.run(subject.path, inputs), run(subject.path, inputs)
    return any(not np.allclose(faulty[name], sound[name], 1e-4, 1e-6) for name in sound)


def try_fault(subject, words, kind, fault, node, tensor):
    """What holds of one search, and its reply."""
    run = partial(subject.run, fault=fault, tensor=tensor, only_fused=kind == "fusing")
    nodes = len(json.loads(cli("inspect", subject.path, "--json").stdout)["nodes"])
    sent = []

    def device(model, inputs):
        sent.append(inputs)
        return narrow(run, model, inputs) if kind == "narrow" else run(model, inputs)

    with tempfile.TemporaryDirectory() as folder:
        reply = opserve.bisect(
            subject.path, runner=device, output=folder, arithmetic=subject.arithmetic, **words
        )
        if reply["match"]:
            return {"unseen" if changes_outputs(subject, run, sent[0]) else "harmless": True}, reply
        part, causes = reply["part"], {cause["name"] for cause in reply["causes"]}
        facts = {
            "found": part["nodes"] == [node] == [reply["first_mismatch"]["node"]],
            "within the bound": reply["runs"] <= math.ceil(math.log2(nodes)) + 3,
            "reproduces": reproduces(subject, part, run),
        }
    if kind == "fusing":
        facts["found"] = reply["vanishes_when_exposed"] and node in part["nodes"]
        return facts | {"at most 3 nodes": len(part["nodes"]) <= 3}, reply
    return facts | {"cause": bool(causes & subject.faults[fault])}, reply


def measure(subject, words, count, draw, totals):
    try:
        sound = opserve.bisect(
            subject.path, runner=subject.run, arithmetic=subject.arithmetic, **words
        )
    except opserve.OpserveError as error:
        print(subject.path.name, subject.arithmetic, error)
        return
    totals["sound"].update({"tried": 1, "match": sound["match"]})
    planted = [(fault, *site) for fault in subject.faults for site in subject.sites(fault)]
    for fault, node, tensor in draw.sample(planted, min(count, len(planted))):
        for kind in "plain", "narrow", "fusing":
            facts, reply = try_fault(subject, words, kind, fault, node, tensor)
            totals[kind].update(facts | {"tried": 1})
            if missed := [fact for fact, holds in facts.items() if not holds or fact == "unseen"]:
                found = reply["part"] and reply["part"]["nodes"]
                print(subject.path.name, kind, fault.__name__, node, missed, found, reply["runs"])
                print("   ", reply["verdict"], flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="each may be followed by words, as x.shape=1,8")
    parser.add_argument("--count", type=int, default=3, help="faults for each model and runtime")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    totals = {kind: Counter() for kind in ("sound", "plain", "narrow", "fusing")}
    for text in given.models:
        path, *words = text.split()
        path, words = Path(path), dict(word.split("=") for word in words) | {"seed": given.seed}
        subjects = [faults.Tflite(path, runtime) for runtime in ("reference", "micro")]
        for subject in [faults.Onnx(path)] if path.suffix == ".onnx" else subjects:
            measure(subject, words, given.count, random.Random(given.seed), totals)
    for kind, facts in totals.items():
        print(kind, dict(facts))


if __name__ == "__main__":
    main()
