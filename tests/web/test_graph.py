"""A model's graph, chart and table. Expected values are NumPy's, or TFLite's in examples/."""

import re

import numpy as np
from chain_models import chain_model
from driver import DUMP_SAMPLE, EXAMPLES, PAIR_SAMPLE, ROOT, example_files
from forms import saved
from graph_models import dump_of, graph_model, residual_nodes
from playwright.sync_api import expect


def background(box):
    return box.evaluate("box => getComputedStyle(box).backgroundColor")


def test_the_sample_is_drawn_with_its_error_shapes_and_quantization(tab):
    tab.open("models")
    tab.press(DUMP_SAMPLE)
    wrong, right = tab.box("0 CONV_2D, first mismatch"), tab.box("2 ADD, match")
    reference, device = (
        np.load(EXAMPLES / f"{name}.npz")["conv"].astype(float) for name in ("reference", "device")
    )
    sqnr = 10 * np.log10(((reference - 5) ** 2).sum() / ((reference - device) ** 2).sum())
    expect(wrong).to_contain_text(f"INT8 1×6×6×8{sqnr:.1f} dB")
    expect(wrong).to_have_attribute("aria-selected", "true")
    assert background(wrong) != background(right)
    for fact in "SAME", "INT8 8×3×3×2, constant", "scale 0.0625, zero point 5":
        expect(tab.details()).to_contain_text(fact)

    right.click()
    expect(tab.details().get_by_role("button", name="from")).to_have_text(
        ["from 0 CONV_2D", "from 1 LEAKY_RELU"]
    )
    tab.page.keyboard.press("ArrowDown")
    expect(tab.details()).to_contain_text("tflite.MAX_POOL_2D node 3")
    chart = tab.panel("Error along the model")
    expect(chart).to_contain_text("3 MAX_POOL_2D   exact")
    chart.get_by_label("Measure").select_option("Mismatches, %")
    chart.get_by_role("img").click(position={"x": 100, "y": 15})
    expect(chart).to_contain_text(f"0 CONV_2D   {100 / 288:.6f}")
    tab.press("Open this node")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("tflite.CONV_2D")


def test_a_tolerance_changes_the_verdict(tab):
    tab.statuses = {400, 422}
    tab.open("models")
    tab.press(DUMP_SAMPLE)
    tab.box("2 ADD, match").click()
    box = tab.page.locator("#model-form").get_by_label("ulp")
    box.press_sequentially("wide")
    expect(tab.page.get_by_role("alert")).to_contain_text("ulp")
    expect(box).to_be_focused()
    box.fill("1")
    expect(tab.panel("Verdict")).to_contain_text("Match: 5 tensors")
    expect(tab.box("0 CONV_2D, match")).to_be_visible()
    expect(tab.details()).to_contain_text("node 2")


def test_two_models_lie_side_by_side(tab):
    tab.open("models")
    tab.press(PAIR_SAMPLE)
    expect(tab.panel("Verdict")).to_contain_text("The cause is padding")
    expect(tab.details("Node of A")).to_contain_text("paddingSAME")
    expect(tab.details("Node of B")).to_contain_text("pads[1, 1, 1, 1]")
    ours, theirs = tab.box("0 Conv, to blame", "Graph of B"), tab.box("input", "Graph of A")
    assert theirs.bounding_box()["x"] < ours.bounding_box()["x"]
    tab.box("2 LEAKY_RELU, inherited", "Graph of A").click()
    expect(tab.box("5 LeakyRelu, inherited", "Graph of B")).to_have_attribute(
        "aria-selected", "true"
    )
    tab.press("Show node 10, onnx.Gemm")
    expect(tab.details("Node of A")).to_contain_text("nearest pair.tflite.FULLY_CONNECTED node 6")

    tab.drop(example_files("conversion/int8.tflite", "conversion/float.tflite"))
    expect(tab.panel("Original, A")).to_contain_text("float.tflite")
    expect(tab.panel("Verdict")).to_contain_text("Match")
    noisiest = tab.panel("Noisiest layers").get_by_role("button").first
    noisiest.click()
    expect(tab.details("Node of B")).to_contain_text(noisiest.text_content())
    tab.press("Swap A and B")
    expect(tab.panel("Original, A")).to_contain_text("int8.tflite")
    tab.drop_from_disk(EXAMPLES / "conversion")
    expect(tab.page.get_by_role("alert")).to_contain_text("There are 4 models here")


def test_a_dropped_folder_may_hold_the_model_and_hundreds_of_files(tab, tmp_path):
    nodes = residual_nodes(120, lambda number: f"block{number // 4}/op{number}")
    (tmp_path / "net.onnx").write_bytes(graph_model(nodes))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    for name, values in dump_of(nodes, halved=110).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        np.save(tmp_path / name, values)
    tab.open()
    tab.drop_from_disk(tmp_path)
    expect(tab.panel("Verdict")).to_contain_text("First wrong at node 110")
    expect(tab.panel("Tensors")).to_contain_text("121 files")


