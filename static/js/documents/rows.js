// The table of documents, and what can be done to one.

import { confirmChange } from "../analyst/confirm.js";
import { hasRole, pageUrl, post } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { count, day, moment, number } from "../shared/format.js";
import { namedUrl } from "../shared/naming.js";
import { action, badge, button } from "../shared/widgets.js";
import { extentOf } from "./extent.js";

export const ERASING = "The words also go from facts, entities, conclusions, stored answers and the audit. To keep them and only stop believing them, withdraw instead.";

export const DOCUMENTS = { path: "/documents", headings: ["Document", "State", "Facts", "Date", ""], row };

export const labelOf = (found) => found.source || found.speaker || `Document ${found.id}`;

export const documentUrl = (id) => namedUrl(`documents/${id}`);

/** A check that has not ended says more than "standing" would. */
export function documentBadge({ state, check }) {
  if (state !== "standing" || check === "done") return badge(state);
  return badge(check, check === "failed" ? "check failed" : "being read");
}

export function documentActions(found, { withErase = true } = {}) {
  if (found.state === "erased") return [];
  const offer = (verb, style, more) => {
    const change = () => ({ title: `${verb} ${labelOf(found)}`, verb, ...extentOf(found, verb), ...more });
    return button(verb, () => confirmChange(change()), style);
  };
  return [
    hasRole("member") && found.check === "failed" && button("Retry", action(() => post(`/jobs/${found.job_id}/retry`))),
    hasRole("analyst") && offer(found.state === "withdrawn" ? "Restore" : "Withdraw"),
    hasRole("admin") && withErase && offer("Erase", ".danger", { about: ERASING, final: true }),
  ].filter(Boolean);
}

function row(found, options) {
  const speaker = found.source && !found.opening.includes(found.speaker) && found.speaker;
  const opening = [speaker, withoutMarkdown(found.opening)].filter(Boolean).join(": ");
  const actions = documentActions(found, options);
  const recorded = el("span.muted.number", { title: `It has no date of its own. Recorded ${moment(found.recorded_at)}` }, `Added ${day(found.recorded_at)}`);
  const isFile = found.parts > 1;
  const href = isFile ? `${pageUrl("documents")}?file_id=${found.file_id}&state=${found.state}` : documentUrl(found.id);
  return [
    [el("a.title", { href }, labelOf(found)), el("p.opening", isFile && `${count(found.parts, "document")}, beginning with: `, opening)],
    documentBadge(found),
    el("span.row.unbroken", el("span.number", count(found.facts, "fact")), found.disputed > 0 && badge("disputed", `${number(found.disputed)} disputed`)),
    found.observed_at ? el("span.number", day(found.observed_at)) : recorded,
    actions.length > 0 && el(".actions", actions),
  ];
}

/** Its lines as one, without the signs of headings and the rules of tables. */
function withoutMarkdown(text) {
  const lines = text.split("\n").map((line) => line.replace(/^#+ |^\| | \|$/g, "").replaceAll(" | ", ", ").trim());
  return lines.filter((line) => /[^-, ]/.test(line)).join(" · ");
}
