// Each fact's place at each influence, beside the ranking at the chosen one.

import { el, fill } from "../shared/dom.js";

const ROW = 30;
const FIRST_WEIGHT = 0.5;

const lean = ({ weight }) => (weight === FIRST_WEIGHT ? "none" : weight > FIRST_WEIGHT ? "up" : "down");

/** `columns` are all the influences of the sweep, of which `steps` may hold only the first few so far. */
export function drawChart(node, columns, steps, chosen, choose) {
  const facts = new Map(steps.flatMap((step) => step.context).map((fact) => [fact.id, fact]));
  const rows = Math.max(...steps.map((step) => step.context.length));
  // A fact that is not among the best sinks to a row below them all.
  const sinks = facts.size > rows || steps.some((step) => step.context.length < rows);
  const height = ROW * (rows + (sinks ? 2 : 1));
  const x = (at) => `${(100 * (at + 0.5)) / columns.length}%`;
  const y = (place) => ROW * ((place < 0 ? rows : place) + 1.5);

  const lines = new Map();
  for (const fact of facts.values()) {
    const places = steps.map((step) => step.context.findIndex((each) => each.id === fact.id));
    const segments = places.slice(1).flatMap((place, at) => {
      const ends = { x1: x(at), y1: y(places[at]), x2: x(at + 1), y2: y(place) };
      return place < 0 && places[at] < 0 ? [] : svg("line", ends);
    });
    const dots = places.flatMap((place, at) => (place < 0 ? [] : svg("circle", { cx: x(at), cy: y(place), r: 5.5 })));
    lines.set(fact.id, svg("g", { "data-lean": lean(fact) }, ...segments, ...dots));
  }

  const bands = columns.flatMap((influence, at) => {
    const width = 100 / columns.length;
    const kind = influence === chosen.feedback_influence ? "column chosen" : "column";
    const band = svg("rect", { class: kind, x: `${at * width}%`, width: `${width}%`, height, rx: 8 });
    band.addEventListener("click", () => choose(influence));
    return [band, svg("text", { x: x(at), y: ROW * 0.65 }, String(influence))];
  });
  const out = sinks ? [svg("text", { x: "50%", y: height - 2 }, "not among the best")] : [];
  const label = "Each fact's place as influence rises. The list beside it gives the ranking at the chosen influence.";
  const chart = svg("svg", { height, role: "img", "aria-label": label }, ...bands, ...out, ...lines.values());
  node.style.setProperty("--row", `${ROW}px`);
  fill(node, chart, ranking(chosen, lines));
}

function ranking(step, lines) {
  const rows = step.context.map((fact) => {
    const light = (on) => () => lines.get(fact.id).classList.toggle("lit", on);
    const pointing = { onmouseenter: light(true), onmouseleave: light(false), onfocus: light(true), onblur: light(false) };
    const title = `${fact.text}\nRelevance ${fact.relevance.toFixed(2)}, rank ${fact.rank.toFixed(2)}`;
    return el(
      "li",
      { "data-lean": lean(fact), tabindex: 0, title, ...pointing },
      el("span.grow", fact.text),
      el("span.number.muted", fact.weight.toFixed(2)),
    );
  });
  const header = el("header", el("span", `Ranking at ${step.feedback_influence}`), el("span", "Weight"));
  return el(".dial-ranking", header, el("ol.plain", rows));
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
