// Axes and lines in SVG, which the style sheet colours.
import { h, svg } from "./dom.js";
import { rounded } from "./tensor.js";

/** @typedef {[low: number, high: number]} Span */
export const MARGIN = { left: 52, right: 12, top: 8 };

/** @param {Span} from @param {Span} to @returns {(value: number) => number} */
export const scale =
  ([low, high], [start, end]) =>
  (value) =>
    start + ((value - low) / (high - low)) * (end - start);

/**
 * The span of the finite values, never empty.
 * @param {number[]} values
 * @param {number} padding
 * @returns {Span}
 */
export function spanOf(values, padding = 0) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [-1, 1];
  const low = finite.reduce((a, b) => Math.min(a, b)),
    high = finite.reduce((a, b) => Math.max(a, b));
  const room = low === high ? Math.abs(low) || 1 : (high / 2 - low / 2) * 2 * padding;
  return [low - room, high + room];
}

/** @param {Span} span @param {number} most */
function ticksOf([low, high], most) {
  const least = (high - low) / most,
    power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: most + 1 }, (_, i) => (Math.ceil(low / step) + i) * step).filter(
    (tick) => tick <= high,
  );
}

/** @param {number} value */
const tickText = (value) => (Math.abs(value) >= 1e5 ? value.toExponential(1) : rounded(value, 5));

/** @param {number} x @param {number} y @param {string} anchor @param {string} text */
export const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

/**
 * A grid with labelled ticks, and the scales that place data on it.
 * @param {{width: number, top: number, height: number, hasWholeX?: boolean}} box
 * @param {Span} xSpan
 * @param {Span} ySpan
 * @param {boolean} labelsX
 */
export function frame({ width, top, height, hasWholeX }, xSpan, ySpan, labelsX) {
  const right = width - MARGIN.right,
    bottom = top + height;
  const x = scale(xSpan, [MARGIN.left, right]),
    y = scale(ySpan, [bottom, top]);
  /** @param {number} tick @param {string} d */
  const rule = (tick, d) => svg("path", { class: tick === 0 ? "axis" : "rule", d });
  const xTicks = ticksOf(xSpan, Math.ceil(width / 70));
  const grid = [
    (hasWholeX ? xTicks.filter(Number.isInteger) : xTicks).map((tick) => [
      rule(tick, `M${x(tick)} ${top}V${bottom}`),
      labelsX && label(x(tick), bottom + 14, "middle", tickText(tick)),
    ]),
    ticksOf(ySpan, Math.max(4, Math.ceil(height / 34))).map((tick) => [
      rule(tick, `M${MARGIN.left} ${y(tick)}H${right}`),
      label(MARGIN.left - 6, y(tick) + 3.5, "end", tickText(tick)),
    ]),
  ];
  /**
   * It breaks where a value is not finite.
   * @param {string} style
   * @param {number[]} xs
   * @param {number[]} ys
   * @param {boolean} asSteps
   */
  function line(style, xs, ys, asSteps = false) {
    const moves = xs.map((_, i) => {
      const px = x(xs[i]),
        py = y(ys[i]),
        isJoined = Number.isFinite(y(ys[i - 1]));
      if (!Number.isFinite(px + py)) return "";
      if (!isJoined) return `M${px} ${py}`;
      return asSteps ? `H${(x(xs[i - 1]) + px) / 2}V${py}H${px}` : `L${px} ${py}`;
    });
    return svg("path", { class: style, d: moves.join("") });
  }
  return { x, y, grid, line };
}

/**
 * Draws again at each new width, so that text keeps its size.
 * @param {(width: number) => Element} draw
 */
export function responsive(draw) {
  const holder = h("div", { class: "plot" });
  let width = 0;
  new ResizeObserver(() => {
    if (holder.clientWidth === width || holder.clientWidth === 0) return;
    width = holder.clientWidth;
    // Drawing changes the height, which an observer may not do while it is being notified.
    requestAnimationFrame(() => holder.replaceChildren(draw(width)));
  }).observe(holder);
  holder.append(draw(600));
  return holder;
}

/** @param {string} style @param {string} text */
export const key = (style, text) => h("span", { class: "key" }, h("i", { class: style }), text);

/**
 * Counts go by their logarithm, or a lone mismatch would not show beside a million matches.
 * @param {Comparison["histogram"]} bars
 */
export function histogram(bars) {
  const most = Math.max(...bars.map(({ count }) => count));
  /** @param {number} ulps */
  const signed = (ulps) => (ulps > 0 ? "+" : "") + tickText(Number(ulps));
  return h(
    "div",
    { class: "histogram", role: "list" },
    bars.map(({ from, to, count }) => {
      const bar = h("i", { class: from > 0 ? "above" : from < 0 ? "below" : "equal" });
      bar.style.width = `${(100 * Math.log1p(count)) / Math.log1p(most)}%`;
      return h(
        "div",
        { role: "listitem" },
        h("span", {}, from === to ? signed(from) : `${signed(from)} to ${signed(to)}`),
        h("span", {}, bar),
        h("span", {}, count.toLocaleString("en")),
      );
    }),
  );
}
