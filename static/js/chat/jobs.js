// A card for each document being read: its progress, then its receipt or its failure.

import { get, hasRole, post } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { action, badge, failure, loading } from "../shared/widgets.js";
import { receiptView } from "./receipt.js";
import { append } from "./thread.js";

const FAILURES_SHOWN = 3;

export class Jobs {
  #cards = new Map();
  #heard = new Map();

  /** `onDone` is called after each receipt. */
  constructor(graph, onDone) {
    Object.assign(this, { graph, onDone });
  }

  async remember(fields) {
    this.track(await post("/remember", fields));
  }

  async upload(files) {
    const form = new FormData();
    for (const file of files) form.append("files", file);
    const title = files.map((file) => file.name).join(", ");
    const card = append(el("article.card.job.stack", heading(title), loading("Uploading…")));
    try {
      this.track(await post("/files", form), card, title);
    } catch (error) {
      fill(card, heading(title, badge("failed", "not read")), failure(error));
    }
  }

  track(job, card = append(el("article.card.job.stack")), title = "") {
    this.#cards.set(job.id, { card, title });
    // The socket may have outrun the reply that names the job.
    this.update(this.#heard.get(job.id) ?? job);
  }

  /** Shows the jobs that were unfinished or had failed when the page opened. */
  async resume() {
    const lists = await Promise.all(["failed", "running", "queued"].map((state) => get("/jobs", { state, limit: FAILURES_SHOWN })));
    for (const job of lists.flatMap((list) => list.items)) if (!this.#cards.has(job.id)) this.track(job);
  }

  /** A job that ended while the socket was down is not announced afterwards. */
  catchUp() {
    for (const id of this.#cards.keys()) this.#fetch(id);
  }

  update(job) {
    this.#heard.set(job.id, job);
    const tracked = this.#cards.get(job.id);
    if (!tracked) return;
    if (job.state === "done" && !job.receipt) return this.#fetch(job.id);
    tracked.card.dataset.job = job.state;
    fill(tracked.card, this.#contents(job, tracked.title || job.sources.join(", ")));
    if (job.state === "done") {
      this.#cards.delete(job.id);
      this.onDone();
    }
  }

  async #fetch(id) {
    try {
      const job = await get(`/jobs/${id}`);
      if (job.state === "done" || this.#heard.get(id).state !== "done") this.update(job);
    } catch (error) {
      this.#cards.get(id)?.card.replaceChildren(failure(error, () => this.#fetch(id)));
    }
  }

  #contents(job, title) {
    if (job.state === "done") {
      const isRead = job.receipt.documents.length > 0;
      return [heading(title, isRead ? badge("done", "read") : badge("failed", "not read")), receiptView(job.receipt, this.graph)];
    }
    if (job.state === "failed") {
      const retry = hasRole("member") && action(async () => this.update(await post(`/jobs/${job.id}/retry`)));
      return [heading(title, badge("failed")), failure(`It is stored, but its check failed. ${job.error}`, retry)];
    }
    const words = progressWords(job);
    const bar = el("progress", { "aria-label": words, max: job.total || 1, value: job.done || null });
    return [heading(title, el("span.muted.small.number", words)), bar];
  }
}

const heading = (title, status) => el("header.row", icon("document"), el("h3.grow", { title }, title), status);

function progressWords({ state, stage, done, total }) {
  if (state === "queued" && stage === "reading" && !done) return "Waiting to be read";
  if (stage === "reading") return total > 1 ? `Reading ${number(done + 1)} of ${number(total)}` : "Reading";
  return `Checked ${number(done)} of ${number(total)} passages`;
}
