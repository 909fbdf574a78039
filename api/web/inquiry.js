// Asks the server about the files of the Models view, and shows or saves what it finds.
import { BINARY_REPLY, call, pageFile, send } from "./api.js";
import { button, code, download, errorNote, h, panel, showWhenReady } from "./dom.js";
import { findingsView } from "./findings.js";
import { stringify } from "./json.js";

/**
 * @typedef {object} Inquiry
 * @property {Subject} subject
 * @property {Subject} [reference]
 * @property {import("./archive.js").Members} supplied By the names that they came under.
 * @property {Record<string, any>} settings The case's keys that bear on the verdict.
 * @property {(name: string) => Child} choice Lets the user say which tensor that name is.
 * @property {AbortSignal} signal
 * @property {(extra?: object) => FormData} request
 * @property {(arithmetic: string) => void} onArithmetic
 * @property {() => void} onSeed
 * @property {(node: Case, yours: (import("./archive.js").Member | undefined)[]) => Promise<void>}
 * onOpen
 */

/** @param {File | string} source A file, or the name of a loaded model. @returns {Promise<Subject>} */
export async function subjectOf(source) {
  const form = new FormData();
  form.append("model", source);
  const { text, ...model } = await call("inspect", form);
  // A model with a node that cannot run is drawn with the shapes that its file declares.
  const { tensors } = await call("shapes", form).catch(() => ({ tensors: [] }));
  if (source instanceof File) model.name = source.name;
  return { model, inferred: tensors };
}

/**
 * Fills in report.html, as server/report_file.c does.
 * @param {Findings} findings
 */
export async function saveReport(findings) {
  const template = await (await pageFile("report.html")).text();
  const { text = "", ...reply } = findings.reply ?? {};
  const [start, middle, end] = template.split(/\{\{(?:text|findings)\}\}/);
  const parts = [
    start,
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
    middle,
    stringify({ ...findings, reply }).replaceAll("<", "\\u003c"),
    end,
  ];
  const name = findings.subject?.model.name.replace(/^.*\/|\.\w+$/g, "");
  download(new Blob(parts, { type: "text/html" }), `${name}-report.html`);
}

/** @param {Inquiry} inquiry @param {Findings} findings @returns {NodeActions} */
function nodeActions({ request, supplied, subject, onOpen }, { reply }) {
  /** @type {Partial<ModelVerdict>} */
  const { first_mismatch: first, matched = {} } = reply;
  const sentAs = new Map(Object.entries(matched).map(([sent, own]) => [own, sent]));
  const nodes = [subject.model, ...subject.model.subgraphs].flatMap((graph) => graph.nodes);
  /** @param {number} node */
  const save = async (node) =>
    download(await (await send("extract", request({ node }))).blob(), `node-${node}.json`);
  /** @param {number} node */
  async function open(node) {
    const own = nodes.find((other) => other.node === node)?.outputs ?? [];
    const written = first?.node === node && first.judged_as ? [first.tensor] : own;
    await onOpen(
      await call("extract", request({ node, ...BINARY_REPLY })),
      await Promise.all(
        written.map((name) => supplied.get(sentAs.get(name ?? "") ?? name ?? "")?.()),
      ),
    );
  }
  return (node, called) => {
    const problem = h("div");
    /** @param {(node: number) => Promise<void>} action */
    const reporting = (action) => () =>
      showWhenReady(
        problem,
        action(node).then(() => null),
      );
    return [
      h(
        "div",
        { class: "row actions" },
        button("Open", reporting(open), { "aria-label": `Open ${called}` }),
        button("Save case", reporting(save), { "aria-label": `Save case of ${called}` }),
      ),
      problem,
    ];
  };
}

/** @param {Inquiry} inquiry @returns {Findings["verb"]} What its files are enough for. */
function verbFor({ subject, reference, supplied, settings }) {
  const inputs = subject.model.inputs.map(({ name }) => name);
  if (reference) return "compare";
  if (settings.seed !== undefined)
    return [...supplied.keys()].some((name) => !inputs.includes(name)) ? "compare" : "diff";
  if (supplied.size < inputs.length) return "inspect";
  return supplied.size > inputs.length ? "compare" : "diff";
}

/** @param {Inquiry} inquiry */
function inputsWanted({ subject, supplied, onSeed }) {
  const missing = subject.model.inputs
    .map(({ name }) => name)
    .filter((name) => !supplied.has(name));
  return panel(
    "Inputs wanted",
    button("Draw them at random", onSeed),
    h("p", {}, "To run the model, drop a file for ", code(missing.join(", ")), ", or give a seed."),
  );
}

/** @param {Inquiry} inquiry @param {Error & {where?: string}} refusal */
function refusalNote({ supplied, choice }, refusal) {
  // A question starts with the name that it is about, of which it may quote only the start.
  const start =
    refusal.where === "/dump_names" && refusal.message.match(/^'(.*?)(\.\.\.)?' may be/);
  const asked = [...supplied.keys()].filter(
    (name) => start && (start[2] ? name.startsWith(start[1]) : name === start[1]),
  );
  return h("div", { class: "refusal" }, errorNote(refusal), asked.map(choice));
}

/** @param {Inquiry} inquiry @returns {Promise<{findings: Findings, view: Child}>} */
export async function investigate(inquiry) {
  const { subject, reference, settings, signal, onArithmetic } = inquiry,
    verb = verbFor(inquiry);
  /** @param {Child} note */
  const outlineAlone = (note) => {
    /** @type {Findings} */
    const findings = { verb: "inspect", subject, reference, settings: {} };
    return { findings, view: [note, findingsView(findings)] };
  };
  if (verb === "inspect") return outlineAlone(inputsWanted(inquiry));
  let reply;
  try {
    reply = await call(verb, inquiry.request(), signal);
  } catch (error) {
    signal.throwIfAborted();
    return outlineAlone(refusalNote(inquiry, /** @type {Error} */ (error)));
  }
  const findings = { verb, reply, subject, reference, settings };
  const actionsOf = reference ? undefined : nodeActions(inquiry, findings);
  return { findings, view: findingsView(findings, { actionsOf, onArithmetic }) };
}
