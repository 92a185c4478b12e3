// The live graph: shows a snapshot whenever the dataset or the view changes, and ties the parts together.

import { coalesced } from "../shared/coalesced.js";
import { fill } from "../shared/dom.js";
import { count, number, shorten } from "../shared/format.js";
import { follow } from "../shared/socket.js";
import { failure, iconButton, toast } from "../shared/widgets.js";
import { Canvas } from "./canvas.js";
import { narrate } from "./cascade.js";
import { wireKeys } from "./keys.js";
import { makeRoom, place } from "./layout.js";
import { showLegend } from "./legend.js";
import { Model, beliefKey, isBelief, neighbours } from "./model.js";
import { Panel } from "./panel.js";
import { Replay } from "./replay.js";
import { wireSearch } from "./search.js";
import { Source } from "./source.js";
import { showTable } from "./table.js";
import { MOST_BELIEFS, View } from "./view.js";

// The first look takes in as many nodes as can be read.
const PIXELS_PER_NODE = 16_000;
const FEWEST_AT_FIRST_SIGHT = 9;
// A graph this small is about to grow, and is left room for it.
const FEW_NODES = 10;
const USED_EXPANDED = 2;
const NEWS_MS = 9000;
const SOCKET_WORDS = { live: "Live", down: "Reconnecting", ended: "Disconnected" };

export class Graph {
  #model = new Model();
  /** How the next snapshot is laid out, if not as a live update: "afresh", or around the node that was expanded. */
  #next = "afresh";
  /** Nodes that the user would want to see. Those out of view are offered, since the camera never moves itself. */
  #noteworthy = [];
  #newsTimer = 0;

