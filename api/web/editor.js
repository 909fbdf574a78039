// The form for a case, made from the operator's schema.
import {
  acceptDrops,
  button,
  counted,
  described,
  errorNote,
  field,
  filePicker,
  h,
  panel,
  quiet,
  refill,
  select,
} from "./dom.js";
import { QUANTIZATION_KEYS, emptySlot, fitSlots, portAt, putFile, signatureOf } from "./draft.js";
import { textOf } from "./json.js";
import { describe } from "./tensor.js";

/**
 * @typedef {object} Editing
 * @property {Draft} draft
 * @property {boolean} isComparing
 * @property {() => void} onEdit A value changed.
 * @property {() => void} onChange The form's own shape may have changed too.
 * @property {(datatype: string) => void} onExample
 */

const CUSTOM_ARITHMETIC = '{"rounding": "half-even"}';
const STARTING_SCALE = "0.05";

/**
 * @param {Editing} editing
 * @param {any} owner
 * @param {string} key
 * @param {string} placeholder
 * @param {"input" | "textarea"} tag
 */
function textBox(editing, owner, key, placeholder = "", tag = "input") {
  const box = h(tag, { placeholder, spellcheck: "false", autocomplete: "off" });
  box.value = owner[key] ?? "";
  box.addEventListener("input", () => {
    owner[key] = box.value;
    editing.onEdit();
  });
  return box;
}

/** @param {Editing} editing @param {Attribute} attribute */
function attributeField(editing, { name, type, required, description, values, default: usual }) {
  const { attributes } = editing.draft;
  const hint = usual !== undefined ? textOf(usual) : required ? "required" : "not set";
  const choices = type === "boolean" ? ["false", "true"] : values && Object.keys(values);
  const control = choices
    ? select(
        [["", usual === undefined ? hint : `${hint} (default)`], ...choices],
        attributes[name] ?? "",
        (value) => {
          attributes[name] = value;
          editing.onEdit();
        },
      )
    : textBox(editing, attributes, name, hint);
  return field(name, control, { title: description, "data-where": `/attributes/${name}` });
}

/** @param {Editing} editing */
function opsetField({ draft, onChange }) {
  const versions = draft.operator.versions?.map(({ since }) => String(since));
  return (
    versions &&
    field(
      "opset",
      select([["", "default"], ...versions], draft.opset, (opset) => {
        draft.opset = opset;
        const { inputs, outputs, attributes } = signatureOf(draft);
        draft.inputs = fitSlots(draft.inputs, inputs);
        draft.outputs = fitSlots(draft.outputs, outputs);
        for (const name of Object.keys(draft.attributes))
          if (!attributes.some((attribute) => attribute.name === name))
            delete draft.attributes[name];
        onChange();
      }),
      { "data-where": "/opset" },
    )
  );
}

/** @param {Editing} editing */
function settingsPanel(editing) {
  const { draft } = editing,
    { arithmetics } = draft.operator,
    { attributes } = signatureOf(draft);
  const isCustom = draft.arithmetic.startsWith("{");
  const arithmetic = select(arithmetics, isCustom ? "custom" : draft.arithmetic, (name) => {
    draft.arithmetic = name === "custom" ? CUSTOM_ARITHMETIC : name;
    editing.onChange();
  });
  const strays = Object.keys(draft.attributes)
    .filter((name) => !attributes.some((a) => a.name === name))
    .map((name) => ({ name, type: "", required: false }));
  return panel(
    "Settings",
    null,
    h(
      "div",
      { class: "fields", "data-where": "/attributes" },
      [...attributes, ...strays].map((attribute) => attributeField(editing, attribute)),
      opsetField(editing),
      field("arithmetic", arithmetic, { "data-where": "/arithmetic" }),
      isCustom &&
        field("your rounding", textBox(editing, draft, "arithmetic"), {
          class: "field wide",
          "data-where": "/arithmetic",
        }),
    ),
  );
}

