// The chain of evidence that keeps a belief alive, or the one that retired it.

import { el } from "./dom.js";
import { moment } from "./format.js";
import { passageView } from "./passage.js";
import { beliefBadge } from "./widgets.js";

const DEEPEST_INDENT = 5;

/** `beliefLink` draws the words of a belief in the chain. */
export const chainView = ({ steps, truncated }, beliefLink) => [
  el("ol.plain.stack", steps.map((step) => stepView(step, beliefLink))),
  truncated && el("p.muted.small", "The chain goes on. Open its last belief to follow it."),
];

function stepView({ depth, link, belief, passage, note, judged_by: judge, at }, beliefLink) {
  const notes = [note, judge && `${judge}, ${moment(at)}`].filter(Boolean).join(" · ");
  return el(
    "li.step.stack.tight",
    { style: `--depth: ${Math.min(depth, DEEPEST_INDENT)}` },
    el("p.row", el("span.eyebrow", link.replace("_", " ")), belief && beliefBadge(belief)),
    belief && beliefLink(belief),
    passage && passageView(passage),
    notes && el("p.muted.small", notes),
  );
}
