// An elementwise operator over the range of its first input.
import { BINARY_REPLY, call } from "./api.js";
import { code, counted, fill, h, panel, showWhenReady, svg } from "./dom.js";
import { requestOf, withVector } from "./draft.js";
import { implementationsText } from "./implementations.js";
import { MARGIN, frame, key, label, responsive, scale, spanOf } from "./plot.js";
import { bitsOf, isFloat, isPerChannel, numberAt, realAt, rounded, textAt } from "./tensor.js";
import { traceView } from "./trace.js";
import { arrowStep } from "./values.js";

/**
 * @typedef {object} Sweep
 * @property {Draft} draft The case with the swept input.
 * @property {Tensor} input
 * @property {Tensor} output
 * @property {number[]} xs
 * @property {number[]} ys
 * @property {number[] | null} real The function that the codes stand for.
 * @property {{name: string, output: Tensor, differing: number[]}[]} rivals
 */

const SAMPLES = 481,
  USUAL_REACH = 6,
  MOST_DRAWN = 2048;
const CURVE_HEIGHT = 210,
  ERROR_HEIGHT = 56,
  RUG_HEIGHT = 14;

/** @param {Bench} bench */
export function hasCurve({
  draft,
  result: {
    inputs: [first, ...others],
    outputs,
  },
}) {
  if (!draft.operator.elementwise || !first || first.datatype === "BOOL") return false;
  return (
    others.every((tensor) => !tensor || tensor.data.length === 1) &&
    !isPerChannel(first) &&
    !isPerChannel(outputs[0])
  );
}

/** @param {Tensor} tensor */
const realsOf = (tensor) => Array.from({ length: tensor.data.length }, (_, i) => realAt(tensor, i));

/** @param {Tensor} input @returns {[number, number]} */
function codeRange({ datatype }) {
  const codes = 2 ** Math.min(bitsOf(datatype), 16);
  return datatype.startsWith("U") ? [0, codes - 1] : [-codes / 2, codes / 2 - 1];
}

/** @param {Tensor} input @param {[number, number]} range */
function samplesOf(input, [from, to]) {
  if (isFloat(input.datatype))
    return Array.from({ length: SAMPLES }, (_, i) => from + ((to - from) * i) / (SAMPLES - 1));
  const [lowest, highest] = codeRange(input),
    first = Math.max(lowest, Math.ceil(from));
  return Array.from({ length: Math.min(highest, Math.floor(to)) - first + 1 }, (_, i) => first + i);
}

/**
 * The same operator in FP32, on what the codes stand for.
 * @param {Bench} bench
 * @param {number[]} xs
 */
async function realFunction({ draft, result, signal }, xs) {
  const { name, inputs, outputs } = draft.operator;
  if (!result.outputs[0].quantization) return null;
  if (/quantize/i.test(name)) return xs;
  if (![...inputs, ...outputs].every((port) => port.datatypes.includes("FP32"))) return null;
  const plain = { datatype: "", scale: "", zero_point: "", axis: "" };
  const floats = {
    ...draft,
    arithmetic: "reference",
    outputs: [],
    inputs: draft.inputs.map((slot, position) => {
      const given = result.inputs[position];
      return given
        ? withVector({ ...slot, ...plain }, "FP32", position === 0 ? xs : realsOf(given))
        : slot;
    }),
  };
  return realsOf((await call("run", requestOf(floats, BINARY_REPLY), signal)).outputs[0]);
}

/** @param {Draft} draft @param {Tensor} output @param {AbortSignal} signal */
async function rivalsOf(draft, output, signal) {
  if (!output.quantization) return [];
  /** @type {Diff} */
  const { groups } = await call(
    "diff",
    requestOf(draft, { ...BINARY_REPLY, tolerance: undefined }),
    signal,
  );
  const indices = Array.from(output.data, (_, index) => index);
  return groups
    .slice(1)
    .filter(({ differences }) => !differences[0].given)
    .map(({ members, outputs: [other] }) => ({
      name: implementationsText(members, draft.operator.name),
      output: other,
      differing: indices.filter((index) => other.data[index] !== output.data[index]),
    }));
}

