"""The includes follow docs/architecture.md."""

import re

from harness import ROOT

FOLDERS = re.findall(r"`((?:ops|api|server)/[a-z]+)`", (ROOT / "docs/architecture.md").read_text())
OPS = [folder for folder in FOLDERS if folder.startswith("ops/")]
LIBRARIES = {"jansson.h": "api", "microhttpd.h": "server", "uv.h": "server"}


def level(path):
    top = path.partition("/")[0]
    if top == "ops":
        return OPS.index("/".join(path.split("/")[:2]))
    return len(OPS) + ["api", "server"].index(top)


def test_every_folder_is_described():
    found = {
        f"{top}/{p.name}"
        for top in ("ops", "api", "server")
        for p in (ROOT / top).iterdir()
        if p.is_dir()
    }
    assert found == set(FOLDERS)


def test_includes_point_downward():
    sources = [path for top in ("ops", "api", "server") for path in (ROOT / top).rglob("*.[ch]")]
    upward = []
    for source in sources:
        own = str(source.relative_to(ROOT))
        for header in re.findall(r'^#include [<"](.+)[>"]', source.read_text(), re.M):
            owner = LIBRARIES.get(header, header)
            if re.match(r"(ops|api|server)\b", owner) and level(owner) > level(own):
                upward.append(f"{own}: {header}")
    assert sources and upward == []
