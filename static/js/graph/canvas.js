// Draws the model. Everything is placed in screen pixels, so text keeps its size at every zoom.

import { Camera } from "./camera.js";
import { LINE_HEIGHT, Space, wrap } from "./labels.js";
import { curve, radiusOf, reachOf, shape } from "./marks.js";
import { neighbours, relationName } from "./model.js";

const FONTS = { entity: "650 12px", belief: "400 11.5px", edge: "600 10.5px" };
const HALO = 6;
const FLASH_MS = 1600;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Canvas {
  selected = null;
  hovered = null;
  /** The keys of the beliefs that an answer used. */
  used = new Set();
  #frame = 0;

  constructor(element, model, { onSelect, onDraw, onReveal }) {
    Object.assign(this, { model, onSelect, onDraw, svg: d3.select(element) });
    const layer = (name) => this.svg.append("g").attr("class", name);
    this.layers = { links: layer("links"), relations: layer("relations"), nodes: layer("nodes"), labels: layer("labels") };
    this.layers.labels.attr("aria-hidden", true);
    this.svg.on("click", (event) => event.target === element && onSelect(null));
    this.camera = new Camera(this.svg, { onMove: () => this.redraw(), onReveal });
    this.sync();
  }

  /** Brings the elements into line with the model. `forgotten` has the keys of those that flash before they go. */
  sync(forgotten = new Set()) {
    const { nodes, links } = this.model;
    const join = (layer, tag, data, ...how) =>
      this.layers[layer].selectChildren(":not(.leaving)").data(data, (each) => each.key).join(...(how.length ? how : [tag]));
    const leave = (exit) => {
      const flashing = exit.filter((node) => forgotten.has(node.key));
      flashing.classed("leaving", true).attr("data-state", "forgotten").transition().duration(FLASH_MS).remove();
      exit.filter(":not(.leaving)").remove();
    };
    this.nodes = join("nodes", "g", nodes, (enter) => this.#createNodes(enter), null, leave).call(dress);
    this.nodes.attr("tabindex", (_, index) => (index ? -1 : 0));
    this.links = join("links", "path", links)
      .attr("data-edge", (link) => link.kind)
      .attr("data-status", (link) => link.status)
      .classed("settled", isSettled)
      .classed("minor", (link) => link.critical === false);
    this.relations = join("relations", "text", links.filter((link) => link.kind !== "mention"))
      .attr("data-relation", (link) => link.kind)
      .classed("settled", isSettled)
      .each((link) => (link.label = wrap(relationLabel(link), FONTS.edge)))
      .text(relationLabel);
    this.labels = join("labels", "text", nodes)
      .attr("data-kind", (node) => node.kind)
      .classed("retired", isRetired)
      .each((node) => (node.label = wrap(node.text, FONTS[node.kind === "entity" ? "entity" : "belief"])));
    this.labels.selectAll("tspan").data((node) => node.label.lines).join("tspan").attr("x", 0).attr("dy", LINE_HEIGHT).text(String);
    this.#draw();
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #createNodes(enter) {
    const nodes = enter.append("g").attr("class", "node").attr("role", "button");
    nodes.append("title");
    const body = nodes.append("g").attr("class", "body");
    for (const part of ["halo", "ring", "mark"]) body.append("path").attr("class", part);
    const drag = d3.drag().subject((_, node) => this.camera.project(node)).on("drag", (event, node) => {
      [node.x, node.y] = this.camera.transform.invert([event.x, event.y]);
      this.redraw();
    });
    const hover = (node) => {
      this.hovered = node;
      this.redraw();
    };
    return nodes
      .call(drag.clickDistance(3))
      .on("click", (_, node) => this.onSelect(node))
      .on("pointerenter focus", (_, node) => hover(node))
      .on("pointerleave blur", () => hover(null))
      .on("keydown", (event, node) => this.#onKey(event, node));
  }

  /** The graph is one tab stop. The arrows walk through its nodes. */
  #onKey(event, node) {
    const elements = this.nodes.nodes();
    if (event.key === "Enter" || event.key === " ") this.onSelect(node);
    else if (event.key in STEPS) elements.at((elements.indexOf(event.currentTarget) + STEPS[event.key]) % elements.length).focus();
    else return;
    event.preventDefault();
  }

  #draw() {
    this.#frame = 0;
    const { project, transform } = this.camera;
    const size = Math.min(Math.max(transform.k ** 0.6, 0.4), 1.2);
    const focus = [this.hovered, this.selected].find((node) => node && this.model.byKey.has(node.key));
    const near = new Set(focus ? [focus, ...neighbours(focus)] : []);
    const isPointing = focus !== undefined && focus === this.hovered;
    const isFaded = (node) => isPointing && !near.has(node);
    const isAside = (link) => isPointing && link.source !== focus && link.target !== focus;
    for (const node of this.model.nodes) Object.assign(node, { screen: project(node), reach: reachOf(node) * size });
    for (const link of this.model.links) {
      link.curve = curve(link.source.screen, link.target.screen, link.bend ?? 0, link.source.reach, link.target.reach + 1);
    }
    this.nodes
      .attr("transform", ({ screen }) => `translate(${screen.x},${screen.y}) scale(${size})`)
      .classed("selected", (node) => node === this.selected)
      .classed("used", (node) => this.used.has(node.key))
      .classed("faded", isFaded);
    this.links.attr("d", (link) => link.curve.path).classed("faded", isAside);
    this.#placeLabels(near);
    this.labels.classed("faded", isFaded).classed("used", (node) => this.used.has(node.key));
    this.relations.classed("faded", isAside);
    this.onDraw();
  }

  #placeLabels(near) {
    const { nodes, links } = this.model;
    const seen = nodes.filter((node) => this.camera.sees(node));
    const marks = seen.map(({ screen, reach }) => ({ x: screen.x - reach, y: screen.y - reach, width: 2 * reach, height: 2 * reach }));
    const segments = links.map((link) => ({ from: link.source.screen, to: link.target.screen, cost: link.kind === "mention" ? 1 : 3 }));
    const space = new Space(this.camera.width, this.camera.height, [...marks, ...this.#covered()], segments);
    const boxes = new Map();
    for (const link of d3.sort(links.filter((each) => each.label), isSettled)) {
      boxes.set(link, space.upon([0.5, 0.38, 0.62, 0.27, 0.73].map(link.curve.at), link.label));
    }
    const urgency = (node) => 100 * near.has(node) + 50 * this.used.has(node.key) + standing(node);
    for (const node of d3.sort(seen, (each) => -urgency(each))) {
      const hasHalo = node === this.selected || this.used.has(node.key);
      boxes.set(node, space.beside(node.screen, node.reach + (hasHalo ? HALO : 0), node.label));
    }
    this.relations.call(position, boxes, 10.5);
    this.labels.call(position, boxes, -3);
  }

  /** The controls that float over the drawing. */
  #covered() {
    const origin = this.svg.node().getBoundingClientRect();
    const boxes = [...this.svg.node().parentElement.querySelectorAll(".floating")].map((each) => each.getBoundingClientRect());
    return boxes.map(({ x, y, width, height }) => ({ x: x - origin.x, y: y - origin.y, width, height }));
  }
}

