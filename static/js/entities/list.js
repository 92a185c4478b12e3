// The list of a dataset's entities.

import { hasRole, pageUrl } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { count, number } from "../shared/format.js";
import { pagedList, urlFilters } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { badge, empty } from "../shared/widgets.js";

const filters = urlFilters(byId("filters"), () => reload());
const reload = pagedList(byId("list"), "/entities", {
  parameters: () => ({ order: "facts", ...filters() }),
  size: 48,
  view: (entities) => el("ul.plain.grid.entities", entities.map(entityView)),
  none: () =>
    filters().q
      ? empty("Nothing matches", "Try a part of the name.")
      : empty("No entities yet", "They appear as documents are read.", hasRole("member") && el("a.button", { href: pageUrl("documents") }, "Add a document")),
});
follow({ ready: reload, revision: reload });

function entityView({ id, name, aliases, facts, disputed }) {
  const card = el(
    "a.card.stack.tight",
    { href: pageUrl(`entities/${id}`) },
    el(".grow", el("strong", name), aliases.length > 0 && el("p.opening", `Also ${aliases.join(", ")}`)),
    el("span.row", el("span.muted.small", facts ? count(facts, "fact") : "No facts alive"), disputed > 0 && badge("disputed", `${number(disputed)} disputed`)),
  );
  return el("li", card);
}
