// The list of operators, and the facts about one.
import { byId, code, counted, fill, h, panel, quiet, table } from "./dom.js";
import { textOf } from "./json.js";
import { toleranceText } from "./verdict.js";

/**
 * As in the API, letter case and underscores do not matter.
 * @param {string} text
 */
const plain = (text) => text.toLowerCase().replaceAll("_", "");

/** @param {string} name */
const linkTo = (name) => `#try/${encodeURIComponent(name)}`;

/** @returns {HTMLElement[]} */
const links = () => [...byId("catalog").querySelectorAll("a")];

/**
 * The list is one stop for Tab; the arrow keys move within it.
 * @param {boolean} scroll
 */
export function markCurrent(scroll = false) {
  const all = links(),
    current = all.find((link) => link.dataset.op === byId("name").textContent);
  for (const link of all) {
    link.tabIndex = link === (current ?? all[0]) ? 0 : -1;
    link.setAttribute("aria-current", String(link === current));
  }
  const list = byId("catalog");
  const top = current?.offsetTop ?? 0;
  const room = list.clientHeight - (current?.offsetHeight ?? 0);
  if (!scroll || (top >= list.scrollTop && top <= list.scrollTop + room)) return;
  const groupTop = current?.parentElement?.offsetTop ?? 0;
  list.scrollTop = top - groupTop < room ? groupTop : top - room / 2;
}

/** @param {OperatorSummary[]} operators */
function showMatches(operators) {
  const words = plain(byId("search").value).split(/\s+/);
  /** @param {string} text */
  const fits = (text) => words.every((word) => plain(text).includes(word));
  const found = operators.filter((op) => fits([op.name, op.summary, ...op.datatypes].join(" ")));
  /** @param {string} title @param {OperatorSummary[]} group @param {number} skipped */
  const section = (title, group, skipped) =>
    group.length > 0 &&
    h(
      "div",
      {},
      h("h2", {}, title),
      group.map(({ name, summary }) =>
        h("a", { href: linkTo(name), title: summary, "data-op": name }, name.slice(skipped)),
      ),
    );
  byId("found").textContent =
    (found.length < operators.length ? `${found.length} of ` : "") +
    counted(operators.length, "operator");
  fill(
    byId("catalog"),
    [...new Set(found.map((op) => op.dialect))].map((dialect) =>
      section(
        dialect,
        found.filter((op) => op.dialect === dialect && fits(op.name)),
        dialect.length + 1,
      ),
    ),
    section(
      "By summary or datatype",
      found.filter((op) => !fits(op.name)),
      0,
    ),
  );
  markCurrent();
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const stops = [byId("search"), ...links()],
    at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[at + step]?.focus();
  } else if (event.key === "Enter" && at === 0) {
    stops[1]?.click();
  }
}

/** @param {OperatorSummary[]} operators */
export function showCatalog(operators) {
  byId("search").addEventListener("input", () => showMatches(operators));
  byId("search").parentElement.addEventListener("keydown", moveInList);
  showMatches(operators);
}

/** @param {Port} port @param {string} side */
function portRow(
  { name, datatypes, quantized, description, optional, variadic, per_channel },
  side,
) {
  const traits = [
    side,
    optional && "optional",
    variadic && "variadic",
    per_channel && "per channel",
  ];
  return [
    code(name),
    traits.filter(Boolean).join(", "),
    [datatypes.join(" "), quantized.length > 0 && quiet(`Quantized: ${quantized.join(" ")}`)],
    description,
  ];
}

/** @param {Attribute} attribute */
const attributeRow = ({ name, type, values, required, description, default: usual }) => [
  code(name),
  values ? Object.keys(values).join(", ") : type,
  required ? "required" : code(textOf(usual)),
  description,
];

/** @param {Operator} operator @param {Signature} signature That of the chosen opset. */
export function aboutPanels(operator, { inputs, outputs, attributes }) {
  const facts = [
    ["Rules", operator.notes],
    ["Arithmetics", operator.arithmetics.join(", ")],
    ["Tolerance for floats", toleranceText(operator.tolerance)],
    ["Verified", operator.verified],
  ];
  return [
    panel(
      "About",
      null,
      h(
        "dl",
        {},
        facts.map(([term, text]) => text !== undefined && [h("dt", {}, term), h("dd", {}, text)]),
      ),
      table(
        ["Tensor", "Role", "Datatypes", ""],
        [
          ...inputs.map((port) => portRow(port, "input")),
          ...outputs.map((port) => portRow(port, "output")),
        ],
      ),
      attributes.length > 0 &&
        table(["Attribute", "Type", "Default", ""], attributes.map(attributeRow)),
    ),
    operator.namesakes.length > 0 &&
      panel(
        "Namesakes",
        null,
        h(
          "dl",
          {},
          operator.namesakes.map(({ name, summary, notes }) => [
            h("dt", {}, h("a", { href: linkTo(name) }, code(name))),
            h("dd", {}, summary, notes && quiet(notes)),
          ]),
        ),
      ),
  ];
}