def test_two_thousand_nodes_with_long_names(tab):
    def name_of(number):
        return f"model/{'encoder_layer/' * 20}unit_{number}_end"

    nodes = residual_nodes(2000, name_of)
    tab.open("models")
    tab.drop({"m.onnx": graph_model(nodes), "dump.npz": saved(np.savez, **dump_of(nodes, 1503))})
    expect(tab.panel("Verdict")).to_contain_text("First wrong at node 1503")
    tab.press("Go to the first error")
    wrong = tab.box("1503 Max, first mismatch")
    expect(wrong).to_be_in_viewport(ratio=1)
    expect(wrong).to_contain_text("unit_1503_end")
    assert background(wrong) != background(tab.box("1504 Neg, inherited"))
    expect(tab.panel("Nodes")).to_contain_text("1501 to 1550 of 2,000")

    tab.page.keyboard.press("/")
    tab.page.keyboard.insert_text("max unit_199")
    expect(tab.panel("Graph").get_by_role("status")).to_have_text("1 of 4")
    tab.page.keyboard.press("Shift+Enter")
    expect(tab.box("1999 Max, inherited")).to_be_in_viewport()
    expect(tab.panel("Nodes").locator("tbody tr")).to_contain_text(["199", "1991", "1995", "1999"])
    tab.details().locator("summary").last.click()
    expect(tab.details().get_by_text(name_of(1999))).to_be_visible()
    tab.press("Fit")
    assert tab.page.locator("*").count() < 3000
    tab.fits_the_window()


def test_tensors_of_one_name_are_told_apart(tab):
    [model] = example_files("models/tiny.tflite").values()
    assert model.count(b"pool\0") == 1
    tab.open("models")
    tab.drop({"twins.tflite": model.replace(b"pool\0", b"conv\0")})
    tab.box("1 LEAKY_RELU").click()
    expect(tab.details()).to_contain_text(re.compile("×6×6×8.*from 0 CONV_2D"))
    tab.press("Show node 4, tflite.FULLY_CONNECTED")
    expect(tab.details()).to_contain_text(re.compile("×3×3×8.*from 3 MAX_POOL_2D"))


LAY_OUT = """async graphs => {
    const [{layered}, {placeInColumns}] =
        await Promise.all([import("./web/layers.js"), import("./web/columns.js")]);
    return graphs.map(sources => {
        const {boxes, rows, distant} = layered(sources);
        placeInColumns(rows, ({isBox}) => isBox ? 100 : 0);
        const origin = place => place.isBox ? place.source : origin(place.above[0]);
        return {
            drawn: boxes.map(({above}, box) => [...above.map(origin), ...distant[box]]),
            rowOf: boxes.map(({row}) => row),
            spans: rows.map(row => row.flatMap(({x, isBox}) => [x - 50 * isBox, x + 50 * isBox])),
        };
    });
}"""


def test_any_graph_keeps_its_lines_and_has_no_overlap(tab):
    random = np.random.default_rng(4)

    def sources_of(box, reach):
        return {int(s) for s in box - 1 - random.integers(0, reach, random.integers(4)) if s >= 0}

    graphs = [
        [sorted(sources_of(box, reach)) for box in range(count)]
        for count in (0, 1, 9, 150)
        for reach in (2, 10, 150)
    ]
    graphs.append([[], *([0, box] if box else [0] for box in range(100))])
    tab.open("models")
    for sources, laid in zip(graphs, tab.page.evaluate(LAY_OUT, graphs), strict=True):
        assert [sorted(drawn) for drawn in laid["drawn"]] == sources
        row = laid["rowOf"]
        assert all(row[s] < row[box] for box, own in enumerate(sources) for s in own)
        assert all(edges == sorted(edges) for edges in laid["spans"])


def test_the_table_fits_a_phone(tab):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.open("models")
    for sample in DUMP_SAMPLE, PAIR_SAMPLE:
        tab.press(sample)
        expect(tab.panel("Nodes")).to_contain_text("dB")
        tab.fits_the_window()
        table = tab.panel("Nodes").locator(".scroll")
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
        tab.press("Clear")


def test_a_loops_body_is_a_graph_of_its_own(tab):
    tab.open("models")
    tab.drop_from_disk(ROOT / "tests/models/stateful/repeat.tflite")
    search = tab.page.get_by_label("Find a node")
    search.fill("while")
    tab.page.get_by_role("option", name=re.compile(r"^\d+ WHILE")).click()
    tab.details().get_by_role("button", name="subgraph 1").click()
    expect(tab.page.get_by_label("Subgraph")).to_have_value("1")
    expect(tab.page.get_by_role("option", name=re.compile(r"^\d+ LESS"))).to_be_visible()


def test_a_short_constant_shows_its_values(tab):
    tab.open("models")
    tab.drop({"m.onnx": chain_model("Mul", ["x", "y"], [0.1, -2])})
    tab.box("0 Mul").click()
    expect(tab.details()).to_contain_text("FP32 [2], constant= 0.1, -2")


def test_nodes_before_a_distant_mismatch_are_suspects(tab):
    nodes = residual_nodes(4, "t{}".format)
    dump = {name: dump_of(nodes, halved=1)[name] for name in ("x", "t0", "t2")}
    tab.open("models")
    tab.drop({"m.onnx": graph_model(nodes), "dump.npz": saved(np.savez, **dump)})
    for label in "0 Neg, match", "1 Neg, may be at fault", "2 Neg, first mismatch", "3 Max":
        expect(tab.box(label)).to_be_visible()
