// The search box. It looks through the whole dataset, and not only through what is drawn.

import { get } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { el, fill } from "../shared/dom.js";
import { onErasure } from "../shared/erasures.js";
import { number } from "../shared/format.js";
import { badge, beliefBadge } from "../shared/widgets.js";
import { beliefKey, entityKey } from "./model.js";

const OFFERED = { entities: 4, beliefs: 8 };
const LONGEST_QUERY = 200;

/** As the API matches: each word is somewhere in the text. */
export const matches = (node, query) => query.toLowerCase().split(/\s+/).every((word) => node.text.toLowerCase().includes(word));

/** `onType` gets the query, and `onChoose` the key of a result. */
export function wireSearch(box, query, { onType, onChoose }) {
  const [input, popup, list, note] = ["input", ".results", "[role=listbox]", "[role=status]"].map((part) => box.querySelector(part));
  // The query whose results are listed, and whether Enter was pressed before they came.
  let [listed, isEntered] = ["", false];

  function unfold(isOpen) {
    popup.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen && list.children.length > 0);
    activate(null);
  }

  function activate(option) {
    for (const each of list.children) each.setAttribute("aria-selected", each === option);
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  function type(words) {
    input.value = words;
    isEntered = false;
    if (words.trim()) activate(null);
    else unfold(false);
    onType(words);
    search();
  }

  function option(key, text, sign) {
    const onclick = () => {
      type("");
      onChoose(key);
    };
    return el("li", { id: `result-${key}`, role: "option", onclick }, el("span.grow", text), sign);
  }

  const search = coalesced(async () => {
    const q = input.value.trim();
    if (!q) return unfold(false);
    try {
      const [entities, beliefs] = await Promise.all(Object.entries(OFFERED).map(([path, limit]) => get(`/${path}`, { q, limit })));
      if (q !== input.value.trim()) return;
      fill(
        list,
        entities.items.map((entity) => option(entityKey(entity.id), entity.name, badge(null, "entity"))),
        beliefs.items.map((belief) => option(beliefKey(belief.id), belief.text, beliefBadge(belief))),
      );
      const [all, offered] = [entities.count + beliefs.count, list.children.length];
      fill(note, all > offered ? `${offered} of ${number(all)}. Add a word to narrow it.` : !all && "Nothing holds all those words.");
    } catch (error) {
      if (q !== input.value.trim()) return;
      fill(list);
      fill(note, error.message);
    }
    listed = q;
    list.hidden = !list.children.length;
    unfold(document.activeElement === input);
    if (isEntered && !popup.hidden) list.firstChild?.click();
    isEntered = false;
  }, 120);

  Object.assign(input, { value: query, maxLength: LONGEST_QUERY, oninput: () => type(input.value), onfocus: search, onblur: () => unfold(false) });
  onErasure(() => {
    fill(list);
    search();
  });
  popup.onmousedown = (event) => event.preventDefault(); // Or the box would lose the focus, and close, before the click.
  input.onkeydown = (event) => {
    const options = popup.hidden ? [] : [...list.children];
    const active = options.findIndex((each) => each.ariaSelected === "true");
    if (event.key === "ArrowDown") activate(options[(active + 1) % options.length]);
    else if (event.key === "ArrowUp") activate(options.at(Math.max(active, 0) - 1));
    else if (event.key === "Enter" && active < 0 && (popup.hidden || listed !== input.value.trim())) isEntered = true;
    else if (event.key === "Enter") options[Math.max(active, 0)]?.click();
    else if (event.key === "Escape" && input.value) type("");
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
