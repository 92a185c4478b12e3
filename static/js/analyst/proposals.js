// What a language model proposes for a question. Nothing is written until the analyst accepts it.

import { post } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { action, failure, field, loading, openDialog } from "../shared/widgets.js";

export function propose() {
  const [question, results] = [el("input", { required: true, maxlength: 2000 }), el(".stack")];
  const onsubmit = action(async () => {
    const asked = question.value;
    fill(results, loading("Asking the language model…"));
    try {
      fill(results, proposalsView(asked, await post("/proposals", { question: asked })));
    } catch (error) {
      fill(results, failure(error));
    }
  });
  const form = el("form.stack", { onsubmit }, field("Question", question), el(".row", el("button.button.primary", "Propose")));
  openDialog("Propose hypotheses and conclusions", form, results);
  question.focus();
}

function proposalsView(question, { hypotheses, conclusions }) {
  if (!hypotheses.length && !conclusions.length) return el("p.notice", "The facts suggest nothing. Reword the question, or add documents.");
  let investigation;
  const acceptHypothesis = async ({ text, supports }) => {
    const hypothesis = { text, supports: supports.map(({ id, weight }) => ({ id, weight })) };
    // The promise is kept, so that two quick clicks still open one investigation.
    if (investigation) return post(`/investigations/${(await investigation).id}/hypotheses`, hypothesis);
    investigation = post("/investigations", { question, hypotheses: [hypothesis] });
    investigation.catch(() => (investigation = null));
    return investigation;
  };
  const acceptConclusion = ({ text, premises }) => post("/conclusions", { text, justifications: [{ premises: premises.map(({ id }) => id) }] });
  const section = (title, items, accept) =>
    items.length > 0 && el("section.stack.tight", el("h3.eyebrow", title), items.map((each) => proposalView(each, accept)));
  return [
    el("p.muted.small", "A language model wrote these. Check each against the facts under it."),
    section("Hypotheses", hypotheses, acceptHypothesis),
    section("Conclusions", conclusions, acceptConclusion),
  ];
}

function proposalView(proposal, accept) {
  const onclick = action(async () => {
    await accept(proposal);
    const accepted = el("span.muted.small", { role: "status", tabindex: -1 }, "Accepted");
    button.replaceWith(accepted);
    accepted.focus();
  });
  const button = el("button.button.small", { type: "button", onclick }, "Accept");
  const ground = ({ text, weight, disputed }) => el("li", text, el("span.muted", weight && ` · weight ${weight}`, disputed && " · disputed"));
  return el(
    "article.side.stack.tight",
    el(".row.spread", el("strong.grow", proposal.text), button),
    el("ul.plain.stack.tight.small", (proposal.supports ?? proposal.premises).map(ground)),
  );
}