  /** `onViewChange` is called when the user has changed the view, and `beforeOpen` when the page is about to open a belief. */
  constructor(root, { view = new View(), onViewChange = () => {}, beforeOpen = () => {} }) {
    Object.assign(this, { view, onViewChange, beforeOpen });
    this.part = (name) => root.querySelector(`[data-part="${name}"]`);
    this.source = new Source(view, {
      onSnapshot: (snapshot) => this.#show(snapshot),
      onFailure: (error) => fill(this.part("problem"), failure(error, () => this.source.load())),
    });
    this.canvas = new Canvas(this.part("drawing"), this.part("panel"), this.#model, view, {
      onSelect: (node) => this.#pick(node),
      onDrop: (node) => this.#pin(node, true),
      onDraw: () => this.#offerUnseen(),
      onRest: () => this.#save(),
      onReveal: () => this.#firstSight(),
    });
    this.panel = new Panel(this.part("panel"), view, {
      onOpen: (key) => this.#open(key),
      onClose: () => this.#close(),
      onPin: (node) => this.#pin(node),
      onExpand: (node) => this.#expand(node),
      onFocus: (node) => this.#refocus({ focus: node.key }),
    });
    this.replay = this.part("replay") && new Replay(this.part("replay"), (revision) => this.#travelTo(revision));
    this.#wireControls();
    root.addEventListener("keydown", (event) => event.key === "Escape" && this.#close());
  }

  /** Draws the dataset and follows it. `handlers` also hear the socket's messages. */
  async start(handlers = {}) {
    const { selected, centre } = this.view;
    const snapshot = await this.source.load();
    const refresh = coalesced(() => this.source.load());
    const also = (type, own) => (message) => {
      own?.(message);
      refresh();
      handlers[type]?.(message);
    };
    const own = {
      // Weights are not revisions, so a move during an outage is caught up here.
      ready: also("ready"),
      weights: also("weights"),
      revision: also("revision", (revision) => this.source.noteRevision(revision)),
      status: (status) => fill(this.part("socket"), SOCKET_WORDS[status]),
    };
    follow({ ...handlers, ...own }, snapshot?.revision ?? null);
    if (snapshot && selected && !centre) this.#open(selected);
  }

  /** Marks what an answer used. */
  async highlight(beliefIds) {
    const used = (this.view.used = beliefIds.map(beliefKey));
    const isElsewhere = used.some((key) => !this.#model.byKey.has(key));
    if (isElsewhere) await this.source.load();
    if (used !== this.view.used) return;
    const nodes = used.map((key) => this.#model.byKey.get(key)).filter(Boolean);
    // In a large dataset, what an answer used may have nothing to do with what is drawn.
    if (isElsewhere && this.source.isLarge) await this.#refocus({ limit: 0, expanded: used.slice(0, USED_EXPANDED) });
    this.#noteworthy = nodes;
    this.#present();
    this.#save();
  }

  /** Opens a belief's panel. */
  open(beliefId) {
    this.beforeOpen();
    return this.#open(beliefKey(beliefId));
  }

  async #open(key) {
    const { view } = this;
    const wasDrawn = this.#model.byKey.has(key);
    view.selected = key;
    if (!wasDrawn && !(await this.source.load())) return;
    const node = this.#model.byKey.get(key);
    if (!node) {
      toast(view.at === null ? "That is not in the graph: it has been forgotten or erased." : "That was not in the graph at this revision.");
      return view.focus === key ? this.#refocus({ selected: null }) : this.#select(null);
    }
    if (!wasDrawn && this.source.isLarge) await this.#refocus({ focus: key });
    this.#select(node);
    this.panel.element.focus();
  }

  #show(snapshot) {
    const { view, canvas } = this;
    const model = this.#model;
    // A snapshot that was asked for before the view changed is followed by the one that the change is about.
    const isCurrent = ["expand", "hide"].every((name) => String(snapshot.asked[name]) === String(view.request(0)[name]));
    const next = isCurrent ? this.#next : null;
    const { unplaced, moved } = model.absorb(snapshot, view.shows);
    const isLoose = (node) => !view.pins.has(node.key);
    for (const node of unplaced) [node.x, node.y] = view.pins.get(node.key) ?? [];
    const loose = unplaced.filter(isLoose);
    const isAfresh = next === "afresh" || (unplaced.length > 0 && unplaced.length === model.nodes.length);
    if (isCurrent) this.#next = null;
    if (isAfresh) {
      model.forgetPlaces();
      place(model, model.nodes.filter(isLoose), canvas.camera.view, { isWhole: true });
    } else if (next && loose.length) {
      canvas.glide(() => makeRoom(model, loose, (node) => node === next || !isLoose(node)));
    } else {
      place(model, loose, canvas.camera.view);
    }
    if (loose.length) this.#noteworthy = isAfresh || next ? [] : loose;
    if (moved.length) this.#announce(moved, loose);
    snapshot.isEventful = moved.length > 0;
    this.#describe(snapshot);
    canvas.sync(moved);
    this.#present();
    if (isAfresh) this.#firstSight();
    else if (next && loose.length) canvas.camera.include([next, ...neighbours(next)]);
  }

  #describe(snapshot) {
    const { view, source } = this;
    const [shown, all] = [this.#model.nodes.filter((node) => isBelief(node) && node.state !== "forgotten").length, snapshot.belief_count];
    const focus = this.#model.byKey.get(view.focus);
    fill(this.part("problem"));
    fill(this.part("count"), shown < all ? `${number(shown)} of ${count(all, "belief")}` : count(all, "belief"));
    fill(this.part("focus"), focus ? `Around ${shorten(focus.text, 36)}` : "Around the answer").hidden = !view.focus && view.limit !== 0;
    this.part("more").hidden = snapshot.beliefs.length >= all || snapshot.beliefs.length < source.limit || source.limit >= MOST_BELIEFS || !this.part("focus").hidden;
    this.part("empty").hidden = all > 0 || view.at !== null;
    this.part("filtered").hidden = this.#model.nodes.length > 0 || all === 0;
    this.part("past").hidden = view.at === null;
    this.replay?.show(snapshot, view.at);
  }

  #announce(moved, added) {
    this.#noteworthy = [...added, ...moved];
    fill(this.part("news"), narrate(moved));
    clearTimeout(this.#newsTimer);
    this.#newsTimer = setTimeout(() => fill(this.part("news")), NEWS_MS);
  }

  /** Brings the panel, the table and the drawing into line with the view. */
  #present() {
    const { view } = this;
    const selected = this.#model.byKey.get(view.selected);
    this.panel.show(selected?.state === "forgotten" ? null : selected, { canFocus: this.source.isLarge });
    this.part("used").hidden = !view.used.length;
    this.part("as-table").setAttribute("aria-pressed", view.asTable);
    this.part("table").hidden = !view.asTable;
    this.part("stage").inert = view.asTable;
    if (view.asTable) showTable(this.part("table"), this.#model, view.query, (node) => this.#open(node.key));
    this.canvas.redraw();
  }

  #save() {
    this.view.centre = this.canvas.camera.bearing(this.#model.nodes);
    const link = this.part("full-page");
    if (link) link.search = Object.assign(new View(), this.view, { centre: this.source.isLarge ? this.view.centre : null }).search;
    this.onViewChange();
  }

  #firstSight() {
    const { byKey } = this.#model;
    const { camera } = this.canvas;
    camera.measure(); // The slider may have appeared since.
    const [key, ...bearing] = (!this.part("full-page") && this.view.centre) || [];
    if (byKey.has(key)) camera.returnTo(byKey.get(key), ...bearing);
    else this.#lookAtHub();
    this.canvas.redraw();
  }

