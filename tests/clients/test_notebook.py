"""What a notebook gets of each report: markup that is well formed, and true to the reply."""

import json
from xml.etree import ElementTree

import numpy as np
import opserve
import pytest
from chain_models import chain_model
from harness import ROOT
from opserve._plots import AMBER, BLUE, RED, Bar, bar_chart

SVG = "{http://www.w3.org/2000/svg}"
EXAMPLES = ROOT / "examples"
TINY = EXAMPLES / "models/tiny.tflite"


@pytest.fixture(scope="module")
def verbs(server):
    return opserve.Client(server.url)


def shown(report):
    return ElementTree.fromstring(report._repr_html_())


def column(page, heading):
    for table in page.iter("table"):
        headings = [cell.text for cell in table.iter("th")]
        if heading in headings:
            return [row[headings.index(heading)].text for row in table.find("tbody")]
    return None


def bars(chart):
    return [(bar.get("fill"), float(bar.get("height"))) for bar in chart.iter(f"{SVG}rect")]


def test_an_operators_mismatch(verbs):
    x = np.float32([-1, -2, -4, 3])
    report = verbs.compare("onnx.LeakyRelu", x, alpha=0.25, outputs=np.float32([-0.5, -1, -2, 3]))
    page = shown(report)
    assert page[0][0].text == report["verdict"]
    assert "Your alpha is 0.5, not 0.25" in column(page, "what it means")[0]
    assert sorted(column(page, "yours"), key=float) == ["-2", "-1", "-0.5"]
    (right, one), (wrong, three) = bars(page)
    assert (wrong, right) == (RED, BLUE) and three == pytest.approx(3 * one, abs=0.2)
    assert json.loads(json.dumps(report)) == report


def test_a_model_and_its_dump(verbs):
    dump = dict(np.load(EXAMPLES / "device.npz"))
    page = shown(verbs.compare(TINY, np.load(EXAMPLES / "image.npy"), outputs=dump))
    assert column(page, "node") == list("01234") and column(page, "error")[0] == "new"
    colours = [colour for colour, _ in bars(page.find(f"{SVG}svg"))]
    assert len(colours) == 5 and colours.count(RED) == column(page, "error").count("new")
    assert column(page, "element") == ["[0, 4, 5, 6]"]


def test_two_models(verbs):
    folder = EXAMPLES / "conversion"
    report = verbs.compare(folder / "float.tflite", folder / "int8.tflite", folder / "image.npy")
    page = shown(report)
    assert column(page, "B's tensor") == [pair["name"] for pair in report["pairs"]]
    heights = [height for _, height in bars(page)]
    assert np.corrcoef(heights, [pair["sqnr_db"] for pair in report["pairs"]])[0, 1] > 0.999
    assert len(column(page, "own SQNR, dB")) == len(report["ranking"])


def test_diff_trace_and_inspect(verbs):
    image, x = np.load(EXAMPLES / "image.npy"), np.float32([1, 2])
    assert "optimized" in column(shown(verbs.diff(TINY, image)), "arithmetic")
    assert "onnx.Sigmoid" in column(shown(verbs.diff("tflite.LOGISTIC", x)), "operator")
    assert column(shown(verbs.trace("tflite.LOGISTIC", x, index=0)), "value") == ["1", "0.7310586"]
    assert column(shown(verbs.inspect(TINY)), "operator")[0] == "tflite.CONV_2D"


def test_names_stay_text(verbs, tmp_path):
    name = '<b title="x">&amp;</b>'
    model = tmp_path / "marked.onnx"
    model.write_bytes(chain_model("Neg", ["x", name]))
    x = np.float32([1, np.inf])
    page = shown(verbs.compare(model, x, outputs={name: np.float32([np.nan, 2])}))
    assert column(page, "tensor") == [name]
    assert [bold for bold in page.iter("b") if bold.get("title")] == []


def test_a_chart_takes_any_heights():
    heights = [float("inf"), -float("inf"), float("nan"), -3, 0, 1e300]
    chart = ElementTree.fromstring(bar_chart("", [Bar("", h, AMBER, "") for h in heights]))
    assert all(0 < height < 190 for _, height in bars(chart)) and len(bars(chart)) == 6
