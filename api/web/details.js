// All that is known of one vertex: its error, attributes, tensors and neighbours.
import { breakable, button, code, counted, h } from "./dom.js";
import { textOf } from "./json.js";
import { abridged, isNode, titleOf, typeText } from "./outline.js";
import { rounded, textAt } from "./tensor.js";

const MOST_LISTED = 24;
/** In letters. */
const LONGEST_SHOWN = 90,
  LONGEST_FITTED = 500,
  KEPT_TAIL = 16;

/** @param {string} text It opens to its whole length. */
export const longText = (text) =>
  text.length <= LONGEST_SHOWN
    ? code(breakable(text))
    : h(
        "details",
        { class: "long" },
        h("summary", {}, code(abridged(text, LONGEST_SHOWN))),
        code(text),
      );

/** @param {string} name On one line, whose middle goes if there is no room. */
export function fittedName(name) {
  const letters = [...abridged(name, LONGEST_FITTED)];
  return h(
    "div",
    { class: "fitted", title: letters.join("") },
    h("span", {}, letters.slice(0, -KEPT_TAIL).join("")),
    h("span", {}, letters.slice(-KEPT_TAIL).join("")),
  );
}

/** @param {any} value Of an attribute. A tensor comes with its elements only if they are few. */
const attributeText = (value) =>
  value?.datatype
    ? [typeText(value), textOf(value.data)].filter(Boolean).join(": ")
    : textOf(value);

/** @param {number} scale It reads back the same, as the FP32 that a model's file mostly holds. */
const scaleText = (scale) =>
  Math.fround(scale) === scale
    ? textAt({ name: "", datatype: "FP32", shape: [], data: Float32Array.of(scale) }, 0)
    : String(scale);

/** @param {number | number[]} values One, or one for each channel. */
function rangeText(values) {
  const all = [values].flat().map(Number);
  const low = all.reduce((a, b) => Math.min(a, b)),
    high = all.reduce((a, b) => Math.max(a, b));
  return low === high ? scaleText(low) : `${rounded(low)} to ${rounded(high)}`;
}

/** @param {Quantization} quantization */
function quantizationNote({ scale, zero_point, axis }) {
  const summary = `${rangeText(scale)}, zero point ${rangeText(zero_point)}`;
  if (!Array.isArray(scale) || scale.length === 1) return h("p", {}, `scale ${summary}`);
  return h(
    "details",
    {},
    h("summary", {}, `${counted(scale.length, "scale")} on axis ${axis}: ${summary}`),
    h("p", { class: "channels" }, code(scale.map(scaleText).join(", "))),
  );
}

/** @template T @param {T[]} items @param {(item: T, position: number) => Child} show */
const firstOf = (items, show) => [
  items.slice(0, MOST_LISTED).map(show),
  items.length > MOST_LISTED && h("p", {}, `and ${items.length - MOST_LISTED} more`),
];

/**
 * @param {Vertex} vertex
 * @param {Outline} outline
 * @param {[string, Child][]} figures
 * @param {Child} actions
 * @param {(vertex: Vertex) => void} onChoice
 * @returns {Child}
 */
export function detailsOf(vertex, outline, figures, actions, onChoice) {
  const { op, name, attributes = {}, inputs, outputs, reads, feeds, problem } = vertex;
  /** @param {string} text @param {Vertex} other */
  const link = (text, other) => button(text, () => onChoice(other), { class: "link" });
  /** @param {ModelTensor | undefined} tensor @param {Child} links */
  const tensorItem = (tensor, links) => {
    if (!tensor) return h("div", { class: "tensor quiet" }, "left out");
    return h(
      "div",
      { class: "tensor" },
      longText(tensor.name),
      h(
        "div",
        { class: "quiet" },
        h("p", {}, [typeText(tensor), tensor.constant && "constant"].filter(Boolean).join(", ")),
        tensor.quantization && quantizationNote(tensor.quantization),
      ),
      tensor.values && h("p", {}, code(`= ${tensor.values.map(textOf).join(", ")}`)),
      links,
    );
  };
  /** @param {string} title @param {unknown[]} items @param {Child} body */
  const part = (title, items, body) => items.length > 0 && [h("h4", {}, title), body];
  /** @param {[string, Child][]} pairs */
  const facts = (pairs) =>
    h(
      "dl",
      {},
      pairs.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
    );
  const settings = Object.entries(attributes),
    called = outline.graphs.filter(({ index }) => vertex.subgraphs?.includes(index));
  return [
    h("h3", {}, op, isNode(vertex) && h("span", { class: "quiet" }, ` node ${vertex.node}`)),
    name && longText(name),
    problem && h("p", { class: "warn" }, problem),
    figures.length > 0 && facts(figures),
    actions,
    part(
      "Attributes",
      settings,
      facts(settings.map(([key, is]) => [key, longText(attributeText(is))])),
    ),
    part(
      "Calls",
      called,
      called.map(({ title, vertices }) => vertices[0] && link(title, vertices[0])),
    ),
    part(
      "Reads",
      inputs,
      firstOf(inputs, (input, position) => {
        const source = reads[position];
        return tensorItem(input, source && link(`from ${titleOf(source)}`, source));
      }),
    ),
    part(
      "Writes",
      outputs,
      firstOf(outputs, (output) =>
        tensorItem(
          output,
          firstOf(
            feeds.filter((reader) => reader.inputs.includes(output)),
            (reader) => link(`to ${titleOf(reader)}`, reader),
          ),
        ),
      ),
    ),
  ];
}
