// The elements of a tensor that came as bytes.
import { textOf } from "./json.js";
import { MINIFLOATS, minifloatValue } from "./minifloat.js";

/** @type {Record<string, {new (bytes: ArrayBuffer): Elements, from(values: any[]): Elements}>} */
export const ARRAY_OF = {
  BOOL: Uint8Array,
  INT8: Int8Array,
  INT16: Int16Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  UINT8: Uint8Array,
  UINT16: Uint16Array,
  UINT32: Uint32Array,
  UINT64: BigUint64Array,
  FP16: Uint16Array,
  BF16: Uint16Array,
  FP32: Float32Array,
  FP64: Float64Array,
  // A narrow element has a byte of its own.
  INT4: Int8Array,
  INT2: Int8Array,
  UINT4: Uint8Array,
  UINT2: Uint8Array,
  ...Object.fromEntries(MINIFLOATS.map((datatype) => [datatype, Uint8Array])),
};

/** @param {any} tensor Of a case or a reply. */
export function refuseUnshown(tensor) {
  if (tensor?.of || tensor?.items || /^(BYTES|STRING|COMPLEX)/i.test(tensor?.datatype))
    throw new Error(
      "The page cannot edit or show sequences, optionals, strings and complex numbers. " +
        "Use the command line or the API.",
    );
}

/** @param {string} datatype */
export const isFloat = (datatype) => /^(FP|BF)/.test(datatype);

/** @param {string} datatype */
export const bitsOf = (datatype) => Number(datatype.match(/\d+/) ?? 8);

/** @param {number[]} shape */
const countOf = (shape) => shape.reduce((count, size) => count * size, 1);

/** @param {(Tensor | null)[]} tensors */
export const totalCount = (tensors) => tensors.reduce((sum, t) => sum + (t?.data.length ?? 0), 0);

/** @param {number[]} shape */
export const stridesOf = (shape) => shape.map((_, axis) => countOf(shape.slice(axis + 1)));

/** @param {number[]} shape @param {number} index */
export const coordinatesOf = (shape, index) =>
  stridesOf(shape).map((stride, axis) => Math.floor(index / stride) % shape[axis]);

/** @param {Described} tensor */
export const describe = (tensor) => `${tensor.datatype} ${textOf(tensor.shape)}`;

const scratchFloat = new Float32Array(1);
const scratchBits = new Uint32Array(scratchFloat.buffer);

/** @param {number} bits */
function halfValue(bits) {
  const exponent = (bits >> 10) & 31,
    fraction = bits & 1023,
    sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/**
 * Exact, but for 64-bit integers.
 * @param {Tensor} tensor
 * @param {number} index
 */
export function numberAt({ datatype, data }, index) {
  const stored = Number(data[index]);
  if (datatype === "FP16") return halfValue(stored);
  if (MINIFLOATS.includes(datatype)) return minifloatValue(datatype, stored);
  if (datatype !== "BF16") return stored;
  scratchBits[0] = stored << 16;
  return scratchFloat[0];
}

/**
 * What a code stands for, if the whole tensor has one scale.
 * @param {Tensor} tensor
 * @param {number} index
 */
export function realAt(tensor, index) {
  const { scale = 1, zero_point = 0 } = tensor.quantization ?? {};
  return (numberAt(tensor, index) - Number(zero_point)) * Number(scale);
}

/** @param {Described} tensor */
export const isPerChannel = (tensor) => [tensor.quantization?.scale].flat().length > 1;

/** @type {Record<string, {fractionBits: number, leastExponent: number, sureDigits: number}>} */
const NARROW_FLOATS = {
  FP16: { fractionBits: 10, leastExponent: -14, sureDigits: 3 },
  BF16: { fractionBits: 7, leastExponent: -126, sureDigits: 2 },
  FP32: { fractionBits: 23, leastExponent: -126, sureDigits: 6 },
};

/**
 * Few digits that name the value. They keep clear of a tie, which Python would read differently, by
 * way of a double.
 * @param {number} value Finite, and not zero.
 * @param {string} datatype
 */
function shortened(value, datatype) {
  const { fractionBits, leastExponent, sureDigits } = NARROW_FLOATS[datatype];
  const exponentBelow = Math.max(leastExponent, Math.ceil(Math.log2(Math.abs(value))) - 1);
  const reach = 0.4999999 * 2 ** (exponentBelow - fractionBits);
  for (let digits = sureDigits; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.abs(short - value) < reach) return short;
  }
}

/**
 * Text that reads back as the same element.
 * @param {Tensor} tensor
 * @param {number} index
 */
export function textAt(tensor, index) {
  if (tensor.datatype === "BOOL") return String(tensor.data[index] !== 0);
  if (!isFloat(tensor.datatype)) return String(tensor.data[index]);
  const value = numberAt(tensor, index);
  const isWhole = !(tensor.datatype in NARROW_FLOATS) || value === 0 || !Number.isFinite(value);
  return textOf(isWhole ? value : shortened(value, tensor.datatype));
}

/** @param {Tensor} tensor @param {number} start @param {number} end */
export const textsOf = (tensor, start = 0, end = tensor.data.length) =>
  Array.from({ length: end - start }, (_, offset) => textAt(tensor, start + offset));

/**
 * For a reading, not for reading back.
 * @param {Value} value
 * @param {number} digits
 */
export const rounded = (value, digits = 4) =>
  typeof value === "number" ? String(Number(value.toPrecision(digits))) : textOf(value);
