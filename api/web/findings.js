// A verb's reply about a model as panels. The Models view and a saved report both show these.
import { longText } from "./details.js";
import { breakable, button, code, counted, h, panel, quiet, table } from "./dom.js";
import { explorer } from "./explorer.js";
import { textOf } from "./json.js";
import { decibels, diffJudgement, dumpJudgement, noJudgement, pairJudgement } from "./marks.js";
import { abridged } from "./outline.js";
import { errorsPanel, verdictPanel } from "./verdict.js";

const MOST_NAMED = 12,
  MOST_CAUSES = 3,
  MOST_RANKED = 10;

/** @param {(string | number)[]} items */
const someOf = (items) =>
  items.slice(0, MOST_NAMED).join(", ") +
  (items.length > MOST_NAMED ? ` and ${items.length - MOST_NAMED} more` : "");

/** @param {Ran} run */
const fallbackNote = ({ arithmetic, fallbacks }) =>
  fallbacks.length > 0 &&
  h(
    "p",
    { class: "warn" },
    `For lack of ${textOf(arithmetic)}, ${counted(fallbacks.length, "node")} ran as reference: `,
    `${someOf(fallbacks.map(({ node, op }) => `${node} (${op})`))}.`,
  );

/** @param {ModelVerdict} verdict What it rests on, besides the tensors themselves. */
function remarksPanel(verdict) {
  const { fallbacks, matched, ignored } = verdict,
    pairs = Object.entries(matched);
  return (
    fallbacks.length + pairs.length + ignored.length > 0 &&
    panel(
      "Remarks",
      null,
      fallbackNote(verdict),
      ignored.length > 0 && h("div", {}, "Ignored: ", longText(ignored.join(", "))),
      pairs.length > 0 &&
        h(
          "details",
          { class: "matched" },
          h("summary", {}, `${counted(pairs.length, "name")} matched to the model's`),
          table(
            ["Yours", "The model's"],
            pairs.map((pair) => pair.map(code)),
          ),
        ),
    )
  );
}

/** @param {ModelDiff} diff */
function diffPanel(diff) {
  const { arithmetics } = diff;
  /** @type {Map<string, Ran>} Arithmetics that lack the same nodes share a sentence. */
  const lacking = new Map();
  for (const { arithmetic, fallbacks } of arithmetics) {
    if (fallbacks.length === 0) continue;
    const nodes = fallbacks.map(({ node }) => node).join();
    const names = [lacking.get(nodes)?.arithmetic, arithmetic].filter(Boolean).map(textOf);
    lacking.set(nodes, { arithmetic: names.join(", "), fallbacks });
  }
  return panel(
    "The model runs",
    null,
    h(
      "p",
      {},
      "Add tensors from your device to find its first wrong node.",
      arithmetics.length > 0 &&
        " Until then, the table counts the elements that each other arithmetic changes.",
    ),
    arithmetics.map(({ arithmetic, refusal }) => refusal && quiet(`${arithmetic}: ${refusal}`)),
    fallbackNote(diff),
    lacking.size > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "Some arithmetics lack nodes"),
        [...lacking.values()].map(fallbackNote),
      ),
  );
}

/** @param {PairVerdict} verdict @param {(node: number) => void} goTo */
const rankingPanel = ({ ranking }, goTo) =>
  ranking.length > 0 &&
  panel(
    "Noisiest layers",
    quiet("Each on its own inputs"),
    table(
      ["#", "Operator", "SQNR", "Writes"],
      ranking
        .slice(0, MOST_RANKED)
        .map(({ node, op, sqnr_db, name }) => [
          h("span", { class: "quiet number" }, node),
          button(op, () => goTo(node), { class: "link number" }),
          h("span", { class: "share" }, decibels(Number(sqnr_db))),
          h("span", { class: "names" }, breakable(abridged(name, 60))),
        ]),
    ),
  );

/** @param {Model} model */
const unsupportedPanel = ({ name, unsupported }) =>
  unsupported.length > 0 &&
  panel(
    "Nodes that cannot run",
    quiet(name),
    table(
      ["Operator", "Nodes", "Why"],
      unsupported.map(({ op, nodes, reason }) => [code(op), someOf(nodes), reason]),
    ),
  );

/** @param {Findings} findings */
function judgementOf({ verb, reply, reference }) {
  if (verb === "inspect") return noJudgement();
  if (verb === "diff") return diffJudgement(reply);
  return reference ? pairJudgement(reply) : dumpJudgement(reply);
}

/**
 * @param {Findings} findings
 * @param {{actionsOf?: NodeActions, onArithmetic?: (name: string) => void}} live What needs a server.
 * @returns {Child}
 */
export function findingsView(findings, { actionsOf, onArithmetic } = {}) {
  const { verb, reply, subject, reference } = findings;
  if (!subject) {
    /** @type {Comparison[]} */
    const outputs = reply.outputs;
    return [
      verdictPanel(reply, () => false),
      outputs.map((output) => !output.given && output.elements > 0 && errorsPanel(output)),
    ];
  }
  const { chart, graphs, table, goTo } = explorer(
    subject,
    reference,
    judgementOf(findings),
    actionsOf,
  );
  const isVerdict = verb === "compare",
    remarks = isVerdict && !reference && remarksPanel(reply),
    isUrgent = Boolean(remarks) && reply.fallbacks.length + reply.ignored.length > 0;
  /** @param {Finding} cause */
  const adopter = ({ arithmetic }) =>
    typeof arithmetic === "string" && onArithmetic ? () => onArithmetic(arithmetic) : false;
  return [
    isVerdict && verdictPanel(reply, adopter, MOST_CAUSES),
    isUrgent && remarks,
    verb === "diff" && diffPanel(reply),
    [reference, subject].map((side) => side && unsupportedPanel(side.model)),
    chart,
    graphs,
    isVerdict && reference && rankingPanel(reply, goTo),
    !isUrgent && remarks,
    table,
  ];
}
