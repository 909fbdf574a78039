// The readings of the Compare view: the verdict and its cause, then where the mismatches lie.
import { BINARY_REPLY, call, readValues } from "./api.js";
import { button, described, filePicker, fill, h, panel, quiet } from "./dom.js";
import { hasValues, requestOf, valuesOf } from "./draft.js";
import { heatmapView } from "./heatmap.js";
import { textOf } from "./json.js";
import { mismatchesOf } from "./mismatches.js";
import { coordinatesOf, describe, textAt } from "./tensor.js";
import { traceView } from "./trace.js";
import { errorsPanel, verdictPanel } from "./verdict.js";

/**
 * @param {Bench} bench
 * @param {Comparison} comparison
 * @param {Tensor} expected
 * @param {Tensor} actual
 */
async function outputPanels({ draft, result, signal }, comparison, expected, actual) {
  const { tolerance } = comparison;
  /** @type {{outputs: Tensor[]} | false | undefined} */
  const each =
    tolerance.by_terms && (await call("tolerances", requestOf(draft, BINARY_REPLY), signal));
  const atols = each ? each.outputs.find(({ name }) => name === expected.name)?.data : undefined;
  const ulps = await mismatchesOf(expected, actual, tolerance, atols, signal);
  const readout = h("p", { class: "readout", role: "status" }),
    trace = traceView();
  const map = heatmapView(ulps, expected.shape, (index) => {
    fill(
      readout,
      `${textOf(coordinatesOf(expected.shape, index))}   reference `,
      h("b", {}, textAt(expected, index)),
      "   yours ",
      h("b", { class: ulps[index] !== 0 && "warn" }, textAt(actual, index)),
    );
    if (expected === result.outputs[0]) trace.show(draft, index);
  });
  return [
    panel(
      "Heat map",
      h("p", {}, described(expected.name, describe(expected))),
      comparison.clusters.map(({ detail }) => h("p", { class: "caption" }, detail)),
      map,
      readout,
    ),
    errorsPanel(comparison),
    trace.element,
  ];
}

/** @param {Bench} bench @param {(files: File[]) => void} onFiles */
function invitation({ draft, result, onChange }, onFiles) {
  const copyReference = () => {
    for (const tensor of result.outputs) {
      const slot = draft.outputs.find(({ name }) => name === tensor.name);
      if (slot) Object.assign(slot, valuesOf(tensor));
    }
    onChange();
  };
  return h(
    "div",
    { class: "invitation" },
    h("h2", {}, "Drop your output here"),
    quiet(
      `It should be ${describe(result.outputs[0])}, as .npy, .npz, .safetensors, raw bytes, a text dump or a C array.`,
    ),
    h(
      "div",
      { class: "row" },
      filePicker("Choose a file…", onFiles),
      button("Start from the reference", copyReference),
    ),
  );
}

/**
 * The outputs that the user gave, which must have the reference's shapes and datatypes.
 * @param {Draft} draft
 * @param {Case} result
 * @param {AbortSignal} [signal]
 */
export async function yourOutputs(draft, result, signal) {
  return Promise.all(
    draft.outputs
      .filter((slot) => slot.isUsed && hasValues(slot))
      .flatMap((slot) =>
        result.outputs
          .filter(({ name }) => name === slot.name)
          .map((like) => readValues(slot.file ?? slot.text, like, signal)),
      ),
  );
}

/** @param {Bench} bench @param {(files: File[]) => void} onFiles @returns {Promise<Child>} */
export async function compareReadings(bench, onFiles) {
  const { draft, result, signal } = bench;
  if (!draft.outputs.some((slot) => slot.isUsed && hasValues(slot)))
    return invitation(bench, onFiles);
  /** @type {Diagnosis & {outputs: Comparison[]}} */
  const report = await call("compare", requestOf(draft, {}, true), signal);
  const verdict = verdictPanel(
    report,
    ({ arithmetic, attributes }) =>
      Boolean(arithmetic ?? attributes) &&
      (() => {
        if (arithmetic) draft.arithmetic = textOf(arithmetic);
        for (const [name, value] of Object.entries(attributes ?? {}))
          draft.attributes[name] = textOf(value);
        bench.onChange();
      }),
  );
  // Elements of another shape or datatype have no counterparts.
  if (report.outputs.some(({ given }) => given)) return verdict;
  const yours = await yourOutputs(draft, result, signal);
  return [
    verdict,
    await Promise.all(
      report.outputs.map((comparison) => {
        /** @param {Tensor} tensor */
        const isIt = ({ name }) => name === comparison.name;
        const expected = result.outputs.find(isIt),
          actual = yours.find(isIt);
        return (
          expected &&
          actual &&
          comparison.elements > 0 &&
          outputPanels(bench, comparison, expected, actual)
        );
      }),
    ),
  ];
}
