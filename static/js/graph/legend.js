// The legend, whose entries are also the filters. It is drawn with the graph's own shapes and styles.

import { el, fill } from "../shared/dom.js";
import { shape } from "./marks.js";
import { KINDS, STATES } from "./view.js";

/** `hidden` is the set of words that are switched off. */
export function showLegend(container, hidden, onChange) {
  const filter = (word, kind, state) => {
    const onclick = ({ currentTarget }) => {
      if (!hidden.delete(word)) hidden.add(word);
      currentTarget.setAttribute("aria-pressed", !hidden.has(word));
      onChange();
    };
    const attributes = { type: "button", title: "Show or hide", "aria-pressed": !hidden.has(word), onclick };
    return el("li", el("button", attributes, sample(kind, state), word));
  };
  const kinds = KINDS.map((kind) => filter(kind, kind, null));
  const states = STATES.map((state) => filter(state, "fact", state));
  const notes = [el("li.note", sample("investigation", null), "investigation"), el("li.note", "size shows weight")];
  fill(container, el("ul.plain", kinds, notes), el("ul.plain", states));
}

function sample(kind, state) {
  const svg = d3.create("svg").attr("viewBox", "-9 -9 18 18").attr("aria-hidden", true);
  const isDisputed = state === "disputed";
  const node = svg.append("g").attr("data-kind", kind).attr("data-sample", isDisputed ? "alive" : state).attr("data-disputed", isDisputed);
  node.append("path").attr("class", "ring").attr("d", shape(kind, 7.5));
  node.append("path").attr("class", "mark").attr("d", shape(kind, isDisputed ? 4 : 5.5));
  return svg.node();
}
