// "Both are true" reaches past the conflict that it dismisses, so wherever it is offered it says how far.

import { el } from "./dom.js";

/** `lead` starts the sentence. Returns nothing where no later clash would be silenced. */
export function silencesView(silences, lead) {
  if (!silences.length) return null;
  return el(
    ".notice.warning.stack.tight.silences",
    el("p", `${lead} also silences later clashes. Another value will open no conflict for:`),
    el("ul.plain", silences.map(({ subject, relation }) => el("li", el("strong", subject), ` ${relation} …`))),
  );
}
