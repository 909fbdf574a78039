// What a verb's reply says of each node: its colour, its cells in the table and its chart points.
import { fittedName } from "./details.js";
import { h } from "./dom.js";
import { rounded } from "./tensor.js";

/** @type {Record<string, string>} */
const ORIGINS = {
  new: "new error",
  "reused-buffer": "reused buffer",
  inherited: "inherited",
  unchecked: "unchecked",
  none: "match",
};
/** In decibels: where the shades of an error that is no fault part, and where two models agree. */
const SQNR = { strong: 20, middling: 40, agreeing: 80 };

/** From the worst. @type {Record<string, string>} */
export const TONES = {
  wrong: "wrong on its own inputs",
  suspect: "not given, and the error may have begun here",
  "off-3": `off, under ${SQNR.strong} dB`,
  "off-2": `off, ${SQNR.strong} to ${SQNR.middling} dB`,
  "off-1": `off, over ${SQNR.middling} dB`,
  changed: "changed by another arithmetic",
  unchecked: "unchecked",
  right: "match",
};

/** @param {Value | null | undefined} value */
const numberOf = (value) => (value === null || value === undefined ? NaN : Number(value));

/** @param {number} sqnr */
const shadeOf = (sqnr) =>
  sqnr >= SQNR.middling ? "off-1" : sqnr >= SQNR.strong ? "off-2" : "off-3";

/** @param {number} sqnr */
export const decibels = (sqnr) =>
  Number.isNaN(sqnr) ? "" : sqnr === Infinity ? "exact" : `${sqnr.toFixed(1)} dB`;

/** @param {Value} error */
const errorText = (error) =>
  typeof error === "number" && error > 0 && error < 1e-3 ? error.toExponential(2) : rounded(error);

/** @param {Child} text */
const numberCell = (text) => h("div", { class: "number" }, text);

/** @param {Value | null} cosine */
const cosineCell = (cosine) => numberCell(cosine === null ? "" : Number(cosine).toFixed(6));

/** @param {Mark} mark @param {string | false} [aside] */
const badge = ({ tone, label }, aside) =>
  h(
    "div",
    {},
    h("span", { class: `badge ${tone}` }, label),
    aside && h("span", { class: "quiet" }, ` (${aside})`),
  );

/** @param {{mismatches: number, elements: number}} counts */
function shareCell({ mismatches, elements }) {
  const bar = h("i");
  bar.style.width = mismatches > 0 ? `max(2px, ${(100 * mismatches) / elements}%)` : "0";
  return h(
    "div",
    { class: "share" },
    h("span", { class: "meter" }, bar),
    `${mismatches.toLocaleString("en")} of ${elements.toLocaleString("en")}`,
  );
}

/** @template T @param {T[]} rows @param {(row: T) => number} nodeOf @returns {Map<number, T[]>} */
function byNode(rows, nodeOf) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(nodeOf(row))) groups.set(nodeOf(row), []);
    groups.get(nodeOf(row)).push(row);
  }
  return groups;
}

/**
 * A node that writes several tensors looks like the worst of them.
 * @template T
 * @param {Map<number, T[]>} groups
 * @param {(row: T) => Mark} markOf
 */
function worstMarks(groups, markOf) {
  /** @param {Mark} mark */
  const rank = ({ tone }) => Object.keys(TONES).indexOf(tone);
  return new Map(
    [...groups].map(([node, rows]) => [
      node,
      rows.map(markOf).reduce((worst, mark) => (rank(mark) < rank(worst) ? mark : worst)),
    ]),
  );
}

/**
 * @template {{node: number}} T
 * @param {T[]} rows
 * @param {(row: T) => Mark} markOf
 * @returns {(name: string, valueOf: (row: T) => Value | null, isSqnr?: boolean) => Series}
 */
const seriesMaker =
  (rows, markOf) =>
  (name, valueOf, isSqnr = false) => ({
    name,
    isSqnr,
    points: rows
      .map((row) => ({ node: row.node, value: numberOf(valueOf(row)), tone: markOf(row).tone }))
      .filter(({ value }) => !Number.isNaN(value)),
  });

/** @returns {Judgement} */
export const noJudgement = () => ({
  marks: new Map(),
  headings: [],
  cellsOf: () => [],
  series: [],
  measured: [],
});

