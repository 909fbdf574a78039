"""The built opserve, as the framework checks call it."""

import functools
import itertools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPSERVE = Path(os.environ.get("OPSERVE", ROOT / "build" / "opserve"))
REPORTS = ROOT / "build" / "frameworks"
SEED_SPACING = 1000  # So that the further suites of one seed are not those of the next.


@functools.cache
def folded(name):
    """An operator's name without its dialect, letter case and underscores."""
    return name.rpartition(".")[2].replace("_", "").lower()


def output_of(*arguments):
    if not OPSERVE.exists():
        sys.exit(f"{OPSERVE} is missing: build it, or name another in OPSERVE")
    done = subprocess.run([OPSERVE, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(
            f"opserve {' '.join(map(str, arguments))} failed: {done.stderr}{done.stdout[-500:]}"
        )
    return done.stdout


def operators(dialect, names=()):
    """The dialect's entries in `opserve ops`: those named, or all."""
    listed = json.loads(output_of("ops", "--json"))["ops"]
    known = {folded(op["name"]): op for op in listed if op["name"].startswith(f"{dialect}.")}
    if missing := [name for name in names if folded(name) not in known]:
        sys.exit(f"opserve has no {dialect} operator named {', '.join(missing)}")
    return [known[folded(name)] for name in names] or list(known.values())


def random_suite(op, arithmetic, seed, count, datatype, *more_flags):
    flags = ["--seed", seed, "--count", count, "--arithmetic", arithmetic, *more_flags]
    return output_of("cases", op, *flags, *(["--datatype", datatype] if datatype else []))


def random_cases(op, arithmetic, *choices):
    suite = random_suite(op, arithmetic, *choices)
    return [{"arithmetic": arithmetic} | case for case in parse_cases(suite)]


def may_be_quantized(op):
    described = json.loads(output_of("ops", op, "--json"))
    ports = described["inputs"] + described["outputs"]
    return any(port["quantized"] or port["may_be_quantized"] for port in ports)


def quantized_cases(op, arithmetic, seed, count, datatype):
    """`count` cases that have a quantized tensor; fewer if a whole suite of them has none."""
    lines = []
    for turn in itertools.count():
        suite = random_suite(op, arithmetic, seed + turn * SEED_SPACING, count, datatype)
        found = [line for line in suite.split("\n") if '"quantization"' in line]
        lines += found
        if not found or len(lines) >= count:
            return [{"arithmetic": arithmetic} | json.loads(line) for line in lines[:count]]


def parse_cases(text):
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def write_cases(path, cases):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases))


def atols(case):
    """For each output, the atol of each element."""
    command = [OPSERVE, "tolerances", "-", "--json"]
    done = subprocess.run(
        command, input=json.dumps(case), capture_output=True, text=True, check=True
    )
    return [output["data"] for output in json.loads(done.stdout)["outputs"]]


def run(case):
    """The reply; for a refused case, one that holds the error's `code` and message."""
    command = [OPSERVE, "run", "-", "--json"]
    done = subprocess.run(command, input=json.dumps(case), capture_output=True, text=True)
    if done.returncode == 0:
        return json.loads(done.stdout)
    message, code = re.fullmatch(r"opserve: (.*) \((\w+)[^(]*\)\n", done.stderr).groups()
    return {"error": message, "code": code}
