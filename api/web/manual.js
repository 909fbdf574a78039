// The Manual view: README.md and docs/, which are inside the binary.
import { embeddedName, pageFile } from "./api.js";
import { byId, fill, h, latestOnly } from "./dom.js";
import { fromMarkdown } from "./markdown.js";

const FRONT_PAGE = "README.md",
  FIRST_SHOWN = "docs/web.md";
const nextPage = latestOnly();

/** @param {string} path Of the page that links. @returns {import("./markdown.js").Targets} */
function targetsFrom(path) {
  /** @param {string} address */
  const resolved = (address) => new URL(address, `manual:/${path}`);
  return {
    image: (address) => `web/${embeddedName(resolved(address).pathname.slice(1))}`,
    link(address) {
      const { protocol, pathname, hash } = resolved(address);
      if (/^https?:$/.test(protocol)) return address;
      const isEmbedded = /^\/(README|docs\/.*)\.md$/.test(pathname);
      return isEmbedded ? `#manual${pathname}${hash}` : undefined;
    },
  };
}

/** @param {string} path @param {AbortSignal} signal */
const pageAt = async (path, signal) =>
  fromMarkdown(await (await pageFile(path, signal)).text(), targetsFrom(path));

/** @param {AbortSignal} signal The front page's table of contents, as one list. */
async function showContents(signal) {
  const front = h("div", {}, await pageAt(FRONT_PAGE, signal));
  const links = [...front.querySelectorAll('td a[href^="#manual/"]')];
  const pages = [...new Map(links.map((link) => [link.getAttribute("href"), link])).values()];
  /** @param {Element} link */
  const isOfOperators = (link) => link.matches('[href*="/operators/"]');
  fill(
    byId("contents"),
    h("a", { href: `#manual/${FRONT_PAGE}` }, "Overview"),
    pages.filter((link) => !isOfOperators(link)),
    pages.filter(isOfOperators).map((link) => (link.prepend("Operators: "), link)),
  );
}

/** @param {string} address A page's path, and perhaps # and a heading's anchor. */
export async function showManual(address) {
  const signal = nextPage(),
    [path, anchor] = (address || FIRST_SHOWN).split("#");
  if (!byId("contents").hasChildNodes()) await showContents(signal);
  const article = byId("article");
  fill(article, await pageAt(path, signal));
  document.title = `${article.querySelector("h1")?.textContent} · opserve`;
  for (const link of byId("contents").children)
    link.setAttribute("aria-current", String(link.hash === `#manual/${path}`));
  const heading = [...article.children].find(({ dataset }) => anchor && dataset.anchor === anchor);
  if (heading) heading.scrollIntoView();
  else scrollTo(0, 0);
}
