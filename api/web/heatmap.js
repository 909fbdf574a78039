// Mismatches by slice. A cell that stands for several elements shows the worst, so none is lost.
import { button, counted, field, fill, h, refill, select, svg } from "./dom.js";
import { key } from "./plot.js";
import { coordinatesOf, stridesOf } from "./tensor.js";
import { arrowStep } from "./values.js";

const MOST_COLUMNS = 128,
  MOST_ROWS = 64,
  LARGEST_CELL = 26,
  TALLEST = 330,
  MOST_BARS = 96;
/** These read on both backgrounds, and match the legend's in the style sheet. */
const ABOVE = "#e0592a",
  BELOW = "#3b82d6",
  NOT_A_NUMBER = "#a855c7",
  MATCHING = "#8882";

/**
 * The largest two axes, or the height and width of a square NHWC image.
 * @param {number[]} shape
 */
function usualAxes(shape) {
  if (shape.length === 4 && shape[1] === shape[2] && shape[1] > 1 && shape[0] === 1) return [1, 2];
  return [...shape.keys()]
    .sort((a, b) => shape[b] - shape[a] || b - a)
    .slice(0, 2)
    .sort();
}

/** @typedef {{rows: number, columns: number, down: number, right: number, start: number}} Plane */

/**
 * The slice through an element. A vector is folded into rows.
 * @param {number[]} shape
 * @param {number[]} axes
 * @param {number} index
 * @returns {Plane}
 */
function planeOf(shape, [rowAxis, columnAxis], index) {
  if (shape.length < 2) {
    const count = shape[0] ?? 1,
      columns = Math.min(count, 2 ** Math.max(4, Math.ceil(Math.log2(count * 2) / 2)));
    return { rows: Math.ceil(count / columns), columns, down: columns, right: 1, start: 0 };
  }
  const strides = stridesOf(shape),
    at = coordinatesOf(shape, index);
  const down = strides[rowAxis],
    right = strides[columnAxis];
  const start = index - at[rowAxis] * down - at[columnAxis] * right;
  return { rows: shape[rowAxis], columns: shape[columnAxis], down, right, start };
}

/** @param {Float32Array} ulps @param {Plane} plane */
function cellsOf(ulps, { rows, columns, down, right, start }) {
  const tall = Math.ceil(rows / MOST_ROWS),
    wide = Math.ceil(columns / MOST_COLUMNS);
  const height = Math.ceil(rows / tall),
    width = Math.ceil(columns / wide);
  const worst = new Int32Array(height * width).fill(-1);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const index = start + row * down + column * right;
      const cell = Math.floor(row / tall) * width + Math.floor(column / wide);
      if (
        index < ulps.length &&
        (worst[cell] < 0 || Math.abs(ulps[index]) > Math.abs(ulps[worst[cell]]))
      )
        worst[cell] = index;
    }
  }
  return { worst, height, width, tall, wide };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Float32Array} ulps
 * @param {ReturnType<cellsOf>} cells
 * @param {number} largest
 */
function paint(canvas, ulps, { worst, width, height }, largest) {
  const size = Math.min(LARGEST_CELL, Math.floor(TALLEST / height)),
    pixels = 2 * size;
  Object.assign(canvas, { width: width * pixels, height: height * pixels });
  canvas.style.width = `${width * size}px`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [cell, index] of worst.entries()) {
    if (index < 0) continue;
    const error = ulps[index],
      isGraded = error !== 0 && error !== Infinity;
    pen.fillStyle =
      error === 0 ? MATCHING : error === Infinity ? NOT_A_NUMBER : error > 0 ? ABOVE : BELOW;
    pen.globalAlpha = isGraded
      ? 0.5 + (0.5 * Math.log1p(Math.abs(error))) / Math.log1p(largest)
      : 1;
    pen.fillRect(
      (cell % width) * pixels,
      Math.floor(cell / width) * pixels,
      pixels - 2,
      pixels - 2,
    );
  }
}

/** @param {Float32Array} ulps @param {number[]} shape @param {number} axis */
function countsAlong(ulps, shape, axis) {
  const stride = stridesOf(shape)[axis],
    size = shape[axis],
    bars = Math.min(size, MOST_BARS);
  const counts = new Array(bars).fill(0);
  for (let index = 0; index < ulps.length; index++)
    if (ulps[index] !== 0)
      counts[Math.floor(((Math.floor(index / stride) % size) * bars) / size)]++;
  return counts;
}

/**
 * A slider along one axis, under a bar of the mismatches at each place.
 * @param {Float32Array} ulps
 * @param {number[]} shape
 * @param {number} axis
 * @param {(place: number) => void} onSlide
 */
