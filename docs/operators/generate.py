#!/usr/bin/env python3
"""Writes the operator reference from the registry of build/opserve. --check only compares."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lacking

Json = dict[str, Any]
FOLDER = Path(__file__).resolve().parent
OPSERVE = FOLDER.parents[1] / "build" / "opserve"


def ask(*arguments: str) -> list[Json]:
    output = subprocess.check_output([str(OPSERVE), "ops", "--json", *arguments], text=True)
    return [json.loads(line) for line in output.splitlines()]


def plain(text: str) -> str:
    return re.sub(r"([*|<\[])", r"\\\1", text)


def link(name: str) -> str:
    dialect, _, bare = name.rpartition(".")
    return f"[{name}]({dialect}.md#{bare.lower()})"


def port_row(kind: str, port: Json) -> str:
    marks = dict.fromkeys(port["may_be_quantized"], "(q)") | dict.fromkeys(port["quantized"], "q")
    datatypes = ", ".join(f"{name} {marks.get(name, '')}".strip() for name in port["datatypes"])
    traits = [key.replace("_", " ") for key in ("optional", "variadic", "per_channel") if port[key]]
    about = ". ".join(filter(None, [", ".join(traits).capitalize(), port.get("description")]))
    return f"| {kind} `{port['name']}` | {port['type']}: {datatypes} | {plain(about)} |"


def attribute_row(attribute: Json) -> str:
    kind = ", ".join(attribute["values"]) if "values" in attribute else attribute["type"]
    if "default" in attribute:
        need = f"Default {json.dumps(attribute['default'])}.".replace('"', "")
    else:
        need = "Required." if attribute["required"] else "Optional."
    about = f"{need} {attribute.get('description', '')}".strip()
    return f"| attribute `{attribute['name']}` | {kind} | {plain(about)} |"


def lacked(op: Json, kernel: Json) -> str:
    ports = (f"`{name}` {', '.join(types)}" for name, types in kernel["datatypes"].items())
    form = {True: ", quantized", False: ", not quantized"}.get(kernel.get("quantized", ""), "")
    under = [name for name in kernel["arithmetics"] if name != "custom"]
    if absent := [name for name in op["arithmetics"] if name not in (*under, "custom")]:
        is_most = len(absent) < len(under)
        form += f" ({'not ' * is_most}{', '.join(absent if is_most else under)})"
    return " with ".join(ports) + form


def bound(tolerance: Json) -> str:
    if "ulp" not in tolerance:
        return f"rtol {tolerance['rtol']:g}, atol {tolerance['atol']:g}"
    return f"{tolerance['ulp']} ulp" if tolerance["ulp"] else "equal bits"


def section(op: Json) -> Iterator[str]:
    yield f"\n## {op['name'].rpartition('.')[2]}\n\n{plain(op['summary'])}\n"
    yield "| | Type | |\n|---|---|---|"
    yield from (port_row("input", port) for port in op["inputs"])
    yield from (port_row("output", port) for port in op["outputs"])
    yield from map(attribute_row, op["attributes"])
    if op.get("needs_model"):
        yield "\nIt runs only [inside a model](../control-flow.md)."
    if "notes" in op:
        yield f"\n{plain(op['notes'])}"
    yield f"\n- Arithmetics: {', '.join(op['arithmetics'])}"
    ports = (port for port in op["inputs"] + op["outputs"] if "in_micro" in port)
    if micro := {port["type"]: ", ".join(port["in_micro"]) for port in ports}:
        yield f"- Under micro, only {'; '.join(f'{t}: {types}' for t, types in micro.items())}"
    if op["unsupported"]:
        kernels = "; ".join(lacked(op, kernel) for kernel in op["unsupported"])
        yield f"- In the framework, but `unsupported` here: {kernels}"
    yield f"- Float tolerance: {bound(op['tolerance'])}"
    if "versions" in op:
        yield f"- Versions from opset: {', '.join(str(v['since']) for v in op['versions'])}"
    yield f"- Checked against: {plain(op['verified'])}"
    if op["namesakes"]:
        yield f"- Namesakes: {', '.join(link(other['name']) for other in op['namesakes'])}"


def runtimes_page(arithmetics: list[Json]) -> str:
    rows = (
        f"| `{a['name']}` | {a['title'][0].upper()}{a['title'][1:]} | {a['recognized_by']} "
        f"| {a['departures']} | {a['operators']} |"
        for a in arithmetics
    )
    lines = [
        "<!-- Written by operators/generate.py from the descriptors. -->\n# Runtimes\n",
        "Give one of these names as a case's [`arithmetic`](arithmetics.md) to get that runtime's"
        " results.\nIf you cannot tell which one you have, send its output to"
        " [`compare`](compare.md), which names those that fit.\n",
        "| Arithmetic | Reproduces | How to tell that it is yours | How it departs from the"
        " reference | Operators |\n|---|---|---|---|--:|",
        *rows,
        "\n[Where TFLite's runtimes differ](tflite-runtimes.md) has the details, as have the pages"
        " on [CMSIS-NN](cmsis-nn.md) and\n[onnxruntime](onnxruntime.md)."
        " [How they were checked](checking-runtimes.md) says which builds were run and\nwhich were"
        " only read.",
    ]
    return "\n".join(lines) + "\n"


def place(op: Json) -> str:
    return str(op["name"]).replace("_", "").lower()


def pages() -> dict[str, str]:
    listing = ask()[0]
    ops = ask(*(op["name"] for op in sorted(listing["ops"] + listing["model_ops"], key=place)))
    written = {"../runtimes.md": runtimes_page(listing["arithmetics"])}
    for dialect in sorted({op["dialect"] for op in ops}):
        members = [op for op in ops if op["dialect"] == dialect]
        names = (op["name"].rpartition(".")[2] for op in members)
        lines = [
            f"<!-- Written by generate.py from the registry. -->\n# The `{dialect}` operators\n",
            "Ports with the same letter share a datatype. A datatype marked q needs `quantization`;"
            " (q) may have it.\n`opserve ops NAME` gives the same as JSON, with an example.\n",
            ", ".join(f"[{name}](#{name.lower()})" for name in names),
            *(line for op in members for line in section(op)),
            *lacking.section(dialect),
        ]
        written[f"{dialect}.md"] = "\n".join(lines) + "\n"
    return written


def main() -> None:
    for name, text in pages().items():
        path = FOLDER / name
        if "--check" not in sys.argv:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"docs/operators/{name} is out of date; run docs/operators/generate.py")


if __name__ == "__main__":
    main()
