// Thumbs, and the weights that they move.

import { put, remove } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { action, iconButton } from "../shared/widgets.js";

const [DOWN, UP] = [1, 5];

export function ratingView(answer, graph) {
  const path = `/answers/${answer.qa_id}/feedback`;
  const weights = el(".weights", { hidden: true }, weightsTable(answer.used, graph));
  let score = null;

  const unfold = (open) => {
    weights.hidden = !open;
    used.setAttribute("aria-expanded", open);
    if (open) graph.highlight(answer.used_belief_ids);
  };
  const rate = action(async ({ currentTarget }) => {
    const chosen = currentTarget === up ? UP : DOWN;
    const rating = await (chosen === score ? remove(path) : put(path, { score: chosen }));
    score = rating.score;
    press();
    const stays = answer.conflicts.length ? "The conflict stays: a rating cannot pick a winner." : "It never changes what is believed.";
    fill(weights, weightsTable(rating.weights, graph), el("p.muted.small", `A rating steers attention. ${stays}`));
    unfold(true);
  });
  const press = () => {
    up.setAttribute("aria-pressed", score === UP);
    down.setAttribute("aria-pressed", score === DOWN);
  };

  const [up, down] = [iconButton("up", "Thumbs up", rate), iconButton("down", "Thumbs down", rate)];
  const toggle = { type: "button", "aria-expanded": false, onclick: () => unfold(weights.hidden) };
  const used = el("button.button.quiet.small", toggle, `Used ${count(answer.used.length, "belief")}`);
  press();
  return [el(".answer-actions.row", up, down, used), weights];
}

/** Each row has a `weight`, or a `before` and an `after`. */
function weightsTable(rows, graph) {
  const name = ({ kind, id, text }) =>
    kind === "entity" ? [text, el("span.muted", " (entity)")] : el("button.link", { type: "button", onclick: () => graph.open(id) }, text);
  const figure = ({ weight, before, after }) =>
    after === undefined ? weight.toFixed(2) : [el("span.muted", `${before.toFixed(2)} → `), el("strong", after.toFixed(2))];
  return el(
    "table",
    el("thead", el("tr", el("th", "Used"), el("th", "Weight"))),
    el("tbody", rows.map((row) => el("tr", el("td", name(row)), el("td.number", figure(row))))),
  );
}
