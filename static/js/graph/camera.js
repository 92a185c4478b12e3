// Zoom and pan. Only the user moves the camera, apart from the first look at a graph.

// Room at the view's edges for labels and controls.
const MARGIN = { x: 72, top: 56, bottom: 56 };
const GLIDE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;

export class Camera {
  transform = d3.zoomIdentity;
  // A pane that starts hidden has no size yet, and its graph still needs a layout.
  width = 640;
  height = 640;

  /** `onReveal` is called when a pane that started hidden is first shown. */
  constructor(svg, { onMove, onReveal }) {
    this.svg = svg;
    this.zoom = d3.zoom().scaleExtent([0.1, 4]).extent(() => [[0, 0], [this.width, this.height]]);
    this.zoom.on("zoom", ({ transform }) => {
      this.transform = transform;
      onMove();
    });
    svg.call(this.zoom).on("dblclick.zoom", null);
    let hasSize = this.#measure();
    new ResizeObserver(() => {
      if (!this.#measure() || hasSize) return;
      hasSize = true;
      onReveal();
    }).observe(svg.node().parentElement);
  }

  project = (node) => ({ x: this.transform.applyX(node.x), y: this.transform.applyY(node.y) });

  /** The visible part of the layout, less the margins. */
  get view() {
    const corners = [[MARGIN.x, MARGIN.top], [this.width - MARGIN.x, this.height - MARGIN.bottom]];
    return corners.map((corner) => this.transform.invert(corner));
  }

  sees(node) {
    const { x, y } = this.project(node);
    return x > 0 && y > 0 && x < this.width && y < this.height;
  }

  zoomBy(factor) {
    this.svg.transition().duration(GLIDE_MS / 2).call(this.zoom.scaleBy, factor);
  }

  fit(nodes, { glide = true, closest = 1.25 } = {}) {
    if (!nodes.length) return;
    const [[left, right], [top, bottom]] = [d3.extent(nodes, (node) => node.x), d3.extent(nodes, (node) => node.y)];
    const room = [(this.width - 2 * MARGIN.x) / (right - left), (this.height - MARGIN.top - MARGIN.bottom) / (bottom - top)];
    const scale = Math.max(Math.min(...room, closest), 0.1);
    const centred = d3.zoomIdentity.translate(this.width / 2, this.height / 2).scale(scale);
    const goal = centred.translate(-(left + right) / 2, -(top + bottom) / 2);
    (glide ? this.svg.transition().duration(GLIDE_MS) : this.svg).call(this.zoom.transform, goal);
  }

  /** Returns whether it has a size. What was in the middle stays in the middle. */
  #measure() {
    const { width, height } = this.svg.node().getBoundingClientRect();
    if (!width || !height) return false;
    const shift = [(width - this.width) / 2, (height - this.height) / 2].map((pixels) => pixels / this.transform.k);
    Object.assign(this, { width, height });
    this.svg.call(this.zoom.transform, this.transform.translate(...shift));
    return true;
  }
}