function dress(nodes) {
  const ofBelief = (read) => (node) => (node.kind === "entity" ? null : read(node));
  nodes
    .attr("data-kind", (node) => node.kind)
    .attr("data-entity-id", (node) => (node.kind === "entity" ? node.id : null))
    .attr("data-belief-id", ofBelief((node) => node.id))
    .attr("data-state", ofBelief((node) => node.state))
    .attr("data-disputed", ofBelief((node) => node.disputed))
    .attr("data-weight", (node) => node.weight)
    .attr("aria-label", describe);
  nodes.select("title").text(describe);
  nodes.select(".mark").attr("d", (node) => shape(node.kind, radiusOf(node)));
  nodes.select(".ring").attr("d", (node) => shape(node.kind, radiusOf(node) + 4.5));
  nodes.select(".halo").attr("d", (node) => shape("fact", reachOf(node) + HALO));
}

function position(texts, boxes, baseline) {
  texts.each(function (owner) {
    const box = boxes.get(owner);
    const anchor = box?.anchor ?? "middle";
    const x = box && box.x + { start: 0, middle: 0.5, end: 1 }[anchor] * box.width;
    const text = d3.select(this).attr("display", box ? null : "none");
    if (box) text.attr("text-anchor", anchor).attr("transform", `translate(${x},${box.y + baseline})`);
  });
}

const isRetired = (node) => node.kind !== "entity" && node.state !== "alive" && node.state !== "candidate";

/** An edge that is kept for the record, and no longer bears on anything. */
const isSettled = ({ kind, source, target }) =>
  (kind === "contradicts" && (isRetired(source) || isRetired(target))) || (kind === "supports" && isRetired(source));

const describe = (node) => `${node.text} (${[node.kind, node.state, node.disputed && "disputed"].filter(Boolean).join(", ")})`;

/** Where labels compete for room: hubs, disputes and what rests on other beliefs come first. */
function standing(node) {
  if (node.kind === "entity") return Math.min(4 * node.links.length, 40);
  return 6 * node.weight + 10 * node.disputed + 12 * (node.kind !== "fact") - 2 * isRetired(node);
}

function relationLabel(link) {
  const name = relationName(link.kind) + (link.status === "proposed" ? "?" : "");
  return link.kind === "supports" ? `${name} ${link.weight}` : name;
}
