// What a fact is compared with, and how far each pair gets.

import { get } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { failure, loading } from "../shared/widgets.js";

const outcome = ({ verdict }) => verdict ?? "screened out";

const stagesOf = ({ stages }) =>
  el("dl.stages", stages.map(({ name, passed, says }) => [el("dt", name), el(passed ? "dd" : "dd.ended", says)]));

const comparison = (each) => el("details", el("summary", el("span.badge", outcome(each)), " ", each.text), stagesOf(each));

export function comparisonsView(fact, naming) {
  const body = el(".stack.tight");
  async function load() {
    fill(body, loading("Comparing…"));
    try {
      const { items } = await get(`/beliefs/${fact.id}/comparisons`, naming);
      fill(body, items.length ? items.map(comparison) : el("p.muted", "There is no other fact to compare it with."));
    } catch (error) {
      fill(body, failure(error, load));
    }
  }
  const ontoggle = () => body.hasChildNodes() || load();
  return el("details.comparisons", { ontoggle }, el("summary", "How it compares with the nearest facts"), body);
}
