// A model's nodes in order, each with its error, a page at a time.
import { fittedName } from "./details.js";
import { button, counted, fill, h, panel, quiet, refill, table } from "./dom.js";

const ROWS_A_PAGE = 50,
  MOST_OUTPUTS = 8;

/**
 * @param {Outline} outline
 * @param {Judgement} judgement
 * @param {(vertex: Vertex) => void} onChoice
 * @param {NodeActions} [actionsOf]
 */
export function nodesPanel({ model, nodes }, { headings, cellsOf, first }, onChoice, actionsOf) {
  const all = [...nodes.values()],
    pager = h("div", { class: "row pager" }),
    body = h("div", { class: "nodes" });
  let listed = all,
    page = 0;
  /** @type {Vertex | undefined} */
  let chosen;

  /** @param {Vertex} vertex */
  function rowOf(vertex) {
    const node = Number(vertex.node),
      cells = cellsOf(node);
    return h(
      "tr",
      { class: node === first && "first", "aria-current": vertex === chosen && "true" },
      h("td", { class: "quiet number" }, node),
      h(
        "td",
        { class: "subject" },
        button(vertex.op, () => onChoice(vertex), {
          class: "link number",
          "aria-label": `Show node ${node}, ${vertex.op}`,
        }),
        vertex.outputs.slice(0, MOST_OUTPUTS).map(({ name }) => fittedName(name)),
      ),
      headings.map((heading, column) => h("td", { "data-heading": heading }, cells[column])),
      actionsOf && h("td", {}, actionsOf(node, `node ${node}`)),
    );
  }

  /** @param {number} wanted */
  function showPage(wanted) {
    const start = (page = wanted) * ROWS_A_PAGE,
      end = Math.min(listed.length, start + ROWS_A_PAGE);
    refill(
      pager,
      listed.length > ROWS_A_PAGE && [
        `${start + 1} to ${end} of ${listed.length.toLocaleString("en")}`,
        button("Previous", () => showPage(page - 1), { disabled: start === 0 }),
        button("Next", () => showPage(page + 1), { disabled: end === listed.length }),
      ],
    );
    fill(
      body,
      listed.length === 0
        ? quiet("No node fits the search.")
        : table(
            ["#", "Operator, and what it writes", ...headings, ...(actionsOf ? [""] : [])],
            listed.slice(start, end).map(rowOf),
          ),
    );
  }

  showPage(0);
  return {
    element: panel(
      "Nodes",
      [quiet(`${model.format}, ${counted(all.length, "node")}`), pager],
      body,
    ),
    /** @param {Vertex | undefined} vertex */
    choose(vertex) {
      const position = vertex ? listed.indexOf(vertex) : -1;
      chosen = vertex;
      showPage(position < 0 ? page : Math.floor(position / ROWS_A_PAGE));
    },
    /** @param {Set<Vertex> | null} found */
    highlight(found) {
      listed = all.filter((vertex) => found?.has(vertex) ?? true);
      showPage(0);
    },
  };
}
