"""A verb's reply, which a notebook shows as tables and plots."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from ._plots import AMBER, BLUE, RED, Bar, bar_chart
from ._tensors import Json

CELL = "text-align:left;padding:2px 8px;white-space:nowrap"
LONG_CELL = "text-align:left;padding:2px 8px;min-width:16em;overflow-wrap:anywhere"
LONGEST_UNBROKEN = 32
ERROR_COLOURS = {"new": RED, "inherited": AMBER}

# Each table's headings, by the key of the reply that a column shows.
CAUSES = {"name": "cause", "detail": "what it means"}
TENSORS = {"name": "name", "datatype": "datatype", "shape": "shape"}
COUNTS = {"mismatches": "mismatches", "elements": "of", "max_abs_error": "largest error"}
ELEMENTS = {"coordinates": "element", "expected": "expected", "actual": "yours", "ulps": "ulps"}
NODES = {"node": "node", "op": "operator"}
LIKENESS = {"error": "error", "sqnr_db": "SQNR, dB", "cosine": "cosine"}
STEPS = {"name": "step", "value": "value", "detail": "how"}


class Report(dict[str, Any]):
    """A dict like any other. A notebook shows it as tables and plots, and IPython as its text."""

    def _repr_html_(self) -> str:
        return f"<div>{''.join(sections(self))}</div>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.get("text") or repr(self))


def plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return f"[{', '.join(map(plain, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{key}={plain(item)}" for key, item in value.items())
    return "" if value is None else str(value)


def cell(key: str, value: Any) -> str:
    """Elements' values keep all their digits, and measures are rounded."""
    if isinstance(value, float) and key.endswith(("_db", "_error", "cosine")):
        value = f"{value:.6g}" if key == "cosine" else f"{value:.4g}"
    colour = ERROR_COLOURS.get(value) if key == "error" else None
    mark = f";border-left:4px solid {colour};font-weight:bold" if colour else ""
    text = plain(value)
    style = LONG_CELL if len(text) > LONGEST_UNBROKEN else CELL
    return f'<td style="{style}{mark}">{escape(text)}</td>'


def table(title: str, rows: Sequence[Json], columns: Mapping[str, str]) -> str:
    keys = [key for key in columns if any(row.get(key) not in (None, [], {}) for row in rows)]
    if not keys:
        return ""
    head = "".join(f'<th style="{CELL}">{columns[key]}</th>' for key in keys)
    body = "".join(f"<tr>{''.join(cell(key, row.get(key)) for key in keys)}</tr>" for row in rows)
    return (
        f'<p><b>{escape(title)}</b></p><div style="max-height:24em;overflow:auto">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def sqnr_chart(rows: Sequence[Json]) -> str:
    bars = [
        Bar(
            plain(row.get("node")),
            float(row["sqnr_db"]),
            ERROR_COLOURS.get(row.get("error", ""), BLUE),
            f"{row.get('op', '')} {row['name']}: {float(row['sqnr_db']):.1f} dB",
        )
        for row in rows
        if row.get("sqnr_db") is not None
    ]
    title = "SQNR in dB, by node. Red is a new error, amber an inherited one, and pale no noise"
    return bar_chart(title, bars)


def ulps_chart(output: Json) -> str:
    bars = []
    for bucket in output.get("histogram", []):
        nearest = min(bucket["from"], bucket["to"], key=abs)
        tip = f"{bucket['count']} elements, {bucket['from']} to {bucket['to']} ulps"
        bars.append(Bar(f"{nearest:.4g}", bucket["count"], RED if nearest else BLUE, tip))
    return bar_chart(f"Elements of {output['name']}, by ulps of error", bars)


def mismatch(output: Json) -> Iterator[str]:
    yield ulps_chart(output)
    rows = [
        row | {"inputs": {tensor["name"]: tensor["value"] for tensor in row.get("inputs", [])}}
        for row in output.get("worst", [])
    ]
    yield table(f"The worst elements of {output['name']}", rows, ELEMENTS | {"inputs": "inputs"})


def operator_comparison(report: Json) -> Iterator[str]:
    columns = TENSORS | {"match": "matches"} | COUNTS | {"max_ulp_error": "in ulps"}
    yield table("Outputs", report["outputs"], columns)
    for output in report["outputs"]:
        if output.get("max_ulp_error"):
            yield from mismatch(output)


def model_comparison(report: Json) -> Iterator[str]:
    yield sqnr_chart(report["outputs"])
    columns = NODES | {"name": "tensor"} | LIKENESS | COUNTS | {"read_as": "read as"}
    yield table("Tensors", report["outputs"], columns)
    first = report["first_mismatch"]
    if first and first.get("comparison"):
        yield from mismatch(first["comparison"] | {"name": first["tensor"]})


def two_models(report: Json) -> Iterator[str]:
    yield sqnr_chart(report["pairs"])
    names = {"name": "B's tensor", "reference": "A's tensor"}
    yield table("Pairs", report["pairs"], NODES | LIKENESS | names)
    columns = NODES | {"sqnr_db": "own SQNR, dB", "name": "B's tensor"}
    yield table("The layers that add the most noise", report.get("ranking", []), columns)


def model_diff(report: Json) -> Iterator[str]:
    rows = [
        (own.get("first_difference") or {})
        | own
        | {"changed": sum(output.get("mismatches", 0) for output in own.get("outputs", []))}
        for own in report["arithmetics"]
    ]
    columns = {"arithmetic": "arithmetic", "match": "agrees", "node": "first parts at node"}
    columns |= {"op": "operator", "changed": "output elements that change"}
    yield table("Arithmetics", rows, columns)


def operator_diff(report: Json) -> Iterator[str]:
    rows = [
        member | {"group": number}
        for number, group in enumerate(report["groups"], 1)
        for member in group["members"]
    ]
    columns = {"group": "group", "op": "operator", "arithmetic": "arithmetic"}
    yield table("Those in one group agree", rows, columns)


def inspection(report: Json) -> Iterator[str]:
    for key in "inputs", "outputs":
        yield table(key.title(), report[key], TENSORS | {"quantization": "quantization"})
    columns = NODES | {key: key for key in ("inputs", "outputs", "attributes")}
    yield table("Nodes", report["nodes"], columns)


def findings(report: Json) -> Iterator[str]:
    """A reply's keys tell which verb gave it."""
    if "pairs" in report:
        yield from two_models(report)
    elif "first_mismatch" in report and "outputs" in report:
        yield from model_comparison(report)
    elif "causes" in report and "outputs" in report:
        yield from operator_comparison(report)
    elif "agreeing" in report:
        yield from model_diff(report)
    elif "groups" in report:
        yield from operator_diff(report)
    elif "constants" in report:
        yield table("Steps", report["steps"], STEPS)
        yield table("Constants", report["constants"], STEPS | {"name": "constant"})
    elif "tensors" in report and "nodes" in report:
        yield from inspection(report)


def sections(report: Json) -> Iterator[str]:
    text = report.get("text", "")
    headline = report.get("verdict") or text.partition("\n")[0]
    yield f"<p><b>{escape(headline)}</b></p>"
    yield from (f"<p>Note: {escape(note)}</p>" for note in report.get("notes", []))
    yield table("Causes that reproduce your output", report.get("causes", []), CAUSES)
    yield table("These fit too, perhaps by chance", report.get("also_fits", []), CAUSES)
    yield table("Near misses", report.get("near_misses", []), CAUSES)
    shown = "".join(findings(report))
    yield shown
    opening = "<details>" if shown else '<details open="">'
    yield f"{opening}<summary>The report as text</summary><pre>{escape(text)}</pre></details>"
