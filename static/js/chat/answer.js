// One answer: its text, its conflicts as cards, its citations and its history.

import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { openPassage } from "../shared/passage.js";
import { badge } from "../shared/widgets.js";
import { conflictCard } from "./conflict.js";
import { ratingView } from "./rating.js";
import { factList, receiptView } from "./receipt.js";

// An answer's text spells out each conflict, for callers that have only the text. Here a card takes its place.
const DISAGREEMENT = /^Sources disagree:/;
const BULLET = /^- /;

export function answerView(answer, { graph }) {
  const cards = answer.conflicts.map(conflictCard);
  const blocks = answer.answer.split(/\n{2,}/).map((block) => (DISAGREEMENT.test(block) && cards.shift()) || textView(block));
  return el(
    "article.answer.stack",
    { "data-status": answer.status, "data-qa-id": answer.qa_id },
    answer.status === "unknown" && el(".row", badge("unknown")),
    blocks,
    cards,
    citationsView(answer),
    answer.remembered?.receipt && receiptView(answer.remembered.receipt, graph),
    historyView(answer.history, graph),
    answer.used.length > 0 && ratingView(answer, graph),
  );
}

function textView(block) {
  const lines = block.split("\n");
  if (!lines.every((line) => BULLET.test(line))) return el("p.answer-text", block);
  return el("ul.answer-text", lines.map((line) => el("li", line.replace(BULLET, ""))));
}

/** The sides of a conflict carry their own passages. */
function citationsView({ citations, conflicts }) {
  const sides = new Set(conflicts.flatMap((conflict) => conflict.facts.map((fact) => fact.id)));
  const chips = citations.filter((citation) => !sides.has(citation.belief_id)).map((citation) => {
    const attributes = { type: "button", title: citation.quote, onclick: () => openPassage(citation) };
    return el("button.citation", attributes, icon("document"), el("span", citation.source));
  });
  return chips.length > 0 && el(".row", { role: "group", "aria-label": "Citations" }, chips);
}

function historyView(history, graph) {
  return history.length > 0 && el("details.fold", el("summary", `History: ${count(history.length, "earlier fact")}`), factList(history, graph));
}
