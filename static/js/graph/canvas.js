// Draws the model. Everything is placed in screen pixels, so text keeps its size at every zoom.

import { standingOf } from "../shared/widgets.js";
import { Camera, glideMs, isStill } from "./camera.js";
import { choreograph } from "./cascade.js";
import { Lettering, isSettled } from "./lettering.js";
import { HALO, curve, radiusOf, reachOf, shape } from "./marks.js";
import { isBelief, isLeader, neighbours } from "./model.js";
import { matches } from "./search.js";

const FLASH_MS = 1600;
// While things move, labels keep their sides. They look for free room again once the drawing is at rest.
const REST_MS = 180;
// With more nodes than this, a zoom stretches the drawing as it is, text included, until it comes to rest.
const ZOOMED_EXACTLY = 80;
const PIN = "M0,0l-7,-7m0,0a3.2,3.2 0 1 0 -0.01,0.01";

export class Canvas {
  hovered = null;
  #frame = 0;
  #rest = 0;
  #tabStop = null;
  /** Where the camera was when the elements were last given their places. */
  #projected = d3.zoomIdentity;

  constructor(element, cover, model, view, { onSelect, onDrop, onDraw, onRest, onReveal }) {
    Object.assign(this, { model, view, onSelect, onDrop, onDraw, svg: d3.select(element) });
    this.scene = this.svg.append("g");
    const layer = (name) => this.scene.append("g").attr("class", name);
    this.layers = { links: layer("links"), pulses: layer("pulses"), relations: layer("relations"), nodes: layer("nodes"), labels: layer("labels") };
    this.lettering = new Lettering(this.layers.labels, this.layers.relations);
    this.svg.on("click", (event) => event.target === element && onSelect(null));
    this.camera = new Camera(this.svg, cover, { onMove: (transform) => this.#moveCamera(transform), onRest, onReveal });
    this.sync();
  }

  /** Brings the elements into line with the model. The nodes that have `moved` show their new states in turn. */
  sync(moved = []) {
    const { nodes, links } = this.model;
    const { delays, hops } = choreograph(moved);
    const join = (layer, data, enter) => this.layers[layer].selectChildren().data(data, (each) => each.key).join(enter);
    for (const [node, delay] of delays) node.delay = isStill() ? 0 : delay;
    this.nodes = join("nodes", nodes, (enter) => this.#createNodes(enter)).call(dress);
    this.links = join("links", links, "path")
      .attr("data-edge", (link) => link.kind)
      .attr("data-status", (link) => link.status)
      .classed("settled", isSettled)
      .classed("minor", (link) => link.critical === false);
    this.lettering.sync(this.model);
    const leaving = (node) => (node.state === "forgotten" ? node : null);
    for (const elements of [this.nodes, this.lettering.labels]) elements.call(delayBy, (node) => node).classed("leaving", leaving);
    for (const elements of [this.links, this.lettering.relations]) {
      elements.call(delayBy, ({ source, target }) => leaving(source) ?? leaving(target) ?? source);
      elements.classed("leaving", ({ source, target }) => leaving(source) ?? leaving(target));
    }
    if (moved.length && !isStill()) this.#play(moved, hops);
    if (moved.length) this.#tidyAfter(moved);
    this.redraw();
  }

  /** After a change to what is selected, pinned, searched for or used. */
  redraw() {
    const { selected, pins, used, query } = this.view;
    const pointed = this.model.byKey.get(this.hovered?.key);
    const centre = pointed ?? this.model.byKey.get(selected);
    const near = new Set(centre ? [centre, ...neighbours(centre)] : []);
    const found = new Set(query.trim() ? this.model.nodes.filter((node) => matches(node, query)) : []);
    const isFaded = (node) => (pointed ? !near.has(node) : query.trim() !== "" && !found.has(node) && node.key !== selected);
    const isAside = ({ source, target }) => (pointed ? source !== pointed && target !== pointed : isFaded(source) || isFaded(target));
    const isUsed = (node) => used.includes(node.key);
    const tabStop = this.model.byKey.get(this.#tabStop) ?? this.model.nodes.find((node) => this.camera.sees(node)) ?? this.model.nodes[0];
    this.nodes
      .attr("tabindex", (node) => (node === tabStop ? 0 : -1))
      .classed("selected", (node) => node.key === selected)
      .classed("pinned", (node) => pins.has(node.key))
      .classed("used", isUsed)
      .classed("faded", isFaded);
    this.lettering.labels.classed("faded", isFaded);
    for (const elements of [this.links, this.lettering.relations]) elements.classed("faded", isAside);
    this.#project();
    const hasHalo = (node) => node.key === selected || isUsed(node) || isLeader(node);
    const urgency = (node) => 200 * (node === centre) + 100 * (near.has(node) || found.has(node)) + 50 * (hasHalo(node) || pins.has(node.key));
    this.lettering.place(this.camera, this.#covered(), { urgency, hasHalo, centre });
    this.onDraw();
  }

  /** Lets `rearrange` give the nodes new places, and shows them going there. */
  glide(rearrange) {
    const { nodes } = this.model;
    const placed = (node) => (node.x === undefined ? undefined : { x: node.x, y: node.y });
    const starts = nodes.map(placed);
    rearrange();
    const lag = nodes.map((node, index) => {
      const start = starts[index] ?? neighbours(node).map((other) => starts[nodes.indexOf(other)]).find(Boolean) ?? node;
      return [start.x - node.x, start.y - node.y];
    });
    const at = (t) => {
      nodes.forEach((node, index) => (node.lag = lag[index].map((distance) => distance * (1 - t))));
      this.#move();
    };
    at(0);
    this.layers.nodes.transition().duration(glideMs()).tween("glide", () => at).on("interrupt cancel", () => at(1));
  }

  focusOn(node) {
    this.nodes.filter((each) => each === node).node()?.focus({ preventScroll: true });
  }

  #createNodes(enter) {
    const nodes = enter.append("g").attr("class", "node").attr("role", "button");
    nodes.append("title");
    const body = nodes.append("g").attr("class", "body");
    for (const part of ["halo", "ring", "mark"]) body.append("path").attr("class", part);
    body.append("path").attr("class", "pin").attr("d", PIN);
    const drag = d3.drag().clickDistance(4).subject((_, node) => this.camera.project(node));
    drag.on("start", (start, node) =>
      start.on("drag", ({ x, y }) => {
        // The tremor of a click is not a drag.
        if (Math.hypot(x - start.x, y - start.y) <= 4) return;
        [node.x, node.y] = this.camera.transform.invert([x, y]);
        start.on("end", () => this.onDrop(node));
        this.#move();
      }),
    );
    const hover = (node) => {
      this.hovered = node;
      this.redraw();
    };
    return nodes
      .call(drag)
      .on("click", (_, node) => this.onSelect(node))
      .on("pointerenter", (event, node) => event.pointerType === "mouse" && !event.buttons && hover(node))
      .on("pointerleave", () => this.hovered && hover(null))
      .on("focus", (event, node) => {
        this.#tabStop = node.key;
        if (event.target.matches(":focus-visible")) hover(node);
      })
      // Later, because a node also loses the focus while it is being removed.
      .on("blur", (_, node) => queueMicrotask(() => this.hovered === node && hover(null)));
  }

  /** A pulse runs along each link that the change crosses, and each node that it reaches sends out a ripple. */
  #play(moved, hops) {
    const remove = (event) => event.target.remove();
    this.layers.pulses.selectChildren().remove();
    this.layers.pulses.selectChildren().data(hops).join("path")
      .attr("pathLength", 1)
      .attr("data-brings", ({ from, to }) => standingOf(from.state === "refuted" || !isBelief(to) ? from : to))
      .style("animation-delay", ({ delay }) => `${delay}ms`)
      .style("animation-duration", ({ duration }) => `${duration * 1.3}ms`)
      .style("animation-direction", ({ link, from }) => (link.source === from ? "normal" : "reverse"))
      .on("animationend", remove);
    this.nodes.filter((node) => moved.includes(node)).insert("path", ".body")
      .attr("class", (node) => (isLeader(node) ? "ripple lights-up" : "ripple"))
      .attr("data-brings", standingOf)
      .attr("d", (node) => shape(node.kind, radiusOf(node)))
      .on("animationend", remove);
  }

  /** With no animation to wait for, a forgotten node still stays long enough to be noticed. */
  async #tidyAfter(moved) {
    const animations = this.layers.nodes.node().getAnimations({ subtree: true }).map((each) => each.finished);
    await Promise.allSettled([...animations, new Promise((resolve) => setTimeout(resolve, FLASH_MS))]);
    for (const node of moved) node.delay = 0;
    this.model.drop(moved.filter((node) => node.state === "forgotten"));
    this.sync();
  }

  /** Shifting the whole scene costs far less than placing each element. */
  #moveCamera(now) {
    const then = this.#projected;
    const stretch = now.k / then.k;
    if (stretch !== 1 && this.model.nodes.length <= ZOOMED_EXACTLY) return this.#move();
    this.scene.attr("transform", `translate(${now.x - stretch * then.x},${now.y - stretch * then.y}) scale(${stretch})`);
    this.#redrawAtRest();
  }

  #redrawAtRest() {
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => (this.camera.isMoving ? this.#redrawAtRest() : this.redraw()), REST_MS);
  }

  #move() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#project();
      this.lettering.follow();
      this.#redrawAtRest();
    });
  }

  #project() {
    const { project, transform } = this.camera;
    this.#projected = transform;
    this.scene.attr("transform", null);
    const size = Math.min(Math.max(transform.k ** 0.6, 0.4), 1.2);
    for (const node of this.model.nodes) {
      const [dx, dy] = node.lag ?? [0, 0];
      Object.assign(node, { screen: project({ x: node.x + dx, y: node.y + dy }), reach: reachOf(node) * size });
    }
    const pathOf = ({ source, target, bend = 0 }) => curve(source.screen, target.screen, bend, source.reach, target.reach + 1);
    for (const link of this.model.links) link.curve = pathOf(link);
    this.nodes.attr("transform", ({ screen }) => `translate(${screen.x},${screen.y}) scale(${size})`);
    this.links.attr("d", (link) => link.curve.path);
    this.layers.pulses.selectChildren().attr("d", ({ link }) => pathOf(link).path);
  }

  /** The controls that float over the drawing. */
  #covered() {
    const origin = this.svg.node().getBoundingClientRect();
    const floating = [...this.svg.node().parentElement.querySelectorAll(".floating > *"), this.camera.cover];
    const boxes = floating.map((each) => each.getBoundingClientRect());
    return boxes.map(({ x, y, width, height }) => ({ x: x - origin.x, y: y - origin.y, width, height }));
  }
}

