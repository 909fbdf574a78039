"""Writes every operator's generated cases as models, and gives each to a real runtime.

    "$(tests/support/venv devices)/bin/python" tests/devices/written_cases.py [--count N] [OP...]

It fails if ONNX's checker refuses a file, if opserve reads other results out of one, or if the
runtime refuses it or differs though it agrees with a model that tests/frameworks builds of the
same case. A .circle file goes to ONE's runtime onert, whose kernels are not the ones that opserve
follows.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import conftest  # noqa: F401
import numpy as np
import onert
import onnx
import onnxruntime
import run_litert
import run_micro
import run_onnxruntime
from ai_edge_litert import schema_py_generated as schema
from harness import cli
from isolation import isolated
from runners import Refusal, onnx_model, tflite_model

onnxruntime.set_default_logger_severity(4)

# What a runtime says of a sound file for which it has no kernel.
NO_KERNEL = re.compile(
    "NOT_IMPLEMENTED|Could not find an implementation|is under development|Unsupported model IR"
    "|unresolved custom op|Unsupported operation"
)


NOT_IN_NUMPY = re.compile(r"BF16|FP\dE.*|U?INT[24]|SEQUENCE|OPTIONAL|BYTES")
# What ONNX's checker says of cases that no file could state to its liking.
CHECKERS_OWN = re.compile(
    "GroupNormalization is deprecated"  # before opset 21, in its only version
    "|MeanVarianceNormalization.*inconsistent type"  # it expands that for FP32 alone
    "|op_type:Optional(Has|Get)Element.*(unsupported |optional-)type"  # a plain tensor, too early
    "|op_type:Pad.*axes. Expected:int64"  # though the schema allows INT32
    "|No Op registered for SimplifiedLayerNormalization"  # onnxruntime's, in ONNX's domain
)
FAULTS = "unwritten", "invalid", "misread", "wrong"


def input_names(path):
    if path.suffix == ".onnx":
        return [value.name for value in onnx.load(path).graph.input]
    graph = schema.Model.GetRootAs(path.read_bytes()).Subgraphs(0)
    return [graph.Tensors(graph.Inputs(i)).Name().decode() for i in range(graph.InputsLength())]


def input_files(path):
    return {
        name: next(file for file in path.parent.glob(f"{name}.*") if file.stem == name)
        for name in input_names(path)
    }


def run_file(path, inputs, arithmetic):
    if path.suffix == ".onnx":
        return run_onnxruntime.run(path, inputs, optimizes=False)
    if path.suffix == ".circle":
        session = onert.infer.session(str(path))
        try:
            return dict(enumerate(session.infer(list(inputs.values()))))
        except Exception:  # Its Python interface takes no quantized tensor, and no scalar.
            return None
    if arithmetic == "micro":
        return run_micro.run(path, inputs)
    return run_litert.run(path, inputs, "default" if arithmetic == "litert-xnnpack" else "builtin")


def run_written(path, case):
    """None if the runtime loads it, but cannot be given its tensors."""
    files = input_files(path)
    if path.suffix == ".onnx" and any(
        NOT_IN_NUMPY.fullmatch(tensor["datatype"])
        for tensor in case["outputs"] + [t for t in case["inputs"] if t and t["name"] in files]
    ):
        onnxruntime.InferenceSession(path)
        return None
    inputs = {name: np.load(file) for name, file in files.items()}
    return run_file(path, inputs, case.get("arithmetic"))


def run_independent(path, case):
    other = path.with_stem("independent")
    if path.suffix == ".onnx":
        model, inputs = onnx_model.build(case)
        onnx.save(model, other)
    else:
        content = tflite_model.build(schema, case)
        other.write_bytes(content.replace(b"TFL3", b"CIR0", path.suffix == ".circle"))
        inputs = dict(enumerate(tflite_model.fed_arrays(case)))
    return run_file(other, inputs, case.get("arithmetic"))


def reads_back(path, case):
    """Why opserve does not find the case's own results in the file, or nothing."""
    words = [f"{name}={file}" for name, file in input_files(path).items()]
    ran = cli("run", path, *words, f"arithmetic={case.get('arithmetic', 'reference')}", "--json")
    if ran.returncode != 0:
        return ran.stderr
    found, expected = (
        [tensor.get("data", tensor.get("items")) for tensor in document["outputs"]]
        for document in (json.loads(ran.stdout), case)
    )
    return "" if found == expected[: len(found)] else "other results"


def on_runtime(run, path, case, call):
    outputs = call((run, path, case))
    if isinstance(outputs, Refusal):
        return "no kernel" if NO_KERNEL.search(outputs.reason) else "refused", outputs.reason
    if outputs is None:
        return "loads", ""
    words = []
    for tensor, array in zip(case["outputs"], outputs.values(), strict=False):
        array = array.astype(bytes) if array.dtype == object else array
        np.save(result := path.with_name(f"{tensor['name']}.found.npy"), array)
        words.append(f"{tensor['name']}={result}")
    compared = cli("compare", path.with_name("case.json"), *words, "--json")
    if compared.returncode == 0:
        return "matches", ""
    return "differs", compared.stderr or json.loads(compared.stdout)["verdict"]


def judge(folder, case, call):
    """The case's outcome, and a reason."""
    [path] = (folder / case["id"]).glob("model.*")
    if path.suffix == ".onnx":
        try:
            onnx.checker.check_model(path, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            return "unchecked" if CHECKERS_OWN.search(str(error)) else "invalid", str(error)
    if reason := reads_back(path, case):
        return "misread", reason
    outcome, reason = on_runtime(run_written, path, case, call)
    is_ours = outcome in ("refused", "differs") and (
        on_runtime(run_independent, path, case, call)[0] == "matches"
    )
    return "wrong" if is_ours else outcome, reason


def sweep(op, count, seed, preferred, call):
    choices = preferred, "litert-optimized", "micro"
    arithmetic = next((choice for choice in choices if choice in op["arithmetics"]), None)
    flags = ["--count", count, "--seed", seed, "--max-elements", 3000, "--format", "model"]
    flags += ["--arithmetic", arithmetic] if arithmetic else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        written = cli("cases", op["name"], *flags, "-o", folder)
        if written.returncode != 0:
            yield op["name"], "unwritten", written.stderr
            return
        for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
            yield case["id"], *judge(folder, case, call)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", help="the starts of their full names")
    parser.add_argument("--count", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--tflite", choices=["litert-xnnpack", "micro"], help="where it has the operator"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show the runtimes' words too")
    given = parser.parse_args()
    totals = Counter()
    with isolated(lambda job: job[0](*job[1:])) as call:
        for op in json.loads(cli("ops", "--json").stdout)["ops"]:
            is_chosen = op["name"].startswith(tuple(given.ops or [""]))
            if op["dialect"] in ("mindspore", "opserve") or not is_chosen:
                continue
            for name, outcome, reason in sweep(op, given.count, given.seed, given.tflite, call):
                totals[op["dialect"], outcome] += 1
                if outcome in FAULTS or (given.verbose and reason):
                    print(f"{name} {outcome}: {' '.join(reason.split())[:260]}", flush=True)
    for (dialect, outcome), count in sorted(totals.items()):
        print(f"{dialect:14} {outcome:10} {count}")
    return any(outcome in FAULTS for _, outcome in totals)


if __name__ == "__main__":
    sys.exit(main())
