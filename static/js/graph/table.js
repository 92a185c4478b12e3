// The graph's data as a table, for readers that a drawing does not serve.

import { el, fill } from "../shared/dom.js";
import { beliefBadge, empty, entityLink } from "../shared/widgets.js";
import { isBelief, isEdge, neighbours, relationName } from "./model.js";
import { matches } from "./search.js";

const COLUMNS = ["Belief", "State", "Weight", "Sources"];

export function showTable(container, model, query, select) {
  const beliefs = model.nodes.filter((node) => isBelief(node) && matches(node, query)).reverse();
  const head = el("thead", el("tr", COLUMNS.map((name) => el("th", { scope: "col" }, name))));
  const table = el("table", head, el("tbody", beliefs.map((belief) => row(belief, select))));
  const contents = beliefs.length ? table : empty("Nothing to list", "The table holds the beliefs that are drawn and that match the search.");
  // Filling it again would swallow a click.
  if (!contents.isEqualNode(container.firstChild)) fill(container, contents);
}

function row(belief, select) {
  const entities = neighbours(belief).filter((node) => node.kind === "entity");
  const edges = belief.links.filter((link) => isEdge(link) && (link.source === belief || link.kind === "contradicts"));
  const edgeLine = ({ kind, status, source, target }) =>
    el("p.muted.small", el("strong", { "data-relation": kind }, relationName(kind), status === "proposed" && "?"), " ", (source === belief ? target : source).text);
  return el(
    "tr",
    { "data-key": belief.key },
    el(
      "td",
      el("button.link", { type: "button", onclick: () => select(belief) }, belief.text),
      el("p.muted.small", belief.kind, entities.map((entity) => [" · ", entityLink(entity)])),
      edges.map(edgeLine),
    ),
    el("td", beliefBadge(belief)),
    el("td.number", belief.weight.toFixed(2)),
    el("td.muted", belief.sources.join("; ")),
  );
}