function slicer(ulps, shape, axis, onSlide) {
  const counts = countsAlong(ulps, shape, axis),
    most = Math.max(1, ...counts);
  const slider = h("input", {
    type: "range",
    min: 0,
    max: shape[axis] - 1,
    "aria-label": `Slice on axis ${axis}`,
  });
  const caption = h("span", { class: "quiet" });
  slider.oninput = () => onSlide(slider.valueAsNumber);
  const bars = svg(
    "svg",
    { viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    counts.map((count, x) => {
      const height = count > 0 ? 0.15 + (0.85 * count) / most : 0.05;
      return svg("rect", {
        class: count > 0 && "off",
        x: x + 0.08,
        y: 1 - height,
        width: 0.84,
        height,
      });
    }),
  );
  /** @param {number[]} at */
  const show = (at) => {
    slider.value = String(at[axis]);
    caption.textContent = `Axis ${axis}: slice ${at[axis]} of ${shape[axis]}`;
  };
  return { element: h("div", { class: "slicer" }, caption, bars, slider), show };
}

/** @param {Float32Array} ulps @param {number} from @param {number} step Wraps around. */
function nextMismatch(ulps, from, step) {
  for (let passed = 1; passed <= ulps.length; passed++) {
    const index = (from + step * passed + ulps.length) % ulps.length;
    if (ulps[index] !== 0) return index;
  }
  return from;
}

/**
 * @param {Float32Array} ulps As from mismatchesOf.
 * @param {number[]} shape
 * @param {(index: number) => void} onChoice Is called at once, with the first mismatch.
 */
export function heatmapView(ulps, shape, onChoice) {
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Heat map: arrow keys move",
  });
  const marker = h("i", { class: "marker" }),
    controls = h("div", { class: "slicers" }),
    note = h("p", { class: "quiet" });
  let largest = 1,
    marked = 0,
    hasNaN = false;
  for (const error of ulps) {
    if (error !== 0) marked++;
    if (error === Infinity) hasNaN = true;
    else largest = Math.max(largest, Math.abs(error));
  }
  let axes = usualAxes(shape),
    current = marked > 0 ? nextMismatch(ulps, -1, 1) : 0;
  let plane = planeOf(shape, axes, current),
    cells = cellsOf(ulps, plane);
  /** @type {ReturnType<slicer>[]} */
  let slicers = [];

  /** @param {number} index */
  function choose(index) {
    const through = planeOf(shape, axes, index);
    if (JSON.stringify(through) !== JSON.stringify(plane)) cells = cellsOf(ulps, (plane = through));
    current = index;
    paint(canvas, ulps, cells, largest);
    const { rows, columns, down, right } = plane,
      { width, height, wide, tall } = cells;
    const row = Math.floor(index / down) % rows,
      column = Math.floor(index / right) % columns;
    Object.assign(marker.style, {
      left: `${(100 * Math.floor(column / wide)) / width}%`,
      width: `${100 / width}%`,
      top: `${(100 * Math.floor(row / tall)) / height}%`,
      height: `${100 / height}%`,
    });
    fill(
      note,
      `${counted(rows, "row")} of ${columns.toLocaleString("en")}`,
      wide * tall > 1 && `; a cell shows the worst of ${tall} × ${wide}`,
      `. ${counted(marked, "mismatch", "mismatches")} in all slices.`,
    );
    slicers.forEach(({ show }) => show(coordinatesOf(shape, index)));
    onChoice(index);
  }

  function showControls() {
    const strides = stridesOf(shape),
      long = [...shape.keys()].filter((axis) => shape[axis] > 1);
    slicers = long
      .filter((axis) => !axes.includes(axis))
      .map((axis) =>
        slicer(ulps, shape, axis, (place) =>
          choose(current + (place - coordinatesOf(shape, current)[axis]) * strides[axis]),
        ),
      );
    const pickers = ["rows", "columns"].map((word, side) =>
      field(
        word,
        select(
          long.map((axis) => [String(axis), `axis ${axis} (${shape[axis]})`]),
          String(axes[side]),
          (value) => {
            axes = axes.includes(Number(value))
              ? [axes[1], axes[0]]
              : axes.map((a, i) => (i === side ? Number(value) : a));
            showControls();
          },
        ),
      ),
    );
    refill(
      controls,
      long.length > 2 && h("div", { class: "fields narrow" }, pickers),
      slicers.map(({ element }) => element),
      marked > 0 &&
        h(
          "div",
          { class: "row" },
          button("Previous mismatch", () => choose(nextMismatch(ulps, current, -1))),
          button("Next mismatch", () => choose(nextMismatch(ulps, current, 1))),
        ),
    );
    choose(current);
  }

  canvas.onclick = ({ offsetX, offsetY }) => {
    const row = Math.floor((offsetY / canvas.clientHeight) * cells.height);
    const index =
      cells.worst[row * cells.width + Math.floor((offsetX / canvas.clientWidth) * cells.width)];
    if (index >= 0) choose(index);
  };
  canvas.onkeydown = (event) => {
    const step = arrowStep(event, plane.down, plane.right);
    if (!step) return;
    event.preventDefault();
    const index = current + step;
    if (index >= 0 && index < ulps.length) choose(index);
  };
  showControls();
  return [
    h("div", { class: "heatmap" }, h("div", { class: "map" }, canvas, marker), controls),
    h(
      "div",
      { class: "legend" },
      key("above", "yours is higher"),
      key("below", "yours is lower"),
      hasNaN && key("nan", "NaN on one side"),
      note,
    ),
  ];
}
