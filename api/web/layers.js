// Sorts a directed graph into rows, and orders each row so that few lines cross.

/**
 * A box of the graph, or a place where a line passes through a row.
 * @typedef {object} Place
 * @property {number} source The box, or the box that the line comes from.
 * @property {boolean} isBox
 * @property {number} row
 * @property {number} order Within the row.
 * @property {number} path The number of boxes on the longest path through it.
 * @property {number} x Of its middle.
 * @property {Place[]} above
 * @property {Place[]} below
 */

/** A line that spans more rows is not routed, which keeps the work linear in the boxes. */
const LONGEST_LINE = 60;
const ORDERING_ROUNDS = 3;

/** @param {number[][]} sources @param {number[][]} targets Sources come before their targets. */
function topologicalOrder(sources, targets) {
  const waiting = sources.map(({ length }) => length),
    order = [...sources.keys()].filter((box) => waiting[box] === 0);
  for (const box of order)
    for (const target of targets[box]) if (--waiting[target] === 0) order.push(target);
  return order;
}

/**
 * Each box lies as low as it can, so that constants and side branches stand where they are used.
 * @param {number[][]} sources
 * @returns {Place[]}
 */
function boxesInRows(sources) {
  const targets = sources.map(() => /** @type {number[]} */ ([]));
  sources.forEach((list, box) => list.forEach((source) => targets[source].push(box)));
  const order = topologicalOrder(sources, targets),
    depth = sources.map(() => 0),
    height = [...depth];
  for (const box of order)
    for (const source of sources[box]) depth[box] = Math.max(depth[box], depth[source] + 1);
  const row = [...depth];
  for (const box of order.reverse()) {
    if (targets[box].length === 0) continue;
    row[box] = targets[box].reduce((least, target) => Math.min(least, row[target]), Infinity) - 1;
    height[box] = targets[box].reduce((most, target) => Math.max(most, height[target]), 0) + 1;
  }
  return sources.map((_, box) => ({
    source: box,
    isBox: true,
    row: row[box],
    order: -1,
    path: depth[box] + height[box] + 1,
    x: 0,
    above: [],
    below: [],
  }));
}

/** @param {Place} upper @param {Place} lower */
function join(upper, lower) {
  upper.below.push(lower);
  lower.above.push(upper);
}

/**
 * All lines from one box share a trunk.
 * @param {Place[]} boxes
 * @param {number[][]} sources
 * @returns {number[][]} For each box, the sources that lie too far away.
 */
function routeLines(boxes, sources) {
  const trunks = boxes.map((box) => [box]);
  return boxes.map((box, index) => {
    const distant = [];
    for (const source of sources[index]) {
      const trunk = trunks[source],
        span = box.row - boxes[source].row;
      if (span < 1 || span > LONGEST_LINE) {
        distant.push(source);
        continue;
      }
      while (trunk.length < span) {
        const end = trunk[trunk.length - 1];
        trunk.push({ ...end, isBox: false, row: end.row + 1, above: [], below: [] });
        join(end, trunk[trunk.length - 1]);
      }
      join(trunk[span - 1], box);
    }
    return distant;
  });
}

/**
 * Walks up from the ends, so that a node's operands start out from left to right.
 * @param {Place[]} boxes
 */
function firstOrder(boxes) {
  const count = boxes.reduce((most, { row }) => Math.max(most, row + 1), 0);
  const rows = Array.from({ length: count }, () => /** @type {Place[]} */ ([]));
  const stack = boxes.filter(({ below }) => below.length === 0).reverse();
  for (let place; (place = stack.pop()); ) {
    if (place.order >= 0) continue;
    place.order = rows[place.row].push(place) - 1;
    for (let i = place.above.length; i-- > 0; ) stack.push(place.above[i]);
  }
  return rows;
}

/**
 * Sorts by the mean position of the neighbours on one side. A place without any stays where it is.
 * @param {Place[]} row
 * @param {"above" | "below"} side
 */
function sortRow(row, side) {
  const movable = row.filter((place) => place[side].length > 0);
  const slots = movable.map(({ order }) => order);
  movable
    .map((place) => ({
      place,
      mean: place[side].reduce((sum, { order }) => sum + order, 0) / place[side].length,
    }))
    .sort((a, b) => a.mean - b.mean)
    .forEach(({ place }, i) => (row[(place.order = slots[i])] = place));
}

/** @param {number[][]} sources For each box, those that it reads, each once. */
export function layered(sources) {
  const boxes = boxesInRows(sources),
    distant = routeLines(boxes, sources),
    rows = firstOrder(boxes);
  for (let round = 0; round < ORDERING_ROUNDS; round++) {
    for (const row of rows) sortRow(row, "above");
    for (const row of [...rows].reverse()) sortRow(row, "below");
  }
  return { boxes, rows, distant };
}
