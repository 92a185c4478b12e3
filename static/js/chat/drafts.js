// An answer while a language model is still writing it.

import { el, fill } from "../shared/dom.js";
import { loading } from "../shared/widgets.js";

/** Returns what to call with each draft. A draft is never the answer, so it looks unlike one and is not read aloud. */
export function draftsInto(slot) {
  const text = el("p.answer-text.muted", { "aria-hidden": true });
  return (draft) => {
    if (!slot.contains(text)) fill(slot, el(".draft.stack.tight", text, loading("Draft, not checked yet…")));
    fill(text, draft.text);
  };
}
