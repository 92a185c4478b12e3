// The dialog that merges an entity into another.

import { confirmChange } from "../analyst/confirm.js";
import { get } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { el, fill } from "../shared/dom.js";
import { field } from "../shared/widgets.js";

export function merge(entity) {
  const into = el("select", { required: true });
  const find = coalesced(async () => {
    const { items } = await get("/entities", { q: search.value, limit: 50 });
    const others = items.filter((each) => each.id !== entity.id).map((each) => el("option", { value: each.id }, each.name));
    fill(into, others.length !== 1 && el("option", { value: "" }, others.length ? "Choose an entity" : "Nothing matches"), others);
    into.dispatchEvent(new Event("input", { bubbles: true }));
  });
  const search = el("input", { type: "search", oninput: find });
  confirmChange({
    title: `Merge ${entity.name}`,
    about: "Its facts are then judged again under the other name, which may reveal conflicts.",
    verb: "Merge",
    path: `/entities/${entity.id}/merge`,
    fields: [field("Search", search), field("Merge it into", into)],
    body: () => into.value && { into: Number(into.value) },
  });
  find();
}
