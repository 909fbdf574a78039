// Starts a saved report. The build joins this module and all that it imports into report.html, so
// none of them may call the server, and no two may have a top-level name in common.
import { byId, fill, jumpToSearch } from "./dom.js";
import { findingsView } from "./findings.js";
import { parseReply, textOf } from "./json.js";

/** @type {Findings} */
const saved = parseReply(byId("findings").textContent);
const subjectNames = [saved.subject?.model.name ?? saved.reply.op, saved.reference?.model.name];
byId("title").textContent = subjectNames.filter(Boolean).join(" against ");
document.title = `${byId("title").textContent} · opserve`;
byId("settings").textContent = Object.entries(saved.settings)
  .map(([name, value]) => `${name} ${textOf(value)}`)
  .join(" · ");
fill(byId("model-report"), findingsView(saved));
document.addEventListener("keydown", jumpToSearch);
