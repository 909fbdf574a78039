"""docs/compatibility.md: each release's files still open, and its names still exist."""

import json
import subprocess

import numpy as np
import pytest
from harness import ROOT, cli
from interface import interface

RELEASES = ROOT / "tests" / "releases"
each_release = pytest.mark.parametrize(
    "release", [path for path in RELEASES.iterdir() if path.is_dir()], ids=lambda path: path.name
)

# Prints the released header's cases, through the structs of today's.
DUMP = """
#include <stdio.h>
#include "today.h"
#include "suite.h"
static void dump(const opserve_tensor *t) {
    printf("%s %s %d %d ", t->name, t->datatype, t->rank, (int)t->shape[0]);
    printf("%zu %d ", t->count, t->axis);
    for (size_t i = 0; i < t->scale_count; i++)
        printf("%.9g %d ", (double)t->scales[i], (int)t->zero_points[i]);
    for (size_t i = 0; i < t->bytes; i++)
        printf("%02x", ((const uint8_t *)t->data)[i]);
    puts("");
}
int main(void) {
    for (int i = 0; i < released_case_count; i++) {
        const opserve_case *c = released_cases[i];
        printf("%s %s %g %d\\n", c->id, c->op, opserve_attribute_value(c, "stride_h"), (int)c->ulp);
        dump(&c->inputs[1]);
        dump(&c->outputs[0]);
    }
    return opserve_case_count != 1 || !opserve_cases[0];
}
"""


def dumped(tensor):
    quantization, shape = tensor["quantization"], tensor["shape"]
    words = [tensor["name"], tensor["datatype"], len(shape), shape[0], len(tensor["data"])]
    words.append(quantization.get("axis", 0))
    for pair in np.broadcast(np.float32(quantization["scale"]), quantization["zero_point"]):
        words += [f"{pair[0]:.9g}", pair[1]]
    return " ".join(map(str, [*words, np.int8(tensor["data"]).tobytes().hex()]))


def assert_passes(path, count):
    done = cli("check", path)
    assert done.stdout + done.stderr == f"{count} passed, 0 failed\n"


def test_typed_cases_pass():
    assert_passes(RELEASES / "typed.jsonl", 8)


@each_release
def test_its_cases_pass(release):
    for name, count in {"suite.jsonl": 10, "suite.json": 2, "node.json": 1}.items():
        assert_passes(release / name, count)


@each_release
@pytest.mark.parametrize(("kind", "suffix"), [("npy", "npy"), ("raw", "bin")])
def test_its_folders_pass(release, kind, suffix):
    assert_passes(release / kind, 1)
    files = [
        f"input1=input1.{suffix}",
        f"input2=input2.{suffix}",
        f"output=output.expected.{suffix}",
    ]
    done = cli("compare", "case.json", *files, cwd=release / kind / "tflite.ADD-0-0")
    assert done.returncode == 0, done.stdout + done.stderr


@each_release
def test_its_header_means_the_same_beside_a_new_one(release, tmp_path):
    assert cli("cases", "PReLU", "--count", 1, "-o", tmp_path / "today.h").returncode == 0
    (tmp_path / "main.c").write_text(DUMP)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-I", release]
    subprocess.run(["cc", *flags, "main.c"], cwd=tmp_path, check=True)
    wanted = []
    for case in json.loads((release / "suite.json").read_text())["cases"]:
        head = case["id"], case["op"], case["attributes"]["stride_h"], case["tolerance"]["ulp"]
        wanted += [" ".join(map(str, head)), dumped(case["inputs"][1]), dumped(case["outputs"][0])]
    assert subprocess.check_output([tmp_path / "a.out"], text=True).splitlines() == wanted


@pytest.mark.parametrize(
    "path", [*RELEASES.glob("*/profile.json")], ids=lambda path: path.parent.name
)
def test_its_profile_gives_the_same_tensors(path):
    given = ROOT / "examples/models/tiny.tflite", ROOT / "examples/image.npy"
    dump = path.with_name("profiled.npz")
    assert cli("compare", *given, dump, f"profile=@{path}", "--strict").returncode == 0
    assert cli("compare", *given, dump, "--strict").returncode == 1


@each_release
def test_its_names_remain(release):
    today, gone = interface(), {}
    for line in (release / "interface.txt").read_text().splitlines():
        heading, _, names = line.partition(":")
        gone[heading] = set(names.split()) - today.get(heading, set())
    assert {heading: names for heading, names in gone.items() if names} == {}


def test_a_later_format_is_refused_by_name():
    case = json.loads((RELEASES / "0.1.0" / "node.json").read_text())
    for later in {"format": 2} | case, {"format": 2, "cases": [case]}:
        done = cli("check", "-", stdin=json.dumps(later))
        assert done.returncode != 0 and "'format'" in done.stdout + done.stderr
