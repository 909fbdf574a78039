// The Markdown that the manual uses, as elements: headings, paragraphs, lists, tables and code.
import { code, h, table } from "./dom.js";

/**
 * @typedef {object} Targets
 * @property {(address: string) => string | undefined} link Undefined for one that leads nowhere.
 * @property {(address: string) => string} image
 */

const SPAN =
  /\\(?<escaped>[^\w\s])|(?<ticks>`+)(?<literal>.+?)\k<ticks>|(?<bang>!?)\[(?<text>(?:`[^`]*`|[^[\]`])+)\]\((?<address>[^\s)]+)\)|\*\*(?<strong>.+?)\*\*|(?<![\w*])\*(?<slanted>[^\s*](?:[^*]*[^\s*])?)\*(?!\w)|<(?<url>https?:[^>]+)>/g;
const BLOCK =
  /^```.*\n(?<fenced>[^]*?)^```$|^(?<level>#{1,6}) (?<heading>.*)|(?<rows>(?:^\|.*\n?)+)|(?<items>(?:^(?:-|\d+\.) .*\n?(?:^ +.*\n?)*)+)|(?<paragraph>^.+(?:\n(?!```|#+ |\||- |1\. ).+)*)/gm;

/** @param {Record<string, string>} span @param {Targets} targets @returns {Child} */
function spanElement({ escaped, literal, bang, text, address, strong, slanted, url }, targets) {
  if (escaped) return escaped;
  if (literal) return code(literal);
  if (strong) return h("b", {}, spansOf(strong, targets));
  if (slanted) return h("i", {}, spansOf(slanted, targets));
  if (url) return h("a", { href: url }, url);
  if (bang) return h("img", { src: targets.image(address), alt: text });
  const href = targets.link(address);
  return href ? h("a", { href }, spansOf(text, targets)) : spansOf(text, targets);
}

/** @param {string} source @param {Targets} targets @returns {Child[]} */
function spansOf(source, targets) {
  const text = source.replace(/\s*\n\s*/g, " "),
    children = /** @type {Child[]} */ ([]);
  let end = 0;
  for (const found of text.matchAll(SPAN)) {
    children.push(text.slice(end, found.index), spanElement(found.groups ?? {}, targets));
    end = Number(found.index) + found[0].length;
  }
  return [...children, text.slice(end)];
}

/** @param {string} heading As GitHub makes it, which the manual's links follow. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

/** @param {Record<string, string>} block @param {Targets} targets @returns {Child} */
function blockElement({ fenced, level, heading, rows, items, paragraph }, targets) {
  /** @param {string} text */
  const spans = (text) => spansOf(text.trim(), targets);
  if (fenced !== undefined) return h("pre", {}, fenced);
  if (heading)
    return h(
      /** @type {"h1"} */ (`h${level.length}`),
      { "data-anchor": anchorOf(heading) },
      spans(heading),
    );
  if (items)
    return h(
      items.startsWith("-") ? "ul" : "ol",
      {},
      items
        .split(/^(?:-|\d+\.) /m)
        .slice(1)
        .map((item) => h("li", {}, spans(item))),
    );
  if (!rows) return h("p", {}, spans(paragraph));
  const [head, , ...body] = rows
    .trim()
    .split("\n")
    .map((row) =>
      row
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => spans(cell.replaceAll("\\|", "|"))),
    );
  return table(head, body);
}

/** @param {string} text @param {Targets} targets */
export const fromMarkdown = (text, targets) =>
  [...text.matchAll(BLOCK)].map(({ groups }) => blockElement(groups ?? {}, targets));
