#!/usr/bin/env -S bash -c 'exec "$("$(dirname "$0")/../support/venv" models)/bin/python" "$0" "$@"'
"""Runs the node tests of the installed onnx package as model files, with their data as .pb files.

It prints each test that does not pass, and the counts. See docs/onnx.md.
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
from onnx import OptionalProto, SequenceProto, TensorProto, helper, numpy_helper
from onnx.backend.test.case import node as generators

ROOT = Path(__file__).resolve().parents[2]
OPSERVE = Path(os.environ.get("TESTED_OPSERVE", ROOT / "build" / "opserve")).resolve()
MANUAL = ROOT / "docs" / "onnx.md"
GENERATED = re.compile(r"(?<=<!-- generated -->\n).*(?=<!-- end -->)", re.DOTALL)

# No implementation can be held to these. The manual says why.
EXCUSED = re.compile(
    r"test_logsoftmax_small_log_probability.*_expanded(_ver18)?"
    r"|test_bernoulli.*|test_training_dropout(_default)?(_mask)?"
)

PROTOS = {
    "tensor_type": TensorProto,
    "sequence_type": SequenceProto,
    "optional_type": OptionalProto,
}


class Outcome(NamedTuple):
    kind: str  # passed, refused, excused or wrong
    reason: str = ""


def collect():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return generators.collect_testcases()


def as_value(value):
    """An array, a list for a sequence, or None for an empty optional."""
    readers = {
        TensorProto: numpy_helper.to_array,
        SequenceProto: numpy_helper.to_list,
        OptionalProto: numpy_helper.to_optional,
        list: lambda items: [as_value(item) for item in items],
        type(None): lambda _: None,
    }
    return readers.get(type(value), np.asarray)(value)


def as_proto(value, declared):
    if isinstance(value, TensorProto):
        return value
    writers = {
        "tensor_type": numpy_helper.from_array,
        "sequence_type": numpy_helper.from_list,
        "optional_type": numpy_helper.from_optional,
    }
    return writers[declared.type.WhichOneof("value")](as_value(value), declared.name)


def assert_matches(got, wanted, test):
    """As the onnx package's own runner compares, which gives BF16 more room."""
    if wanted is None or isinstance(wanted, list):
        assert type(got) is type(wanted) and len(got or []) == len(wanted or []), (
            "another container"
        )
        for pair in zip(got or [], wanted or [], strict=True):
            assert_matches(*pair, test)
        return
    assert got.shape == wanted.shape, f"shape {got.shape}, not {wanted.shape}"
    if wanted.dtype.kind in "OSU":
        assert got.tolist() == wanted.tolist(), "other strings"
        return
    assert got.dtype == wanted.dtype, f"{got.dtype}, not {wanted.dtype}"
    if wanted.dtype.kind in "biu":
        np.testing.assert_array_equal(got, wanted)
        return
    wide = np.complex128 if wanted.dtype.kind == "c" else np.float64
    rtol = max(test.rtol, 2**-6) if wanted.dtype.name == "bfloat16" else test.rtol
    np.testing.assert_allclose(got.astype(wide), wanted.astype(wide), rtol, test.atol)


def judge(test, outputs):
    [(_, expected)] = test.data_sets
    try:
        for got, wanted in zip(outputs, expected, strict=True):
            assert_matches(got, as_value(wanted), test)
    except AssertionError as error:
        kind = "excused" if EXCUSED.fullmatch(test.name) else "wrong"
        return Outcome(kind, " ".join(str(error).split())[:300])
    return Outcome("passed")


