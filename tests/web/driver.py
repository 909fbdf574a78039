"""The page in Chromium, driven by what a person sees: roles, labels and text."""

import base64
import re
import shutil
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from forms import saved  # noqa: E402
from harness import ROOT  # noqa: E402

EXAMPLES = ROOT / "examples"
DUMP_SAMPLE, PAIR_SAMPLE = "A model and a device's dump", "A conversion that went wrong"
# With no GPU, emulating one costs more than all the tests.
FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]
DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    const decoded = base64 => Uint8Array.from(atob(base64), c => c.charCodeAt(0));
    for (const [name, base64] of files) dataTransfer.items.add(new File([decoded(base64)], name));
    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def npy(array):
    return saved(np.save, array)


def example_files(*paths):
    return {Path(path).name: (EXAMPLES / path).read_bytes() for path in paths}


class Tab:
    def __init__(self, page, url):
        self.page, self.url, self.errors, self.statuses = page, url, [], set()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda m: m.type in ("error", "warning") and self.errors.append(m.text))

    def surprises(self):
        """Chromium itself logs each refusal, so a test puts those it provokes in `statuses`."""
        refusal = re.compile(r"Failed to load resource: .* status of (\d+)")
        return [
            error
            for error in self.errors
            if not ((found := refusal.match(error)) and int(found[1]) in self.statuses)
        ]

    def open(self, address=""):
        self.page.goto(f"{self.url}/#{address}")
        if "/" in address:
            self.page.get_by_role("heading", name=address.split("/")[1], exact=True).wait_for()
        self.settle()

    def settle(self):
        self.page.locator("#readings > *, #model-report > *").locator(
            "visible=true"
        ).first.wait_for()
        self.page.locator("[aria-busy]").first.wait_for(state="detached")

    def panel(self, title):
        return self.page.locator(f'section[aria-label="{title}"]')

    def tensor(self, name):
        return self.page.locator(f'[role=group][aria-label="{name}"]')

    def type_values(self, name, text):
        self.page.get_by_label(f"Values of {name}", exact=True).fill(text)

    def cells(self):
        return self.page.locator("[role=gridcell]")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def view(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def drop(self, files, target=None):
        encoded = [[name, base64.b64encode(data).decode()] for name, data in files.items()]
        (target or self.page.locator("body")).evaluate(DROP, encoded)

    def drop_from_disk(self, *paths):
        """As a file manager does it, which alone can drop a folder."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in "dragEnter", "dragOver", "drop":
            session.send(
                "Input.dispatchDragEvent", {"type": step, "x": 200, "y": 300, "data": data}
            )
        session.detach()

    def box(self, label, graph="Graph"):
        listbox = self.page.get_by_role("listbox", name=graph, exact=True)
        return listbox.get_by_role("option", name=label, exact=True)

    def details(self, label="Node"):
        return self.page.get_by_role("group", name=label, exact=True)

    def fits_the_window(self):
        self.page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")

    def shared(self, form):
        self.press(form)
        box = self.page.get_by_role("dialog").get_by_role("textbox")
        text = box.input_value()
        self.page.keyboard.press("Escape")
        return text

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return Path(download.value.path())
