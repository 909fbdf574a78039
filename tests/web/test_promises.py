"""What holds on every journey: exact values, safe names, the token, the keyboard and size."""

import json
import re

import numpy as np
import pytest
from driver import example_files, npy
from forms import saved
from harness import Server
from playwright.sync_api import expect

HARD_VALUES = {
    "FP32": ["NaN", "-0.0", "-Infinity", "0.1", "3.4028235e+38"],
    "FP64": ["-0.0", "5e-324", "0.30000000000000004"],
    "INT64": ["-9223372036854775808", "9007199254740993"],
    "FP8E4M3FN": ["NaN", "448", "-0.001953125", "1.5"],
    "FP8E5M2": ["-Infinity", "57344", "1.5"],
    "INT4": ["-8", "7"],
    "UINT64": ["18446744073709551615"],
}


@pytest.mark.parametrize("datatype", HARD_VALUES)
def test_values_survive_the_round_trip(tab, datatype):
    values = HARD_VALUES[datatype]
    tab.open("try/onnx.Identity")
    tab.type_values("input", ", ".join(values))
    tab.tensor("input").get_by_label("datatype").select_option(datatype)
    expect(tab.cells()).to_have_text(values)
    tab.cells().last.click()
    expect(tab.panel("Trace")).to_contain_text(f"= {values[-1]}")
    case, link = tab.shared("Case file"), tab.shared("Link")
    assert json.loads(case, parse_float=str, parse_int=str)["outputs"][0]["data"] == values
    tab.open("try/onnx.Abs")
    tab.page.goto(link)
    expect(tab.cells()).to_have_text(values)


CANNOT_SHOW = (
    "The page cannot edit or show sequences, optionals, strings and complex numbers. "
    "Use the command line or the API."
)
EVERY_EXAMPLE = """async () => {
    const [{call}, {draftOf, requestOf}, {stringify}] =
        await Promise.all(["api", "draft", "json"].map(name => import(`./web/${name}.js`)));
    return Promise.all((await call("ops")).ops.map(async ({name}) => {
        const operator = await call(`ops/${name}`), {example} = operator;
        const compare = async () => {
            const draft = {...draftOf(operator, example), tolerance: {}};
            return (await call("compare", requestOf(draft, {}, true))).match;
        };
        return [name, stringify(example), await compare().catch(String)];
    }));
}"""


def test_every_example_survives_the_form(tab):
    tab.open()
    outcomes = tab.page.evaluate(EVERY_EXAMPLE)
    assert len(outcomes) > 200
    others = {name: outcome for name, _, outcome in outcomes if outcome is not True}
    unshown = r'"datatype":"(BYTES|COMPLEX64|SEQUENCE|OPTIONAL)"'
    refused = [name for name, example, _ in outcomes if re.search(unshown, example)]
    assert others == dict.fromkeys(refused, f"Error: {CANNOT_SHOW}")


def test_the_page_says_what_it_cannot_show(tab):
    tab.open()
    tab.page.goto(f"{tab.url}/#try/onnx.SequenceAt")
    expect(tab.page.locator("#notice")).to_have_text(CANNOT_SHOW)
    case = {"op": "onnx.Cast", "attributes": {"to": "STRING"}, "inputs": [{"data": [1]}]}
    tab.drop({"case.json": json.dumps(case).encode()})
    expect(tab.panel("No result")).to_contain_text(CANNOT_SHOW)


def test_every_half_float_is_written_so_that_it_reads_back(tab):
    tab.open()
    texts = tab.page.evaluate("""async () => (await import("./web/tensor.js"))
        .textsOf({datatype: "FP16", data: new Uint16Array(65536).map((_, i) => i)}).join()""")
    every = np.arange(65536, dtype=np.uint16)
    read = np.float64(texts.split(",")).astype(np.float16)
    assert ((read.view(np.uint16) == every) | np.isnan(every.view(np.float16))).all()


def test_the_heat_map_and_the_server_count_alike(tab):
    tab.open("compare/onnx.Identity")
    for dtype in [np.float16, np.float32, np.float64, np.int64, np.uint8]:
        check_counts(tab, dtype)


def check_counts(tab, dtype):
    random = np.random.default_rng(2)
    x = random.integers(0, 256, 300 * np.dtype(dtype).itemsize, np.uint8).view(dtype)
    bits = x.view(f"u{x.itemsize}")
    yours = (bits + random.integers(0, 4, 300).astype(bits.dtype)).view(dtype)
    if x.dtype.kind == "f":
        x[:5], yours[:5] = [0, np.inf, np.nan, 1, np.inf], [-0.0, -np.inf, -np.nan, np.nan, np.inf]
    tab.drop({"input.npy": npy(x), "output.npy": npy(yours)})
    expect(tab.panel("Heat map")).to_contain_text(dtype.__name__.upper().replace("FLOAT", "FP"))
    for key, bound, shown in ("ulp", "0", "ulp 0"), ("ulp", "2", "ulp 2"), ("rtol", "1e-7", "1e-7"):
        tab.page.get_by_label("rtol" if key == "ulp" else "ulp", exact=True).fill("")
        tab.page.get_by_label(key, exact=True).fill(bound)
        tab.settle()
        expect(tab.panel("Histogram")).to_contain_text(shown)
        count = tab.panel("Histogram").get_by_role("definition").first.text_content()
        expect(tab.panel("Heat map")).to_contain_text(f". {count} mismatch")


