// One graph, drawn. Only what lies near the window is in the document, whatever the model's size.
import { placeInColumns } from "./columns.js";
import { fittedName } from "./details.js";
import { button, fill, h, svg } from "./dom.js";
import { layered } from "./layers.js";
import { abridged, isNode, mainName, mainTensor, shortOp, titleOf, typeText } from "./outline.js";

/** In pixels, before zooming. */
const BOX = { width: 196, height: 52, pitch: 80, margin: 40 };
const ZOOM = { least: 0.1, most: 2, step: 1.3, readable: 0.4, leastToFit: 0.8 };
/** A press that moves fewer pixels is a click. */
const LEAST_DRAG = 4;

/**
 * A Constant node gets no box, as weights get none, unless there is something to say of it.
 * @param {Vertex} vertex
 * @param {Mark} [mark]
 */
const isFolded = ({ op, feeds, problem }, mark) =>
  op === "onnx.Constant" && feeds.length > 0 && !problem && (!mark || mark.tone === "right");

/** @param {Graph} graph @param {Map<number, Mark>} marks */
function drawingOf(graph, marks) {
  const vertices = graph.vertices.filter(
    (vertex) => !isFolded(vertex, marks.get(vertex.node ?? -1)),
  );
  /** @type {Map<Vertex | undefined, number>} */
  const numbers = new Map(vertices.map((vertex, number) => [vertex, number]));
  const sources = vertices.map(({ reads }) =>
    [...new Set(reads)].flatMap((source) => numbers.get(source) ?? []),
  );
  const { boxes, rows, distant } = layered(sources);
  const width = placeInColumns(rows, ({ isBox }) => (isBox ? BOX.width : 0)) + 2 * BOX.margin,
    height = topOf(rows.length - 1) + BOX.height + BOX.margin;
  const senders = new Set(distant.flat());
  return { vertices, numbers, sources, boxes, rows, distant, senders, width, height };
}
/** @typedef {ReturnType<typeof drawingOf>} Drawing */

/** @param {number} row */
const topOf = (row) => BOX.margin + row * BOX.pitch;

/** @param {Drawing} drawing @param {import("./layers.js").Place} place @param {Mark} [mark] */
function boxOf({ vertices, distant, senders }, place, mark) {
  const vertex = vertices[place.source],
    name = mainName(vertex),
    type = typeText(mainTensor(vertex));
  const far = distant[place.source].map((source) => vertices[source].node ?? "input");
  const look = !isNode(vertex) ? "end" : vertex.problem && !mark ? "lacked" : (mark?.tone ?? "");
  const box = h(
    "div",
    {
      class: `box ${look}`,
      role: "option",
      "data-vertex": place.source,
      "aria-label": [titleOf(vertex), mark?.label].filter(Boolean).join(", "),
      title: [titleOf(vertex), type, mark?.label].filter(Boolean).join("\n"),
    },
    h("p", {}, h("b", {}, shortOp(vertex)), h("span", {}, vertex.node)),
    fittedName(name),
    h("p", {}, h("span", {}, type), h("span", {}, mark?.figure)),
    far.length > 0 && h("small", { class: "from" }, abridged(`from ${far.join(", ")}`, 18)),
    senders.has(place.source) && h("small", { class: "onward" }, "and far below"),
  );
  Object.assign(box.style, {
    left: `${BOX.margin + place.x - BOX.width / 2}px`,
    top: `${topOf(place.row)}px`,
    width: `${BOX.width}px`,
    height: `${BOX.height}px`,
  });
  return box;
}

/**
 * The lines that lead into some rows, with those of the chosen box apart.
 * @param {Drawing} drawing
 * @param {import("./layers.js").Place[]} places
 * @param {number} chosen
 */