function dress(nodes) {
  const ofBelief = (read) => (node) => (isBelief(node) ? read(node) : null);
  nodes
    .attr("data-kind", (node) => node.kind)
    .attr("data-entity-id", (node) => (node.kind === "entity" ? node.id : null))
    .attr("data-belief-id", ofBelief((node) => node.id))
    .attr("data-state", ofBelief((node) => node.state))
    .attr("data-disputed", ofBelief((node) => node.disputed))
    .attr("data-weight", (node) => node.weight)
    .attr("aria-label", describe)
    .classed("leader", isLeader);
  nodes.select("title").text(describe);
  nodes.select(".mark").attr("d", (node) => shape(node.kind, radiusOf(node)));
  nodes.select(".ring").attr("d", (node) => shape(node.kind, radiusOf(node) + 4.5));
  nodes.select(".halo").attr("d", (node) => shape("fact", reachOf(node) + HALO));
  nodes.select(".pin").attr("transform", (node) => `translate(${-0.6 * radiusOf(node)},${-0.6 * radiusOf(node)})`);
}

const delayBy = (elements, nodeOf) => elements.style("--delay", (each) => (nodeOf(each).delay ? `${nodeOf(each).delay}ms` : null));

function describe(node) {
  const words = [node.kind, node.state, node.disputed && "disputed", isLeader(node) && "leads", node.undrawn && `${node.undrawn} more to show`];
  return `${node.text} (${words.filter(Boolean).join(", ")})`;
}
