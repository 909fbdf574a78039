"""Each `console` block of the README and the core pages prints what it shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import OPSERVE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    """(command, output) pairs. A command goes on over the indented lines that follow it."""
    for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.S):
        yield from re.findall(r"^\$ (.*\n(?: {4}.*\n)*)((?:(?!\$ ).*\n)*)", block, re.M)


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in ("cases", "files", "models"))]
)
def test_examples_print_what_they_show(server, page):
    found = list(examples(ROOT / page))
    assert found
    path = f"{Path(OPSERVE).parent}:{os.environ['PATH']}"
    for command, shown in found:
        command = command.replace("localhost:8000", server.url)
        done = subprocess.run(
            ["bash", "-c", command], cwd=ROOT, env={"PATH": path}, capture_output=True, text=True
        )
        assert done.stdout + done.stderr == shown


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in PAGES
        for target in re.findall(r"(?<!\\)\]\(([\w./-]+\.\w+)[#)]", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
