// Gives the places of ordered rows their x, so that the main path and long lines run straight.

/** @typedef {import("./layers.js").Place} Place */
/**
 * Places of successive rows that share one x.
 * @typedef {object} Column
 * @property {number} x
 * @property {Map<Column, number>} left Its neighbours in any row, with the least distance to each.
 * @property {Map<Column, number>} right
 * @property {Column[]} linked Once for each line between the two.
 */

const SPACE_BETWEEN = 16,
  SETTLING_ROUNDS = 12;

/**
 * The lines into one row that will be upright: the weightiest that neither meet nor cross.
 * @param {Place[]} row
 * @param {number} longest The boxes on the graph's longest path.
 * @returns {Map<Place, Place>} The upper end by the lower.
 */
function uprightLines(row, longest) {
  /** @param {Place} upper @param {Place} lower */
  const weightOf = (upper, lower) => {
    if (upper.isBox !== lower.isBox) return 0;
    return upper.isBox ? Math.min(upper.path, lower.path) : longest - 0.5;
  };
  const lines = row.flatMap((lower) =>
    lower.above.map((upper) => ({ upper, lower, weight: weightOf(upper, lower) })),
  );
  /** @type {typeof lines} */
  const chosen = [];
  for (const line of lines.sort((a, b) => b.weight - a.weight))
    if (
      chosen.every(
        ({ upper, lower }) =>
          (upper.order - line.upper.order) * (lower.order - line.lower.order) > 0,
      )
    )
      chosen.push(line);
  return new Map(chosen.map(({ upper, lower }) => [lower, upper]));
}

/** @param {Place[][]} rows @param {(place: Place) => number} widthOf */
function columnsOf(rows, widthOf) {
  const longest = rows.flat().reduce((most, { path }) => Math.max(most, path), 0);
  /** @type {Map<Place, Column>} */
  const columns = new Map();
  /** @param {Place} place */
  const at = (place) => /** @type {Column} */ (columns.get(place));
  for (const row of rows) {
    const upright = uprightLines(row, longest);
    row.forEach((place, order) => {
      const upper = upright.get(place),
        neighbour = row[order - 1];
      /** @type {Column} */
      const column = upper ? at(upper) : { x: 0, left: new Map(), right: new Map(), linked: [] };
      columns.set(place, column);
      for (const other of place.above.filter((other) => other !== upper).map(at)) {
        other.linked.push(column);
        column.linked.push(other);
      }
      if (!neighbour) return;
      const needed = (widthOf(place) + widthOf(neighbour)) / 2 + SPACE_BETWEEN;
      const distance = Math.max(needed, column.left.get(at(neighbour)) ?? 0);
      column.left.set(at(neighbour), distance);
      at(neighbour).right.set(column, distance);
    });
  }
  return columns;
}

/** @param {Column[]} columns Upright lines do not cross, so there is such an order. */
function fromLeftToRight(columns) {
  const waiting = new Map(columns.map((column) => [column, column.left.size]));
  const order = columns.filter(({ left }) => left.size === 0);
  for (const { right } of order)
    for (const next of right.keys()) {
      waiting.set(next, Number(waiting.get(next)) - 1);
      if (waiting.get(next) === 0) order.push(next);
    }
  return order;
}

/** @param {Column} column The span of x that its neighbours leave it. */
function roomOf({ left, right }) {
  let least = -Infinity,
    most = Infinity;
  for (const [{ x }, distance] of left) least = Math.max(least, x + distance);
  for (const [{ x }, distance] of right) most = Math.min(most, x - distance);
  return { least, most };
}

/**
 * Sets each place's x, from 0 at the graph's left edge.
 * @param {Place[][]} rows
 * @param {(place: Place) => number} widthOf
 * @returns {number} The graph's width.
 */
export function placeInColumns(rows, widthOf) {
  const columns = columnsOf(rows, widthOf),
    order = fromLeftToRight([...new Set(columns.values())]);
  for (const column of order) column.x = Math.max(0, roomOf(column).least);
  // That leaves those on the left at the graph's edge, however far the rest of their row is.
  for (const column of [...order].reverse())
    if (column.right.size > 0) column.x = roomOf(column).most;
  for (let round = 0; round < SETTLING_ROUNDS; round++)
    for (const column of order.reverse()) {
      if (column.linked.length === 0) continue;
      const { least, most } = roomOf(column);
      const wanted = column.linked.reduce((sum, { x }) => sum + x, 0) / column.linked.length;
      column.x = Math.min(most, Math.max(least, wanted));
    }
  let left = Infinity,
    right = -Infinity;
  for (const [place, { x }] of columns) {
    left = Math.min(left, x - widthOf(place) / 2);
    right = Math.max(right, x + widthOf(place) / 2);
  }
  for (const [place, { x }] of columns) place.x = x - left;
  return Math.max(0, right - left);
}
