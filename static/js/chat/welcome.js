// What a new session shows: the next thing worth doing in this dataset.

import { get, hasRole } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { failure } from "../shared/widgets.js";
import { draftDocument } from "./composer.js";

const EXAMPLES = [
  {
    source: "Council briefing",
    text: "The Wren Library is being built in Oakhaven. Priya Raman leads the Wren Library project. Its budget is 3 million euros.",
  },
  {
    source: "Site report",
    text: "The Wren Library project is led by Daniel Voss. The project has a budget of 7 million euros. The project is funded by the Halden Trust.",
  },
];
const EXAMPLE_QUESTION = "What is the budget of the Wren Library project?";
const SUGGESTIONS = 3;

/** `ask` sends a message. */
export async function showWelcome(ask) {
  const welcome = byId("welcome");
  try {
    const [documents, conflicts, entities] = await Promise.all([
      get("/documents", { limit: 1 }),
      get("/conflicts", { status: "open", limit: 1 }),
      get("/entities", { order: "facts", limit: SUGGESTIONS }),
    ]);
    fill(welcome, documents.count ? invitation(documents, conflicts, entities, ask) : firstSteps());
  } catch (error) {
    fill(welcome, failure(error, () => showWelcome(ask)));
  }
}

/** For somebody who is following the example, its next step. */
export async function nextExampleStep(ask) {
  const { items, count: all } = await get("/documents", { limit: EXAMPLES.length });
  if (all > EXAMPLES.length || !items.every(({ source }) => EXAMPLES.some((example) => example.source === source))) return null;
  const missing = EXAMPLES.find((example) => !items.some(({ source }) => source === example.source));
  if (missing) return suggestion("Now add a report that disagrees", missing.text, () => draftDocument(missing));
  return suggestion("Now ask about it", EXAMPLE_QUESTION, () => ask(EXAMPLE_QUESTION));
}

function firstSteps() {
  const title = el("h2", "This dataset is empty");
  if (!hasRole("member")) return [title, el("p.muted", "Once a member has added documents, you can ask about them here.")];
  return [
    title,
    el("p.muted", "Paste a document, or drop files anywhere on this page. Revisor reads them into facts, and tells you when two cannot both be true."),
    el("h3.eyebrow", "Nothing at hand? Try an example"),
    el(".suggestions", suggestion(EXAMPLES[0].source, EXAMPLES[0].text, () => draftDocument(EXAMPLES[0]))),
  ];
}

function invitation(documents, conflicts, entities, ask) {
  const questions = entities.items.map(({ name }) => `Tell me about ${name}.`);
  const disputes = conflicts.count ? `, with ${count(conflicts.count, "open conflict")}` : "";
  return [
    el("h2", "What would you like to know?"),
    el("p.muted", `This dataset holds ${count(documents.count, "document")}${disputes}. Each answer cites its passages, and where sources disagree you get every side.`),
    el(".suggestions", questions.map((question) => el("button.suggestion", { type: "button", onclick: () => ask(question) }, question))),
  ];
}

const suggestion = (title, text, onclick) => el("button.suggestion", { type: "button", onclick }, el("strong", title), el("span", text));
