// The Models view's form: one model or two, and files for their tensors.
import { call, formOf, pageFile } from "./api.js";
import { isArchive, membersOf } from "./archive.js";
import {
  acceptDrops,
  button,
  byId,
  counted,
  described,
  errorNote,
  field,
  filePicker,
  fill,
  h,
  latestOnly,
  panel,
  pause,
  quiet,
  refill,
  select,
  showWhenReady,
} from "./dom.js";
import { investigate, saveReport, subjectOf } from "./inquiry.js";
import { parseTyped } from "./json.js";
import { keep, recall } from "./keep.js";
import { abridged, typeText } from "./outline.js";

/** @typedef {File | string} Source A file, or the name of a model that the server has loaded. */

/** @param {File} file */
export const isModelFile = (file) => /\.(tflite|circle|onnx)$/i.test(file.name);

const MOST_LISTED_FILES = 20,
  MOST_LISTED_ENDS = 8,
  TYPING_MS = 400;
const BY_ITS_NAME = "",
  LEFT_OUT = "\0";
/** The files of each, in examples/. */
const SAMPLES = {
  "A model and a device's dump": ["models/tiny.tflite", "image.npy", "device.npz"],
  "A conversion that went wrong": [
    "conversion/float.tflite",
    "conversion/ported.onnx",
    "conversion/image.npy",
  ],
};

const emptyWork = () => ({
  source: /** @type {Source} */ (""),
  reference: /** @type {Source} */ (""),
  files: /** @type {File[]} */ ([]),
  /** The tensors that the user has chosen for some of the dump's names. */
  answers: /** @type {[name: string, tensor: string][]} */ ([]),
  arithmetic: "reference",
  seed: "",
  tolerance: { ulp: "", rtol: "", atol: "" },
  isSample: false,
});
/** All that the user gave. The browser keeps it. */
let work = emptyWork();

const view = {
  id: 0,
  arithmetics: /** @type {string[]} */ ([]),
  loaded: /** @type {string[]} */ ([]),
  /** @type {import("./inquiry.js").Inquiry["onOpen"]} */
  onOpen: async () => {},
  /** @type {Map<Source, Subject>} What the server has said of the models in `work`. */
  subjects: new Map(),
};
const nextSignal = latestOnly();

/** @param {Partial<typeof work>} changes */
function change(changes) {
  Object.assign(work, changes);
  showForm();
  refresh();
}

/** The keys of the case that bear on the verdict. */
function settingsOf() {
  const bounds = Object.entries(work.tolerance).filter(([, text]) => text.trim());
  return {
    arithmetic: work.arithmetic,
    ...(work.seed.trim() && { seed: parseTyped(work.seed) }),
    ...(bounds.length > 0 && {
      tolerance: Object.fromEntries(bounds.map(([key, text]) => [key, parseTyped(text)])),
    }),
  };
}

/** @param {object} extra More keys of the case. The server alone matches files to tensors. */
function requestOf(extra = {}) {
  const names = work.answers.map(([name, tensor]) => [name, tensor === LEFT_OUT ? null : tensor]);
  const form = formOf({
    ...settingsOf(),
    dump_names: Object.fromEntries(names),
    ...(typeof work.reference === "string" && work.reference && { reference: work.reference }),
    ...extra,
  });
  form.append("model", work.source);
  if (work.reference instanceof File) form.append("reference", work.reference);
  for (const file of work.files) form.append("tensors", file);
  return form;
}

/** @param {File} file */
const nameOf = (file) => file.name.replace(/(?<=[^/])\.[^./]*$/, "");

/** @returns {Promise<import("./archive.js").Members>} What the user gave, by its own names. */
async function supplied() {
  const each = work.files.map(async (file) =>
    isArchive(file)
      ? membersOf(file)
      : new Map([[nameOf(file), async () => ({ file, datatype: "", shape: "" })]]),
  );
  return new Map((await Promise.all(each)).flatMap((members) => [...members]));
}

/** @param {Model} model @param {string} name @param {string} label */
function tensorChoice(model, name, label) {
  const names = [
    ...model.inputs.map((input) => input.name),
    ...model.nodes.flatMap(({ outputs }) => outputs),
  ];
  const others = work.answers.filter(([answered]) => answered !== name);
  /** @type {[string, string][]} */
  const options = [
    [BY_ITS_NAME, "that its name tells"],
    [LEFT_OUT, "none: leave it out"],
  ];
  for (const tensor of names) if (tensor) options.push([tensor, abridged(tensor, 90)]);
  return field(
    label,
    select(options, new Map(work.answers).get(name) ?? BY_ITS_NAME, (tensor) =>
      change({ answers: tensor === BY_ITS_NAME ? others : [...others, [name, tensor]] }),
    ),
  );
}

