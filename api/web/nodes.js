// A model's nodes in order, each with its error.
import { BINARY_REPLY, call, send } from "./api.js";
import { verdictPanel } from "./compare.js";
import {
  button,
  code,
  counted,
  download,
  errorNote,
  h,
  panel,
  quiet,
  showWhenReady,
  table,
  tableRow,
} from "./dom.js";
import { rounded } from "./tensor.js";

/**
 * @typedef {object} Inquiry
 * @property {Model} model
 * @property {import("./archive.js").Members} supplied
 * @property {AbortSignal} signal
 * @property {(extra?: object) => FormData} request
 * @property {(arithmetic: string) => void} onArithmetic
 * @property {(node: Case, yours: (import("./archive.js").Member | undefined)[]) => Promise<void>}
 * onOpen
 */

/** @type {Record<string, string>} */
const ORIGINS = {
  none: "match",
  new: "new error",
  inherited: "inherited",
  "reused-buffer": "reused buffer",
};

/** @param {Inquiry} inquiry @param {ModelNode} node @param {HTMLElement} problem */
function nodeActions({ request, supplied, onOpen }, { node, outputs }, problem) {
  const save = async () =>
    download(await (await send("extract", request({ node }))).blob(), `node-${node}.json`);
  const open = async () =>
    onOpen(
      await call("extract", request({ node, ...BINARY_REPLY })),
      await Promise.all(outputs.map((name) => supplied.get(name)?.())),
    );
  /** @param {() => Promise<void>} action */
  const reporting = (action) => () =>
    showWhenReady(
      problem,
      action().then(() => null),
    );
  return h(
    "div",
    { class: "row actions" },
    button("Open", reporting(open), { "aria-label": `Open node ${node}` }),
    button("Save case", reporting(save), { "aria-label": `Save case of node ${node}` }),
  );
}

/** @param {ModelNode} node */
const nodeCells = ({ node, op, outputs }) => [
  h("span", { class: "quiet number" }, node),
  code(op),
  h("span", { class: "names" }, outputs.filter(Boolean).join(", ")),
];

/** @param {{mismatches: number, elements: number}} counts */
function share({ mismatches, elements }) {
  const bar = h("i");
  bar.style.width = mismatches > 0 ? `max(2px, ${(100 * mismatches) / elements}%)` : "0";
  return h(
    "div",
    { class: "share" },
    h("span", { class: "meter" }, bar),
    `${mismatches.toLocaleString("en")} of ${elements.toLocaleString("en")}`,
  );
}

/** @template {{node: number}} T @param {T[]} items @returns {Map<number, T[]>} */
function byNode(items) {
  const groups = new Map();
  for (const item of items) groups.set(item.node, [...(groups.get(item.node) ?? []), item]);
  return groups;
}

/**
 * @param {Inquiry} inquiry
 * @param {string[]} headings
 * @param {(node: number) => Child[]} cellsOf
 * @param {number} [marked]
 */
function nodesPanel(inquiry, headings, cellsOf, marked) {
  const { format, nodes } = inquiry.model,
    problem = h("div"),
    canRun = headings.length > 0;
  return panel(
    "Nodes",
    quiet(`${format}, ${counted(nodes.length, "node")}`),
    problem,
    table(
      ["#", "Operator", "Writes", ...headings, ...(canRun ? [""] : [])],
      nodes.map((node) =>
        tableRow(
          [
            ...nodeCells(node),
            ...cellsOf(node.node),
            ...(canRun ? [nodeActions(inquiry, node, problem)] : []),
          ],
          { class: node.node === marked && "first" },
        ),
      ),
    ),
  );
}

/** @param {Inquiry} inquiry */
async function comparisonReport(inquiry) {
  /** @type {Diagnosis & {outputs: NodeComparison[], first_mismatch: {node: number} | null}} */
  const report = await call("compare", inquiry.request(), inquiry.signal);
  const judged = byNode(report.outputs),
    first = report.first_mismatch?.node;
  /** @param {number} node */
  const cellsOf = (node) => {
    const tensors = judged.get(node);
    if (!tensors) return [h("span", { class: "quiet" }, "not given"), "", ""];
    return [
      tensors.map(({ error }) =>
        h(
          "div",
          {},
          h(
            "span",
            { class: `badge ${error}` },
            node === first && error !== "none" ? "first mismatch" : ORIGINS[error],
          ),
        ),
      ),
      tensors.map(share),
      tensors.map(({ given, max_abs_error }) =>
        h("div", { class: "number" }, given ? "wrong shape or type" : rounded(max_abs_error)),
      ),
    ];
  };
  return [
    verdictPanel(
      report,
      ({ arithmetic }) =>
        typeof arithmetic === "string" && (() => inquiry.onArithmetic(arithmetic)),
    ),
    nodesPanel(inquiry, ["Error", "Mismatches", "Largest"], cellsOf, first),
  ];
}

/**
 * With nothing of the user's to compare, the arithmetics are compared.
 * @param {Inquiry} inquiry
 */
async function arithmeticsReport(inquiry) {
  /** @type {{arithmetics: {arithmetic: string, nodes: NodeComparison[]}[]}} */
  const { arithmetics } = await call("diff", inquiry.request(), inquiry.signal);
  const columns = arithmetics.map(({ nodes }) => byNode(nodes));
  /** @param {number} node */
  const cellsOf = (node) =>
    columns.length === 0
      ? [""]
      : columns.map((column) =>
          column
            .get(node)
            ?.map(({ mismatches }) =>
              h(
                "div",
                { class: `number ${mismatches > 0 ? "warn" : "quiet"}` },
                mismatches.toLocaleString("en"),
              ),
            ),
        );
  return [
    panel(
      "The model runs",
      null,
      h(
        "p",
        {},
        "Add tensors from your device to find its first wrong node.",
        columns.length > 0 &&
          " Until then, the table counts the elements that each other arithmetic changes.",
      ),
    ),
    nodesPanel(
      inquiry,
      columns.length > 0 ? arithmetics.map(({ arithmetic }) => arithmetic) : [""],
      cellsOf,
    ),
  ];
}

/** @param {Inquiry} inquiry @returns {Promise<Child>} */
export async function modelReport(inquiry) {
  const { model, supplied } = inquiry,
    inputs = model.inputs.map(({ name }) => name);
  const missing = inputs.filter((name) => !supplied.has(name));
  const outline = () => nodesPanel(inquiry, [], () => []);
  const unsupported =
    model.unsupported.length > 0 &&
    panel(
      "Nodes that cannot run",
      null,
      table(
        ["Operator", "Nodes", "Why"],
        model.unsupported.map(({ op, nodes, reason }) => [code(op), nodes.join(", "), reason]),
      ),
    );
  if (missing.length > 0)
    return [
      panel("Inputs wanted", null, h("p", {}, "Drop a file for ", code(missing.join(", ")), ".")),
      unsupported,
      outline(),
    ];
  const hasDumps = [...supplied.keys()].some((name) => !inputs.includes(name));
  try {
    return [unsupported, await (hasDumps ? comparisonReport : arithmeticsReport)(inquiry)];
  } catch (error) {
    inquiry.signal.throwIfAborted();
    return [errorNote(/** @type {Error} */ (error)), unsupported, outline()];
  }
}
