// Starts the page, and follows its address: #VIEW, #VIEW/OPERATOR or #VIEW/OPERATOR/CASE.
// Each entry of the history has the ids under which its draft and its models are kept.
import { call } from "./api.js";
import { showCatalog } from "./catalog.js";
import { acceptDrops, byId, fill, filePicker, h, jumpToSearch, latestOnly } from "./dom.js";
import { draftOf, putMember, withoutAnswer } from "./draft.js";
import { parseVerbatim } from "./json.js";
import { newId } from "./keep.js";
import { showManual } from "./manual.js";
import { addModelFiles, isModelFile, startModels } from "./models.js";
import { LARGEST_CASE_FILE, caseInLink, shareButtons } from "./share.js";
import {
  bench,
  keptDraft,
  operatorNamed,
  showDraft,
  showNotice,
  takeTensorFiles,
  viewFor,
} from "./workbench.js";

const VIEWS = ["try", "compare", "models", "manual"];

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
/** What a new entry of the history takes over from the one before. */
let carried = { draft: undefined, models: newId(), ...history.state };

/** @param {string} view */
function showView(view) {
  for (const name of VIEWS)
    byId(`view-${name}`).setAttribute("aria-current", String(name === view));
  byId("workbench").hidden = view === "models" || view === "manual";
  for (const name of ["models", "manual"]) byId(name).hidden = view !== name;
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

/** @param {string[]} address @param {boolean} isRevisit @param {AbortSignal} signal */
async function draftFor([asked, name, encoded], isRevisit, signal) {
  const isNamed = bench.draft !== null || encoded !== undefined;
  const kept = (isRevisit || !isNamed) && (await keptDraft(history.state.draft, signal));
  signal.throwIfAborted();
  if (kept && (isRevisit || !name || name === kept.operator.name)) return kept;
  return asked ? draftAt(name, encoded, signal) : draftOfCase(OPENING_CASE, signal);
}

async function followAddress() {
  const signal = nextVisit(),
    address = location.hash.slice(1).split("/"),
    [asked, name] = address;
  const view = VIEWS.includes(asked) ? asked : "try",
    isRevisit = history.state !== null,
    isWorkbench = view === "try" || view === "compare";
  carried = { ...carried, draft: bench.draft?.id ?? carried.draft };
  history.replaceState({ ...carried, ...history.state }, "");
  if (!isWorkbench) {
    showView(view);
    document.title = "Models · opserve";
    return view === "manual" ? showManual(address.slice(1).join("/")) : undefined;
  }
  try {
    const draft = await draftFor(address, isRevisit, signal);
    if (asked && !name) history.replaceState(history.state, "", `#${view}/${draft.operator.name}`);
    show(view, draft);
  } catch (error) {
    if (signal.aborted) return;
    show(view, await draftAt(undefined, undefined, signal));
    showNotice(error);
  }
}

/** @param {Draft} draft */
function openDraft(draft) {
  history.pushState(history.state, "", `#${viewFor(draft)}/${draft.operator.name}`);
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

/** @type {import("./inquiry.js").Inquiry["onOpen"]} */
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
  document.addEventListener("keydown", jumpToSearch);
  window.addEventListener("popstate", () => followAddress().catch(showNotice));
  await Promise.all([followAddress(), startModels(ops, openNode, carried.models)]);
}

start().catch(showNotice);
