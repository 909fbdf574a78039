"""Which rows docs/performance.md shows. The page has a marked place for each of its tables."""

import re
import statistics

from figures import figure, markdown
from measure import ROOT

PAGE = ROOT / "docs" / "performance.md"

# For each table, its suites and the rows to take from them.
PLAIN_TABLES = {
    "models": {"models": ""},
    "memory": {"memory": ""},
    "serving": {"serving": "6-element|^4 MiB|million|footprint"},
    "compare": {"compare": "LeakyRelu FP32|CONV_2D", "compare_models": ""},
}

# A family's rows give one line.
FAMILIES = {
    "INT8 convolutions and dense layers": {"quantized_layers": "^MobileNetV2|^ResNet"},
    "FP32 convolutions and matrix products": {"float_layers": ""},
    "Elementwise operators that XNNPACK has, in cache": {
        "elementwise": r"^(?!PR|Sum|Round|HardSigmoid|Less|Where|Cast|HARD_|\w+ INT16).*KiB"
    },
    "FP32 transcendentals": {"onnx_transcendentals": ""},
    "Pools and means": {"layout_tflite": "POOL|MEAN", "layout_onnx": "Pool|Mean"},
    "Softmax and normalization": {"layout_tflite": "SOFTMAX", "layout_onnx": "Softmax|Normal"},
    "Transposes, pads and gathers": {"layout_tflite": "TRANS|PAD", "layout_onnx": "Trans|Gather"},
}
TABLES = [*PLAIN_TABLES, "kernels"]


def typical(samples, unit):
    return f"{figure(statistics.median(samples))} {unit}"


def plain_table(rows):
    if not any(row.peer for row in rows):
        lines = [[row.name, typical(row.ours, row.unit)] for row in rows]
        return markdown([["Work", "opserve"], ["---", "--:"], *lines])
    lines = [["Work", "opserve", "Peer", "Ratio"], ["---", "--:", "---", "--:"]]
    for row in rows:
        peer = ["", ""]
        if row.peer:
            peer = [f"{typical(row.peer, row.unit)}, {row.peer_name}", f"{row.ratio:.2f}×"]
        lines.append([row.name, typical(row.ours, row.unit), *peer])
    return markdown(lines)


def family_line(name, rows):
    mean = statistics.geometric_mean(row.ratio for row in rows)
    lowest = min(rows, key=lambda row: row.ratio)
    peers = " or ".join(sorted({row.peer_name.split()[0] for row in rows}))
    return [name, str(len(rows)), peers, f"{mean:.2f}×", f"{lowest.ratio:.2f}×, {lowest.name}"]


def table_text(table, measure):
    """`measure` gives the rows of a suite whose names match a pattern."""

    def rows_of(sources):
        return [row for suite, pattern in sources.items() for row in measure(suite, pattern)]

    if table in PLAIN_TABLES:
        return plain_table(rows_of(PLAIN_TABLES[table]))
    head = [
        ["Family", "Cases", "Peer", "Mean ratio", "Lowest"],
        ["---", "--:", "---", "--:", "---"],
    ]
    return markdown(head + [family_line(name, rows_of(s)) for name, s in FAMILIES.items()])


def publish(name, text):
    start, end = f"<!-- {name}: written by tests/bench/run -->\n", f"<!-- end of {name} -->\n"
    place = re.compile(f"{re.escape(start)}.*?{re.escape(end)}", re.S)
    page, count = place.subn(lambda _: start + text + end, PAGE.read_text())
    assert count == 1, f"{PAGE} has no place for {name}"
    PAGE.write_text(page)
