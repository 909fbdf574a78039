"""A report as one HTML file, from the page and from the command line."""

import numpy as np
import pytest
from driver import EXAMPLES, PAIR_SAMPLE
from graph_models import dump_of, graph_model
from harness import cli
from playwright.sync_api import expect

NAMES = [
    "</script><img src=x onerror=alert(1)>",
    "<!--<script></pre><img>",
    "{{findings}} {{text}} $& &lt; \\u003c ' \" \u2028 名前",
]


def open_alone(tab, path):
    """Gives what else the file asked for."""
    asked = []

    def note(request):
        asked.append(request.url)

    tab.page.on("request", note)
    tab.page.goto(path.as_uri())
    tab.page.get_by_role("region").first.wait_for()
    tab.page.remove_listener("request", note)
    return asked[1:]


@pytest.mark.parametrize("writer", ["page", "command"])
def test_names_stay_text_in_a_report(tab, tmp_path, writer):
    nodes = [("Neg", [read], name) for read, name in zip(["x", *NAMES], NAMES, strict=False)]
    model, dump, report = tmp_path / "<img>&.onnx", tmp_path / "dump.npz", tmp_path / "r.html"
    model.write_bytes(graph_model(nodes))
    np.savez(dump, **dump_of(nodes, halved=1))
    if writer == "command":
        assert cli("compare", model, dump, "atol=0.001", "-o", report).returncode == 1
    else:
        tab.open("models")
        tab.drop_from_disk(model, dump)
        tab.page.locator("#model-form").get_by_label("atol").fill("0.001")
        tab.panel("Verdict").wait_for()
        tab.download("Save report").rename(report)

    assert open_alone(tab, report) == []
    expect(tab.page.get_by_role("heading", level=1)).to_contain_text(model.name)
    expect(tab.page.locator("#settings")).to_contain_text("0.001")
    expect(tab.panel("Verdict")).to_contain_text("First wrong at node 1")
    expect(tab.box("1 Neg, first mismatch")).to_contain_text("6.0 dB")
    expect(tab.panel("Nodes").locator("tbody tr")).to_contain_text(NAMES)
    tab.page.get_by_label("Find a node").fill("onerror")
    expect(tab.details()).to_contain_text(NAMES[0])
    expect(tab.page.locator("img")).to_have_count(0)
    expect(tab.page.locator("script")).to_have_count(2)


def test_both_writers_show_two_models_alike(tab, tmp_path):
    saved, written = tmp_path / "saved.html", tmp_path / "written.html"
    files = "float.tflite", "ported.onnx", "image.npy"
    assert cli("compare", *files, "-o", written, cwd=EXAMPLES / "conversion").returncode == 1
    tab.open("models")
    tab.press(PAIR_SAMPLE)
    tab.download("Save report").rename(saved)
    texts = []
    for path in saved, written:
        open_alone(tab, path)
        expect(tab.box("0 Conv, to blame", "Graph of B")).to_be_visible()
        expect(tab.page).to_have_title("ported.onnx against float.tflite · opserve")
        texts.append([tab.panel(title).text_content() for title in ("Verdict", "Nodes")])
    assert texts[0] == texts[1]


@pytest.mark.parametrize(
    ("words", "title", "text"),
    [
        ("inspect models/tiny.tflite", "Graph", "FULLY_CONNECTED"),
        ("diff models/tiny.tflite image.npy", "Nodes", "single-rounding"),
        ("compare onnx.Neg X=1,2 Y=-1,5", "Histogram", "most absolute7"),
    ],
)
def test_the_other_reports(tab, tmp_path, words, title, text):
    cli(*words.split(), "-o", tmp_path / "r.html", cwd=EXAMPLES)
    open_alone(tab, tmp_path / "r.html")
    expect(tab.panel(title)).to_contain_text(text)
