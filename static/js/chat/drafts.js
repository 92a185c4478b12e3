// An answer while a language model is still writing it.

import { el, fill } from "../shared/dom.js";
import { onErasure } from "../shared/erasures.js";
import { loading } from "../shared/widgets.js";

// The server refuses a turn that an erasure overtakes, because its drafts may quote what is gone.
let erasures = 0;
onErasure(() => {
  erasures += 1;
  for (const text of document.querySelectorAll(".draft .answer-text")) fill(text);
});

/** Returns what to call with each draft. A draft is never the answer, so it looks unlike one and is not read aloud. */
export function draftsInto(slot) {
  const text = el("p.answer-text.muted", { "aria-hidden": true });
  const before = erasures;
  return (draft) => {
    if (erasures !== before) return;
    if (!slot.contains(text)) fill(slot, el(".draft.stack.tight", text, loading("Draft, not checked yet…")));
    fill(text, draft.text);
  };
}
