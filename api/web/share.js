// A case as a link, a command, a program or a file.
import { BINARY_REPLY, call, hasToken } from "./api.js";
import { piped } from "./archive.js";
import { yourOutputs } from "./compare.js";
import { button, byId, download, fill, pause } from "./dom.js";
import { MOST_TYPED, requestOf, toleranceOf, withoutAnswer } from "./draft.js";
import { parseVerbatim, stringify, textOf } from "./json.js";
import { isFloat, textsOf, totalCount } from "./tensor.js";

export const LARGEST_CASE_FILE = 4 << 20;
const LONGEST_LINK = 16_000,
  BETWEEN_PAUSES = 1 << 14;

/** @typedef {{verb: string, document: Case, isSmall: boolean}} Shared */

/**
 * In the Compare view it holds the user's outputs, so that it reproduces the mismatch.
 * @param {Draft} draft
 * @param {boolean} isComparing
 * @returns {Promise<Shared>}
 */
async function sharedCase(draft, isComparing) {
  /** @type {Case} */
  const result = await call("extract", requestOf(draft, BINARY_REPLY));
  const yours = isComparing
    ? await yourOutputs(draft, result).catch(() => {
        throw new Error(
          "Your output must first have the reference's shape and datatype. Or share from Try, without it.",
        );
      })
    : [];
  const outputs = result.outputs.map(
    (output) => yours.find(({ name }) => name === output.name) ?? output,
  );
  return {
    verb: yours.length > 0 ? "compare" : "run",
    document: { ...result, outputs, tolerance: toleranceOf(draft) },
    isSmall: totalCount([...result.inputs, ...yours]) <= MOST_TYPED,
  };
}

/** @param {Shared} shared @returns {Case} What the verb reads, and no more. */
const requestIn = ({ verb, document }) =>
  verb === "run" ? { ...withoutAnswer(document), tolerance: document.tolerance } : document;

/** @param {Tensor | null} tensor @returns {Promise<BlobPart>} */
async function tensorJson(tensor) {
  if (!tensor?.data) return stringify(tensor);
  const { data, ...described } = tensor,
    pieces = [];
  for (let start = 0; start < data.length; start += BETWEEN_PAUSES) {
    if (start > 0) await pause();
    const texts = textsOf(tensor, start, Math.min(data.length, start + BETWEEN_PAUSES));
    pieces.push(
      new Blob([start > 0 ? "," : "", texts.join(",").replace(/NaN|-?Infinity/g, '"$&"')]),
    );
  }
  return new Blob([stringify(described).slice(0, -1), ',"data":[', ...pieces, "]}"]);
}

/** @param {Case} document */
async function caseFile({ inputs, outputs, attributes = {}, ...settings }) {
  /** @param {string} opening @param {Promise<BlobPart>[]} items @param {string} closing */
  const list = async (opening, items, closing) =>
    new Blob([
      opening,
      ...(await Promise.all(items)).flatMap((item, i) => (i > 0 ? [",\n  ", item] : [item])),
      closing,
    ]);
  const named = Object.entries(attributes).map(
    async ([name, value]) => new Blob([`${stringify(name)}:`, await tensorJson(value)]),
  );
  return new Blob(
    [
      stringify(settings).slice(0, -1),
      await list(',\n "attributes":{', named, "}"),
      await list(',\n "inputs":[', inputs.map(tensorJson), "]"),
      await list(',\n "outputs":[', outputs.map(tensorJson), "]}"),
    ],
    { type: "application/json" },
  );
}

const serverUrl = () => new URL(".", location.href).href.replace(/\/$/, "");

/**
 * The case lies in the fragment, which a browser sends to no server.
 * @param {Shared} shared
 */
async function linkText(shared) {
  const tooLarge = new Error("This case is too large for a link. Share it as a case file.");
  if (!shared.isSmall) throw tooLarge;
  const packed = await piped(
    await caseFile(requestIn(shared)),
    new CompressionStream("deflate-raw"),
  );
  const base64 = btoa(String.fromCharCode(...new Uint8Array(await packed.arrayBuffer())));
  if (base64.length > LONGEST_LINK) throw tooLarge;
  const encoded = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${serverUrl()}/#${shared.verb === "run" ? "try" : "compare"}/${shared.document.op}/${encoded}`;
}

/** @param {string} encoded The last part of a link. */
export async function caseInLink(encoded) {
  try {
    if (encoded.length > LONGEST_LINK) throw new RangeError();
    const bytes = Uint8Array.from(atob(encoded.replaceAll("-", "+").replaceAll("_", "/")), (c) =>
      c.charCodeAt(0),
    );
    const text = await piped(new Blob([bytes]), new DecompressionStream("deflate-raw"));
    if (text.size > LARGEST_CASE_FILE) throw new RangeError();
    return parseVerbatim(await text.text());
  } catch {
    throw new Error("This link is damaged or cut short. Ask for it again, or for the case file.");
  }
}

/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {Shared} shared */
async function curlText(shared) {
  const body = shared.isSmall
    ? shellWord(await (await caseFile(requestIn(shared))).text())
    : "@case.json";
  return [
    `curl ${shellWord(`${serverUrl()}/api/v1/${shared.verb}`)}`,
    ...(hasToken() ? ['-H "Authorization: Bearer $TOKEN"'] : []),
    `--data-binary ${body}`,
  ].join(" \\\n  ");
}