/** @param {Draft} draft @returns {[Slot, Port][]} */
function slotsWithPorts(draft) {
  const signature = signatureOf(draft);
  return /** @type {const} */ (["inputs", "outputs"]).flatMap((side) =>
    draft[side].map(
      (slot, position) => /** @type {[Slot, Port]} */ ([slot, portAt(signature[side], position)]),
    ),
  );
}

/**
 * Changes all tensors that must share the datatype.
 * @param {Draft} draft
 * @param {Slot} changed
 * @param {string} type
 * @param {string} datatype
 */
function setDatatype(draft, changed, type, datatype) {
  changed.datatype = datatype;
  for (const [slot, port] of slotsWithPorts(draft)) {
    if (port.type !== type || !datatype) continue;
    slot.datatype &&= datatype;
    if (port.quantized.includes(datatype)) {
      slot.scale ||= STARTING_SCALE;
      slot.zero_point ||= "0";
    } else if (!port.may_be_quantized.includes(datatype)) {
      slot.scale = slot.zero_point = slot.axis = "";
    }
  }
}

/** @param {Draft} draft @param {Slot} slot @param {Port} port */
function mayBeQuantized(draft, slot, port) {
  const datatype =
    slot.datatype ||
    slotsWithPorts(draft).find(([other, { type }]) => type === port.type && other.datatype)?.[0]
      .datatype;
  const codes = [...port.quantized, ...port.may_be_quantized];
  return (
    QUANTIZATION_KEYS.some((key) => slot[key]) ||
    (datatype ? codes.includes(datatype) : codes.length > 0)
  );
}

/** @param {Editing} editing @param {Slot} slot @param {string} placeholder */
function valuesControl(editing, slot, placeholder) {
  if (slot.file)
    return h(
      "div",
      { class: "file" },
      described(slot.file.name, counted(slot.file.size, "byte")),
      button(
        "Remove",
        () => {
          slot.file = null;
          editing.onChange();
        },
        { "aria-label": `Remove the file of ${slot.name}` },
      ),
    );
  const box = textBox(editing, slot, "text", placeholder, "textarea");
  box.setAttribute("rows", String(Math.min(6, Math.max(2, slot.text.split("\n").length))));
  box.setAttribute("aria-label", `Values of ${slot.name}`);
  return box;
}

/** @param {Editing} editing @param {Slot} slot @param {Port} port @param {string} where */
function slotFields(editing, slot, port, where) {
  const { draft } = editing,
    isInput = draft.inputs.includes(slot);
  const datatype = select(
    [["", isInput ? "automatic" : "inferred"], ...port.datatypes],
    slot.datatype,
    (value) => {
      setDatatype(draft, slot, port.type, value);
      editing.onChange();
    },
  );
  const keys = mayBeQuantized(draft, slot, port)
    ? QUANTIZATION_KEYS.filter((key) => key !== "axis" || port.per_channel || slot.axis)
    : [];
  /** @param {string} key @param {string} pointer @param {HTMLElement} control */
  const property = (key, pointer, control) =>
    field(key.replace("_", " "), control, {
      "data-where": `${where}/${pointer}`,
      "data-part": `${slot.name}.${key}`,
    });
  return h(
    "div",
    { class: "fields narrow" },
    property("datatype", "datatype", datatype),
    isInput || editing.isComparing
      ? property("shape", "shape", textBox(editing, slot, "shape", "automatic"))
      : h("span"),
    keys.map((key) => property(key, `quantization/${key}`, textBox(editing, slot, key))),
  );
}