/** @param {ModelVerdict} verdict @returns {Judgement} */
export function dumpJudgement({ outputs, first_mismatch: first }) {
  const rows = byNode(outputs, ({ node }) => node);
  /** @param {NodeComparison} row @returns {Mark} */
  const markOf = ({ tensor, error, sqnr_db }) => ({
    tone:
      { none: "right", unchecked: "unchecked", inherited: shadeOf(numberOf(sqnr_db)) }[error] ??
      "wrong",
    label: tensor === first?.tensor && error === "new" ? "first mismatch" : ORIGINS[error],
    figure: decibels(numberOf(sqnr_db)),
  });
  const marks = worstMarks(rows, markOf),
    series = seriesMaker(outputs, markOf);
  const fused = { tone: "wrong", label: "one kernel with its quantizer", figure: "" };
  const suspect = { tone: "suspect", label: "may be at fault", figure: "" };
  if (first && !marks.has(first.node)) marks.set(first.node, fused);
  for (const node of first?.unchecked_nodes ?? []) if (!marks.has(node)) marks.set(node, suspect);
  return {
    marks,
    first: first?.node,
    measured: outputs.map(({ tensor, datatype, shape }) => ({ name: tensor, datatype, shape })),
    headings: ["Error", "Mismatches", "Largest", "SQNR", "Cosine"],
    cellsOf(node) {
      const own = rows.get(node),
        mark = marks.get(node);
      if (!own) return [mark ? badge(mark) : h("span", { class: "quiet" }, "not given")];
      return [
        own.map((row) => badge(markOf(row), row.read_as)),
        own.map(shareCell),
        own.map(({ given, max_abs_error }) =>
          given ? h("div", {}, "wrong shape or type") : numberCell(errorText(max_abs_error)),
        ),
        own.map(({ sqnr_db }) => numberCell(decibels(numberOf(sqnr_db)))),
        own.map(({ cosine }) => cosineCell(cosine)),
      ];
    },
    series: [
      series("SQNR, dB", (row) => row.sqnr_db, true),
      series("Mismatches, %", (row) => (100 * row.mismatches) / row.elements),
      series("Largest error", (row) => (row.given ? null : row.max_abs_error)),
      series("Cosine", (row) => row.cosine),
    ],
  };
}

/** @param {PairVerdict} verdict @returns {Judgement} */
export function pairJudgement({ pairs, ranking, first_mismatch: first }) {
  const rows = byNode(pairs, ({ node }) => node),
    ofReference = byNode(pairs, ({ reference_node }) => reference_node ?? -1);
  ofReference.delete(-1);
  /** @param {Pair} pair @returns {Mark} */
  function markOf({ name, error, sqnr_db }) {
    const sqnr = numberOf(sqnr_db),
      figure = decibels(sqnr);
    if (error === "new")
      return {
        tone: "wrong",
        label: name === first?.tensor ? "first departure" : "departs",
        figure,
      };
    if (!(sqnr < SQNR.agreeing)) return { tone: "right", label: "match", figure };
    return { tone: shadeOf(sqnr), label: first ? "inherited" : "rounding", figure };
  }
  const marks = worstMarks(rows, markOf),
    series = seriesMaker(pairs, markOf);
  const blamed = { tone: "wrong", label: "to blame", figure: "" },
    writer = pairs.find(({ name }) => name === first?.tensor);
  if (first && writer?.node !== first.node) marks.set(first.node, blamed);
  const twins = pairs.flatMap(({ node, reference_node }) =>
    reference_node === null ? [] : [[node, reference_node]],
  );
  if (first && first.reference_node !== null) twins.push([first.node, first.reference_node]);
  const added = seriesMaker(ranking, ({ sqnr_db }) => ({
    tone: shadeOf(numberOf(sqnr_db)),
    label: "",
    figure: "",
  }));
  return {
    marks,
    first: first?.node,
    reference: { marks: worstMarks(ofReference, markOf), twins },
    measured: [],
    headings: ["Error", "SQNR", "Own SQNR", "Cosine", "In A"],
    cellsOf(node) {
      const own = rows.get(node);
      if (!own)
        return [node === first?.node ? badge(blamed) : h("span", { class: "quiet" }, "no pair")];
      return [
        own.map((pair) => badge(markOf(pair), pair.transposed && "transposed")),
        own.map(({ sqnr_db }) => numberCell(decibels(numberOf(sqnr_db)))),
        own.map(({ own_sqnr_db }) => numberCell(decibels(numberOf(own_sqnr_db)))),
        own.map(({ cosine }) => cosineCell(cosine)),
        own.map(({ reference }) => fittedName(reference)),
      ];
    },
    series: [
      series("SQNR, dB", (pair) => pair.sqnr_db, true),
      series("Own SQNR, dB", (pair) => pair.own_sqnr_db, true),
      added("SQNR of each layer alone, dB", (layer) => layer.sqnr_db, true),
      series("Cosine", (pair) => pair.cosine),
    ],
  };
}

/** @param {ModelDiff} diff @returns {Judgement} */
export function diffJudgement({ arithmetics }) {
  const ran = arithmetics.filter(({ nodes }) => nodes.length > 0),
    columns = ran.map(({ nodes }) => byNode(nodes, ({ node }) => node));
  const all = ran.flatMap(({ nodes }) => nodes);
  /** @param {NodeComparison} row @returns {Mark} */
  const markOf = ({ mismatches }) =>
    mismatches > 0
      ? { tone: "changed", label: TONES.changed, figure: "" }
      : { tone: "right", label: "the same in every arithmetic", figure: "" };
  return {
    ...noJudgement(),
    marks: worstMarks(
      byNode(all, ({ node }) => node),
      markOf,
    ),
    headings: ran.map(({ arithmetic }) => arithmetic),
    cellsOf: (node) =>
      columns.map((column) =>
        column
          .get(node)
          ?.map(({ mismatches }) =>
            h(
              "div",
              { class: `number ${mismatches > 0 ? "warn" : "quiet"}` },
              mismatches.toLocaleString("en"),
            ),
          ),
      ),
    series: ran
      .filter(({ nodes }) => nodes.some(({ mismatches }) => mismatches > 0))
      .map(({ arithmetic, nodes }) =>
        seriesMaker(nodes, markOf)(
          `Changed by ${arithmetic}, %`,
          (row) => (100 * row.mismatches) / row.elements,
        ),
      ),
  };
}
