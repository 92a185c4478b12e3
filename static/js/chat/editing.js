// Editing a line of text where it stands.

import { el } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { action, iconButton } from "../shared/widgets.js";

/** Swaps a list item's contents for a form until it is saved or cancelled. */
export function editInPlace(item, { label, value, maxlength, save }) {
  const contents = [...item.childNodes];
  const input = el("input.grow", { value, maxlength, required: true, "aria-label": label });
  const restore = () => {
    item.replaceChildren(...contents);
    item.querySelector("button").focus();
  };
  const onsubmit = action(async () => {
    const text = input.value.trim();
    restore();
    if (text && text !== value) await save(text);
  });
  const onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    restore();
  };
  const confirm = el("button.button.quiet.square", { title: "Save", "aria-label": "Save" }, icon("check"));
  item.replaceChildren(el("form.editing", { onsubmit, onkeydown }, input, confirm, iconButton("close", "Cancel", restore)));
  input.focus();
  input.select();
}

/** A list that is redrawn by live updates must not take a form from under the user. */
export const isBeingEdited = (list) => list.querySelector(".editing") !== null;
