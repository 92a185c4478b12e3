// Where in a session its user handed over documents. A document belongs to the dataset and not to a session, so it is
// this browser that keeps the places. It keeps ids, and never text.

const MOST = 50;
const { dataset, created, user } = document.body.dataset;

export class PastedJobs {
  /** A session has no id until its first message. Until then its places last only as long as the tab. */
  constructor(session) {
    this.session = session;
  }

  /** Each is a job's `id`, and the answer that it came `after`, or null. */
  list() {
    return this.#stored((storage, key) => JSON.parse(storage.getItem(key))) ?? [];
  }

  add(id, after) {
    this.#stored((storage, key) => storage.setItem(key, JSON.stringify([...this.list(), { id, after }].slice(-MOST))));
  }

  clear() {
    this.#stored((storage, key) => storage.removeItem(key));
  }

  moveTo(session) {
    if (session === this.session) return;
    const places = this.list();
    this.clear();
    this.session = session;
    for (const { id, after } of places) this.add(id, after);
  }

  #stored(use) {
    try {
      return use(this.session ? localStorage : sessionStorage, JSON.stringify(["pasted", dataset, created, user, this.session]));
    } catch {
      return null; // Storage is full or turned off. The documents page still has every receipt.
    }
  }
}
