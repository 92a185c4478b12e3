// "Why?": the chain of evidence that keeps a belief alive, or the one that retired it.

import { get } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { passageView } from "../shared/passage.js";
import { beliefBadge, failure, loading } from "../shared/widgets.js";

const DEEPEST_INDENT = 5;

/** It stays unfolded from one belief to the next, and through live updates. */
export class Why {
  #body = el(".stack.tight");
  #belief = null;
  element = el("details.why", { ontoggle: () => this.#load() }, el("summary.button.small", "Why?"), this.#body);

  /** `open` is called with the id of a belief in the chain. */
  constructor(open) {
    this.open = open;
  }

  about(belief) {
    if (belief !== this.#belief) fill(this.#body, loading());
    this.#belief = belief;
    this.#load();
    return this.element;
  }

  async #load() {
    if (!this.element.open) return;
    const belief = this.#belief;
    const contents = await get(`/beliefs/${belief.id}`).then(
      ({ why }) => [
        el("p", el("strong", why.summary)),
        el("ol.plain", why.steps.map((step) => this.#stepView(step))),
        why.truncated && el("p.muted.small", "The chain goes on. Open its last belief to follow it."),
      ],
      (error) => failure(error, () => this.#load()),
    );
    if (belief === this.#belief) fill(this.#body, contents);
  }

  #stepView({ depth, link, belief, passage, note }) {
    return el(
      "li.joined",
      { style: `--depth: ${Math.min(depth, DEEPEST_INDENT)}` },
      el("p.row", el("span.muted.small", link.replace("_", " ")), belief && beliefBadge(belief)),
      belief && el("button.link", { type: "button", onclick: () => this.open(belief.id) }, belief.text),
      passage && passageView(passage),
      note && el("p.muted.small", note),
    );
  }
}
