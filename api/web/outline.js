// A model as the page shows it: graphs of vertices, each a node or one of the graph's ends.

/**
 * @param {ModelGraph} described
 * @param {string} title
 * @param {Described[]} known Shapes that are better than those that the file declares.
 * @returns {Graph}
 */
function graphOf(described, title, known) {
  const better = new Map(known.map((tensor) => [tensor.name, tensor]));
  const seen = new Set();
  for (const { name } of described.tensors) {
    if (seen.has(name)) better.delete(name);
    seen.add(name);
  }
  const tensors = new Map(
    described.tensors.map((tensor) => [tensor.index, { ...tensor, ...better.get(tensor.name) }]),
  );
  /** @type {Graph} */
  const graph = { title, index: described.index ?? 0, vertices: [] };
  /** @param {string} op @param {(number | null)[]} inputs @param {(number | null)[]} outputs */
  const vertex = (op, inputs, outputs) => ({
    op,
    inputs: inputs.map((index) => tensors.get(index ?? -1)),
    outputs: outputs.flatMap((index) => tensors.get(index ?? -1) ?? []),
    graph,
    reads: [],
    feeds: [],
  });
  graph.vertices = [
    ...described.inputs.map(({ index }) => vertex("input", [], [index])),
    ...described.nodes.map((node) => ({
      ...node,
      ...vertex(node.op, node.input_indexes, node.output_indexes),
    })),
    ...described.outputs.map(({ index }) => vertex("output", [index], [])),
  ];
  for (const { op, attributes, outputs } of graph.vertices)
    if (op === "onnx.Constant" && outputs[0]) outputs[0].values ??= attributes?.value?.data;
  connect(graph.vertices);
  return graph;
}

/** @param {Vertex[]} vertices */
function connect(vertices) {
  /** @type {Map<ModelTensor | undefined, Vertex>} */
  const writers = new Map();
  for (const vertex of vertices) for (const tensor of vertex.outputs) writers.set(tensor, vertex);
  for (const vertex of vertices) {
    vertex.reads = vertex.inputs.map((tensor) => writers.get(tensor));
    for (const writer of new Set(vertex.reads)) writer?.feeds.push(vertex);
  }
}

/**
 * @param {Subject} subject
 * @param {Described[]} measured Tensors whose shapes a run has shown.
 * @returns {Outline}
 */
export function outlineOf({ model, inferred }, measured) {
  const graphs = [
    graphOf(model, "main graph", [...inferred, ...measured]),
    ...model.subgraphs.map((sub) =>
      graphOf(sub, `subgraph ${sub.index}${sub.name ? `: ${sub.name}` : ""}`, []),
    ),
  ];
  const nodes = graphs.flatMap(({ vertices }) => vertices.filter(isNode));
  return { model, graphs, nodes: new Map(nodes.map((vertex) => [Number(vertex.node), vertex])) };
}

/** @param {Vertex} vertex */
export const isNode = (vertex) => vertex.node !== undefined;

/** @param {Vertex} vertex @returns {ModelTensor | undefined} The one that it stands for. */
export const mainTensor = ({ inputs, outputs }) => outputs[0] ?? inputs[0];

/** @param {Vertex} vertex */
export const mainName = (vertex) => mainTensor(vertex)?.name ?? "";

/** @param {Vertex} vertex Without its dialect. */
export const shortOp = ({ op }) => op.slice(op.lastIndexOf(".") + 1);

/** @param {Vertex} vertex */
export const titleOf = (vertex) =>
  isNode(vertex) ? `${vertex.node} ${shortOp(vertex)}` : vertex.op;

/**
 * Names differ at either end, so it is the middle that goes.
 * @param {string} name
 * @param {number} most
 */
export function abridged(name, most) {
  const letters = [...name],
    head = Math.floor(most / 3);
  if (letters.length <= most) return name;
  return `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - most).join("")}`;
}

/** @param {Described | undefined} tensor */
export function typeText(tensor) {
  const sizes = tensor?.shape ?? [-2],
    datatype = tensor?.datatype ?? "";
  if (sizes[0] === -2) return datatype;
  const text = sizes.map((size) => (size < 0 ? "?" : size)).join("×");
  return `${datatype} ${sizes.length === 1 ? `[${text}]` : text || "scalar"}`;
}

/**
 * The vertices in which each word is the node's number, or part of its operator or of a name.
 * @param {Outline} outline
 * @param {string} query
 */
export function search({ graphs }, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {Vertex} vertex */
  const fits = ({ node, op, name, inputs, outputs, reads }) => {
    const constants = inputs.filter((_, position) => !reads[position] || op === "output");
    const names = [...outputs, ...constants].map((tensor) => tensor?.name);
    const text = [op, name, ...names].join(" ").toLowerCase();
    return words.every((word) => word === String(node) || text.includes(word));
  };
  const found = graphs.flatMap(({ vertices }) => vertices.filter(fits));
  /** @param {Vertex} vertex */
  const isNumbered = ({ node }) => Number(String(node) === words[0]);
  return found.sort((a, b) => isNumbered(b) - isNumbered(a));
}