/** @param {number} bytes */
const sizeText = (bytes) =>
  bytes < 1e4
    ? `${bytes} B`
    : bytes < 1e6
      ? `${Math.round(bytes / 1e3)} kB`
      : `${(bytes / 1e6).toFixed(1)} MB`;

/** @param {File} file @param {() => void} remove */
const fileRow = (file, remove) =>
  h(
    "div",
    { class: "file" },
    described(abridged(file.name, 80), sizeText(file.size)),
    button("Remove", remove, { "aria-label": `Remove ${file.name}` }),
  );

/** @param {File} file */
function tensorRow(file) {
  const model = view.subjects.get(work.source)?.model;
  return h(
    "div",
    { class: "slot" },
    fileRow(file, () => change({ files: work.files.filter((other) => other !== file) })),
    !isArchive(file) &&
      !work.reference &&
      model &&
      tensorChoice(model, nameOf(file), "is the tensor"),
  );
}

function tensorsPanel() {
  const { files, reference } = work,
    answered = new Map(work.answers);
  // A row's choice lists every tensor, so a large folder has rows only where they are needed.
  const isMany = files.length > MOST_LISTED_FILES,
    listed = files.filter((file) => !isMany || answered.has(nameOf(file)));
  return panel(
    "Tensors",
    h(
      "div",
      { class: "row" },
      filePicker("Files…", addModelFiles, true),
      filePicker("Folder…", addModelFiles, "folder"),
    ),
    files.length > 2 &&
      h(
        "div",
        { class: "file" },
        h("span", { class: "quiet" }, counted(files.length, "file")),
        button("Remove all", () => change({ files: [], answers: [] })),
      ),
    listed.map(tensorRow),
    quiet(
      reference
        ? "The inputs, as for either model. Without any, they are drawn at random."
        : "The inputs, and any tensors that your device dumped. They go by name or by node number.",
    ),
  );
}

/** @param {"source" | "reference"} role @param {string} label Of the list of loaded models. */
function sourceFields(role, label) {
  const source = work[role];
  /** @param {Source} chosen */
  const choose = (chosen) => change({ [role]: chosen, answers: [] });
  return [
    source instanceof File && fileRow(source, () => choose("")),
    view.loaded.length > 0 &&
      field(
        label,
        select([["", "none"], ...view.loaded], source instanceof File ? "" : source, choose),
      ),
  ];
}

function modelPanel() {
  const model = view.subjects.get(work.source)?.model;
  /** @param {string} role @param {Described[]} tensors */
  const ends = (role, tensors) => [
    tensors
      .slice(0, MOST_LISTED_ENDS)
      .map((tensor) => [
        h("dt", {}, role),
        h("dd", {}, described(abridged(tensor.name, 60), typeText(tensor))),
      ]),
    tensors.length > MOST_LISTED_ENDS && [
      h("dt"),
      h("dd", { class: "quiet" }, `and ${tensors.length - MOST_LISTED_ENDS} more`),
    ],
  ];
  return panel(
    work.reference ? "Model, B" : "Model",
    filePicker("File…", ([source]) => takeModels({ source })),
    sourceFields("source", "loaded on the server"),
    model && h("dl", { class: "ends" }, ends("input", model.inputs), ends("output", model.outputs)),
  );
}

function referencePanel() {
  const { source, reference } = work;
  return panel(
    reference ? "Original, A" : "Original",
    h(
      "div",
      { class: "row" },
      reference && button("Swap A and B", () => change({ source: reference, reference: source })),
      filePicker("Original…", ([file]) => change({ reference: file })),
    ),
    sourceFields("reference", "a loaded original"),
    !reference && quiet("If the model was converted, add its original to see where the two part."),
  );
}

/**
 * The form is not built anew while one types in it.
 * @param {string} label
 * @param {Record<string, any>} owner
 * @param {string} key
 */
function textField(label, owner, key) {
  const box = h("input", { value: owner[key], spellcheck: "false", autocomplete: "off" });
  box.addEventListener("input", () => {
    owner[key] = box.value;
    refresh(TYPING_MS);
  });
  return field(label, box);
}

function showForm() {
  const { arithmetic, tolerance, source, reference } = work;
  refill(
    byId("model-form"),
    modelPanel(),
    (source || reference) && referencePanel(),
    tensorsPanel(),
    panel(
      "Settings",
      null,
      h(
        "div",
        { class: "fields" },
        field(
          "arithmetic",
          select(view.arithmetics, arithmetic, (arithmetic) => change({ arithmetic })),
        ),
        textField("seed for missing inputs", work, "seed"),
      ),
    ),
    source &&
      panel(
        "Tolerance",
        quiet("Empty allows honest rounding"),
        h(
          "div",
          { class: "fields narrow" },
          Object.keys(tolerance).map((key) => textField(key, tolerance, key)),
        ),
      ),
  );
}

