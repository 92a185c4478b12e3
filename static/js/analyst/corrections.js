// Corrections by hand, to facts, documents, entities and sources; and erasing.

import { DOCUMENTS } from "../documents/rows.js";
import { merge } from "../entities/merge.js";
import { pageUrl } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { closeDialogs } from "../shared/erasures.js";
import { pagedList, table, tabs, urlFilters } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { beliefBadge, button, empty, entityLink } from "../shared/widgets.js";
import { beliefActions, beliefLink } from "./belief.js";
import { erasePerson } from "./people.js";
import { SOURCES } from "./sources.js";

const TABS = {
  facts: {
    path: "/beliefs",
    fixed: { kind: "fact", state: "alive" },
    headings: ["State", "Fact", "Sources", ""],
    row: (fact) => [beliefBadge(fact), beliefLink(fact), fact.sources.join("; "), el(".actions", beliefActions(fact))],
  },
  documents: DOCUMENTS,
  entities: {
    path: "/entities",
    headings: ["Entity", "Also known as", ""],
    row: (entity) => [entityLink(entity), entity.aliases.join(", "), el(".actions", button("Merge", () => merge(entity)))],
  },
  sources: SOURCES,
};

const tab = tabs(byId("tabs"), { facts: "Facts", documents: "Documents", entities: "Entities", sources: "Sources" });
const { path, fixed, headings, row } = TABS[tab];
const filters = urlFilters(byId("filters"), () => reload());
const reload = pagedList(byId("list"), path, {
  parameters: () => ({ ...fixed, ...filters() }),
  view: (items) => table(headings, items.map((item) => row(item))),
  none: () =>
    filters().q
      ? empty("Nothing matches", "Try fewer words.")
      : empty(`No ${tab} yet`, "They appear as documents are read.", el("a.button", { href: pageUrl("documents") }, "Add a document")),
});
byId("erase-person")?.addEventListener("click", erasePerson);
follow({ ready: reload, revision: reload, job: reload, erased: closeDialogs });