/** @param {string} datatype */
const numpyType = (datatype) =>
  datatype === "BF16"
    ? "ml_dtypes.bfloat16"
    : `np.${datatype.toLowerCase().replace("fp", "float").replace("bool", "bool_")}`;

/** @param {string} text Of a number or a boolean. */
const pythonWord = (text) =>
  ({ NaN: "np.nan", Infinity: "np.inf", "-Infinity": "-np.inf", true: "True", false: "False" })[
    text
  ] ?? text;

/** @param {any} value @returns {string} */
function python(value) {
  if (value === null) return "None";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (typeof value === "string") return stringify(value);
  if (typeof value !== "object" || "rawJSON" in value) return pythonWord(textOf(value));
  if ("datatype" in value) return pythonTensor(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${stringify(key)}: ${python(item)}`)
    .join(", ")}}`;
}

/** @param {Tensor} tensor */
function pythonTensor(tensor) {
  const { name, datatype, shape, quantization, data } = tensor,
    type = numpyType(datatype);
  const mapping = Object.entries(quantization ?? {})
    .map(([key, value]) => `${key}=${python(value)}`)
    .join(", ");
  if (!data)
    return `Spec(name=${python(name)}, dtype=${type}${mapping && `, quantization=Quantization(${mapping})`})`;
  const array =
    `np.array([${textsOf(tensor).map(pythonWord).join(", ")}], ${type})` +
    (shape.length === 1 ? "" : `.reshape(${python(shape)})`);
  return mapping && !isFloat(datatype) ? `quantized(${array}, ${mapping})` : array;
}

/** @param {Shared} shared */
function pythonText(shared) {
  const { op, inputs, ...keywords } = requestIn(shared);
  const stated = Object.entries(keywords).filter(([, value]) => value !== undefined);
  const given = shared.isSmall
    ? [
        python(op),
        ...inputs.map(python),
        ...stated.map(([key, value]) => `${key}=${python(value)}`),
      ]
    : ["case", ...(shared.verb === "compare" ? ["outputs=case.outputs"] : [])];
  const body = [
    `client = Client(${python(serverUrl())}${hasToken() ? ', token=os.environ["TOKEN"]' : ""})`,
    ...(shared.isSmall
      ? []
      : ['with open("case.json") as file:', "    case = Case(json.load(file))"]),
    `result = client.${shared.verb === "run" ? "run_all" : "compare"}(`,
    ...given.map((text) => `    ${text},`),
    ")",
    shared.verb === "run" ? "print(result)" : 'print(result["text"])',
  ].join("\n");
  /** @param {string} name */
  const isUsed = (name) =>
    new RegExp(`\\b${name}[.(]\\w|\\b${name}\\("`).test(body.replace('"case.json"', ""));
  const imports = ["json", "os", "ml_dtypes", "np"]
    .filter(isUsed)
    .map((name) => (name === "np" ? "import numpy as np" : `import ${name}`));
  const names = ["Case", "Client", "Quantization", "Spec", "quantized"].filter(isUsed);
  return [...imports, `from opserve import ${names.join(", ")}`, "", body, ""].join("\n");
}

/** @type {Record<string, (shared: Shared) => string | Promise<string>>} */
const WRITERS = {
  Link: linkText,
  curl: curlText,
  Python: pythonText,
  "Case file": async ({ document, isSmall }) =>
    isSmall && totalCount(document.outputs) <= MOST_TYPED ? (await caseFile(document)).text() : "",
};

async function copyText() {
  byId("share-text").select();
  // A page that came by plain HTTP from another machine has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(byId("share-text").value).then(
    () => true,
    () => false,
  );
  byId("share-note").textContent = isCopied
    ? "Copied."
    : "It is selected: copy it with the keyboard.";
}

/** @param {string} form @param {Draft} draft @param {boolean} isComparing */
async function showShared(form, draft, isComparing) {
  const dialog = byId("share"),
    box = byId("share-text");
  /** @type {Shared | undefined} */
  let shared;
  let note = "";
  try {
    shared = await sharedCase(draft, isComparing);
    box.value = await WRITERS[form](shared);
    if (!shared.isSmall || !box.value) note = "The tensors are large, so they go in case.json.";
  } catch (error) {
    box.value = "";
    note = /** @type {Error} */ (error).message;
  }
  const document = shared?.document;
  box.hidden = !box.value;
  byId("share-title").textContent = form;
  byId("share-note").textContent = note;
  fill(
    byId("share-actions"),
    !box.hidden && button("Copy", copyText, { class: "primary", autofocus: true }),
    document &&
      (note || form === "Case file") &&
      button("Save case.json", async () => download(await caseFile(document), "case.json")),
    button("Close", () => dialog.close()),
  );
  dialog.showModal();
}

/** @param {() => Draft} draft @param {() => boolean} isComparing */
export const shareButtons = (draft, isComparing) =>
  Object.keys(WRITERS).map((form) => button(form, () => showShared(form, draft(), isComparing())));
