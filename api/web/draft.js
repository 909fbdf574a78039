// The case being edited, and its way to and from the API.
import { formOf } from "./api.js";
import { isArchive, membersOf } from "./archive.js";
import { parseTyped, textOf } from "./json.js";
import { newId } from "./keep.js";
import { ARRAY_OF, bitsOf, isFloat, refuseUnshown, textsOf } from "./tensor.js";

/** More elements than this are held as a file, not in a text box. */
export const MOST_TYPED = 4096;
export const QUANTIZATION_KEYS = /** @type {const} */ (["scale", "zero_point", "axis"]);
const CASE_KEYS = ["op", "opset", "arithmetic", "attributes", "inputs", "outputs", "tolerance"];
const UNUSED_KEYS = ["index", "parameters", "error", "cause", "id", "source", "note", "notes"];
const TENSOR_KEYS = ["name", "datatype", "shape", "data", "quantization"];

/** @param {{operator: Operator, opset: string}} draft @returns {Signature} */
export function signatureOf({ operator, opset }) {
  const reached = operator.versions?.filter(({ since }) => since <= Number(opset));
  return reached?.at(-1) ?? operator;
}

/**
 * A variadic port is the last, and serves every later position.
 * @param {Port[]} ports
 * @param {number} position
 * @returns {Port | undefined}
 */
export const portAt = (ports, position) =>
  ports[position] ?? (ports.at(-1)?.variadic ? ports.at(-1) : undefined);

/** @param {Port[]} ports @param {number} position */
function nameAt(ports, position) {
  const port = portAt(ports, position);
  return port?.variadic ? `${port.name}_${position - ports.length + 1}` : (port?.name ?? "");
}

/** @param {Port[]} ports @param {number} position @returns {Slot} */
export const emptySlot = (ports, position) => ({
  name: nameAt(ports, position),
  isUsed: !portAt(ports, position)?.optional,
  datatype: "",
  shape: "",
  scale: "",
  zero_point: "",
  axis: "",
  text: "",
  file: null,
});

/**
 * Gives the slots the names and number of the ports.
 * @param {Slot[]} slots
 * @param {Port[]} ports
 */
export const fitSlots = (slots, ports) =>
  Array.from(
    { length: Math.max(ports.length, ports.at(-1)?.variadic ? slots.length : 0) },
    (_, position) => ({
      ...(slots[position] ?? emptySlot(ports, position)),
      name: nameAt(ports, position),
    }),
  );

/** @param {string[]} texts @param {number} width */
const linesOf = (texts, width) =>
  Array.from({ length: Math.ceil(texts.length / width) }, (_, line) =>
    texts.slice(line * width, (line + 1) * width).join(", "),
  );

/**
 * Brackets show the shape of a vector or matrix, so that it follows what is typed.
 * @param {string[]} texts
 * @param {number[]} shape
 * @returns {Partial<Slot>}
 */
function typedValues(texts, shape) {
  if (texts.length === 0) return { text: "[]" };
  if (shape.length === 1 && shape[0] === texts.length) return { text: texts.join(", "), shape: "" };
  if (shape.length === 2 && shape[0] * shape[1] === texts.length)
    return { text: `[[${linesOf(texts, shape[1]).join("],\n [")}]]`, shape: "" };
  const last = shape.at(-1) ?? 1;
  return { text: linesOf(texts, last > 2 ? last : 8).join("\n") };
}

/**
 * @param {any} tensor With `data` as bytes or as JSON.
 * @returns {Partial<Slot>}
 */
export function valuesOf(tensor) {
  const { name, data, shape } = tensor,
    isBytes = ArrayBuffer.isView(data);
  if (data === undefined) return {};
  if (isBytes && tensor.data.length > MOST_TYPED) return { file: new File([data], `${name}.bin`) };
  const texts = isBytes ? textsOf(tensor) : [data].flat(Infinity).map(textOf);
  if (texts.length > MOST_TYPED) return { file: new File([textOf(data)], `${name}.txt`) };
  if (shape) return typedValues(texts, shape.map(textOf).map(Number));
  return { text: textOf(data), shape: Array.isArray(data) ? "" : "[]" };
}

/**
 * The form has no place for an unknown key, and must not pass over one.
 * @param {object} object
 * @param {string[]} known
 */
function checkKeys(object, known) {
  const stray = Object.keys(object).find((key) => !known.includes(key));
  if (stray)
    throw new Error(
      `The page cannot use the key "${stray}" of this case. It knows ${known.join(", ")}.`,
    );
}

/** @param {any} tensor @param {Slot} empty @returns {Slot} */
function slotOf(tensor, empty) {
  if (!tensor) return { ...empty, isUsed: false };
  refuseUnshown(tensor);
  checkKeys(tensor, TENSOR_KEYS);
  checkKeys(tensor.quantization ?? {}, [...QUANTIZATION_KEYS]);
  const datatype = textOf(tensor.datatype)
    .toUpperCase()
    .replace("BFLOAT", "BF")
    .replace("FLOAT", "FP");
  const slot = { ...empty, isUsed: true, datatype, shape: textOf(tensor.shape) };
  for (const key of QUANTIZATION_KEYS)
    slot[key] = textOf(tensor.quantization?.[key]).replace(/[[\]]/g, "");
  return { ...slot, ...valuesOf({ ...tensor, name: empty.name }) };
}

