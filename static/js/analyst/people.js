// Erasing all that one person said.

import { ERASING } from "../documents/rows.js";
import { choices } from "../shared/choices.js";
import { el } from "../shared/dom.js";
import { field } from "../shared/widgets.js";
import { confirmChange } from "./confirm.js";

const KINDS = [
  { title: "A speaker", about: "Of shared documents, or somebody who signs in. The name may be in any case." },
  { title: "An end user", about: "Somebody whom a key speaks for. The name must be exact.", isEndUser: true },
];

export function erasePerson() {
  const name = el("input", { required: true, maxlength: 200, autocomplete: "off", autocapitalize: "none" });
  const key = el("input", { maxlength: 200, autocomplete: "off", autocapitalize: "none" });
  const keyField = field("Key (optional)", key, "Its name or prefix, where two keys have an end user of that name.");
  const [kinds, chosen] = choices("Who it is", KINDS);
  keyField.hidden = true;
  kinds.onchange = () => (keyField.hidden = !chosen().isEndUser);
  const person = () => (chosen().isEndUser ? { end_user: name.value, key: key.value.trim() || null } : { speaker: name.value, spare_end_user: true });
  confirmChange({
    title: "Erase a person",
    about: `Everything that they said goes, with their sessions, guidance and ratings. ${ERASING}`,
    verb: "Erase",
    path: "/speakers/erase",
    fields: [kinds, field("Name", name), keyField],
    body: () => name.value.trim() && person(),
    final: true,
  });
}