/** @param {Bench} bench @param {[number, number]} range @returns {Promise<Sweep>} */
async function sweep(bench, range) {
  const [first, ...others] = bench.draft.inputs,
    given = /** @type {Tensor} */ (bench.result.inputs[0]);
  const samples = range[0] < range[1] ? samplesOf(given, range) : [];
  if (samples.length < 2)
    throw new Error("Give a range from a lower value of the input to a higher one.");
  const draft = { ...bench.draft, inputs: [withVector(first, given.datatype, samples), ...others] };
  const {
    inputs: [input],
    outputs: [output],
  } = await call("extract", requestOf(draft, BINARY_REPLY), bench.signal);
  const xs = realsOf(input);
  const [real, rivals] = await Promise.all([
    realFunction(bench, xs),
    rivalsOf(draft, output, bench.signal),
  ]);
  return { draft, input, output, xs, ys: realsOf(output), real, rivals };
}

/** @param {number[]} values */
const thinned = (values) =>
  values.filter((_, i) => i % Math.ceil(values.length / MOST_DRAWN) === 0);

/**
 * How far the codes are from the real function, in steps of the output.
 * @param {Sweep} sweep
 * @param {number[]} real
 * @param {number} width
 * @param {number} top
 */
function errorStrip({ xs, ys, output }, real, width, top) {
  const step = Number(output.quantization?.scale),
    [lowest, highest] = codeRange(output);
  // Saturation would dwarf the rounding.
  const errors = ys.map((y, i) =>
    [lowest, highest].includes(numberAt(output, i)) ? NaN : (y - real[i]) / step,
  );
  const reach = Math.max(1, ...spanOf([0, 0.5, ...errors]).map(Math.abs));
  const { grid, line } = frame(
    { width, top, height: ERROR_HEIGHT },
    spanOf(xs),
    [-reach, reach],
    false,
  );
  return [
    label(
      MARGIN.left,
      top - 6,
      "start",
      "Distance from the real function, in output steps, where not saturated",
    ),
    grid,
    line("residual", thinned(xs), thinned(errors)),
  ];
}

/** @param {Sweep} sweep @param {number} width @param {Element} cursor */
function drawSweep(sweep, width, cursor) {
  const { xs, ys, real, rivals, output } = sweep;
  const { x, grid, line } = frame(
    { width, top: MARGIN.top, height: CURVE_HEIGHT },
    spanOf(xs),
    spanOf(ys, 0.06),
    true,
  );
  const rugTop = MARGIN.top + CURVE_HEIGHT + 22,
    errorTop = rugTop + rivals.length * RUG_HEIGHT + 22;
  const height = real ? errorTop + ERROR_HEIGHT + 6 : errorTop - 22;
  /** @param {number[]} indices @param {(index: number) => string} mark */
  const marks = (indices, mark) => [...new Set(indices.map(mark))].join("");
  const rugs = rivals.map(({ differing }, row) => [
    label(MARGIN.left - 6, rugTop + row * RUG_HEIGHT + 9, "end", String.fromCharCode(65 + row)),
    svg("path", {
      class: `rug rival-${row % 4}`,
      d: marks(differing, (i) => `M${Math.round(x(xs[i]))} ${rugTop + row * RUG_HEIGHT}v10`),
    }),
  ]);
  cursor.setAttribute("y2", String(height));
  const [low, high] = spanOf(ys, 0.06),
    inView = real?.map((value) => (value >= low && value <= high ? value : NaN));
  return svg(
    "svg",
    { width, height, "aria-hidden": "true" },
    grid,
    line("curve", thinned(xs), thinned(ys), !isFloat(output.datatype)),
    inView && line("real", thinned(xs), thinned(inView)),
    rugs,
    real && errorStrip(sweep, real, width, errorTop),
    cursor,
  );
}

