// Building the page. Strings only ever become text nodes or attribute values.
import { droppedFiles, pickedFiles } from "./folder.js";

/** @param {Child[]} children @returns {(Node | string)[]} */
const nodesOf = (children) =>
  children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    if (child === false || child === null || child === undefined) return [];
    return child instanceof Node ? child : String(child);
  });

/** @param {Element} element @param {Child[]} children */
export const fill = (element, ...children) => element.replaceChildren(...nodesOf(children));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, any>} attributes `onclick` and the like are listeners.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, any>} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) =>
  dress(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Record<string, any>} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/** @param {Child} text */
export const quiet = (text) => h("p", { class: "quiet" }, text);

/** @param {Child} text */
export const code = (text) => h("code", {}, text);

/** @param {string} name It may wrap after the marks that part its words. */
export const breakable = (name) =>
  name.split(/(?<=[/;])/).map((part, position) => [position > 0 && h("wbr"), part]);

/** @param {string} name @param {string} detail */
export const described = (name, detail) => [code(name), " ", h("span", { class: "quiet" }, detail)];

/** @param {string} label @param {() => void} onclick @param {Record<string, any>} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {string} title @param {Child} aside @param {Child[]} body */
export const panel = (title, aside, ...body) =>
  h(
    "section",
    { class: "panel", "aria-label": title },
    h("div", { class: "panel-head" }, h("h2", {}, title), aside),
    body,
  );

/** @param {string} label @param {HTMLElement} control @param {Record<string, any>} attributes */
export const field = (label, control, attributes = {}) =>
  h("label", { class: "field", ...attributes }, h("span", {}, label), control);

/** @param {Child[]} headings @param {(Child[] | HTMLElement)[]} rows Cells, or whole rows. */
export const table = (headings, rows) =>
  h(
    "div",
    { class: "scroll" },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) => (Array.isArray(cells) ? tableRow(cells) : cells)),
      ),
    ),
  );

/** @param {Child[]} cells @param {Record<string, any>} attributes */
export const tableRow = (cells, attributes = {}) =>
  h(
    "tr",
    attributes,
    cells.map((cell) => h("td", {}, cell)),
  );

/**
 * @param {(string | [value: string, label: string])[]} options
 * @param {string} chosen Is added if it is no option, so that the server can refuse it.
 * @param {(value: string) => void} onChoice
 */
export function select(options, chosen, onChoice) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (!pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  const element = h(
    "select",
    {},
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
  element.addEventListener("change", () => onChoice(element.value));
  return element;
}

/**
 * @param {string} label
 * @param {(files: File[]) => void} onFiles
 * @param {boolean | "folder"} several
 */
export function filePicker(label, onFiles, several = false) {
  const input = h("input", {
    type: "file",
    class: "unseen",
    multiple: several === true,
    webkitdirectory: several === "folder",
  });
  input.addEventListener("change", () => {
    const files = pickedFiles([...(input.files ?? [])]);
    input.value = "";
    if (files.length > 0) onFiles(files);
  });
  return h("label", { class: "button" }, label, input);
}

/** @template {HTMLElement} E @param {E} element @param {(files: File[]) => void} onFiles */
export function acceptDrops(element, onFiles) {
  /** @param {DragEvent} event */
  const react = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    element.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") droppedFiles(event.dataTransfer).then(onFiles);
  };
  element.ondragover = element.ondragleave = element.ondrop = react;
  return element;
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Refills a form, and leaves the focus on the control in the same place.
 * @param {Element} form
 * @param {Child[]} children
 */
export function refill(form, ...children) {
  const controls = () => [...form.querySelectorAll("input, select, textarea, button")];
  const place = controls().findIndex((control) => control === document.activeElement);
  fill(form, children);
  /** @type {HTMLElement | undefined} */ (controls()[place])?.focus();
}

/** @param {KeyboardEvent} event The key / goes to the search box of the view that is shown. */
export function jumpToSearch(event) {
  if (event.key !== "/" || document.activeElement?.matches("input, textarea, select")) return;
  const boxes = [...document.getElementsByTagName("input")];
  const box = boxes.find(({ type, offsetParent }) => type === "search" && offsetParent);
  if (box) event.preventDefault();
  box?.select();
  box?.focus();
}

/** @param {any} error */
export const isAbort = (error) => error.name === "AbortError";

/** @param {Error} error */
export const errorNote = (error) => h("p", { class: "error", role: "alert" }, error.message);

/**
 * Shows in `place` what the promise gives, or why it gave nothing.
 * @template {Element} E
 * @param {E} place
 * @param {Promise<Child>} content
 */
export function showWhenReady(place, content) {
  place.setAttribute("aria-busy", "true");
  content
    .catch((error) => (isAbort(error) ? Promise.reject(error) : errorNote(error)))
    .then(
      (children) => {
        fill(place, children);
        place.removeAttribute("aria-busy");
      },
      () => {},
    );
  return place;
}

/**
 * For work of which only the latest counts.
 * @returns {() => AbortSignal} Aborts the one before.
 */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/**
 * Lets the page respond during a long loop.
 * @param {number} milliseconds
 */
export const pause = (milliseconds = 0) => new Promise((wake) => setTimeout(wake, milliseconds));

/** @param {number} count @param {string} noun @param {string} nouns */
export const counted = (count, noun, nouns = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
