// Each step that led to one output element.
import { call } from "./api.js";
import { code, counted, h, latestOnly, panel, pause, showWhenReady, table } from "./dom.js";
import { requestOf } from "./draft.js";
import { textOf } from "./json.js";

/** Holding an arrow key must not send the tensors once for each element passed. */
const SETTLE_MS = 60;

/** @param {Step} step */
const stepRow = ({ name, value, detail }) => [
  code(name),
  h(
    "b",
    { class: "number" },
    Array.isArray(value) && value.length > 8
      ? counted(value.length, "entry", "entries")
      : textOf(value),
  ),
  h("span", { class: "detail" }, detail),
];

/** @param {Draft} draft @param {number} index @param {AbortSignal} signal */
async function traceOf(draft, index, signal) {
  await pause(SETTLE_MS);
  const { output, coordinates, value, steps, constants } = await call(
    "trace",
    requestOf(draft, { index }),
    signal,
  );
  return panel(
    "Trace",
    code(`${output}${textOf(coordinates)} = ${textOf(value)}`),
    table(["Step", "Value", "How"], steps.map(stepRow)),
    constants.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, counted(constants.length, "constant")),
        table(["Constant", "Value", "What it is"], constants.map(stepRow)),
      ),
  );
}

/** It is empty until an element is chosen. */
export function traceView() {
  const element = h("div", { "aria-live": "polite" });
  const nextSignal = latestOnly();
  /** @param {Draft} draft @param {number} index */
  const show = (draft, index) => void showWhenReady(element, traceOf(draft, index, nextSignal()));
  return { element, show };
}
