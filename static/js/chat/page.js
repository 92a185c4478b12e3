// The chat page: ties the conversation, the documents and the graph together. `?session=` resumes a session.

import { Graph } from "../graph/graph.js";
import { hasRole } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { action } from "../shared/widgets.js";
import { wireDocumentForm, wireFiles, wireMessageBox } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Jobs } from "./jobs.js";
import { append } from "./thread.js";
import { nextExampleStep } from "./welcome.js";

for (const button of document.querySelectorAll("[data-icon]")) button.prepend(icon(button.dataset.icon));

const graph = new Graph(byId("graph"));
const jobs = new Jobs(graph, action(offerNextStep));
const conversation = new Conversation(graph, jobs);
const ask = (query) => conversation.ask(query);
const openFromUrl = () => conversation.open(new URLSearchParams(location.search).get("session") || null);

async function offerNextStep() {
  const step = await nextExampleStep(ask);
  if (step) append(step).addEventListener("click", () => step.remove());
}

function catchUp() {
  jobs.catchUp();
  conversation.refresh();
}

wireMessageBox(ask);
if (hasRole("member")) {
  wireDocumentForm((fields) => jobs.remember(fields));
  wireFiles((files) => jobs.upload(files));
}
byId("toggle-graph").onclick = ({ currentTarget }) => {
  currentTarget.setAttribute("aria-pressed", byId("main").classList.toggle("with-graph"));
};
addEventListener("popstate", openFromUrl);

graph.start({ ready: catchUp, job: (job) => jobs.update(job), revision: () => conversation.id && conversation.refresh() });
openFromUrl();
action(() => jobs.resume())();