def on_opserve(test):
    graph, [(inputs, _)] = test.model.graph, test.data_sets
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.onnx").write_bytes(test.model.SerializeToString())
        words = []
        for i, pair in enumerate(zip(inputs, graph.input, strict=True)):
            (folder / f"input_{i}.pb").write_bytes(as_proto(*pair).SerializeToString())
            words.append(f"tensors=input_{i}.pb")
        command = [OPSERVE, "run", "model.onnx", *words, "--format", "pb", "-o", "out"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            is_lacking = done.returncode == 2 and "(unsupported" in done.stderr
            return Outcome("refused" if is_lacking else "wrong", done.stderr.strip())
        outputs = [
            PROTOS[declared.type.WhichOneof("value")].FromString(
                (folder / "out" / f"output_{i}.pb").read_bytes()
            )
            for i, declared in enumerate(graph.output)
        ]
    return judge(test, map(as_value, outputs))


def is_foreign(value):
    """Whether it has one of the datatypes that NumPy lacks, and so onnxruntime's plain run()."""
    return isinstance(value, np.ndarray) and value.dtype.isbuiltin == 2


def to_runtime(array):
    proto = numpy_helper.from_array(array)
    value = onnxruntime.OrtValue.ortvalue_from_shape_and_type(array.shape, proto.data_type)
    ctypes.memmove(value.data_ptr(), proto.raw_data, len(proto.raw_data))
    return value


def from_runtime(value):
    data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return as_value(helper.make_tensor("", value.element_type(), value.shape(), data, raw=True))


def feeds_of(test):
    [(inputs, _)] = test.data_sets
    return {d.name: as_value(x) for d, x in zip(test.model.graph.input, inputs, strict=True)}


def on_onnxruntime(test):
    [(_, expected)] = test.data_sets
    feeds = feeds_of(test)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(test.model.SerializeToString(), options)
        if any(map(is_foreign, [*feeds.values(), *map(as_value, expected)])):
            values = {name: to_runtime(x) for name, x in feeds.items()}
            outputs = [from_runtime(y) for y in session.run_with_ort_values(None, values)]
        else:
            outputs = session.run(None, feeds)
    except Exception as error:  # Its errors have no common base.
        return Outcome("refused", str(error)[:300])
    return judge(test, outputs)


def lacking_operators():
    """Those of the standard domain that a model is refused for."""
    names = sorted({s.name for s in onnx.defs.get_all_schemas() if s.domain == ""})
    nodes = [helper.make_node(name, [], [name]) for name in names]
    outputs = [helper.make_empty_tensor_value_info(name) for name in names]
    model = helper.make_model(helper.make_graph(nodes, "all", [], outputs))
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        Path(file.name).write_bytes(model.SerializeToString())
        reply = subprocess.run([OPSERVE, "inspect", file.name], capture_output=True, check=True)
    listed = json.loads(reply.stdout)["unsupported"]
    lacking = {
        item["op"].removeprefix("onnx.") for item in listed if "lacks this" in item["reason"]
    }
    return names, sorted(lacking)


def count_row(title, outcomes):
    counts = Counter(outcome.kind for outcome in outcomes.values())
    cells = [f"{counts['passed']:,} ({counts['passed'] / len(outcomes):.1%})"]
    cells += [f"{counts[kind]:,}" for kind in ("refused", "excused", "wrong")]
    return f"| {title} | {' | '.join(cells)} |"


def manual_section(tests, ours, their_row):
    names, lacking = lacking_operators()
    refused = Counter(
        (test.model.graph.node[0].domain, test.model.graph.node[0].op_type)
        for test in tests
        if ours[test.name].kind == "refused" and "_expanded" not in test.name
    )
    expanded = sum(outcome.kind == "refused" for outcome in ours.values()) - refused.total()
    rows = [
        f"| `{'.'.join(filter(None, op))}` | {count} |" for op, count in sorted(refused.items())
    ]
    return "\n".join(
        [
            f"| Of {len(tests):,} tests in onnx {onnx.__version__}"
            " | Pass | Refused | Excused | Other values |",
            "|---|---|---|---|---|",
            count_row("opserve", ours),
            their_row,
            "",
            f"opserve has {len(names) - len(lacking)} of the standard domain's {len(names)}"
            f" operators. It lacks {', '.join(f'`{name}`' for name in lacking)}.",
            "These are the tests that it refuses, each as `unsupported`:",
            "",
            "| Operator | Tests |",
            "|---|---|",
            *rows,
            *([f"| Expanded function bodies | {expanded} |"] if expanded else []),
            "",
        ]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only tests whose names match")
    parser.add_argument(
        "--write", action="store_true", help="run onnxruntime too; update the manual"
    )
    options = parser.parse_args()
    if options.write and options.pattern:
        parser.error("the manual counts all tests")
    tests = [test for test in collect() if re.search(options.pattern, test.name)]
    ours = {test.name: on_opserve(test) for test in tests}
    for name, outcome in ours.items():
        if outcome.kind != "passed":
            print(f"{outcome.kind} {name}: {outcome.reason}")
    print(dict(Counter(outcome.kind for outcome in ours.values())))
    if options.write:
        theirs = {test.name: on_onnxruntime(test) for test in tests}
        row = count_row(f"onnxruntime {onnxruntime.__version__}", theirs)
        section = manual_section(tests, ours, row)
        MANUAL.write_text(GENERATED.sub(lambda _: section, MANUAL.read_text()))


if __name__ == "__main__":
    main()