  #lookAtHub() {
    const { nodes, byKey } = this.#model;
    const { camera } = this.canvas;
    const liveliness = (node) => node.links.length + 3 * d3.sum(neighbours(node), (other) => other.disputed);
    const hub = byKey.get(this.view.focus ?? this.view.selected ?? this.view.used[0]) ?? d3.greatest(nodes, liveliness);
    const nearest = d3.sort(nodes, (node) => Math.hypot((node.x - hub.x) / camera.width, (node.y - hub.y) / camera.height));
    const room = Math.max(FEWEST_AT_FIRST_SIGHT, (camera.width * camera.height) / PIXELS_PER_NODE);
    camera.fit(nearest.slice(0, room), { glide: false, closest: nodes.length > FEW_NODES ? 1.35 : 1 });
  }

  #select(node) {
    this.view.selected = node?.key ?? null;
    this.#present();
    if (node) this.canvas.camera.include([node]);
    this.#save();
  }

  #close() {
    const node = this.#model.byKey.get(this.view.selected);
    if (this.panel.element.contains(document.activeElement)) this.canvas.focusOn(node);
    this.#select(null);
  }

  /** The first click on a node also draws more of what it is joined to. */
  #pick(node) {
    this.#select(node);
    if (node?.undrawn && !this.view.expanded.includes(node.key)) this.#expand(node);
  }

  #expand(node) {
    this.view.expanded.push(node.key);
    this.#next = node;
    this.#reload();
  }

  #pin(node, isPinned = !this.view.pins.has(node.key)) {
    if (isPinned) this.view.pins.set(node.key, [node.x, node.y]);
    else this.view.pins.delete(node.key);
    this.#present();
    this.#save();
  }

  /** Leaves what is drawn for another part of the dataset. */
  #refocus(choices) {
    Object.assign(this.view, { focus: null, expanded: [], limit: null, centre: null, ...choices });
    this.source.forgetArrivals();
    this.#next = "afresh";
    return this.#reload();
  }

  async #travelTo(revision) {
    this.view.at = revision;
    fill(this.part("news"));
    const snapshot = await this.#reload();
    const { nodes } = this.#model;
    if (!nodes.some((node) => this.canvas.camera.sees(node))) this.canvas.camera.fit(nodes, { closest: 1 });
    return snapshot?.isEventful;
  }

  async #reload() {
    const snapshot = await this.source.load();
    this.#save();
    return snapshot;
  }

  #offerUnseen() {
    const unseen = this.#noteworthy.filter((node) => this.#model.byKey.has(node.key) && !this.canvas.camera.sees(node));
    if (!unseen.length) this.#noteworthy = [];
    fill(this.part("unseen"), `Show ${number(unseen.length)} out of view`).hidden = !unseen.length;
  }

  #wireControls() {
    const { view, canvas } = this;
    const { camera } = canvas;
    const model = this.#model;
    const change = (choices) => {
      Object.assign(view, choices);
      this.#present();
      this.#save();
    };
    const rearrange = () => {
      const loose = model.nodes.filter((node) => !view.pins.has(node.key));
      model.forgetPlaces();
      canvas.glide(() => place(model, loose, camera.view, { isWhole: true }));
      camera.fit(model.nodes);
    };
    fill(
      this.part("controls"),
      iconButton("plus", "Zoom in", () => camera.zoomBy(1.4)),
      iconButton("minus", "Zoom out", () => camera.zoomBy(1 / 1.4)),
      iconButton("fit", "Fit the graph", () => camera.fit(model.nodes)),
      iconButton("rearrange", "Rearrange the graph", rearrange),
    );
    showLegend(this.part("legend"), view.hidden, () => this.#reload());
    wireSearch(this.part("search"), view.query, { onType: (query) => change({ query }), onChoose: (key) => this.#open(key) });
    wireKeys(canvas, {
      onOpen: (node) => {
        this.#pick(node);
        this.panel.element.focus();
      },
      onPin: (node) => this.#pin(node),
    });
    this.part("unseen").onclick = () => camera.include(this.#noteworthy.filter((node) => model.byKey.has(node.key)));
    this.part("used").onclick = () => this.highlight([]);
    this.part("focus").onclick = () => this.#refocus({ selected: null });
    this.part("more").onclick = () => this.#refocus({ limit: Math.min(2 * this.source.limit, MOST_BELIEFS), expanded: view.expanded });
    this.part("as-table").onclick = () => change({ asTable: !view.asTable });
  }
}
