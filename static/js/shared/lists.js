// Paged lists, tabs, and filters that live in the URL.

import { get } from "./api.js";
import { coalesced } from "./coalesced.js";
import { el, fill } from "./dom.js";
import { number } from "./format.js";
import { failure, loading } from "./widgets.js";

const PAGE = 25;

export const urlParameters = () => Object.fromEntries(new URLSearchParams(location.search));

export const queryOf = (parameters) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();

export const keepInUrl = (parameters) => history.replaceState(null, "", `?${queryOf(parameters)}`);

/** A form that is read as it is typed in. Returns a function that gives its values. */
export function urlFilters(form, changed) {
  const values = () => Object.fromEntries(new FormData(form));
  for (const [name, value] of Object.entries(urlParameters())) if (form.elements[name]) form.elements[name].value = value;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    keepInUrl({ ...urlParameters(), ...values() });
    changed();
  });
  return values;
}

/** Links to the page's tabs. Returns the one that the URL names, or else the first. */
export function tabs(node, titles) {
  const current = Object.hasOwn(titles, urlParameters().tab) ? urlParameters().tab : Object.keys(titles)[0];
  const link = ([tab, title]) => el("a", { href: `?tab=${tab}`, "aria-current": tab === current ? "true" : null }, title);
  fill(node, Object.entries(titles).map(link));
  return current;
}

/** A column with no heading holds actions. */
export function table(headings, rows) {
  const cells = (row) => row.map((cell, column) => el("td", { "data-heading": headings[column] }, cell));
  const head = el("thead", el("tr", headings.map((heading) => el("th", { scope: "col" }, heading || el("span.visually-hidden", "Actions")))));
  return el(".table-wrap", el("table.reflows", head, el("tbody", rows.map((row) => el("tr", cells(row))))));
}

/** Returns a function that reloads it. What has not changed is not drawn again, so focus and unfolded parts stay. */
export function pagedList(node, path, { parameters = () => ({}), size = PAGE, view, none }) {
  let [offset, asked, drawn] = [0, "", ""];
  fill(node, loading());
  const reload = coalesced(async () => {
    if (asked !== JSON.stringify(parameters())) [offset, asked] = [0, JSON.stringify(parameters())];
    try {
      const page = await get(path, { ...parameters(), limit: size, offset });
      if (!page.items.length && offset) return turn(-size);
      if (drawn === asked + JSON.stringify(page)) return;
      drawn = asked + JSON.stringify(page);
      fill(node, page.count ? [view(page.items, page.count), page.count > size && pager(page)] : none());
    } catch (error) {
      drawn = "";
      fill(node, failure(error, reload));
    }
  });

  function turn(step) {
    offset = Math.max(0, offset + step);
    reload();
  }

  function pager({ items, count }) {
    const step = (words, by, disabled) => el("button.button.small", { type: "button", disabled, onclick: () => turn(by) }, words);
    const range = el("span.muted.small.number", `${number(offset + 1)}–${number(offset + items.length)} of ${number(count)}`);
    return el(".row", step("Previous", -size, !offset), step("Next", size, offset + size >= count), range);
  }

  reload();
  return reload;
}
