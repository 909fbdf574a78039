// The error along the model: a point for each tensor, at its node's number.
import { fill, h, panel, select, svg } from "./dom.js";
import { decibels } from "./marks.js";
import { abridged, mainName, titleOf } from "./outline.js";
import { MARGIN, frame, label, responsive, spanOf } from "./plot.js";
import { rounded } from "./tensor.js";

/** In pixels. An infinite value has a line of its own, `beyond` the axis. */
const CHART = { height: 110, beyond: 16, labels: 20 };

/**
 * @param {Series} series
 * @param {number} lastNode
 * @param {number} width
 */
function plotOf({ points, isSqnr }, lastNode, width) {
  const values = points.map(({ value }) => value);
  const [hasHighest, hasLowest] = [Infinity, -Infinity].map((end) => values.includes(end));
  const top = MARGIN.top + (hasHighest ? CHART.beyond : 0),
    bottom = top + CHART.height;
  const room = Math.max(0.4, lastNode / 100),
    finite = values.filter(Number.isFinite);
  const { x, y, grid, line } = frame(
    { width, top, height: CHART.height, hasWholeX: true },
    [-room, lastNode + room],
    finite.some(Boolean) ? spanOf(isSqnr ? [0, ...finite] : finite, 0.08) : [0, isSqnr ? 100 : 1],
    true,
  );
  /** @param {number} value */
  const yOf = (value) =>
    value === Infinity ? MARGIN.top : value === -Infinity ? bottom : y(value);
  const dotWidth = Math.max(3, Math.min(8, width / points.length));
  // The worst are drawn last, so that they lie on top.
  const dots = [...new Set(points.map(({ tone }) => tone))]
    .sort((a, b) => Number(a === "wrong") - Number(b === "wrong"))
    .map((tone) =>
      svg("path", {
        class: `dots ${tone}`,
        "stroke-width": tone === "wrong" ? 9 : dotWidth,
        d: points
          .filter((point) => point.tone === tone)
          .map(({ node, value }) => `M${x(node)} ${yOf(value)}h0`)
          .join(""),
      }),
    );
  const cursor = svg("line", { class: "cursor", y1: 0, y2: bottom, visibility: "hidden" });
  const picture = svg(
    "svg",
    { width, height: bottom + CHART.labels, role: "img", "aria-label": "Error by node" },
    grid,
    hasHighest && label(MARGIN.left - 6, MARGIN.top + 3.5, "end", isSqnr ? "exact" : "∞"),
    hasLowest && label(MARGIN.left - 6, bottom + 10, "end", "−∞"),
    line(
      "real",
      points.map(({ node }) => node),
      values,
    ),
    cursor,
    dots,
  );
  return { picture, cursor, x, yOf };
}

/**
 * @param {Series[]} all At least one, and each with a point.
 * @param {Outline} outline
 * @param {(vertex: Vertex) => void} onChoice
 */
export function chartPanel(all, { nodes }, onChoice) {
  const holder = h("div"),
    readout = h("p", { class: "readout one-line" }),
    lastNode = [...nodes.keys()].reduce((a, b) => Math.max(a, b), 0);
  /** @type {Vertex | undefined} */
  let chosen;
  let showChosen = () => {};

  /** @param {Series} series @param {number} width */
  function draw(series, width) {
    const { picture, cursor, x, yOf } = plotOf(series, lastNode, width);
    /** @param {Vertex | undefined} vertex */
    const pointAt = (vertex) => {
      const point = series.points.find(({ node }) => node === vertex?.node);
      cursor.setAttribute("visibility", vertex?.node === undefined ? "hidden" : "visible");
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(x(vertex?.node ?? 0)));
      readout.textContent =
        vertex && point
          ? `${titleOf(vertex)}   ${series.isSqnr ? decibels(point.value) : rounded(point.value, 6)}` +
            `   ${abridged(mainName(vertex), 80)}`
          : "Click a point to go to its node.";
    };
    /** @param {MouseEvent} event */
    const nearest = ({ clientX, clientY }) => {
      const { left, top } = picture.getBoundingClientRect();
      /** @param {Series["points"][number]} point */
      const away = ({ node, value }) =>
        Math.hypot(x(node) + left - clientX, (yOf(value) + top - clientY) / 2);
      return nodes.get(series.points.reduce((a, b) => (away(b) < away(a) ? b : a)).node);
    };
    picture.onpointermove = (event) => pointAt(nearest(event));
    picture.onpointerleave = showChosen = () => pointAt(chosen);
    picture.onclick = (event) => {
      const vertex = nearest(event);
      if (vertex) onChoice(vertex);
    };
    showChosen();
    return picture;
  }

  /** @param {string} name */
  function show(name) {
    const series = all.find((other) => other.name === name) ?? all[0];
    const points = [...series.points].sort((a, b) => a.node - b.node);
    fill(
      holder,
      responsive((width) => draw({ ...series, points }, width)),
    );
  }
  show("");
  const choice = select(
    all.map(({ name }) => name),
    all[0].name,
    show,
  );
  choice.setAttribute("aria-label", "Measure");
  return {
    element: panel("Error along the model", choice, holder, readout),
    /** @param {Vertex | undefined} vertex */
    choose(vertex) {
      chosen = vertex;
      showChosen();
    },
  };
}
