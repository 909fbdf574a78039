// A tensor's elements, a page at a time.
import { button, fill, h } from "./dom.js";
import { textOf } from "./json.js";
import { coordinatesOf, isPerChannel, realAt, rounded, textAt } from "./tensor.js";

const ROWS = 8,
  MOST_COLUMNS = 12,
  USUAL_COLUMNS = 8;

/** @param {number[]} shape */
function columnsOf(shape) {
  const last = shape.filter((size) => size > 1).at(-1) ?? 1;
  return last <= MOST_COLUMNS ? last : USUAL_COLUMNS;
}

/**
 * How far an arrow key moves in a grid.
 * @param {KeyboardEvent} event
 * @param {number} down
 * @param {number} right
 */
export const arrowStep = (event, down, right = 1) =>
  ({ ArrowLeft: -right, ArrowRight: right, ArrowUp: -down, ArrowDown: down })[event.key];

/** @param {Tensor} tensor @param {(index: number) => void} onChoice */
export function valuesView(tensor, onChoice) {
  const count = tensor.data.length,
    columns = columnsOf(tensor.shape),
    pageSize = ROWS * columns;
  const body = h("tbody"),
    place = h("input", { type: "number", min: 0, max: count - 1, value: 0 });
  const showsReal = tensor.quantization !== undefined && !isPerChannel(tensor);
  let current = 0,
    isChosen = false;

  /** @param {number} index */
  const cell = (index) =>
    h(
      "td",
      {
        role: "gridcell",
        tabindex: index === current ? 0 : -1,
        "aria-selected": String(isChosen && index === current),
        onclick: () => choose(index),
      },
      textAt(tensor, index),
      showsReal && h("small", {}, rounded(realAt(tensor, index))),
    );

  /** @param {number} from @param {number} length @param {number} step */
  const indices = (from, length, step) =>
    Array.from({ length }, (_, i) => from + i * step).filter((index) => index < count);

  /** @param {number} index */
  function turnTo(index) {
    current = Math.max(0, Math.min(count - 1, index));
    fill(
      body,
      indices(current - (current % pageSize), ROWS, columns).map((start) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, textOf(coordinatesOf(tensor.shape, start))),
          indices(start, columns, 1).map(cell),
        ),
      ),
    );
    if (document.activeElement !== place) place.value = String(current);
  }

  /** @param {number} index */
  function choose(index) {
    isChosen = true;
    turnTo(index);
    /** @type {HTMLElement} */ (body.querySelector('[tabindex="0"]')).focus();
    onChoice(current);
  }

  body.addEventListener("keydown", (event) => {
    const step = event.key === "Enter" ? 0 : arrowStep(event, columns);
    if (step === undefined) return;
    event.preventDefault();
    choose(current + step);
  });
  place.addEventListener("input", () => turnTo(Math.trunc(Number(place.value))));
  turnTo(0);
  return [
    h(
      "div",
      { class: "scroll" },
      h("table", { class: "values", role: "grid", "aria-label": tensor.name }, body),
    ),
    count > pageSize &&
      h(
        "div",
        { class: "row pager" },
        button("Previous", () => turnTo(current - pageSize)),
        button("Next", () => turnTo(current + pageSize)),
        h("label", {}, "Element ", place, ` of ${count.toLocaleString("en")}`),
      ),
  ];
}