/** @param {Sweep} sweep @param {number} index */
function readoutAt({ input, output, real, rivals }, index) {
  /** @param {Tensor} tensor */
  const text = (tensor) =>
    textAt(tensor, index) + (tensor.quantization ? ` (${rounded(realAt(tensor, index))})` : "");
  const others = rivals.map(
    (rival, row) =>
      rival.output.data[index] !== output.data[index] &&
      `${String.fromCharCode(65 + row)} gives ${textAt(rival.output, index)}`,
  );
  return [`${text(input)} → ${text(output)}`, real && `real ${rounded(real[index])}`, ...others]
    .filter(Boolean)
    .join("   ");
}

/** @param {Sweep} sweep */
function sweepView(sweep) {
  const { xs, real, rivals, draft } = sweep,
    trace = traceView();
  const cursor = svg("line", { class: "cursor", x1: -9, x2: -9 });
  const readout = h(
    "p",
    { class: "readout" },
    "Point at the curve for its values; click for the trace.",
  );
  const plot = responsive((width) => drawSweep(sweep, width, cursor));
  /** @returns {[number, number]} */
  const pixels = () => [MARGIN.left, plot.clientWidth - MARGIN.right];
  let current = xs.length >> 1;
  /** @param {number} index */
  function pointAt(index) {
    current = Math.max(0, Math.min(xs.length - 1, Math.round(index)));
    for (const end of ["x1", "x2"])
      cursor.setAttribute(end, String(scale(spanOf(xs), pixels())(xs[current])));
    readout.textContent = readoutAt(sweep, current);
  }
  Object.assign(plot, {
    tabIndex: 0,
    role: "application",
    ariaLabel: "Curve: arrow keys move, Enter traces",
  });
  plot.onpointermove = plot.onpointerdown = (event) =>
    pointAt(scale(pixels(), [0, xs.length - 1])(event.clientX - plot.getBoundingClientRect().left));
  plot.onclick = () => trace.show(draft, current);
  plot.onkeydown = (event) => {
    const step = arrowStep(event, -16);
    if (event.key === "Enter") trace.show(draft, current);
    if (!step) return;
    event.preventDefault();
    pointAt(current + step);
  };
  const legend = real !== null || rivals.length > 0;
  return [
    plot,
    readout,
    legend &&
      h(
        "div",
        { class: "legend" },
        key("curve", draft.arithmetic),
        real && key("real", "real function"),
        rivals.map(({ name, differing }, row) =>
          key(
            `rug rival-${row % 4}`,
            `${String.fromCharCode(65 + row)}: ${name}, different at ${counted(differing.length, "input")}`,
          ),
        ),
      ),
    trace.element,
  ];
}

/** The range that was typed outlives an edit of the case. */
let typed = { subject: "", range: /** @type {[number, number]} */ ([0, 0]) };

/** @param {Bench} bench */
export async function curvePanel(bench) {
  const input = /** @type {Tensor} */ (bench.result.inputs[0]);
  const subject = `${bench.result.op} ${input.datatype}`,
    isCodes = !isFloat(input.datatype);
  const isEveryCode = isCodes && (input.quantization || bitsOf(input.datatype) === 8);
  const reach = isCodes ? 16 : USUAL_REACH;
  if (typed.subject !== subject)
    typed = { subject, range: isEveryCode ? codeRange(input) : [-reach, reach] };
  const body = h("div"),
    draw = () => sweep(bench, typed.range).then(sweepView);
  const ends = ["from", "to"].map((word, end) => {
    const box = h("input", { type: "number", step: "any", value: typed.range[end] });
    box.onchange = () => {
      typed.range[end] = box.valueAsNumber;
      showWhenReady(body, draw());
    };
    return h("label", {}, `${word} `, box);
  });
  // A range on which the operator is refused must still leave the boxes to change it.
  const first = draw();
  await first.then(
    (view) => fill(body, view),
    () => showWhenReady(body, first),
  );
  return panel(
    "Curve",
    h("div", { class: "row range" }, code(input.name), input.quantization && "codes", ends),
    body,
  );
}
