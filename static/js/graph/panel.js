// The side panel: what a node is, where it comes from, and what it is joined to.

import { el, fill } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { passageView } from "../shared/passage.js";
import { beliefBadge, iconButton } from "../shared/widgets.js";
import { neighbours, otherEnd, relationName } from "./model.js";

const FROM_THE_TARGET = {
  contradicts: "contradicts",
  supersedes: "superseded by",
  refutes: "refuted by",
  supports: "supported by",
  depends_on: "premise of",
};
const MEASURES = {
  fact: { word: "importance", field: "importance" },
  conclusion: { word: "confidence", field: "confidence" },
  hypothesis: { word: "score", field: "confidence" },
};

/** `select` is called with another node, or with null to close the panel. */
export function showPanel(panel, node, why, select) {
  panel.hidden = !node;
  if (!node) return fill(panel);
  const jump = (other) => el("button.link", { type: "button", onclick: () => select(other) }, other.text);
  const isEntity = node.kind === "entity";
  const head = el(
    "header.row",
    el("span.eyebrow", node.kind),
    !isEntity && beliefBadge(node),
    el("span.grow"),
    iconButton("close", "Close the panel", () => select(null)),
  );
  const measure = MEASURES[node.kind];
  const figures = [`Weight ${node.weight.toFixed(2)}`, measure && ` · ${measure.word} ${node[measure.field].toFixed(2)}`];
  const title = el(".stack.tight", el("h2", node.text), el("p.muted.small", figures));
  return fill(panel, head, title, isEntity ? aboutEntity(node, jump) : [why.about(node), aboutBelief(node, jump)]);
}

function aboutEntity(entity, jump) {
  const aliases = entity.aliases.filter((alias) => alias !== entity.name);
  const beliefs = neighbours(entity).map((belief) => el(".joined", beliefBadge(belief), jump(belief)));
  return [section("Aliases", aliases.length ? [el("p", aliases.join(", "))] : []), section("Mentioned by", beliefs)];
}

function aboutBelief(belief, jump) {
  const edges = belief.links.filter((link) => link.kind !== "mention").map((edge) => edgeView(edge, belief, jump));
  const entities = neighbours(belief).filter((node) => node.kind === "entity");
  return [
    section("Passages", belief.passages.map(passageView)),
    section("Edges", edges),
    section("Entities", entities.length ? [el(".row", entities.map(jump))] : []),
  ];
}

function edgeView(edge, belief, jump) {
  const name = edge.source === belief ? relationName(edge.kind) : FROM_THE_TARGET[edge.kind];
  const measure = {
    supports: `Weight ${edge.weight}`,
    depends_on: edge.critical ? "Critical" : "Not critical",
  }[edge.kind] ?? `Confidence ${percent(edge.confidence)}, judged by ${edge.judged_by}`;
  return el(
    ".joined",
    el("strong", { "data-relation": edge.kind }, name, edge.status === "proposed" && " (waits for review)"),
    jump(otherEnd(edge, belief)),
    el("p.muted.small", edge.reason && `${edge.reason} `, `${measure}.`),
  );
}

const section = (title, items) => items.length > 0 && el("section.stack", { "aria-label": title }, el("h3.eyebrow", title), items);
