// The chart, the graphs and the table, which share one chosen node and one search.
import { chartPanel } from "./chart.js";
import { detailsOf } from "./details.js";
import { button, code, fill, h, panel, quiet, select } from "./dom.js";
import { graphView } from "./graph.js";
import { TONES } from "./marks.js";
import { nodesPanel } from "./nodes.js";
import { abridged, isNode, outlineOf, search } from "./outline.js";
import { key } from "./plot.js";

/**
 * One model's graph, with the details of its chosen node.
 * @param {Outline} outline
 * @param {string} letter "A" or "B", if there are two models.
 * @param {Map<number, Mark>} marks
 * @param {(vertex: Vertex) => {figures: [string, Child][], actions: Child}} factsOf
 * @param {(vertex: Vertex) => void} onChoice
 */
function sideOf(outline, letter, marks, factsOf, onChoice) {
  const { graphs, model } = outline,
    suffix = letter && ` of ${letter}`;
  const holder = h("div"),
    details = h("div", { class: "details", role: "group", "aria-label": `Node${suffix}` });
  const graphChoice = select(
    graphs.map(({ title }, position) => [String(position), abridged(title, 50)]),
    "0",
    (position) => onChoice(graphs[Number(position)].vertices[0]),
  );
  graphChoice.setAttribute("aria-label", `Subgraph${suffix}`);
  /** @type {Set<Vertex> | null} */
  let found = null;
  /** @param {Graph} graph */
  function viewOf(graph) {
    const made = graphView(graph, `Graph${suffix}`, marks, onChoice);
    made.highlight(found);
    fill(holder, made.element);
    graphChoice.value = String(graphs.indexOf(graph));
    return made;
  }
  let view = viewOf(graphs[0]);
  return {
    outline,
    element: h(
      "div",
      { class: "side" },
      (letter || graphs.length > 1) &&
        h(
          "div",
          { class: "side-head" },
          letter && h("p", {}, h("b", {}, letter), " ", code(abridged(model.name, 60))),
          graphs.length > 1 && graphChoice,
        ),
      holder,
      details,
    ),
    /** @param {Vertex | undefined} vertex @param {string} note */
    choose(vertex, note) {
      if (vertex && vertex.graph !== view.graph) view = viewOf(vertex.graph);
      view.choose(vertex);
      details.scrollTop = 0;
      if (!vertex)
        return fill(details, quiet("Click a node for its attributes, shapes and quantization."));
      const { figures, actions } = factsOf(vertex);
      fill(details, note && quiet(note), detailsOf(vertex, outline, figures, actions, onChoice));
    },
    /** @param {Set<Vertex> | null} vertices */
    highlight: (vertices) => view.highlight((found = vertices)),
  };
}

/**
 * @param {Outline[]} outlines
 * @param {(found: Set<Vertex> | null) => void} onFound
 * @param {(vertex: Vertex) => void} onChoice
 */
function searchBar(outlines, onFound, onChoice) {
  const count = h("span", { class: "quiet", role: "status" });
  const box = h("input", {
    type: "search",
    placeholder: "Find a node or a tensor  ( / )",
    "aria-label": "Find a node",
    spellcheck: "false",
  });
  /** @type {Vertex[]} */
  let found = [];
  let at = 0;
  /** @param {number} step */
  function move(step) {
    if (found.length === 0) return;
    at = (at + step + found.length) % found.length;
    count.textContent = `${at + 1} of ${found.length.toLocaleString("en")}`;
    onChoice(found[at]);
  }
  const steps = h(
    "div",
    { class: "joined", hidden: true },
    button("↑", () => move(-1), { "aria-label": "Previous match" }),
    button("↓", () => move(1), { "aria-label": "Next match" }),
  );
  box.addEventListener("input", () => {
    const query = box.value.trim();
    found = query ? outlines.flatMap((outline) => search(outline, query)) : [];
    count.textContent = query && "none";
    steps.hidden = found.length < 2;
    onFound(query ? new Set(found) : null);
    move((at = 0));
  });
  box.addEventListener(
    "keydown",
    ({ key, shiftKey }) => key === "Enter" && move(shiftKey ? -1 : 1),
  );
  return h("div", { class: "finder" }, count, steps, box);
}

