// Zoom and pan. A live update never moves the camera.

// Room at the view's edges for labels and controls.
const MARGIN = { x: 76, y: 68 };
const SCALES = [0.1, 4];

export const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const glideMs = () => (isStill() ? 0 : 450);

export class Camera {
  transform = d3.zoomIdentity;
  /** From the start of a gesture or a glide to its end, pauses included. */
  isMoving = false;
  // A pane that starts hidden has no size yet, and its graph still needs a layout.
  width = 640;
  height = 640;

  /**
   * `cover` is an element that may lie over the right or the bottom of the view. `onReveal` is called when a pane
   * that started hidden is first shown, and `onRest` when the user has moved the camera.
   */
  constructor(svg, cover, { onMove, onRest, onReveal }) {
    Object.assign(this, { svg, cover, onRest });
    this.zoom = d3.zoom().scaleExtent(SCALES).extent(() => [[0, 0], [this.width, this.height]]);
    this.zoom.on("zoom", ({ transform }) => {
      this.transform = transform;
      onMove(transform);
    });
    this.zoom.on("start", () => (this.isMoving = true));
    this.zoom.on("end", ({ sourceEvent }) => {
      this.isMoving = false;
      if (sourceEvent) onRest();
    });
    svg.call(this.zoom).on("dblclick.zoom", null);
    let hasSize = this.measure();
    new ResizeObserver(() => {
      if (!this.measure() || hasSize) return;
      hasSize = true;
      onReveal();
    }).observe(svg.node().parentElement);
  }

  project = (node) => ({ x: this.transform.applyX(node.x), y: this.transform.applyY(node.y) });

  /** The visible part of the layout, less the margins. */
  get view() {
    return this.#clear.map((corner) => this.transform.invert(corner));
  }

  sees(node) {
    const { x, y } = this.project(node);
    return x > 0 && y > 0 && x < this.width && y < this.height;
  }

  zoomBy(factor) {
    this.svg.transition().duration(glideMs() / 2).call(this.zoom.scaleBy, factor).on("end", this.onRest);
  }

  fit(nodes, { glide = true, closest = 1.25 } = {}) {
    if (!nodes.length) return;
    const [[left, right], [top, bottom]] = [d3.extent(nodes, (node) => node.x), d3.extent(nodes, (node) => node.y)];
    const [[x0, y0], [x1, y1]] = this.#clear;
    const scale = Math.max(Math.min((x1 - x0) / (right - left), (y1 - y0) / (bottom - top), closest), SCALES[0]);
    const centred = d3.zoomIdentity.translate((x0 + x1) / 2, (y0 + y1) / 2).scale(scale);
    this.#go(centred.translate(-(left + right) / 2, -(top + bottom) / 2), glide);
  }

  /** Moves no more than it must for these to be clear of the edges and the cover. */
  include(nodes) {
    const [[x0, y0], [x1, y1]] = this.#clear;
    const points = nodes.map(this.project);
    const [[left, right], [top, bottom]] = [d3.extent(points, ({ x }) => x), d3.extent(points, ({ y }) => y)];
    const { k } = this.transform;
    const [dx, dy] = [Math.max(x0 - left, 0) + Math.min(x1 - right, 0), Math.max(y0 - top, 0) + Math.min(y1 - bottom, 0)];
    if (right - left > x1 - x0 || bottom - top > y1 - y0) this.fit(nodes, { closest: k });
    else if (dx || dy) this.#go(this.transform.translate(dx / k, dy / k), true);
  }

  /** Where the camera is, told from the node nearest to the middle: [key, dx, dy, scale]. */
  bearing(nodes) {
    const [x, y] = this.transform.invert([this.width / 2, this.height / 2]);
    const nearest = d3.least(nodes, (node) => Math.hypot(node.x - x, node.y - y));
    return nearest ? [nearest.key, Math.round(x - nearest.x), Math.round(y - nearest.y), Number(this.transform.k.toFixed(2))] : null;
  }

  returnTo(node, dx, dy, scale) {
    const centred = d3.zoomIdentity.translate(this.width / 2, this.height / 2);
    this.#go(centred.scale(Math.min(Math.max(scale, SCALES[0]), SCALES[1])).translate(-node.x - dx, -node.y - dy), false);
  }

  /** The corners of the part of the screen in which a node can be read. */
  get #clear() {
    const { hidden, offsetLeft, offsetTop, offsetWidth } = this.cover;
    const isBeside = offsetLeft > offsetWidth;
    const isShown = !hidden && offsetWidth > 0;
    const [right, bottom] = [isShown && isBeside ? offsetLeft : this.width, isShown && !isBeside ? offsetTop : this.height];
    const [x, y] = [Math.min(MARGIN.x, right / 6), Math.min(MARGIN.y, bottom / 5)];
    return [[x, y], [right - x, bottom - y]];
  }

  #go(goal, glide) {
    if (glide) this.svg.transition().duration(glideMs()).call(this.zoom.transform, goal).on("end", this.onRest);
    else this.svg.call(this.zoom.transform, goal);
  }

  /** Returns whether it has a size. What was in the middle stays in the middle. */
  measure() {
    const { width, height } = this.svg.node().getBoundingClientRect();
    if (!width || !height) return false;
    if (width === this.width && height === this.height) return true;
    const shift = [(width - this.width) / 2, (height - this.height) / 2].map((pixels) => pixels / this.transform.k);
    Object.assign(this, { width, height });
    this.svg.call(this.zoom.transform, this.transform.translate(...shift));
    return true;
  }
}
