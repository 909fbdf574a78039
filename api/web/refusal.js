// Puts a refusal beside the field that it names.
import { errorNote } from "./dom.js";

/** @param {HTMLElement} form */
export function clearRefusal(form) {
  form.querySelectorAll(".error").forEach((note) => note.remove());
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * @param {HTMLElement} form
 * @param {Error & {where?: string}} refusal
 * @returns {Element | undefined}
 */
function placeOf(form, { where = "", message }) {
  if (where.endsWith("/quantization"))
    where += `/${message.match(/zero.point|scale|axis/)?.[0].replace(" ", "_") ?? "scale"}`;
  const places = [...form.querySelectorAll("[data-where]")];
  /** @param {Element} place */
  const pointer = (place) => `${place.getAttribute("data-where")}/`;
  return (
    [...form.querySelectorAll("[data-part]")].find((place) =>
      message.includes(`'${place.getAttribute("data-part")}'`),
    ) ??
    places
      .filter((place) => `${where}/`.startsWith(pointer(place)))
      .sort((a, b) => pointer(a).length - pointer(b).length)
      .at(-1)
  );
}

/** @param {HTMLElement} form @param {Error} refusal @returns {boolean} Whether it names a field. */
export function showRefusal(form, refusal) {
  const place = placeOf(form, refusal),
    note = errorNote(refusal);
  if (!place) return false;
  note.id = "refusal";
  if (place.matches("label")) place.after(note);
  else place.append(note);
  const controls = place.querySelectorAll("input, select, textarea");
  if (controls.length === 1) {
    controls[0].setAttribute("aria-invalid", "true");
    controls[0].setAttribute("aria-describedby", note.id);
  }
  return true;
}
