// The legend is drawn with the graph's own shapes and styles, so the two cannot drift apart.

import { el, fill } from "../shared/dom.js";
import { shape } from "./marks.js";

const KINDS = ["entity", "fact", "conclusion", "hypothesis"];
const STATES = ["alive", "disputed", "candidate", "superseded", "refuted", "invalidated"];

export function showLegend(container) {
  const kinds = KINDS.map((kind) => entry(kind, kind, null));
  const states = STATES.map((state) => entry(state, "fact", state === "disputed" ? "alive" : state));
  fill(container, el("ul.plain", kinds, el("li", "size shows weight")), el("ul.plain", states));
}

function entry(word, kind, state) {
  const svg = d3.create("svg").attr("viewBox", "-9 -9 18 18").attr("aria-hidden", true);
  const isDisputed = word === "disputed";
  const sample = svg.append("g").attr("data-kind", kind).attr("data-sample", state).attr("data-disputed", isDisputed);
  sample.append("path").attr("class", "ring").attr("d", shape(kind, 7.5));
  sample.append("path").attr("class", "mark").attr("d", shape(kind, isDisputed ? 4 : 5.5));
  return el("li", svg.node(), word);
}
