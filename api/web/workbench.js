// The Try and Compare views, which share one draft and run it again at each edit.
import { BINARY_REPLY, call } from "./api.js";
import { isArchive, membersOf, tensorNamed } from "./archive.js";
import { aboutPanels, markCurrent } from "./catalog.js";
import { compareReadings } from "./compare.js";
import { byId, errorNote, fill, isAbort, latestOnly, panel, pause, quiet } from "./dom.js";
import {
  draftOf,
  hasValues,
  putFile,
  putMember,
  requestOf,
  signatureOf,
  withoutAnswer,
} from "./draft.js";
import { showEditor, showResolved } from "./editor.js";
import { stringify } from "./json.js";
import { keep, recall } from "./keep.js";
import { clearRefusal, showRefusal } from "./refusal.js";
import { refuseUnshown, totalCount } from "./tensor.js";
import { tryReadings } from "./try.js";

const TYPING_MS = 150;

/** @type {{draft: Draft | null, isComparing: boolean}} */
export const bench = { draft: null, isComparing: false };
const nextRun = latestOnly();

/** @param {any} error */
export function showNotice(error) {
  if (isAbort(error)) return;
  byId("notice").textContent = error.message;
}

/** @param {number | undefined} id @param {AbortSignal} signal @returns {Promise<Draft | null>} */
export async function keptDraft(id, signal) {
  if (id === bench.draft?.id) return bench.draft;
  const kept = id && (await recall(id));
  return kept ? { ...kept, operator: await operatorNamed(kept.operator, signal) } : null;
}

let lastRemembered = 0;

/** @param {Draft} draft Once it is edited, the address no longer holds the case of its link. */
function remember(draft) {
  const [view, name, linkedCase] = location.hash.split("/");
  if (linkedCase && draft.id === lastRemembered)
    history.replaceState(history.state, "", `${view}/${name}`);
  lastRemembered = draft.id;
  keep(draft.id, { ...draft, operator: draft.operator.name });
}

/** @param {Draft} draft @param {number} delay */
async function run(draft, delay) {
  remember(draft);
  const signal = nextRun(),
    form = byId("editor"),
    readings = byId("readings");
  readings.setAttribute("aria-busy", "true");
  try {
    await pause(delay);
    const result = await call("extract", requestOf(draft, BINARY_REPLY), signal);
    [...result.inputs, ...result.outputs].forEach(refuseUnshown);
    // A copy, so that a later trace is of the case that is shown.
    const shown = {
      draft: structuredClone(draft),
      result,
      signal,
      onChange: () => showDraft(shown.draft),
    };
    const content = await (bench.isComparing
      ? compareReadings(shown, takeTensorFiles)
      : tryReadings(shown));
    signal.throwIfAborted();
    clearRefusal(form);
    showResolved(form, result);
    fill(readings, content);
  } catch (error) {
    if (signal.aborted) return;
    const refusal = /** @type {Error} */ (error);
    clearRefusal(form);
    const isMarked = showRefusal(form, refusal);
    fill(
      readings,
      panel(
        "No result",
        null,
        isMarked ? quiet("The form marks what is wrong.") : errorNote(refusal),
      ),
    );
  }
  readings.removeAttribute("aria-busy");
}

/** @param {Draft} draft */
export function showDraft(draft) {
  const { operator } = (bench.draft = draft);
  history.replaceState({ ...history.state, draft: draft.id }, "");
  if (byId("name").textContent !== operator.name) fill(byId("readings"));
  byId("name").textContent = operator.name;
  byId("summary").textContent = operator.summary;
  byId("notice").textContent = "";
  markCurrent(true);
  fill(byId("about"), aboutPanels(operator, signatureOf(draft)));
  showEditor(byId("editor"), {
    draft,
    isComparing: bench.isComparing,
    onEdit: () => run(draft, TYPING_MS),
    onChange: () => showDraft(draft),
    onExample: (datatype) => showExample(draft, datatype).catch(showNotice),
  });
  run(draft, 0);
}

/**
 * @param {string} name
 * @param {AbortSignal} [signal]
 * @returns {Promise<Operator>}
 */
export const operatorNamed = (name, signal) =>
  call(`ops/${encodeURIComponent(name)}`, undefined, signal);

/** @param {Draft} draft @param {string} datatype */
async function showExample(draft, datatype) {
  const { operator } = draft,
    USUAL_SIZE = 24;
  let { example } = operator;
  if (example.inputs[0]?.datatype !== datatype) {
    const request = {
      op: operator.name,
      opset: example.opset,
      count: 12,
      datatypes: [datatype],
      max_elements: 1024,
    };
    /** @type {{cases: Case[]}} */
    const { cases } = await call("cases", stringify(request));
    /** @param {Case} drawn */
    const oddness = (drawn) => Math.abs(Math.log(totalCount(drawn.outputs) / USUAL_SIZE));
    example = cases.reduce((best, drawn) => (oddness(drawn) < oddness(best) ? drawn : best));
  }
  if (bench.draft !== draft) return;
  // Back leads to the draft that the example replaces.
  history.pushState(
    history.state,
    "",
    `#${bench.isComparing ? "compare" : "try"}/${operator.name}`,
  );
  showDraft(draftOf(operator, withoutAnswer(example)));
}

/**
 * A file goes to the tensor of its name; or else to the output if comparing, and to the next input
 * if not.
 * @param {Draft} draft
 * @param {File[]} files
 */
async function placeFiles(draft, files) {
  const slots = [...draft.inputs, ...draft.outputs];
  const free = [...(bench.isComparing ? draft.outputs : draft.inputs)];
  /** @param {string} wanted */
  const named = (wanted) => slots.find(({ name }) => name === tensorNamed(wanted, draft.inputs));
  for (const file of files) {
    const members = isArchive(file) ? await membersOf(file) : new Map();
    if (members.size > 1) {
      const stray = [...members.keys()].find((name) => !named(name));
      if (stray)
        throw new Error(
          `${file.name} holds ${stray}, but the tensors here are ${slots.map(({ name }) => name).join(", ")}.`,
        );
      for (const [name, read] of members)
        putMember(draft, /** @type {Slot} */ (named(name)), await read());
      continue;
    }
    const slot = named(file.name.replace(/\.\w+$/, "")) ?? free[0];
    if (!slot)
      throw new Error(`No tensor is left for ${file.name}. Drop it on the one that it fills.`);
    if (free.includes(slot)) free.splice(free.indexOf(slot), 1);
    await putFile(draft, slot, file);
  }
}

/** @param {Draft} draft The view that shows all that it holds. */
export const viewFor = (draft) => (draft.outputs.some(hasValues) ? "compare" : "try");

/** @param {File[]} files */
export async function takeTensorFiles(files) {
  const { draft } = bench;
  if (!draft) return;
  const before = draft.outputs.map(({ file }) => file);
  await placeFiles(draft, files).then(() => {
    const hasNewOutput = draft.outputs.some(({ file }, position) => file !== before[position]);
    if (hasNewOutput && !bench.isComparing) location.hash = `compare/${draft.operator.name}`;
    else showDraft(draft);
  }, showNotice);
}