/** @param {Map<number, Mark>} marks @param {Outline} outline @param {boolean} isPair */
function legendOf(marks, { nodes }, isPair) {
  const texts = isPair ? { ...TONES, wrong: "B departs from A" } : TONES;
  const tones = new Set([...marks.values()].map(({ tone }) => tone));
  return h(
    "div",
    { class: "legend" },
    Object.entries(texts).map(([tone, text]) => tones.has(tone) && key(`tone ${tone}`, text)),
    marks.size > 0 && marks.size < nodes.size && key("tone", "not compared"),
    [...nodes.values()].some(({ problem }) => problem) && key("tone lacked", "cannot run"),
  );
}

/**
 * A node without a pair mostly feeds one that has, so the nearest is the next, or else the last.
 * @param {number[][]} twins
 * @param {number} side The position in each of the model that `node` is of.
 * @param {number | undefined} node
 */
function nearestTwin(twins, side, node) {
  if (node === undefined) return undefined;
  const sorted = [...twins].sort((a, b) => a[side] - b[side]);
  return sorted.find((twin) => twin[side] >= node) ?? sorted.at(-1);
}

/**
 * The node that the user last chose in a model, which a new verdict leaves chosen.
 * @type {WeakMap<Subject, number>}
 */
const lastChosen = new WeakMap();

/**
 * @param {Subject} subject
 * @param {Subject | undefined} reference The model that it is held against.
 * @param {Judgement} judgement
 * @param {NodeActions} [actionsOf]
 */
export function explorer(subject, reference, judgement, actionsOf) {
  const { marks, headings, cellsOf, first, measured } = judgement,
    twins = judgement.reference?.twins ?? [];
  const outline = outlineOf(subject, measured);
  /** @param {Vertex} vertex */
  const factsOf = ({ node }) => ({
    figures: (node === undefined ? [] : cellsOf(node)).map(
      (cell, column) => /** @type {[string, Child]} */ ([headings[column], cell]),
    ),
    actions: node !== undefined && actionsOf?.(node, "this node"),
  });
  const own = sideOf(outline, reference ? "B" : "", marks, factsOf, choose);
  const other =
    reference &&
    sideOf(
      outlineOf(reference, []),
      "A",
      judgement.reference?.marks ?? new Map(),
      () => ({ figures: [], actions: null }),
      choose,
    );
  const series = judgement.series.filter(({ points }) => points.length > 0);
  const chart = series.length > 0 ? chartPanel(series, outline, choose) : undefined,
    list = nodesPanel(outline, judgement, reveal, actionsOf);

  /** @param {Vertex | undefined} vertex Of either model. */
  function show(vertex) {
    const isOwn = !vertex || outline.graphs.includes(vertex.graph);
    const twin = nearestTwin(twins, isOwn ? 0 : 1, vertex?.node);
    const ownVertex = isOwn ? vertex : outline.nodes.get(twin?.[0] ?? -1);
    const isPaired = twin?.[isOwn ? 0 : 1] === vertex?.node,
      note = isPaired ? "" : "The chosen node has no pair. This is the nearest pair.";
    own.choose(ownVertex, isOwn ? "" : note);
    other?.choose(isOwn ? other.outline.nodes.get(twin?.[1] ?? -1) : vertex, isOwn ? note : "");
    chart?.choose(ownVertex);
    list.choose(ownVertex);
    return ownVertex;
  }

  /** @param {Vertex} vertex */
  function choose(vertex) {
    const shown = show(vertex);
    if (shown && isNode(shown)) lastChosen.set(subject, Number(shown.node));
  }

  /** @param {Vertex | undefined} vertex */
  function reveal(vertex) {
    if (vertex) choose(vertex);
    graphs.scrollIntoView({ block: "nearest" });
  }

  const finder = searchBar(
    other ? [outline, other.outline] : [outline],
    (found) => [own, other, list].forEach((view) => view?.highlight(found)),
    choose,
  );
  /** @param {number} node */
  const goTo = (node) => reveal(outline.nodes.get(node));
  const graphs = panel(
    "Graph",
    [first !== undefined && button("Go to the first error", () => goTo(first)), finder],
    legendOf(marks, outline, Boolean(other)),
    h("div", { class: other ? "sides two" : "sides" }, other?.element, own.element),
  );
  show(outline.nodes.get(lastChosen.get(subject) ?? first ?? -1));
  return { chart: chart?.element, graphs, table: list.element, goTo };
}