/** @param {any[]} tensors @param {Port[]} ports */
function slotsOf(tensors, ports) {
  if (tensors.length > 0 && !portAt(ports, tensors.length - 1))
    throw new Error(
      `This case has ${tensors.length} tensors where the operator takes ${ports.length}.`,
    );
  const names = [...tensors, ...ports].map((_, position) => nameAt(ports, position));
  const isByName = tensors.every((tensor) => !tensor || names.includes(tensor.name));
  const slots = [];
  for (const [given, tensor] of tensors.entries()) {
    const position = isByName && tensor ? names.indexOf(tensor.name) : given;
    if (tensor) slots[position] = slotOf(tensor, emptySlot(ports, position));
  }
  return fitSlots(slots, ports);
}

/** @param {object} object */
const textsByKey = (object = {}) =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [
      key,
      textOf(
        ArrayBuffer.isView(value?.data)
          ? { ...value, data: textsOf(value).map(parseTyped) }
          : value,
      ),
    ]),
  );

/**
 * @param {Operator} operator
 * @param {any} document A case.
 * @returns {Draft}
 */
export function draftOf(operator, document) {
  checkKeys(document, [...CASE_KEYS, ...UNUSED_KEYS]);
  const opset = textOf(document.opset),
    signature = signatureOf({ operator, opset });
  const outputs = slotsOf(document.outputs ?? [], signature.outputs);
  for (const [position, slot] of outputs.entries()) {
    // Left to be inferred, it follows when the input's datatype is changed.
    const type = portAt(signature.outputs, position)?.type;
    const twin = document.inputs?.[signature.inputs.findIndex((port) => port.type === type)];
    if (twin?.datatype === slot.datatype) slot.datatype = "";
  }
  return {
    id: newId(),
    operator,
    opset,
    arithmetic: textOf(document.arithmetic) || "reference",
    attributes: textsByKey(document.attributes),
    tolerance: textsByKey(document.tolerance),
    inputs: slotsOf(document.inputs ?? [], signature.inputs),
    outputs,
  };
}

/**
 * @param {any} document A case.
 * @returns {any} It without what was expected of its outputs.
 */
export const withoutAnswer = ({ tolerance, outputs, ...rest }) => ({
  ...rest,
  outputs: outputs.map((/** @type {Tensor} */ { data, shape, ...output }) => output),
});

/** @param {Slot} slot */
export const hasValues = (slot) => slot.file !== null || slot.text.trim() !== "";

/** @param {Draft} draft @param {Slot} slot @param {import("./archive.js").Member} member */
export function putMember(draft, slot, member) {
  // A declared output's datatype is part of the case, whatever the user's file holds.
  const datatype = member.datatype || (draft.outputs.includes(slot) ? slot.datatype : "");
  Object.assign(slot, member, { datatype, isUsed: true });
}

/** @param {Draft} draft @param {Slot} slot @param {File} file */
export async function putFile(draft, slot, file) {
  if (!isArchive(file)) {
    const { datatype, shape } = /\.npy$/i.test(file.name) ? { datatype: "", shape: "" } : slot;
    return putMember(draft, slot, { file, datatype, shape });
  }
  const members = await membersOf(file);
  const read = members.size === 1 ? [...members.values()][0] : members.get(slot.name);
  if (!read)
    throw new Error(`${file.name} holds ${members.size} tensors, and none is named ${slot.name}.`);
  putMember(draft, slot, await read());
}

/** @param {Record<string, string>} texts @param {(text: string) => any} read */
const stated = (texts, read) =>
  Object.fromEntries(
    Object.entries(texts)
      .filter(([, text]) => text.trim())
      .map(([key, text]) => [key, read(text.trim())]),
  );

/**
 * The server reads an attribute from its text, unless it is a tensor or an empty list.
 * @param {string} text
 */
const attributeOf = (text) => (/^[[{]/.test(text) ? parseTyped(text) : text);

/** @param {Draft} draft */
export function toleranceOf(draft) {
  const tolerance = stated(draft.tolerance, parseTyped);
  return Object.keys(tolerance).length > 0 ? tolerance : undefined;
}

/**
 * Keeps the positions, which are what a refusal points at.
 * @param {Slot[]} slots
 */
function namesOf(slots) {
  const names = slots.map(({ isUsed, name }) => (isUsed ? { name } : null));
  while (names.at(-1) === null) names.pop();
  return names;
}

/**
 * @param {Draft} draft
 * @param {object} extra More keys of the case.
 * @param {boolean} withYours Whether the outputs' values go too.
 */
export function requestOf(draft, extra = {}, withYours = false) {
  const form = formOf({
    op: draft.operator.name,
    opset: draft.opset ? parseTyped(draft.opset) : undefined,
    arithmetic: parseTyped(draft.arithmetic),
    attributes: stated(draft.attributes, attributeOf),
    tolerance: toleranceOf(draft),
    inputs: namesOf(draft.inputs),
    outputs: namesOf(draft.outputs).filter(Boolean),
    ...extra,
  });
  for (const slot of [...draft.inputs, ...draft.outputs].filter(({ isUsed }) => isUsed)) {
    const withValues = hasValues(slot) && (withYours || draft.inputs.includes(slot));
    for (const key of /** @type {const} */ (["datatype", "shape", ...QUANTIZATION_KEYS]))
      if (slot[key].trim() && (withValues || key !== "shape"))
        form.append(`${slot.name}.${key}`, slot[key]);
    if (withValues) form.append(slot.name, slot.file ?? slot.text);
  }
  return form;
}

/** @param {Slot} slot @param {string} datatype @param {number[]} values @returns {Slot} */
export function withVector(slot, datatype, values) {
  const isNarrowFloat = isFloat(datatype) && bitsOf(datatype) < 32;
  const file =
    isNarrowFloat || datatype.endsWith("INT64")
      ? new File([values.join("\n")], "sweep.txt")
      : new File([ARRAY_OF[datatype].from(values).buffer], "sweep.bin");
  return { ...slot, datatype, shape: "", file };
}
