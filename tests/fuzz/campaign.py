"""Seeds and runs the fuzz targets that tests/fuzz/run has built, and prints a table."""

import argparse
import os
import re
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build-fuzz"
TARGETS = sorted(path.stem for path in (HERE / "targets").glob("*.c"))


def write_seeds(target):
    folder = BUILD / "seeds" / target
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    modules = [runpy.run_path(str(path)) for path in sorted((HERE / "seeds").glob("*.py"))]
    makers = [module[f"seeds_{target}"] for module in modules if f"seeds_{target}" in module]
    assert makers, f"no file of tests/fuzz/seeds defines seeds_{target}"
    for number, seed in enumerate(seed for make in makers for seed in make()):
        (folder / str(number)).write_bytes(seed)
    return folder


def run(target, options):
    seeds, corpus, findings = write_seeds(target), BUILD / "corpus" / target, BUILD / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    command = [BUILD / "tests" / f"fuzz_{target}", f"-artifact_prefix={findings}/{target}-"]
    if options.starve:
        command += sorted(seeds.iterdir(), key=lambda path: int(path.name))[: options.runs]
    else:
        command += [f"-max_total_time={options.seconds}", f"-runs={options.runs}", "-timeout=60"]
        command += [f"-seed={options.seed}", "-entropic=0", corpus, seeds]
    extra = {"FUZZ_STARVE": "1"} if options.starve else {}
    done = subprocess.run(
        command,
        env=os.environ | extra,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode != 0:
        lines = [line for line in done.stdout.splitlines() if not re.match(r"#\d|Executed", line)]
        print(f"{target}: FINDING", *lines[-70:], sep="\n", flush=True)
        return False
    tally = re.findall(r"served (\d+), succeeded (\d+), starved (\d+)", done.stdout)[-1]
    served, succeeded, starved = map(int, tally)
    if options.starve:
        figures = f"{starved:,} failed allocations"
    else:
        seconds = re.findall(r"Done \d+ runs in (\d+) second", done.stdout)[-1]
        figures = f"{seconds} s, " + re.findall(r"cov: (\d+)", done.stdout)[-1] + " edges"
    print(f"{target:12}{served:>11,} requests, {succeeded:,} succeeded, {figures}", flush=True)
    # A target none of whose seeds is valid never gets past the first check.
    return succeeded > 0


def main():
    parser = argparse.ArgumentParser(prog="tests/fuzz/run")
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target, at most")
    parser.add_argument("--runs", type=int, default=10_000_000, help="for each target, at most")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--seed", type=int, default=0, help="0 for a new one each time")
    parser.add_argument("--starve", action="store_true", help="fail each allocation in turn")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        return all(list(pool.map(lambda target: run(target, options), options.targets)))


sys.exit(0 if main() else 1)
