// The live graph: fetches a snapshot whenever the dataset changes, and ties its parts together.

import { get } from "../shared/api.js";
import { fill } from "../shared/dom.js";
import { count, number } from "../shared/format.js";
import { coalesced, follow } from "../shared/socket.js";
import { failure, iconButton, toast } from "../shared/widgets.js";
import { Canvas } from "./canvas.js";
import { place } from "./layout.js";
import { showLegend } from "./legend.js";
import { Model, beliefKey, neighbours } from "./model.js";
import { showPanel } from "./panel.js";
import { showTable } from "./table.js";
import { Why } from "./why.js";

const LIMITS = [120, 250, 500];
const MOST_NAMED = 150;
// A large graph opens on a neighbourhood that can be read, rather than on all of itself.
const NODES_AT_FIRST_SIGHT = 30;
const PIXELS_PER_NODE = 30_000;
// A graph this small is about to grow, and is left room for it.
const FEW_NODES = 10;
const SOCKET_WORDS = { live: "Live", down: "Reconnecting", ended: "Disconnected" };

export class Graph {
  #model = new Model();
  #why = new Why((id) => this.open(id));
  #limit = LIMITS[0];
  /** Beliefs that are fetched however old they are, because the user is looking at them. */
  #named = [];
  #forgotten = new Set();
  /** Nodes that the user would want to see. Those out of view are offered, since the camera never moves itself. */
  #noteworthy = [];

