// The graph's data as a table, for readers that a drawing does not serve.

import { el, fill } from "../shared/dom.js";
import { beliefBadge } from "../shared/widgets.js";
import { neighbours, relationName } from "./model.js";

const COLUMNS = ["Belief", "State", "Weight", "Sources"];

export function showTable(container, model, select) {
  const beliefs = model.nodes.filter((node) => node.kind !== "entity").reverse();
  const head = el("thead", el("tr", COLUMNS.map((name) => el("th", { scope: "col" }, name))));
  fill(container, el("table", head, el("tbody", beliefs.map((belief) => row(belief, select)))));
}

function row(belief, select) {
  const entities = neighbours(belief).filter((node) => node.kind === "entity").map((node) => node.text);
  const edges = belief.links.filter((link) => link.kind !== "mention" && (link.source === belief || link.kind === "contradicts"));
  const edgeLine = ({ kind, status, source, target }) =>
    el("p.muted.small", el("strong", { "data-relation": kind }, relationName(kind), status === "proposed" && "?"), " ", (source === belief ? target : source).text);
  return el(
    "tr",
    el(
      "td",
      el("button.link", { type: "button", onclick: () => select(belief) }, belief.text),
      el("p.muted.small", [belief.kind, ...entities].join(" · ")),
      edges.map(edgeLine),
    ),
    el("td", beliefBadge(belief)),
    el("td.number", belief.weight.toFixed(2)),
    el("td.muted", belief.sources.join("; ")),
  );
}
