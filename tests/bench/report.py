"""Runs the suites, each in its own environment, and prints their tables or writes the manual's."""

import argparse
import json
import os
import re
import subprocess
from pathlib import Path

import page
from figures import full_table
from measure import ROOT, Row

SUITES = Path(__file__).parent / "suites"
RESULTS = ROOT / "build" / "bench"


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    usage = subprocess.check_output([ROOT / "build/opserve", "run", "--help"], text=True)
    isa = re.search(r"--isa.*\[(\w+)\]", usage)[1]
    return f"{os.cpu_count()} cores of {model[1] if model else os.uname().machine}, {isa} kernels"


def run_suite(name, only, **settings):
    """Prints the suite's table, and gives its rows."""
    environment = re.search(r'^ENVIRONMENT = "(.+)"', (SUITES / f"{name}.py").read_text(), re.M)[1]
    venv = subprocess.check_output([ROOT / "tests/support/venv", environment], text=True).strip()
    RESULTS.mkdir(exist_ok=True)
    path = RESULTS / f"{name}.jsonl"
    command = [f"{venv}/bin/python", Path(__file__).with_name("measure.py"), name, path]
    settings |= {"BENCH_ONLY": only, "PYTHONWARNINGS": "ignore"}
    subprocess.run(command, env=os.environ | settings, check=True)
    heading, *rows = map(json.loads, path.read_text().splitlines())
    rows = [Row(**row) for row in rows]
    print(f"## {heading['title']}\n\n{heading['method']} On {hardware()}.\n")
    print(full_table(rows), flush=True)
    return rows


def write_page(tables):
    def measure(suite, only):
        return run_suite(suite, only, BENCH_BRIEF="1")

    for table in tables:
        page.publish(table, page.table_text(table, measure))
    page.publish("machine", f"These figures are from {hardware()}.\n")


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run")
    parser.add_argument("suites", nargs="*")
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--write", nargs="*", choices=page.TABLES, metavar="TABLE")
    options = parser.parse_args()
    if options.write is not None:
        if options.suites or options.only or options.cpu_time:
            parser.error("--write chooses its own rows, and goes by the wall clock")
        write_page(options.write or page.TABLES)
        return
    for name in options.suites or sorted(path.stem for path in SUITES.glob("[!_]*.py")):
        run_suite(name, options.only, BENCH_CPU_TIME="1" if options.cpu_time else "")


if __name__ == "__main__":
    main()
