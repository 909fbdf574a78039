"""The manual inside the page."""

import re

from driver import ROOT
from playwright.sync_api import expect

READ = """async path => {
    await (await import("./web/manual.js")).showManual(path);
    const article = document.querySelector("article").cloneNode(true);
    const all = selector => [...article.querySelectorAll(selector)];
    const whole = article.textContent;
    await Promise.all(all("img").map(image => image.decode()));
    for (const literal of all("code, pre")) literal.remove();
    return {whole, prose: article.textContent};
}"""


def test_the_manual_is_a_link_away(tab):
    tab.open()
    tab.view("Manual")
    article = tab.page.get_by_role("article")
    expect(article.get_by_role("heading", level=1)).to_have_text("The web page")
    article.get_by_role("link", name="matches their names").click()
    expect(article.get_by_role("heading", name="Names", exact=True)).to_be_in_viewport()
    tab.view("glossary")
    expect(tab.page).to_have_title(re.compile("Glossary"))


def test_every_page_keeps_its_words_and_shows_no_markup(tab):
    def letters(text):
        return re.sub(r"[^A-Za-z]", "", text)

    tab.open("models")
    for path in ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")):
        shown = tab.page.evaluate(READ, str(path.relative_to(ROOT)))
        unseen = r"!\[[^]]*\]\([^)]*\)|(?<=\])\([^)\s]*\)|^```.*"
        source = re.sub(unseen, "", path.read_text(), flags=re.M)
        whole = re.sub(r"(?<=\])\([^)\s]*\)", "", shown["whole"])
        assert letters(whole) == letters(source), path
        assert not re.search(r"\]\(\S+\.md|\|--|```|^#", shown["prose"]), path