def test_a_million_elements_travel_as_bytes_and_few_reach_the_document(tab, tmp_path):
    x = np.random.default_rng(3).standard_normal((1000, 1000), np.float32)
    yours = -x
    yours[777, 333] = 5
    np.save(tmp_path / "X.npy", x)
    np.save(tmp_path / "Y.npy", yours)
    tab.open("try/onnx.Neg")
    json_sizes = []

    def note_size(reply):
        size = reply.headers.get("inference-header-content-length")
        json_sizes.append(int(size or reply.headers["content-length"]))

    tab.page.on("response", note_size)
    tab.page.get_by_label("Open…").set_input_files(tmp_path / "X.npy")
    tab.page.get_by_label("Element").fill("999999")
    expect(tab.cells().last).to_have_text(str(-x[-1, -1]))
    assert tab.page.locator("*").count() < 2000
    tab.page.get_by_label("Open…").set_input_files(tmp_path / "Y.npy")
    expect(tab.panel("Heat map")).to_contain_text(f"[777, 333] reference {-x[777, 333]!s} yours 5")
    expect(tab.panel("Trace")).to_contain_text("Y[777, 333]")
    tab.page.remove_listener("response", note_size)
    assert tab.page.locator("*").count() < 2000 and 0 < max(json_sizes) < 20_000


def test_it_asks_for_the_token(tab, tmp_path):
    (tmp_path / "token").write_text("open-sesame\n")
    tab.statuses = {401}
    with Server("--token-file", tmp_path / "token") as guarded:
        tab.page.goto(guarded.url)
        box = tab.page.get_by_label("Token", exact=True)
        box.fill("wrong")
        box.press("Enter")
        expect(tab.page.get_by_role("dialog")).to_contain_text("refused that token")
        box.fill("open-sesame")
        box.press("Enter")
        expect(tab.cells()).to_have_count(8)
        tab.page.reload()
        expect(tab.cells()).to_have_count(8)
        command = tab.shared("curl")
        assert "$TOKEN" in command and "sesame" not in command + tab.shared("Python")
        tab.page.goto("about:blank")


def test_names_stay_text(tab):
    tab.statuses = {400, 404, 422}
    markup = "<img src=x onerror=alert(1)>"
    files = example_files("models/tiny.tflite", "image.npy")
    assert files["tiny.tflite"].count(b"scores") == 1
    model = files["tiny.tflite"].replace(b"scores", b"<img/>")
    tab.open("models")
    tab.drop({f"{markup}.tflite": model, f"{markup}.npy": files["image.npy"]})
    expect(tab.panel("Nodes")).to_contain_text("<img/>")
    expect(tab.panel("Model")).to_contain_text(markup)
    tab.drop({"dump.npz": saved(np.savez, **{markup: np.int8([1])})})
    expect(tab.page.locator("#model-report .error")).to_contain_text(markup)
    tab.view("Try")
    tab.drop({"case.json": json.dumps({"op": markup}).encode()})
    expect(tab.page.locator("#notice")).to_contain_text(markup)
    expect(tab.page.locator("img")).to_have_count(1)


def test_the_policy_is_strict(server):
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "require-trusted-types-for 'script'" in policy
    assert not re.search(r"unsafe|\*|https?:|data:", policy)
    assert server.get("/web/embed.cmake").status == 404


def test_the_keyboard_is_enough(tab):
    keys = tab.page.keyboard
    tab.open()
    keys.press("/")
    keys.type("onnx.neg")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("onnx.Neg")

    def tab_to(target):
        for _ in range(20):
            keys.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    tab_to(tab.page.get_by_label("Values of X"))
    keys.press("Control+a")
    keys.type("3 4")
    expect(tab.cells()).to_have_text(["-3", "-4"])
    tab_to(tab.cells().first)
    keys.press("ArrowRight")
    expect(tab.panel("Trace")).to_contain_text("Y[1] = -4")


def test_a_narrow_window_needs_no_sideways_scrolling(tab):
    def check(title):
        expect(tab.panel(title).filter(visible=True)).to_be_visible()
        tab.fits_the_window()

    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.open()
    check("Curve")
    tab.drop(example_files("models/tiny.tflite", "image.npy", "device.npz"))
    check("Verdict")
    tab.press("Open node 0")
    check("Trace")
