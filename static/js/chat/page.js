// The chat page: ties the conversation, the documents and the graph together.

import { Graph } from "../graph/graph.js";
import { hasRole, post } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { action, failure, loading } from "../shared/widgets.js";
import { answerView } from "./answer.js";
import { wireDocumentForm, wireFiles, wireMessageBox } from "./composer.js";
import { Jobs } from "./jobs.js";
import { append } from "./thread.js";
import { nextExampleStep, showWelcome } from "./welcome.js";

for (const button of document.querySelectorAll("[data-icon]")) button.prepend(icon(button.dataset.icon));

const graph = new Graph(byId("graph"));
let sessionId = null;
async function ask(query) {
  const waiting = append(el("p.message", query), loading("Thinking…"));
  try {
    const answer = await post("/recall", { query, session_id: sessionId, remember: true });
    sessionId = answer.session_id;
    waiting.replaceWith(answerView(answer, { graph }));
    graph.highlight(answer.used_belief_ids);
  } catch (error) {
    waiting.replaceWith(failure(error));
  }
}
const jobs = new Jobs(graph, action(async () => {
  const step = await nextExampleStep(ask);
  if (step) append(step).addEventListener("click", () => step.remove());
}));

wireMessageBox(ask);
if (hasRole("member")) {
  wireDocumentForm((fields) => jobs.remember(fields));
  wireFiles((files) => jobs.upload(files));
}
byId("toggle-graph").onclick = ({ currentTarget }) => {
  currentTarget.setAttribute("aria-pressed", byId("main").classList.toggle("with-graph"));
};
graph.start({ job: (job) => jobs.update(job), ready: () => jobs.catchUp() });
showWelcome(ask);
action(() => jobs.resume())();
