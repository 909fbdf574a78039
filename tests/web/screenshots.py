"""Saves each view in light and dark: screenshots.py FOLDER.

docs/web.png is from try-light.png, and docs/web-models.png from two-models-light.png.
"""

import sys

from driver import PAIR_SAMPLE, Tab, example_files, launch
from harness import Server
from playwright.sync_api import sync_playwright


def shoot(tab, name):
    tab.settle()
    for scheme in "light", "dark":
        tab.page.emulate_media(color_scheme=scheme)
        tab.page.screenshot(path=f"{sys.argv[1]}/{name}-{scheme}.png")


with Server() as server, sync_playwright() as playwright:
    tab = Tab(launch(playwright).new_page(viewport={"width": 1280, "height": 914}), server.url)
    tab.open()
    for end, code in ("from", "-50"), ("to", "14"):
        tab.panel("Curve").get_by_label(end, exact=True).fill(code)
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.page.get_by_role("heading", level=1).click()
    tab.page.get_by_role("application").hover(position={"x": 330, "y": 100})
    shoot(tab, "try")
    tab.drop(example_files("models/tiny.tflite", "image.npy", "device.npz"))
    tab.panel("Verdict").wait_for()
    shoot(tab, "models")
    tab.press("Open node 0")
    tab.panel("Trace").wait_for()
    shoot(tab, "compare")
    tab.view("Models")
    tab.press("Clear")
    tab.press(PAIR_SAMPLE)
    tab.box("0 Conv, to blame", "Graph of B").wait_for()
    tab.page.mouse.move(0, 0)
    shoot(tab, "two-models")
    tab.page.set_viewport_size({"width": 380, "height": 1700})
    tab.open("try/onnx.Gelu")
    shoot(tab, "narrow")
    assert not tab.errors, tab.errors