function linesInto({ boxes, sources }, places, chosen) {
  const read = new Set(sources[chosen]),
    paths = { line: "", "line chosen": "" };
  for (const lower of places)
    for (const upper of lower.above) {
      const leadsToChosen = lower.isBox ? lower.source === chosen : lower.row < boxes[chosen]?.row;
      const isChosen = upper.source === chosen || (read.has(upper.source) && leadsToChosen);
      const from = BOX.margin + upper.x,
        to = BOX.margin + lower.x;
      const start = topOf(upper.row) + BOX.height,
        end = topOf(lower.row),
        middle = (start + end) / 2;
      paths[isChosen ? "line chosen" : "line"] +=
        `M${from} ${start}C${from} ${middle} ${to} ${middle} ${to} ${end}` +
        (lower.isBox ? `m-3 -5l3 5l3 -5` : `v${BOX.height}`);
    }
  return Object.entries(paths).map(([style, d]) => svg("path", { class: style, d }));
}

/** @param {HTMLElement} pane A mouse drags it as a finger does. */
function dragToScroll(pane) {
  let moved = 0;
  pane.addEventListener("pointerdown", () => (moved = 0));
  pane.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || event.target === pane) return;
    moved += Math.abs(event.movementX) + Math.abs(event.movementY);
    pane.scrollBy(-event.movementX, -event.movementY);
  });
  pane.addEventListener("click", (event) => moved >= LEAST_DRAG && event.stopPropagation(), true);
}

/** @param {Drawing} drawing @param {number} chosen @param {string} key */
function neighbourOf({ vertices, numbers, boxes, rows }, chosen, key) {
  const place = boxes[chosen];
  if (!place) return key.startsWith("Arrow") ? vertices[0] : undefined;
  /** @param {(Vertex | undefined)[]} others */
  const nearest = (others) =>
    others
      .flatMap((other) => boxes[numbers.get(other) ?? -1] ?? [])
      .map(({ source, row, x }) => ({
        source,
        away: Math.abs(row - place.row) * BOX.width + Math.abs(x - place.x),
      }))
      .sort((a, b) => a.away - b.away)[0];
  const beside = rows[place.row].filter(({ isBox }) => isBox);
  const next = {
    ArrowUp: nearest(vertices[chosen].reads),
    ArrowDown: nearest(vertices[chosen].feeds),
    ArrowLeft: beside[beside.indexOf(place) - 1],
    ArrowRight: beside[beside.indexOf(place) + 1],
  }[key];
  return next && vertices[next.source];
}

/**
 * @param {Graph} graph
 * @param {string} label
 * @param {Map<number, Mark>} marks By node.
 * @param {(vertex: Vertex) => void} onChoice
 */
