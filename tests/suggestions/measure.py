"""Asks for other libraries' operators in TFLite's and ONNX's dialects, and judges the advice.

In each .txt file here, a line's names may be followed by a colon and the operators that do their
job, in any dialect. Those labels are model-labelled. An operator of the same name is always right.
`python measure.py -v` also prints each miss.
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))
from harness import Server  # noqa: E402

DIALECTS = "tflite", "onnx"


@cache
def folded(name):
    return name.rpartition(".")[2].replace("_", "").lower()


def labelled_names(path):
    for line in path.read_text().splitlines()[1:]:
        names, _, right = line.partition(":")
        for name in names.split():
            yield name, {folded(other) for other in [name, *right.split()]}


def judge(server, path):
    """Counts the refusals, those with a counterpart, those that name it, and those that name an
    operator that is not labelled right. Also gives the misses."""
    listing = server.get("/api/v1/ops").json()
    known = [op["name"] for op in listing["ops"] + listing["model_ops"]]
    counts, misses = Counter(), []
    for name, right in labelled_names(path):
        for dialect in DIALECTS:
            own = {op: folded(op) for op in known if op.startswith(dialect)}
            if folded(name) in own.values():
                continue
            reply = server.get(f"/api/v1/ops/{dialect}.{name}")
            advice = reply.json()["error"].partition(f"{name}'")[2]
            # An activation is offered only under the name that was asked for.
            offered = set(re.findall(r"[\w.]+\w", advice)) & set(known) - {"mindspore.Activation"}
            wanted = {op for op, bare in own.items() if bare in right}
            is_found = bool(offered & wanted)
            is_unrelated = any(folded(op) not in right for op in offered)
            counts.update(refused=1, has=bool(wanted), found=is_found, unrelated=is_unrelated)
            if is_unrelated or (wanted and not is_found):
                misses.append(f"{dialect}.{name}{advice}")
    return counts, misses


if __name__ == "__main__":
    with Server("--no-log") as running:
        for names in sorted(HERE.glob("*.txt")):
            counts, misses = judge(running, names)
            print(
                f"{names.stem}: the counterpart is named for {counts['found']} of {counts['has']};"
                f" an unrelated operator for {counts['unrelated']} of {counts['refused']}",
                *(misses if "-v" in sys.argv else []),
                sep="\n  ",
            )
