// A document beside its other edition: what changed, was added, was dropped, and stayed the same.

import { el } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { beliefBadge } from "../shared/widgets.js";

/** `sent` are the ids of the receipt's documents. `open` is called with the id of a fact that is chosen. */
export function editionView(edition, sent, open) {
  const { earlier, later, changed, added, dropped } = edition;
  const [own, other, words] = sent.has(later.document_id) ? [later, earlier, "a later"] : [earlier, later, "an earlier"];
  const counts = ["changed", "added", "dropped"].map((what) => `${number(edition[`${what}_count`])} ${what}`);
  const link = (fact, ...text) => el("button.link", { type: "button", onclick: () => open(fact.id) }, text.length ? text : fact.text);
  const line = (fact) => el("li", beliefBadge(fact), link(fact));
  const change = ({ before, after }) =>
    el(
      "li.change",
      beliefBadge(before),
      link(before, ...marked(before.text, after.text, "del")),
      beliefBadge(after),
      link(after, ...marked(after.text, before.text, "ins")),
    );
  const section = (title, items, all) =>
    all > 0 && el("section.stack.tight", el("h4.eyebrow", title, items.length < all && ` (${items.length} of ${number(all)})`), el("ul.plain.fact-list", items));
  const stays = dropped.some((fact) => fact.state === "alive");
  return el(
    "details.fold.receipt.edition",
    el("summary", el("strong", own.source), ` is ${words} edition of `, el("strong", other.source), `: ${counts.join(", ")}, ${number(edition.same_count)} the same`),
    section("Changed", changed.map(change), edition.changed_count),
    section("Added", added.map(line), edition.added_count),
    section("Dropped", dropped.map(line), edition.dropped_count),
    stays && el("p.muted.small", "What is dropped stays alive, unless a whole table or list was plainly replaced."),
  );
}

/** The text, with the run of words that the other lacks in an element of its own. */
function marked(text, other, tag) {
  const [ours, theirs] = [text, other].map((each) => each.split(" "));
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start += 1;
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end += 1;
  const [head, middle, tail] = [[0, start], [start, ours.length - end], [ours.length - end]].map((span) => ours.slice(...span).join(" "));
  return middle ? [head && `${head} `, el(tag, middle), tail && ` ${tail}`] : [text];
}