export function graphView(graph, label, marks, onChoice) {
  const drawing = drawingOf(graph, marks),
    { vertices, boxes, rows } = drawing;
  const lines = svg("svg", { width: 1, height: 1, "aria-hidden": "true" }),
    shown = h("div"),
    sheet = h("div", { class: "sheet" }, lines, shown),
    extent = h("div", { class: "extent" }, sheet),
    pane = h("div", { class: "pane", role: "listbox", tabindex: 0, "aria-label": label }, extent);
  /** @type {Map<number, HTMLElement>} */
  let elements = new Map();
  /** @type {Set<Vertex> | null} */
  let found = null;
  let zoom = 0,
    chosen = -1;

  function draw() {
    if (zoom === 0) return;
    const rowAt = (/** @type {number} */ y) => Math.floor(y / zoom / BOX.pitch);
    const near = rows
      .slice(Math.max(0, rowAt(pane.scrollTop) - 4), rowAt(pane.scrollTop + pane.clientHeight) + 5)
      .flat();
    const middle = (pane.scrollLeft + pane.clientWidth / 2 - extent.offsetLeft) / zoom,
      reach = pane.clientWidth / zoom + BOX.width;
    const before = elements;
    elements = new Map();
    for (const place of near.filter(({ isBox, x }) => isBox && Math.abs(x - middle) < reach)) {
      const vertex = vertices[place.source];
      const box =
        before.get(place.source) ??
        shown.appendChild(boxOf(drawing, place, marks.get(vertex.node ?? -1)));
      box.setAttribute("aria-selected", String(place.source === chosen));
      box.classList.toggle("found", found?.has(vertex) ?? false);
      elements.set(place.source, box);
    }
    for (const [source, box] of before) if (!elements.has(source)) box.remove();
    fill(lines, linesInto(drawing, near, chosen));
  }

  /**
   * @param {number} wanted
   * @param {number} x The point of the pane that stays in place.
   * @param {number} y
   */
  function zoomTo(wanted, x = pane.clientWidth / 2, y = pane.clientHeight / 2) {
    const left = (pane.scrollLeft + x - extent.offsetLeft) / (zoom || 1),
      top = (pane.scrollTop + y) / (zoom || 1);
    zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, wanted));
    extent.style.width = `${drawing.width * zoom}px`;
    extent.style.height = `${drawing.height * zoom}px`;
    sheet.style.transform = `scale(${zoom})`;
    sheet.classList.toggle("distant", zoom < ZOOM.readable);
    pane.scrollTo(left * zoom + extent.offsetLeft - x, top * zoom - y);
    draw();
  }

  /** @param {boolean} evenIfSeen */
  function centre(evenIfSeen) {
    const place = boxes[Math.max(0, chosen)];
    if (!place || zoom === 0) return;
    const left = (BOX.margin + place.x) * zoom + extent.offsetLeft - pane.clientWidth / 2,
      top = (topOf(place.row) + BOX.height / 2) * zoom - pane.clientHeight / 2;
    const isSeen =
      Math.abs(left - pane.scrollLeft) < (pane.clientWidth - BOX.width * zoom) / 2 &&
      Math.abs(top - pane.scrollTop) < pane.clientHeight / 2 - BOX.pitch * zoom;
    if (evenIfSeen || !isSeen) pane.scrollTo(left, top);
    draw();
  }

  let wasHidden = true;
  // Drawing may bring scroll bars, which an observer may not cause while it is being notified.
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const fitting = Math.min(1, pane.clientWidth / drawing.width);
      if (pane.clientWidth > 0 && zoom === 0) zoomTo(fitting < ZOOM.leastToFit ? 1 : fitting);
      if (wasHidden) centre(true);
      else draw();
      wasHidden = pane.clientWidth === 0;
    }),
  ).observe(pane);
  pane.addEventListener("scroll", draw);
  dragToScroll(pane);
  extent.addEventListener("click", ({ target }) => {
    const box = /** @type {Element} */ (target).closest("[data-vertex]");
    if (box) onChoice(vertices[Number(box.getAttribute("data-vertex"))]);
  });
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = pane.getBoundingClientRect();
    const steps = Math.max(-1, Math.min(1, -event.deltaY / 40));
    zoomTo(zoom * ZOOM.step ** steps, event.clientX - left, event.clientY - top);
  });
  pane.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow")) event.preventDefault();
    const next = neighbourOf(drawing, chosen, event.key);
    if (next) onChoice(next);
  });
  const fit = () =>
    zoomTo(Math.min(1, pane.clientWidth / drawing.width, pane.clientHeight / drawing.height));
  function restore() {
    zoomTo(1);
    centre(true);
  }

  return {
    graph,
    element: h(
      "div",
      { class: "graph" },
      pane,
      h(
        "div",
        { class: "joined zoom" },
        button("−", () => zoomTo(zoom / ZOOM.step), { "aria-label": "Zoom out" }),
        button("+", () => zoomTo(zoom * ZOOM.step), { "aria-label": "Zoom in" }),
        button("Fit", fit),
        button("1:1", restore),
      ),
    ),
    /** @param {Vertex | undefined} vertex */
    choose(vertex) {
      chosen = drawing.numbers.get(vertex) ?? drawing.numbers.get(vertex?.feeds[0]) ?? -1;
      if (chosen >= 0) centre(false);
      else draw();
    },
    /** @param {Set<Vertex> | null} vertices */
    highlight(vertices) {
      found = vertices;
      draw();
    },
  };
}
