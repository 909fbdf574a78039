// JSON that keeps -0, NaN and 64-bit integers.

/**
 * An integer too large for a double becomes a BigInt.
 * @param {string} text
 */
export const parseReply = (text) =>
  JSON.parse(text, (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value,
  );

/**
 * Keeps each number as it is written, since only the server knows the datatype to round it to. Like
 * the server, it takes NaN and Infinity bare.
 * @param {string} text
 */
export function parseVerbatim(text) {
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|-?Infinity|NaN/g, (token) =>
    token.startsWith('"') ? token : `"${token}"`,
  );
  return JSON.parse(quoted, (_, value, { source }) =>
    typeof value === "number" ? JSON.rawJSON(source) : value,
  );
}

/**
 * Text that is not JSON stays a string, for the server to take or refuse.
 * @param {string} text
 */
export function parseTyped(text) {
  try {
    return parseVerbatim(text);
  } catch {
    return text;
  }
}

/** @param {any} document */
export const stringify = (document) =>
  JSON.stringify(document, (_, value) =>
    typeof value === "bigint" || Object.is(value, -0) ? JSON.rawJSON(textOf(value)) : value,
  );

/**
 * A value of either parser as one would type it.
 * @param {any} value
 * @returns {string}
 */
export function textOf(value) {
  if (value === undefined) return "";
  if (Array.isArray(value)) return `[${value.map(textOf).join(", ")}]`;
  if (typeof value === "object") return stringify(value);
  return Object.is(value, -0) ? "-0.0" : String(value);
}
