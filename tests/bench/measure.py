"""Rows of a benchmark, and the alternating measurement that fills them."""

import importlib
import json
import os
import re
import statistics
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build" / "tests"
USES_CPU_TIME = bool(os.environ.get("BENCH_CPU_TIME"))
IS_BRIEF = bool(os.environ.get("BENCH_BRIEF"))  # Only what the manual shows is wanted.
sys.path += [str(ROOT / "tests" / "frameworks"), str(ROOT / "tests" / "e2e")]


@dataclass
class Row:
    """Samples in `unit`. With a peer, the ratio is how many times better opserve is, and `target`
    is a ratio; without one, `target` is in `unit`. Rows of one `group` get a geometric mean, and
    `target` then applies to that mean."""

    name: str
    unit: str
    ours: list
    peer_name: str = ""
    peer: list = field(default_factory=list)
    target: float | None = None
    lower_is_better: bool = False
    group: str = ""
    note: str = ""

    @property
    def ratio(self):
        ratio = statistics.median(self.ours) / statistics.median(self.peer)
        return 1 / ratio if self.lower_is_better else ratio


def wanted(name):
    """Whether --only selects this row. Ask before any costly set-up."""
    return re.search(os.environ.get("BENCH_ONLY", ""), name) is not None


def timed(call):
    """Turns a call into a contender: a function from a count to the seconds that many take."""
    clock = time.thread_time if USES_CPU_TIME else time.perf_counter

    def contender(count):
        start = clock()
        for _ in range(count):
            call()
        return clock() - start

    return contender


def alternate(*contenders, rounds=7, seconds=0.02):
    """The seconds that one call takes, `rounds` times over, for each contender."""
    for contender in contenders:
        contender(1)
    counts = [max(1, round(seconds / max(contender(1), 1e-7))) for contender in contenders]
    samples = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, count, kept in zip(contenders, counts, samples, strict=True):
            kept.append(contender(count) / count)
    return samples


def race(name, ours, peer, peer_name, amount=None, unit="µs", rounds=7, **row):
    """A row of two contenders. With `amount`, it shows amount per second in `unit`; else time."""
    times = alternate(ours, peer, rounds=rounds)
    scale = {"µs": 1e6, "ms": 1e3}.get(unit, 1)
    ours, peer = ([amount / t if amount else t * scale for t in side] for side in times)
    return Row(name, unit, ours, peer_name, peer, lower_is_better=not amount, **row)


if __name__ == "__main__":
    suite = importlib.import_module(f"suites.{sys.argv[1]}")
    with open(sys.argv[2], "w") as results:
        print(json.dumps({"title": suite.TITLE, "method": suite.METHOD}), file=results)
        for measured in suite.rows():
            print(json.dumps(asdict(measured)), file=results, flush=True)
