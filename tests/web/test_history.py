"""A reload, Back and Forward lose no edit."""

import numpy as np
from driver import DUMP_SAMPLE, Tab, example_files, npy
from playwright.sync_api import expect


def heading(tab):
    return tab.page.get_by_role("heading", level=1)


def test_a_reload_keeps_text_and_files(tab):
    tab.statuses = {400, 422}
    tab.open("try/onnx.LeakyRelu")
    tab.drop({"x.npy": npy(np.float32([-8, 2]))}, tab.tensor("X"))
    expect(tab.cells()).to_have_count(2)
    for text in "half typed", "0.25":
        tab.page.get_by_label("alpha").fill(text)
        tab.page.reload()
        expect(tab.page.get_by_label("alpha")).to_have_value(text)
    expect(tab.cells()).to_have_text(["-2", "2"])


def test_back_and_forward_find_each_draft(tab):
    tab.open()
    tab.page.get_by_label("alpha").fill("0.5")
    tab.page.get_by_role("link", name="Neg", exact=True).first.click()
    expect(heading(tab)).to_contain_text(".Neg")
    values = tab.page.get_by_label("Values of").first
    values.fill("3, 4")
    tab.press("FP32")
    expect(values).not_to_have_value("3, 4")
    tab.page.go_back()
    expect(values).to_have_value("3, 4")
    tab.page.go_back()
    expect(tab.page.get_by_label("alpha")).to_have_value("0.5")
    tab.page.reload()
    tab.settle()
    tab.page.go_forward()
    expect(values).to_have_value("3, 4")

    tab.view("Compare")
    tab.page.get_by_label("Values of").last.fill("5, 6")
    tab.view("Manual")
    tab.page.reload()
    tab.page.get_by_role("article").get_by_role("heading").first.wait_for()
    tab.view("Try")
    expect(values).to_have_value("5, 6")


def test_an_edit_to_a_link_outlives_a_reload_and_leaves_the_link_alone(tab):
    tab.open()
    link = tab.shared("Link")
    tab.page.goto(link)
    tab.settle()
    tab.page.get_by_label("alpha").fill("0.75")
    tab.page.reload()
    expect(tab.page.get_by_label("alpha")).to_have_value("0.75")
    assert tab.page.url.endswith("/#try/tflite.LEAKY_RELU")
    tab.page.goto(link)
    expect(tab.page.get_by_label("alpha")).to_have_value("0.2")


def test_a_reload_keeps_the_models_files_and_settings(tab):
    tab.open("models")
    tab.drop(example_files("models/tiny.tflite", "image.npy", "device.npz"))
    tab.press("Open node 0")
    tab.panel("Heat map").wait_for()
    tab.page.reload()
    expect(tab.panel("Heat map")).to_contain_text("1 mismatch")
    tab.page.go_back()
    tab.page.locator("#model-form").get_by_label("ulp").fill("1")
    tab.page.reload()
    expect(tab.panel("Verdict")).to_contain_text("Match: 5 tensors")
    tab.press("Clear")
    tab.page.reload()
    expect(tab.page.get_by_role("button", name=DUMP_SAMPLE)).to_be_visible()


AGE_OR_COUNT = """async days => {
    const done = request => new Promise(give => request.onsuccess = () => give(request.result));
    const database = await done(indexedDB.open("opserve"));
    const used = database.transaction("used", "readwrite").objectStore("used");
    for (const entry of await done(used.getAll()))
        await done(used.put({...entry, time: entry.time - days * 86400e3}));
    return done(database.transaction("work").objectStore("work").count());
}"""


def test_old_work_is_deleted_unless_the_page_is_using_it(tab, server):
    with tab.page.context.browser.new_context() as fresh:
        own = Tab(fresh.new_page(), server.url)
        own.page.clock.install()
        own.open("try/onnx.Neg")
        own.drop({"x.npy": npy(np.float32([7]))}, own.tensor("X"))
        expect(own.cells()).to_have_text(["-7"])
        own.open("try/onnx.LeakyRelu")
        own.page.get_by_label("alpha").fill("0.25")
        drafts, files, models = 2, 1, 1
        assert own.page.evaluate(AGE_OR_COUNT, 8) == drafts + files + models
        own.page.reload()
        own.settle()
        own.page.clock.fast_forward("01:00")
        assert own.page.evaluate(AGE_OR_COUNT, 0) == 1 + models
        own.page.reload()
        expect(own.page.get_by_label("alpha")).to_have_value("0.25")
