// A group of radio buttons, each with a line that says what it means.

import { el } from "./dom.js";

/** Each option has a `title` and an `about`. Returns the group, and a function that gives the chosen option. */
export function choices(legend, options) {
  const inputs = options.map((_, at) => el("input", { type: "radio", name: legend, checked: at === 0 }));
  const label = ({ title, about }, at) => el("label.option", inputs[at], el("span", el("strong", title), el("small", about)));
  const group = el("fieldset.options", el("legend", legend), options.map(label));
  return [group, () => options[inputs.findIndex((input) => input.checked)]];
}