/** @param {Editing} editing @param {Slot} slot @param {Port} port @param {string} where */
function slotCard(editing, slot, port, where) {
  const isInput = editing.draft.inputs.includes(slot),
    takesValues = isInput || editing.isComparing;
  /** @param {File[]} files */
  const onFiles = ([file]) =>
    putFile(editing.draft, slot, file).then(editing.onChange, (error) =>
      card.append(errorNote(error)),
    );
  const toggle = () => {
    slot.isUsed = !slot.isUsed;
    editing.onChange();
  };
  const placeholder = isInput
    ? "Type values, or drop a file"
    : "Type your output, or drop its file";
  const card = h(
    "div",
    { class: "slot", role: "group", "aria-label": slot.name, "data-where": slot.isUsed && where },
    h(
      "div",
      { class: "slot-head" },
      h(
        "label",
        { title: port.description },
        port.optional && h("input", { type: "checkbox", checked: slot.isUsed, onchange: toggle }),
        h("b", {}, slot.name),
      ),
      h(
        "span",
        { class: "resolved quiet", "data-tensor": slot.isUsed && slot.name },
        port.optional && "optional",
      ),
      takesValues && filePicker("File…", onFiles),
    ),
    slot.isUsed && [
      takesValues &&
        h("div", { "data-where": `${where}/data` }, valuesControl(editing, slot, placeholder)),
      slotFields(editing, slot, port, where),
    ],
  );
  return takesValues ? acceptDrops(card, onFiles) : card;
}

/** @param {Editing} editing @param {"inputs" | "outputs"} side @param {string} title */
function slotsPanel(editing, side, title) {
  const slots = editing.draft[side],
    ports = signatureOf(editing.draft)[side];
  /** @param {number} length */
  const resize = (length) => {
    const added = { ...slots[slots.length - 1], name: emptySlot(ports, slots.length).name };
    editing.draft[side] = [...slots, added].slice(0, length);
    editing.onChange();
  };
  const resizers =
    ports.at(-1)?.variadic &&
    h(
      "div",
      { class: "row" },
      button("Add", () => resize(slots.length + 1)),
      button("Remove last", () => resize(slots.length - 1), {
        disabled: slots.length <= ports.length,
      }),
    );
  const sent = side === "inputs" ? slots : slots.filter(({ isUsed }) => isUsed);
  return (
    slots.length > 0 &&
    panel(
      title,
      resizers,
      h(
        "div",
        { "data-where": `/${side}` },
        slots.map((slot, position) =>
          slotCard(
            editing,
            slot,
            /** @type {Port} */ (portAt(ports, position)),
            `/${side}/${sent.indexOf(slot)}`,
          ),
        ),
      ),
    )
  );
}

/** @param {Editing} editing */
const tolerancePanel = (editing) =>
  panel(
    "Tolerance",
    quiet("Empty means the operator's own bound"),
    h(
      "div",
      { class: "fields narrow", "data-where": "/tolerance" },
      ["ulp", "rtol", "atol"].map((key) =>
        field(key, textBox(editing, editing.draft.tolerance, key), {
          "data-where": `/tolerance/${key}`,
        }),
      ),
    ),
  );

/** @param {HTMLElement} form @param {Editing} editing */
export function showEditor(form, editing) {
  const { isComparing, draft } = editing;
  const outputs = slotsPanel(editing, "outputs", isComparing ? "Your output" : "Outputs");
  refill(
    form,
    isComparing && outputs,
    settingsPanel(editing),
    slotsPanel(editing, "inputs", "Inputs"),
    !isComparing && outputs,
    (isComparing || Object.values(draft.tolerance).some(Boolean)) && tolerancePanel(editing),
    panel(
      "Start again from an example",
      null,
      h(
        "div",
        { class: "row" },
        draft.operator.datatypes.map((datatype) =>
          button(datatype, () => editing.onExample(datatype), { class: "chip" }),
        ),
      ),
    ),
  );
}

/**
 * Says beside each tensor what the server made of it.
 * @param {HTMLElement} form
 * @param {Case} result
 */
export function showResolved(form, { inputs, outputs }) {
  for (const label of form.querySelectorAll("[data-tensor]")) {
    const tensor = [...inputs, ...outputs].find(
      (t) => t?.name === label.getAttribute("data-tensor"),
    );
    label.textContent = tensor ? describe(tensor) : "";
  }
}
