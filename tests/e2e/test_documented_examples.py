"""The manual's `console` blocks print what they show, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import OPSERVE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"


def examples(page):
    """(command, output) pairs. A command goes on over the indented lines that follow it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.S))
    return re.findall(r"^\$ (.*\n(?: {4}.*\n)*)((?:(?!\$ ).*\n)*)", blocks, re.M)


def printed(command, folder):
    path = f"{Path(OPSERVE).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env={"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0 or "opserve" in command and done.returncode == 1, done.stderr
    return done.stdout + done.stderr


def follow(page, folder, server):
    """Saves the page's C files, and runs its commands. A line of three dots stands for any."""
    for source, name in re.findall(r"```c\n(/\* (\S+) \*/.*?)```", page.read_text(), re.S):
        (folder / name).write_text(source)
    (folder / "examples").symlink_to(ROOT / "examples")
    for command, shown in examples(page):
        output = printed(command.replace("localhost:8000", server.url), folder)
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert re.fullmatch(pattern, output, re.S), f"$ {command}{output}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and examples(page)], ids=lambda p: p.name
)
def test_examples_print_what_they_show(server, tmp_path, page):
    follow(page, tmp_path, server)


def test_the_tutorial_and_its_remark_on_roundf(server, tmp_path):
    follow(TUTORIAL, tmp_path, server)
    rounded = (tmp_path / "cast.c").read_text().replace("(int32_t)(", "(int32_t)roundf(")
    (tmp_path / "roundf.c").write_text("#include <math.h>\n" + rounded)
    printed("cc main.c kernel.c roundf.c -o test -lm && ./test", tmp_path)
    verdict = printed("opserve check suite.jsonl --results out", tmp_path)
    assert "matches `float-ties-away` on all 20 cases" in verdict


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    link, broken = r"(?<!\\)\]\(([\w./-]+\.\w+|(?=#))(?:#([\w-]+))?\)", []
    for page in PAGES:
        for file, anchor in re.findall(link, page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    pages = [page.name for page in (ROOT / "docs").glob("*.md")]
    assert [name for name in pages if f"(docs/{name})" not in readme] == []
