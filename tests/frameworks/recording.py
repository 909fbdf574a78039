"""Keeps a framework's answers as golden vectors, which `opserve check` replays without it."""

import itertools
import json
import re

from program import ROOT, folded, parse_cases, write_cases
from tensors import datatypes

SMALL_CASE_BYTES = 3000


def vector_file(op):
    """Named like the operator's source file, or its name in snake case if it has none."""
    dialect, name = op.split(".")[-2:]  # The folder of com.microsoft is named by its last word.
    sources = (ROOT / "ops" / "dialects" / dialect).glob("*.c")
    stem = next((path.stem for path in sources if folded(path.stem) == folded(name)), None)
    stem = stem or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return ROOT / "tests" / "vectors" / dialect / f"{stem}.jsonl"


def choose(cases, count):
    """Takes each combination of datatypes and enums in turn, preferring cases of modest size."""

    def preference(case):
        size = len(json.dumps(case))
        return (size > SMALL_CASE_BYTES, abs(size - SMALL_CASE_BYTES // 2))

    groups = {}
    for case in sorted(cases, key=preference):
        datatypes = {t.get("datatype") for t in case["inputs"] if t}
        enums = {value for value in case.get("attributes", {}).values() if isinstance(value, str)}
        kind = (frozenset(datatypes), case["outputs"][0]["datatype"], frozenset(enums))
        groups.setdefault(kind, []).append(case)
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*groups.values()))
    return [case for case in in_turn if case][:count]


def replace_recorded(op, label, cases):
    """Replaces what an earlier run recorded under this label; keeps the file's other lines."""
    path = vector_file(op)
    prefix = f"{path.stem}-{label}-"
    stored = parse_cases(path.read_text()) if path.exists() else []
    kept = [case for case in stored if not re.fullmatch(rf"{prefix}\d+", case.get("id", ""))]
    write_cases(path, kept + [case | {"id": f"{prefix}{n}"} for n, case in enumerate(cases, 1)])


def record(framework, op, arithmetic, cases, count):
    replace_recorded(op, f"{framework}-{arithmetic}", choose(cases, count))


def record_refusals(framework, op, arithmetic, cases, count):
    """Keeps each `unsupported` set of datatypes, and `count` that both sides refuse."""
    lacked = {}
    for case in cases:
        if case["error"]["code"] == "unsupported":
            lacked.setdefault(datatypes(case), case)
    refused = [case for case in cases if case["error"]["code"] == "datatype"]
    refused.sort(key=lambda case: "quantization" not in case["inputs"][0])
    replace_recorded(op, f"{framework}-{arithmetic}-refusal", [*lacked.values(), *refused[:count]])
