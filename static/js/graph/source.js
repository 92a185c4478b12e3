// Fetches the part of the dataset that the view asks for, one request at a time.

import { get } from "../shared/api.js";
import { beliefKey } from "./model.js";

// A dataset of up to this many beliefs is drawn whole. A larger one opens on a neighbourhood that can be read.
const WHOLE = 120;
const NEIGHBOURHOOD = 32;
// What arrives while the user watches joins what is drawn. Past this many, it pushes the oldest out.
const MOST_ARRIVALS = 60;

export class Source {
  isLarge = false;
  #usual = null;
  #arrivals = 0;
  #running = Promise.resolve();
  #queued = null;

  constructor(view, { onSnapshot, onFailure }) {
    Object.assign(this, { view, onSnapshot, onFailure });
  }

  get limit() {
    return (this.view.limit ?? this.#usual ?? WHOLE) + this.#arrivals;
  }

  noteRevision({ changes }) {
    this.#arrivals = Math.min(this.#arrivals + changes.filter(({ kind }) => kind === "belief").length, MOST_ARRIVALS);
  }

  forgetArrivals() {
    this.#arrivals = 0;
  }

  /** Resolves to a snapshot that was asked for after this call, once it is shown, or to null. */
  load() {
    const run = () => {
      this.#queued = null;
      return (this.#running = this.#fetch());
    };
    return (this.#queued ??= this.#running.then(run, run));
  }

  async #fetch() {
    let snapshot;
    try {
      if (this.#usual === null) await this.#sizeUp();
      const asked = this.view.request(this.limit);
      snapshot = { ...(await get("/graph", asked)), asked };
    } catch (error) {
      this.onFailure(error);
      return null;
    }
    if (snapshot.asked.as_of === null) this.isLarge = snapshot.belief_count > WHOLE;
    this.onSnapshot(snapshot);
    return snapshot;
  }

  async #sizeUp() {
    const { view } = this;
    const { belief_count: count, revision } = await get("/graph", { limit: 0 });
    this.isLarge = count > WHOLE;
    if (view.at >= revision) view.at = null;
    // A bare link to a node means its neighbourhood, which the latest changes are unlikely to hold.
    if (this.isLarge && !view.centre && view.selected) view.focus ??= await focusFor(view.selected);
    this.#usual = this.isLarge ? NEIGHBOURHOOD : WHOLE;
  }
}

/** An investigation is drawn only with its hypotheses, so one of them stands in for it. */
async function focusFor(key) {
  const [kind, id] = key.split("-");
  if (kind !== "investigation") return key;
  try {
    const { leader_id: leader, hypotheses } = await get(`/investigations/${id}`);
    return hypotheses.length ? beliefKey(leader ?? hypotheses[0].id) : null;
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}
