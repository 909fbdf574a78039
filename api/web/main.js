// Starts the page, and follows its address: #VIEW, #VIEW/OPERATOR or #VIEW/OPERATOR/CASE.
import { call } from "./api.js";
import { showCatalog } from "./catalog.js";
import { acceptDrops, byId, fill, filePicker, h, latestOnly } from "./dom.js";
import { draftOf, putMember, withoutAnswer } from "./draft.js";
import { parseVerbatim } from "./json.js";
import { addModelFiles, isModelFile, startModels } from "./models.js";
import { LARGEST_CASE_FILE, caseInLink, shareButtons } from "./share.js";
import {
  bench,
  operatorNamed,
  showDraft,
  showNotice,
  takeTensorFiles,
  viewFor,
} from "./workbench.js";

const VIEWS = ["try", "compare", "models"];

/** A case on which the arithmetics disagree. */
const OPENING_CASE = {
  op: "tflite.LEAKY_RELU",
  attributes: { alpha: 0.2 },
  inputs: [
    {
      datatype: "INT8",
      data: [-128, -40, -3, 0, 5, 17, 64, 120],
      quantization: { scale: 0.0625, zero_point: 5 },
    },
  ],
  outputs: [{ quantization: { scale: 0.04, zero_point: -70 } }],
};
const nextVisit = latestOnly();

/** @param {string} view */
function showView(view) {
  for (const name of VIEWS)
    byId(`view-${name}`).setAttribute("aria-current", String(name === view));
  byId("workbench").hidden = view === "models";
  byId("models").hidden = view !== "models";
  byId("notice").textContent = "";
  bench.isComparing = view === "compare";
}

/** @param {string} view @param {Draft} draft */
function show(view, draft) {
  showView(view);
  document.title = `${draft.operator.name} · opserve`;
  showDraft(draft);
}

/** @param {any} document @param {AbortSignal} [signal] */
async function draftOfCase(document, signal) {
  if (typeof document?.op !== "string")
    throw new Error('This is no case of an operator: it lacks "op".');
  return draftOf(await operatorNamed(document.op, signal), document);
}

/**
 * @param {string | undefined} name
 * @param {string | undefined} encoded
 * @param {AbortSignal} signal
 */
async function draftAt(name, encoded, signal) {
  if (encoded) return draftOfCase(await caseInLink(encoded), signal);
  if (bench.draft && (!name || name === bench.draft.operator.name)) return bench.draft;
  if (!name) return draftOfCase(OPENING_CASE, signal);
  const operator = await operatorNamed(name, signal);
  return draftOf(operator, withoutAnswer(operator.example));
}

async function followAddress() {
  const signal = nextVisit(),
    [asked, name, encoded] = location.hash.slice(1).split("/");
  const view = VIEWS.includes(asked) ? asked : "try";
  if (view === "models") return showView(view);
  try {
    const draft = await (asked
      ? draftAt(name, encoded, signal)
      : draftOfCase(OPENING_CASE, signal));
    if (asked && !name) history.replaceState(null, "", `#${view}/${draft.operator.name}`);
    show(view, draft);
  } catch (error) {
    if (signal.aborted) return;
    show(view, await draftAt(undefined, undefined, signal));
    showNotice(error);
  }
}

/** @param {Draft} draft */
function openDraft(draft) {
  history.pushState(null, "", `#${viewFor(draft)}/${draft.operator.name}`);
  show(viewFor(draft), draft);
}

/** @param {File} file */
async function openCaseFile(file) {
  if (file.size > LARGEST_CASE_FILE)
    throw new Error(
      `${file.name} is over ${LARGEST_CASE_FILE >> 20} MiB. Drop its tensors as .npy files, or use the command line.`,
    );
  const document = await file
    .text()
    .then(parseVerbatim)
    .catch((error) => {
      throw new Error(`${file.name} is not one JSON case: ${error.message}`);
    });
  openDraft(await draftOfCase(document));
}

/** @param {File[]} files */
async function takeFiles(files) {
  if (files.some(isModelFile) || !byId("models").hidden) {
    location.hash = "models";
    return addModelFiles(files);
  }
  const caseFile = files.find(({ name }) => /\.jsonl?$/i.test(name));
  if (caseFile) await openCaseFile(caseFile);
  await takeTensorFiles(files.filter((file) => file !== caseFile));
}

/** @type {import("./nodes.js").Inquiry["onOpen"]} */
async function openNode(node, yours) {
  const draft = await draftOfCase(withoutAnswer(node));
  yours.forEach((member, position) => member && putMember(draft, draft.outputs[position], member));
  openDraft(draft);
}

async function start() {
  if (!("rawJSON" in JSON))
    throw new Error("This browser is too old to keep 64-bit integers exact. Update it.");
  /** @type {{ops: OperatorSummary[]}} */
  const { ops } = await call("ops");
  /** @param {File[]} files */
  const onFiles = (files) => takeFiles(files).catch(showNotice);
  showCatalog(ops);
  fill(
    byId("actions"),
    filePicker("Open…", onFiles, true),
    h("span", { class: "quiet" }, "Share as"),
    h(
      "div",
      { class: "joined" },
      shareButtons(
        () => /** @type {Draft} */ (bench.draft),
        () => bench.isComparing,
      ),
    ),
  );
  acceptDrops(document.body, onFiles);
  window.addEventListener("hashchange", () => followAddress().catch(showNotice));
  await Promise.all([followAddress(), startModels(ops, openNode)]);
}

start().catch(showNotice);
