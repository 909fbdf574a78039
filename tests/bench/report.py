"""Runs the suites, each in its own environment, and prints or publishes their tables."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
from pathlib import Path

from chart import draw
from measure import ROOT, Row

SUITES = Path(__file__).parent / "suites"
RESULTS = ROOT / "build" / "bench"
PAGE = ROOT / "docs" / "performance.md"


def run_suite(name, settings):
    environment = re.search(r'^ENVIRONMENT = "(.+)"', (SUITES / f"{name}.py").read_text(), re.M)[1]
    venv = subprocess.check_output([ROOT / "tests/support/venv", environment], text=True).strip()
    RESULTS.mkdir(exist_ok=True)
    path = RESULTS / f"{name}.jsonl"
    command = [f"{venv}/bin/python", Path(__file__).with_name("measure.py"), name, path]
    subprocess.run(command, env=os.environ | settings, check=True)
    heading, *rows = map(json.loads, path.read_text().splitlines())
    return heading, [Row(**row) for row in rows]


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(samples, unit):
    middle = statistics.median(samples)
    low, _, high = statistics.quantiles(samples) if len(samples) > 1 else [middle] * 3
    spread = f" ±{50 * (high - low) / middle:.0f}%" if len(samples) > 1 else ""
    return f"{figure(middle)} {unit}{spread}"


def verdict(target, is_met, unit="×"):
    return "" if target is None else f"{target:g}{unit}: {'met' if is_met else '**missed**'}"


def cells(row):
    name = f"{row.name} ({row.note})" if row.note else row.name
    ours = with_spread(row.ours, row.unit)
    if not row.peer:
        margin = statistics.median(row.ours) - (row.target or 0)
        is_met = margin <= 0 if row.lower_is_better else margin >= 0
        return [name, ours, "", "", verdict(row.target, is_met, f" {row.unit}")]
    target = None if row.group else row.target
    peer = f"{with_spread(row.peer, row.unit)}, {row.peer_name}"
    return [name, ours, peer, f"{row.ratio:.2f}×", verdict(target, row.ratio >= (target or 0))]


def table(rows):
    lines = [["Work", "opserve", "Peer", "Ratio", "Target"], ["---", "--:", "---", "--:", "---"]]
    for group in dict.fromkeys(row.group for row in rows):
        members = [row for row in rows if row.group == group]
        lines += map(cells, members)
        if group:
            mean, target = (
                math.prod(r.ratio for r in members) ** (1 / len(members)),
                members[0].target,
            )
            met = verdict(target, mean >= (target or 0))
            lines.append([f"**{group}**, geometric mean", "", "", f"**{mean:.2f}×**", met])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    usage = subprocess.check_output([ROOT / "build/opserve", "run", "--help"], text=True)
    isa = re.search(r"--isa.*\[(\w+)\]", usage)[1]
    return f"{os.cpu_count()} cores of {model[1] if model else os.uname().machine}, {isa} kernels"


def publish(name, section):
    """Replaces the suite's section of the page, or adds it."""
    start, end = f"<!-- {name}: written by tests/bench/run -->\n", f"<!-- end of {name} -->\n"
    before, found, rest = PAGE.read_text().partition(start)
    after = rest.partition(end)[2]
    PAGE.write_text(before + ("" if found else "\n") + start + section + end + after)
    draw(PAGE.read_text(), PAGE.with_suffix(".svg"))


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run")
    parser.add_argument(
        "suites", nargs="*", default=sorted(p.stem for p in SUITES.glob("[!_]*.py"))
    )
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.write and (options.only or options.cpu_time):
        parser.error("--write takes whole suites, by the wall clock")
    settings = {"BENCH_ONLY": options.only, "BENCH_CPU_TIME": "1" if options.cpu_time else ""}
    for name in options.suites:
        heading, rows = run_suite(
            name, settings | {"TF_CPP_MIN_LOG_LEVEL": "3", "PYTHONWARNINGS": "ignore"}
        )
        section = f"## {heading['title']}\n\n{heading['method']} On {hardware()}.\n\n{table(rows)}"
        print(section, flush=True)
        if options.write:
            publish(name, section)


if __name__ == "__main__":
    main()