  constructor(root) {
    this.part = (name) => root.querySelector(`[data-part="${name}"]`);
    this.canvas = new Canvas(this.part("drawing"), this.#model, {
      onSelect: (node) => this.#pick(node),
      onDraw: () => this.#offerUnseen(),
      onReveal: () => this.#firstSight(),
    });
    this.refresh = coalesced(() => this.#load());
    showLegend(this.part("legend"));
    this.#wireControls();
    root.addEventListener("keydown", (event) => event.key === "Escape" && this.#select(null));
  }

  /** Draws the dataset and follows it. `handlers` also hear the socket's messages. */
  async start(handlers = {}, beliefId = null) {
    this.#named = beliefId ? [beliefId] : [];
    const snapshot = await this.#load();
    const also = (type, own) => (message) => {
      own(message);
      handlers[type]?.(message);
    };
    const own = {
      // Weights are not revisions, so a move during an outage is caught up here.
      ready: also("ready", this.refresh),
      weights: also("weights", this.refresh),
      revision: also("revision", (revision) => this.#onRevision(revision)),
      status: (status) => fill(this.part("socket"), SOCKET_WORDS[status]),
    };
    follow({ ...handlers, ...own }, snapshot?.revision ?? null);
    if (beliefId) this.open(beliefId);
  }

  /** Marks what an answer used. */
  async highlight(beliefIds) {
    this.canvas.used = new Set(beliefIds.map(beliefKey));
    this.part("used").hidden = !beliefIds.length;
    this.#noteworthy = await this.#fetchNamed(beliefIds);
    this.canvas.redraw();
  }

  /** Opens a belief's panel. */
  async open(beliefId) {
    const [node] = await this.#fetchNamed([beliefId]);
    if (node) this.#jumpTo(node);
    else toast("That belief is not in the graph: it has been forgotten or erased.");
  }

  async #fetchNamed(ids) {
    this.#named = [...new Set([...ids, ...this.#named])].slice(0, MOST_NAMED);
    const find = () => ids.map((id) => this.#model.byKey.get(beliefKey(id)));
    if (find().includes(undefined)) await this.#load();
    return find().filter(Boolean);
  }

  #onRevision({ changes }) {
    for (const { kind, id, after } of changes) {
      if (kind === "belief" && after?.state === "forgotten") this.#forgotten.add(beliefKey(id));
    }
    this.refresh();
  }

  async #load() {
    const { selected } = this.canvas;
    const belief = [...this.#named, ...(selected && selected.kind !== "entity" ? [selected.id] : [])];
    try {
      const snapshot = await get("/graph", { limit: this.#limit, belief });
      // Two loads may overtake each other.
      if (snapshot.revision >= (this.revision ?? 0)) this.#show(snapshot);
      fill(this.part("problem"));
      return snapshot;
    } catch (error) {
      fill(this.part("problem"), failure(error, this.refresh));
      return null;
    }
  }

  #show(snapshot) {
    const { camera, selected } = this.canvas;
    const model = this.#model;
    const added = model.absorb(snapshot);
    this.revision = snapshot.revision;
    place(model, added, camera.view);
    if (added.length === model.nodes.length) this.#firstSight();
    else if (added.length) this.#noteworthy = added;
    this.canvas.sync(this.#forgotten);
    for (const key of this.#forgotten) if (!model.byKey.has(key)) this.#forgotten.delete(key);
    this.#select(model.byKey.get(selected?.key) ?? null);
    const [shown, all] = [snapshot.beliefs.length, snapshot.belief_count];
    fill(this.part("count"), shown < all ? `${number(shown)} of ${count(all, "belief")}` : count(all, "belief"));
    this.part("more").hidden = shown >= all || this.#limit === LIMITS.at(-1);
    this.part("empty").hidden = all > 0;
    if (!this.part("table").hidden) this.#showTable();
  }

  #firstSight() {
    const { nodes } = this.#model;
    const hub = d3.greatest(nodes, (node) => node.links.length + 3 * d3.sum(neighbours(node), (other) => other.disputed));
    const nearest = d3.sort(nodes, (node) => Math.hypot(node.x - hub.x, node.y - hub.y));
    const { camera } = this.canvas;
    const room = Math.max(NODES_AT_FIRST_SIGHT, (camera.width * camera.height) / PIXELS_PER_NODE);
    camera.fit(nearest.slice(0, room), { glide: false, closest: nodes.length > FEW_NODES ? 1.35 : 1 });
  }

  #select(node) {
    this.canvas.selected = node;
    showPanel(this.part("panel"), node, this.#why, (other) => (other ? this.#jumpTo(other) : this.#select(null)));
    this.canvas.redraw();
  }

  /** The panel opens on whichever side leaves the node in sight. */
  #pick(node) {
    const panel = this.part("panel");
    panel.classList.remove("flipped");
    this.#select(node);
    const isCovered = node && node.screen.x > panel.offsetLeft - node.reach && node.screen.y > panel.offsetTop - node.reach;
    panel.classList.toggle("flipped", Boolean(isCovered));
  }

  #jumpTo(node) {
    const { camera } = this.canvas;
    this.#select(node);
    this.part("panel").focus();
    if (!camera.sees(node)) camera.fit([node], { closest: Math.max(camera.transform.k, 0.8) });
  }

  #showTable() {
    showTable(this.part("table"), this.#model, (node) => this.#jumpTo(node));
  }

  #offerUnseen() {
    const unseen = this.#noteworthy.filter((node) => this.#model.byKey.has(node.key) && !this.canvas.camera.sees(node));
    if (!unseen.length) this.#noteworthy = [];
    fill(this.part("unseen"), `Show ${number(unseen.length)} more out of view`).hidden = !unseen.length;
  }

  #wireControls() {
    const { camera } = this.canvas;
    const model = this.#model;
    const rearrange = () => {
      place(model, model.nodes, camera.view);
      camera.fit(model.nodes, { glide: false });
    };
    fill(
      this.part("controls"),
      iconButton("plus", "Zoom in", () => camera.zoomBy(1.4)),
      iconButton("minus", "Zoom out", () => camera.zoomBy(1 / 1.4)),
      iconButton("fit", "Fit the graph", () => camera.fit(model.nodes)),
      iconButton("rearrange", "Rearrange the graph", rearrange),
    );
    this.part("unseen").onclick = () => {
      const inView = model.nodes.length <= 2 * NODES_AT_FIRST_SIGHT ? model.nodes : this.#noteworthy;
      camera.fit(inView, { closest: 1 });
    };
    this.part("used").onclick = () => this.highlight([]);
    this.part("more").onclick = () => {
      this.#limit = LIMITS[LIMITS.indexOf(this.#limit) + 1] ?? this.#limit;
      this.refresh();
    };
    this.part("as-table").onclick = ({ currentTarget: button }) => {
      const asTable = this.part("table").hidden;
      button.setAttribute("aria-pressed", asTable);
      this.part("table").hidden = !asTable;
      this.part("stage").inert = asTable;
      this.#showTable();
    };
  }
}
