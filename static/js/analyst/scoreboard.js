// One question, answered by Revisor and by plain retrieval.

import { get, post } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { byId, el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { keepInUrl, urlParameters } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { badge, button, empty, failure, loading } from "../shared/widgets.js";
import { beliefLine } from "./belief.js";

const SUGGESTIONS = 4;
const [form, board] = [byId("ask"), byId("board")];
let query = "";

const compare = coalesced(async () => {
  if (!query) return;
  try {
    const { revisor, plain } = await post("/scoreboard", { query });
    fill(board, el(".columns", sideView("Revisor", "Alive beliefs only", revisor), sideView("Plain retrieval", "The same store and search, ignoring state", plain)));
  } catch (error) {
    fill(board, failure(error, compare));
  }
});

function ask(question) {
  query = form.elements.query.value = question;
  keepInUrl({ query });
  fill(board, loading("Asking both…"));
  compare();
}

function sideView(title, manner, { status, answer, beliefs, retired }) {
  const tally = retired ? `Cites ${count(retired, "retired belief")}` : "Cites nothing retired";
  return el(
    "section.card.stack",
    { "aria-label": title },
    el("header", el(".row.spread", el("h2", title), status !== "answered" && badge(status)), el("p.muted.small", manner)),
    el("p.answer", answer),
    beliefs.length > 0 && el(`p.notice${retired ? ".error" : ""}`, tally),
    el("ul.plain.stack.small", beliefs.map((each) => beliefLine(each, each.sources.join("; ")))),
  );
}

async function suggest() {
  const { items } = await get("/investigations", { limit: SUGGESTIONS });
  const offers = items.map(({ question }) => button(question, () => ask(question)));
  if (!query) fill(board, el(".card", empty("Ask a question", "The difference shows where something has been corrected, superseded or discredited.", offers)));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask(form.elements.query.value);
});
if (urlParameters().query) ask(urlParameters().query);
else suggest().catch((error) => fill(board, failure(error)));
follow({ revision: compare });