/** @param {string[]} paths */
async function openSample(paths) {
  const files = paths.map(
    async (path) =>
      new File([await (await pageFile(`examples/${path}`)).blob()], path.replace(/.*\//, "")),
  );
  const fetched = await Promise.all(files);
  work = emptyWork();
  addModelFiles(fetched);
  change({ isSample: true });
}

const invitation = () =>
  h(
    "div",
    { class: "invitation" },
    h("h2", {}, "Drop a model here"),
    quiet(
      "A .tflite, .circle or .onnx file. Add its inputs and what your device made of them, " +
        "as files or as a folder. Or drop two models, to compare them.",
    ),
    filePicker("Choose files…", addModelFiles, true),
    h(
      "div",
      { class: "row samples" },
      h("span", { class: "quiet" }, "Or see a sample:"),
      Object.entries(SAMPLES).map(([title, paths]) =>
        button(title, () => openSample(paths).catch(showProblem), { class: "primary" }),
      ),
    ),
  );

/** @param {AbortSignal} signal */
async function inspectModels(signal) {
  const sources = [work.source, work.reference].filter(Boolean);
  if (sources.every((source) => view.subjects.has(source))) return;
  const subjects = await Promise.all(
    sources.map((source) => view.subjects.get(source) ?? subjectOf(source)),
  );
  signal.throwIfAborted();
  view.subjects = new Map(sources.map((source, position) => [source, subjects[position]]));
  showForm();
}

/** @param {AbortSignal} signal @param {number} delay */
async function report(signal, delay) {
  if (!work.source) return invitation();
  await pause(delay);
  signal.throwIfAborted();
  await inspectModels(signal);
  const subject = /** @type {Subject} */ (view.subjects.get(work.source));
  const { findings, view: panels } = await investigate({
    subject,
    reference: view.subjects.get(work.reference),
    signal,
    supplied: await supplied(),
    settings: settingsOf(),
    choice: (name) => tensorChoice(subject.model, name, `${name} is the tensor`),
    request: requestOf,
    onOpen: view.onOpen,
    onArithmetic: (arithmetic) => change({ arithmetic }),
    onSeed: () => change({ seed: "1" }),
  });
  signal.throwIfAborted();
  showActions(findings);
  return panels;
}

/** @param {Findings} [findings] */
function showActions(findings) {
  fill(
    byId("model-actions"),
    (work.source || work.files.length > 0) && [
      button("Clear", () => change(emptyWork())),
      button("Save report", () => findings && saveReport(findings).catch(showProblem), {
        class: "primary",
        disabled: !findings,
      }),
    ],
  );
}

/** @param {Error} error */
const showProblem = (error) => byId("model-report").prepend(errorNote(error));

/** @param {number} delay */
function refresh(delay = 0) {
  keep(view.id, work);
  showActions();
  showWhenReady(byId("model-report"), report(nextSignal(), delay));
}

/** @param {Partial<typeof work>} models The user's own, which end a sample. */
const takeModels = (models) =>
  change({ ...(work.isSample && emptyWork()), answers: [], ...models });

/** @param {File[]} files Of two models, the larger is taken for the original. */
export function addModelFiles(files) {
  const models = files.filter(isModelFile).sort((a, b) => a.size - b.size),
    [source, reference] = models;
  if (models.length > 2)
    return showProblem(
      new Error(
        `There are ${models.length} models here: ${abridged(models.map(({ name }) => name).join(", "), 200)}. Give one, or two to compare.`,
      ),
    );
  if (source) takeModels({ source, ...(reference && { reference }) });
  const added = files.filter((file) => !isModelFile(file)),
    names = new Set(added.map(({ name }) => name));
  change({ files: [...work.files.filter(({ name }) => !names.has(name)), ...added] });
}

/**
 * @param {OperatorSummary[]} operators
 * @param {typeof view.onOpen} onOpen
 * @param {number} id Under which the browser keeps this view's work.
 */
export async function startModels(operators, onOpen, id) {
  Object.assign(view, { onOpen, id });
  /** @type {[{models: {name: string, loaded: boolean}[]}, typeof work | undefined]} */
  const [{ models }, kept] = await Promise.all([call("models"), recall(id)]);
  const names = new Set(operators.flatMap(({ arithmetics }) => arithmetics));
  view.arithmetics = [...names].filter((name) => name !== "custom");
  view.loaded = [...new Set(models.filter(({ loaded }) => loaded).map(({ name }) => name))];
  acceptDrops(byId("models"), addModelFiles);
  change({ ...kept });
}
