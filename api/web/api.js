// Calls to the public API. Paths are relative, so the page works behind a proxy's prefix.
import { byId } from "./dom.js";
import { parseReply, stringify } from "./json.js";
import { ARRAY_OF, refuseUnshown } from "./tensor.js";

const JSON_LENGTH = "Inference-Header-Content-Length";
export const BINARY_REPLY = { parameters: { binary_data_output: true } };

class Refusal extends Error {
  /** @param {string} message @param {string} where A JSON pointer into the request. */
  constructor(message, where = "") {
    super(message);
    this.where = where;
  }
}

/**
 * Requests that are refused together share one prompt.
 * @type {Promise<void> | null}
 */
let prompting = null;

/** @param {boolean} wasWrong */
function askForToken(wasWrong) {
  const dialog = byId("token"),
    input = byId("token-text");
  prompting ??= new Promise((resolve, reject) => {
    byId("token-error").textContent = wasWrong ? "The server refused that token." : "";
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      prompting = null;
      if (!dialog.returnValue)
        return reject(new Refusal("This server needs a token. Reload to give it."));
      sessionStorage.setItem("token", input.value.trim());
      resolve();
    };
    dialog.showModal();
  });
  return prompting;
}

export const hasToken = () => sessionStorage.getItem("token") !== null;

/**
 * @param {string} path
 * @param {BodyInit} [body]
 * @param {AbortSignal} [signal]
 * @param {string} accept
 * @returns {Promise<Response>}
 */
export async function send(path, body, signal, accept = "application/json") {
  const token = sessionStorage.getItem("token");
  const headers = { Accept: accept, ...(token !== null && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/v1/${path}`, {
    method: body ? "POST" : "GET",
    body,
    headers,
    signal,
  }).catch(() => {
    signal?.throwIfAborted();
    throw new Refusal(
      "No answer came. The server may be down, or a file may be too large for it " +
        "or have changed since you chose it.",
    );
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token === sessionStorage.getItem("token")) await askForToken(token !== null);
    return send(path, body, signal, accept);
  }
  const { error, where } = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  throw new Refusal(error ?? `The server answered with status ${response.status}.`, where);
}

/**
 * Gives each tensor of a binary reply its bytes, which follow in the order of the document.
 * @param {any} value
 * @param {(size: number) => ArrayBuffer} take
 */
function attachBytes(value, take) {
  if (typeof value !== "object" || value === null) return;
  const size = value.parameters?.binary_data_size;
  if (size === undefined) Object.values(value).forEach((child) => attachBytes(child, take));
  else {
    refuseUnshown(value);
    value.data = new ARRAY_OF[value.datatype](take(size));
  }
  delete value.parameters;
}

/**
 * @param {string} path
 * @param {BodyInit} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(path, body, signal) {
  const response = await send(path, body, signal);
  const bytes = await response.arrayBuffer();
  signal?.throwIfAborted();
  let offset = Number(response.headers.get(JSON_LENGTH) ?? bytes.byteLength);
  const document = parseReply(new TextDecoder().decode(bytes.slice(0, offset)));
  attachBytes(document, (size) => bytes.slice(offset, (offset += size)));
  return document;
}

/** @param {string} path From the project's root, or of the page's own file. */
export const embeddedName = (path) => encodeURIComponent(path.replaceAll("/", "-"));

/** @param {string} path One of the files inside the binary. @param {AbortSignal} [signal] */
export async function pageFile(path, signal) {
  const response = await fetch(`web/${embeddedName(path)}`, { signal });
  if (!response.ok) throw new Refusal(`This server has no ${path}.`);
  return response;
}

/** @param {object} document The case, whose tensors the other parts fill. */
export function formOf(document) {
  const form = new FormData();
  form.append("case", stringify(document));
  return form;
}

/**
 * The elements of a dump, in any format that the server reads.
 * @param {File | string} values
 * @param {Described} like
 * @param {AbortSignal} [signal]
 * @returns {Promise<Tensor>}
 */
export async function readValues(values, like, signal) {
  const inputs = [{ name: "input", datatype: like.datatype, shape: like.shape }];
  const form = formOf({ op: "onnx.Identity", inputs, ...BINARY_REPLY });
  form.append("input", values);
  return { ...like, data: (await call("run", form, signal)).outputs[0].data };
}
