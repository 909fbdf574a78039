"""The includes follow docs/architecture.md."""

import re

from harness import ROOT

LAYERS = ["ops", "api", "server"]
LIBRARIES = {"jansson.h": "api", "microhttpd.h": "server", "uv.h": "server"}
TABLE = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
FOLDERS = re.findall(r"`(.+?)`", "".join(TABLE))


def includes():
    """(file, opening bracket or quote, header) for every include of the product."""
    sources = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.[ch]*")]
    found = [
        (str(path.relative_to(ROOT)), *include)
        for path in sources
        if path.suffix in (".c", ".h", ".cpp")
        for include in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', path.read_text(), re.M)
    ]
    assert found
    return found


def may_include(file, header):
    paths = file.split("/"), LIBRARIES.get(header, header).split("/")
    if paths[1][0] not in LAYERS:
        return True
    own, other = (LAYERS.index(path[0]) for path in paths)
    if own != other or min(map(len, paths)) < 3:
        return other <= own
    own, other = (FOLDERS.index("/".join(path[:2])) for path in paths)
    return other <= own


def test_every_folder_is_described():
    found = {f"{top}/{p.name}" for top in LAYERS for p in (ROOT / top).iterdir() if p.is_dir()}
    assert found == set(FOLDERS)


def test_includes_start_at_the_root():
    rooted = rf"({'|'.join(LAYERS)}|generated)(/[\w-][\w.-]*)+"
    own = [(file, header) for file, bracket, header in includes() if bracket == '"']
    assert [(file, header) for file, header in own if not re.fullmatch(rooted, header)] == []


def test_includes_point_to_earlier_folders():
    assert [(file, header) for file, _, header in includes() if not may_include(file, header)] == []
