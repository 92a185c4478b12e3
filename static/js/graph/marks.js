// The shape and size of each kind of node, and the path of each link.

const BEND = 64;
export const HALO = 6;

const polygon = (sides, radius) =>
  `M${d3.range(sides).map((side) => d3.pointRadial((2 * Math.PI * side) / sides, radius)).join("L")}Z`;

const SHAPES = {
  fact: (r) => `M${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  conclusion: (r) => polygon(4, r * 1.25),
  hypothesis: (r) => polygon(6, r * 1.15),
  investigation: (r) => polygon(3, r * 1.1),
  entity: (r) => `M${-r * 0.8},${-r * 0.8}h${r * 1.6}v${r * 1.6}h${-r * 1.6}Z`,
};

export const shape = (kind, radius) => SHAPES[kind](radius);

export const radiusOf = (node) => 4 + 12 * node.weight;

/** How far a node's marks reach, its ring included. */
export const reachOf = (node) => radiusOf(node) * (node.kind === "conclusion" ? 1.25 : 1) + (node.disputed ? 6 : 2);

/** The curve between two points on the screen, stopping short of each end. `at` gives a point along it. */
export function curve(from, to, bend, fromGap, toGap) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const swing = (bend * Math.min(BEND, length / 2) * 1.4) / length;
  const control = { x: (from.x + to.x) / 2 - (to.y - from.y) * swing, y: (from.y + to.y) / 2 + (to.x - from.x) * swing };
  const [start, end] = [towards(from, control, fromGap), towards(to, control, toGap)];
  const along = (axis, t) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis];
  return {
    length,
    path: `M${start.x},${start.y}Q${control.x},${control.y} ${end.x},${end.y}`,
    at: (t) => ({ x: along("x", t), y: along("y", t) }),
  };
}

function towards(point, goal, distance) {
  const share = Math.min(distance / (Math.hypot(goal.x - point.x, goal.y - point.y) || 1), 1);
  return { x: point.x + (goal.x - point.x) * share, y: point.y + (goal.y - point.y) * share };
}
