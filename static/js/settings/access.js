// What members and keys have in common: a role, and a secret that is shown once.

import { el, fill } from "../shared/dom.js";
import { openDialog } from "../shared/widgets.js";

export const ROLES = {
  reader: "Asks and rates.",
  member: "Also adds documents.",
  analyst: "Also reviews, corrects, investigates and audits.",
  admin: "Also manages members and keys, and erases.",
};

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** Returns the fieldset, and a function that reads it. */
export function roleChoice() {
  const option = ([role, may]) =>
    el("label.option", el("input", { type: "radio", name: "role", value: role, checked: role === "member" }), el("span", el("strong", capitalised(role)), el("small", may)));
  const fieldset = el("fieldset.options", el("legend", "Role"), Object.entries(ROLES).map(option));
  return [fieldset, () => fieldset.querySelector(":checked").value];
}

export function showOnce({ title, label, secret, advice, example }) {
  const dialog = openDialog(title, el("p.notice.warning", "Copy it now. It cannot be shown again."), secretRow(label, secret), el("p.muted.small", advice), example && el("pre", el("code", example)));
  dialog.querySelector(".row button").focus();
}

/** For keys that have just been rotated. */
export function showSecrets(keys) {
  const warning = el("p.notice.warning", "Copy now: a secret cannot be shown again. Whatever uses the old one is already refused.");
  const rows = keys.map(({ name, key }) => el(".stack.tight", el("strong", name), secretRow(`Key ${name}`, key)));
  openDialog(keys.length > 1 ? "The new secrets" : "The new secret", warning, rows).querySelector(".row button").focus();
}

function secretRow(label, secret) {
  const input = el("input.grow.secret", { readonly: true, value: secret, "aria-label": label, onfocus: () => input.select() });
  const onclick = async () => {
    input.focus();
    try {
      await navigator.clipboard.writeText(secret);
      fill(copy, "Copied");
    } catch {
      fill(copy, "Press Ctrl+C"); // Browsers lend the clipboard only to secure pages.
    }
  };
  const copy = el("button.button.primary", { type: "button", "aria-live": "polite", onclick }, "Copy");
  return el(".row", input, copy);
}
