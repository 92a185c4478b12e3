// A conflict as a card: each side with its sources and passages, and none put first for being likelier.

import { hasRole, pageUrl } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { count, percent } from "../shared/format.js";
import { passageView } from "../shared/passage.js";
import { badge } from "../shared/widgets.js";

const SIDES_UNFOLDED = 6;
const PASSAGES_PER_SIDE = 3;

export function conflictCard(conflict) {
  const sides = conflict.facts.map(sideView);
  const rest = sides.splice(SIDES_UNFOLDED);
  const title = conflict.status === "suspected" ? "These may disagree" : "Sources disagree";
  return el(
    "section.conflict",
    { "data-conflict-id": conflict.id },
    el("header.row.spread", el("h3", title), badge(conflict.status, `${conflict.status} conflict`)),
    el(".sides", sides),
    rest.length > 0 && el("details.fold", el("summary.side", count(rest.length, "more side")), el(".sides", rest)),
    el(
      "footer",
      `${conflict.reason} Confidence ${percent(conflict.confidence)}. `,
      hasRole("analyst") && el("a", { href: pageUrl("review") }, "Decide in review"),
    ),
  );
}

function sideView(fact) {
  const unshown = fact.sources.length - PASSAGES_PER_SIDE;
  return el(
    ".side.stack",
    el("p", fact.text),
    fact.passages.slice(0, PASSAGES_PER_SIDE).map(passageView),
    unshown > 0 && el("span.muted.small", `and ${count(unshown, "more source")}`),
  );
}
