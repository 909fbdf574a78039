// Where the arithmetics and the other dialects' operators part on this case.
import { BINARY_REPLY, call } from "./api.js";
import { code, counted, h, panel, quiet, table } from "./dom.js";
import { requestOf } from "./draft.js";
import { textOf } from "./json.js";
import { rounded } from "./tensor.js";

/** @param {Diff["groups"][0]["members"]} members @param {string} ownOp Goes without saying. */
export function implementationsText(members, ownOp) {
  return [...new Set(members.map(({ op }) => op))]
    .map((op) => {
      const names = members
        .filter((member) => member.op === op)
        .map(({ arithmetic }) => textOf(arithmetic))
        .join(", ");
      return op === ownOp ? names : names === "reference" ? op : `${op} (${names})`;
    })
    .join(", ");
}

/** @param {Comparison[]} differences */
function differenceCells(differences) {
  const off = differences.find(({ match }) => !match);
  if (!off) return [h("span", { class: "quiet" }, "the result above"), ""];
  if (off.given) return ["another shape or datatype", ""];
  const [{ coordinates, expected, actual }] = off.first;
  return [
    `${off.mismatches.toLocaleString("en")} of ${off.elements.toLocaleString("en")}, by up to ${rounded(off.max_abs_error)}`,
    code(`${textOf(coordinates)} is ${textOf(actual)}, not ${textOf(expected)}`),
  ];
}

/** @param {Bench} bench */
export async function implementationsPanel({ draft, signal }) {
  /** @type {Diff} */
  const { agree, verdict, groups, skipped } = await call(
    "diff",
    requestOf(draft, BINARY_REPLY),
    signal,
  );
  /** @param {Diff["groups"][0]} group */
  const names = ({ members }) => implementationsText(members, draft.operator.name);
  return panel(
    "Implementations",
    h("p", { class: agree ? "quiet" : "warn" }, verdict),
    agree
      ? groups[0].members.length > 1 && h("p", {}, names(groups[0]))
      : table(
          ["Same result", "Differs in", "First"],
          groups.map((group) => [names(group), ...differenceCells(group.differences)]),
        ),
    skipped.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, `${counted(skipped.length, "other")} would not run it`),
        [...new Set(skipped.map(({ reason }) => reason))].map(quiet),
      ),
  );
}
