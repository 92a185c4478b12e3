// Builds the DOM. Strings always become text nodes, so users' text can never become markup.

/**
 * el("button.button.primary", { onclick, disabled: true }, "Save")
 * Attributes may be left out. Attributes and children that are null, undefined or false are skipped.
 */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) node.setAttribute(name, value);
    else if (present(value)) node.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) node.classList.add(...classes);
  return fill(node, ...rest);
}

/** Replaces a node's children, by the same rules as `el`. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(present));
  return node;
}

export const byId = (id) => document.getElementById(id);

const present = (value) => value != null && value !== false;
