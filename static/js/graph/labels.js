// Wraps labels and finds each a free place on the screen. One that has none is hidden until the user zooms in.

export const LINE_HEIGHT = 14;
const LINE_WIDTH = 140;
const GAP = 4;
// A label this near to another node or label could be read as part of it.
const MISLEADING = { within: 10, cost: 1.5 };
const ALONG = [0.5, 0.38, 0.62, 0.27, 0.73];
// With more links than this, looking for a side that none of them crosses costs more than it gains.
const LINKS_AVOIDED = 200;

const ruler = document.createElement("canvas").getContext("2d");
const family = getComputedStyle(document.body).fontFamily;

/** `font` is a weight and a size, and must match graph.css. */
export function wrap(text, font, mostLines = 1) {
  ruler.font = `${font} ${family}`;
  const width = (line) => ruler.measureText(line).width;
  const lines = [];
  for (const word of text.slice(0, 300).trim().replace(/\.$/, "").split(/\s+/)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length && (lines.length === mostLines || width(joined) <= LINE_WIDTH)) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  const fitted = lines.map((line) => {
    if (width(line) <= LINE_WIDTH) return line;
    const points = Array.from(line).slice(0, 50);
    while (width(`${points.join("")}…`) > LINE_WIDTH) points.pop();
    return `${points.join("").trimEnd()}…`;
  });
  return { lines: fitted, width: Math.max(...fitted.map(width)), height: fitted.length * LINE_HEIGHT };
}

/** The screen's free space. Boxes are {x, y, width, height}, and whoever asks first is served first. */
export class Space {
  constructor(width, height, taken, segments) {
    Object.assign(this, { width, height, taken, segments: segments.length <= LINKS_AVOIDED ? segments : [] });
  }

  /** A box beside a node, with the text anchor that suits its side. */
  beside({ x, y }, radius, { width, height }) {
    const [near, corner] = [radius + GAP, radius * 0.7 + GAP];
    const sides = [
      { x: x - width / 2, y: y + near, anchor: "middle" },
      { x: x - width / 2, y: y - near - height, anchor: "middle" },
      { x: x + near + 2, y: y - height / 2, anchor: "start" },
      { x: x - near - 2 - width, y: y - height / 2, anchor: "end" },
      { x: x + corner, y: y + corner, anchor: "start" },
      { x: x - corner - width, y: y + corner, anchor: "end" },
      { x: x + corner, y: y - corner - height, anchor: "start" },
      { x: x - corner - width, y: y - corner - height, anchor: "end" },
      ...[y + near, y - near - height].flatMap((top) => [
        { x: x - radius, y: top, anchor: "start" },
        { x: x + radius - width, y: top, anchor: "end" },
      ]),
    ];
    const free = sides.map((side) => ({ ...side, width, height })).filter((box) => this.#isFree(box));
    const isOther = (taken) => !overlap(taken, { x, y, width: 0, height: 0 });
    const cost = (box) => {
      const { within } = MISLEADING;
      const around = { x: box.x - within, y: box.y - within, width: width + 2 * within, height: height + 2 * within };
      const misleads = this.taken.some((taken) => overlap(taken, around) && isOther(taken));
      return d3.sum(this.segments, (segment) => crosses(segment, box) * segment.cost) + misleads * MISLEADING.cost;
    };
    return this.#take(d3.least(free, cost));
  }

  /** A box centred on the first point of a curve that has room. Its `t` says where along the curve that is. */
  upon(curve, { width, height }) {
    const boxes = ALONG.map((t) => ({ t, ...curve.at(t) })).map(({ t, x, y }) => ({ t, x: x - width / 2, y: y - height / 2, width, height }));
    return this.#take(boxes.find((box) => this.#isFree(box)));
  }

  #isFree(box) {
    const inside = box.x >= 0 && box.y >= 0 && box.x + box.width <= this.width && box.y + box.height <= this.height;
    return inside && !this.taken.some((other) => overlap(box, other));
  }

  #take(box) {
    if (box) this.taken.push({ x: box.x - GAP, y: box.y - 2, width: box.width + 2 * GAP, height: box.height + 4 });
    return box;
  }
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function crosses({ from, to }, box) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const span = { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width: Math.abs(dx), height: Math.abs(dy) };
  const offset = dx * (box.y + box.height / 2 - from.y) - dy * (box.x + box.width / 2 - from.x);
  return overlap(span, box) && Math.abs(offset) <= (span.width * box.height + span.height * box.width) / 2;
}
