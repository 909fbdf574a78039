import pytest
from driver import EXAMPLES, Tab, launch
from harness import Server
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server():
    with Server("--models", EXAMPLES / "models") as running:
        yield running


@pytest.fixture(scope="session")
def only_tab(server):
    with sync_playwright() as playwright:
        yield Tab(launch(playwright).new_page(), server.url)


@pytest.fixture
def tab(only_tab):
    """Each test loads the page afresh, but a new tab would cost a process."""
    only_tab.page.set_viewport_size({"width": 1280, "height": 900})
    only_tab.errors, only_tab.statuses = [], set()
    yield only_tab
    only_tab.page.goto("about:blank")
    assert only_tab.surprises() == []
