// The force layout. Only the nodes that it is told to place may move, so a live update never shuffles the rest.

import { neighbours } from "./model.js";

const TICKS = 200;
const MENTION_LENGTH = 105;
const EDGE_LENGTH = 160;
const ROOM = { belief: 60, entity: 42 };
// A view is filled up to one node in this many square units. Past that, new nodes may land outside it.
const AREA_PER_NODE = 13_000;
// Forces stop at the nearest rest, tangled or not. A small graph can afford several starts, and keeps the best.
const NODES_PER_UPDATE = 300;
const MOST_STARTS = 20;
const GRAZE = 26;

/** `view` is the visible [[left, top], [right, bottom]], in the layout's units. */
export function place(model, loose, view) {
  if (!loose.length) return;
  const moving = new Set(loose);
  for (const node of model.nodes) [node.fx, node.fy] = moving.has(node) ? [null, null] : [node.x, node.y];
  const starts = Math.min(Math.ceil(NODES_PER_UPDATE / model.nodes.length), MOST_STARTS);
  const random = d3.randomLcg(0.5); // Seeded, so that a reload draws the same picture.
  const outcomes = d3.range(starts).map(() => {
    settle(model, loose, view, random);
    return { cost: starts > 1 ? tangle(model) : 0, places: loose.map(({ x, y }) => ({ x, y })) };
  });
  d3.least(outcomes, (outcome) => outcome.cost).places.forEach((at, index) => Object.assign(loose[index], at));
}

function settle(model, loose, [[left, top], [right, bottom]], random) {
  const [width, height] = [Math.max(right - left, 1), Math.max(bottom - top, 1)];
  const centre = { x: left + width / 2, y: top + height / 2 };
  seed(loose, centre, random);
  // The pull is stronger along the view's short side, so that the graph takes the view's shape.
  const stretch = Math.min(Math.max(width / height, 0.5), 2);
  const simulation = d3
    .forceSimulation(model.nodes)
    .alphaDecay(1 - 0.002 ** (1 / TICKS))
    .force("links", d3.forceLink(model.links).distance((link) => (link.kind === "mention" ? MENTION_LENGTH : EDGE_LENGTH)))
    .force("apart", d3.forceManyBody().strength(-520).distanceMax(600))
    .force("room", d3.forceCollide((node) => ROOM[node.kind === "entity" ? "entity" : "belief"]))
    .force("x", d3.forceX(centre.x).strength(0.05 / stretch))
    .force("y", d3.forceY(centre.y).strength(0.05 * stretch))
    .stop();
  const staysInView = loose.length < model.nodes.length && (width * height) / model.nodes.length > AREA_PER_NODE;
  for (let tick = 0; tick < TICKS; tick++) {
    simulation.tick();
    for (const node of staysInView ? loose : []) {
      node.x = Math.min(Math.max(node.x, left), right);
      node.y = Math.min(Math.max(node.y, top), bottom);
    }
  }
}

/** Each node starts beside a neighbour that already has a place, so that few links have to untangle. */
function seed(loose, centre, random) {
  const waiting = new Set(d3.sort(loose, (node) => -node.links.length));
  const put = (node, around, distance) => {
    const [dx, dy] = d3.pointRadial(2 * Math.PI * random(), distance);
    Object.assign(node, { x: around.x + dx, y: around.y + dy, vx: 0, vy: 0 });
    waiting.delete(node);
  };
  while (waiting.size) {
    const before = waiting.size;
    for (const node of waiting) {
      const placed = neighbours(node).filter((other) => !waiting.has(other));
      if (placed.length) put(node, d3.least(placed, (other) => other.links.length), EDGE_LENGTH);
    }
    if (waiting.size === before) put(waiting.values().next().value, centre, 80 * Math.sqrt(loose.length - before + 1));
  }
}

/** What makes a drawing hard to read: links that cross, links that graze a node, and long links. */
function tangle({ nodes, links }) {
  const length = ({ source, target }) => Math.hypot(target.x - source.x, target.y - source.y);
  const side = ({ source: a, target: b }, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
  const straddles = (one, other) => side(one, other.source) * side(one, other.target) < 0;
  const isBetween = ({ source: a, target: b }, { x, y }) => (a.x - x) * (b.x - x) + (a.y - y) * (b.y - y) < 0;
  return d3.sum(links, (link) => {
    const crossed = d3.sum(links, (other) => straddles(link, other) && straddles(other, link));
    const grazed = d3.sum(nodes, (node) => isBetween(link, node) && Math.abs(side(link, node)) < GRAZE * length(link));
    return (link.kind === "mention" ? 0.5 : 1) * (crossed + 3 * grazed) + length(link) / 500;
  });
}
