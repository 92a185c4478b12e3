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
  openDialog(title, el("p.notice.warning", "Copy it now. It cannot be shown again."), el(".row", input, copy), el("p.muted.small", advice), example && el("pre", el("code", example)));
  copy.focus();
}
