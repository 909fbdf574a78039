// A verdict with its causes, and the sizes of one tensor's errors.
import { button, counted, h, panel, quiet } from "./dom.js";
import { textOf } from "./json.js";
import { histogram } from "./plot.js";
import { rounded } from "./tensor.js";

/** @param {Tolerance} tolerance */
export const toleranceText = (tolerance) =>
  Object.entries(tolerance)
    .map(([key, value]) =>
      key === "by_terms" ? "by each sum's terms" : `${key} ${Number(Number(value).toPrecision(3))}`,
    )
    .join(", ");

/**
 * @param {Diagnosis} diagnosis
 * @param {(cause: Finding) => (() => void) | false} adopter Gives what makes the cause part of the
 * case, if that can be done.
 * @param {number} mostShown Further causes wait for a click.
 */
export function verdictPanel(diagnosis, adopter, mostShown = Infinity) {
  const { match, verdict, notes, causes, also_fits, near_misses, next_step } = diagnosis;
  /** @param {Finding} finding */
  const item = (finding) => {
    const isSameOperator = finding.op === undefined && finding.opset === undefined;
    const adopt = !finding.mismatches && isSameOperator && adopter(finding);
    const remainder =
      finding.mismatches &&
      ` Explains ${finding.explained} of the mismatches, and leaves ${finding.mismatches}.`;
    return h(
      "li",
      {},
      h("p", {}, h("b", {}, finding.name), " ", finding.detail, remainder || ""),
      adopt && button("Use it", adopt, { "aria-label": `Use ${finding.name}` }),
    );
  };
  /** @param {string} title @param {Finding[]} findings */
  const more = (title, findings) =>
    findings.length > 0 &&
    h(
      "details",
      { open: causes.length === 0 },
      h("summary", {}, title),
      h("ul", {}, findings.map(item)),
    );
  return h(
    "section",
    { class: `panel verdict ${match ? "good" : "bad"}`, "aria-label": "Verdict" },
    h("h2", { role: "status" }, verdict),
    notes?.map(quiet),
    causes.length > 0 && h("ul", {}, causes.slice(0, mostShown).map(item)),
    more("More causes that fit", causes.slice(mostShown)),
    more(causes.length > 0 ? "These reproduce it too" : "Possible causes", also_fits),
    more("These come close, but do not fit", near_misses),
    next_step && h("p", {}, next_step),
  );
}

/** @param {Comparison} comparison */
export function errorsPanel(comparison) {
  const figures = [
    ["mismatches", comparison.mismatches.toLocaleString("en")],
    ["most ulps", textOf(comparison.max_ulp_error)],
    ["most absolute", rounded(comparison.max_abs_error)],
    ["most relative", rounded(comparison.max_rel_error)],
  ];
  return panel(
    "Histogram",
    quiet(
      `Yours minus the reference, in ulps; log scale. Tolerance: ${toleranceText(comparison.tolerance)}`,
    ),
    h(
      "div",
      { class: "errors" },
      histogram(comparison.histogram),
      h(
        "dl",
        { class: "figures" },
        figures.map(([term, text]) => h("div", {}, h("dt", {}, term), h("dd", {}, text))),
      ),
    ),
    comparison.nan_mismatches > 0 &&
      quiet(`${counted(comparison.nan_mismatches, "NaN")} on one side only.`),
  );
}
