// Corrections by hand, to facts, documents, entities and sources; and erasing.

import { DOCUMENTS, ERASING } from "../documents/rows.js";
import { merge } from "../entities/merge.js";
import { pageUrl } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { pagedList, table, tabs, urlFilters } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { beliefBadge, button, empty, entityLink, field } from "../shared/widgets.js";
import { beliefActions, beliefLink } from "./belief.js";
import { confirmChange } from "./confirm.js";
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
byId("erase-speaker")?.addEventListener("click", eraseSpeaker);
follow({ ready: reload, revision: reload, job: reload });

function eraseSpeaker() {
  const speaker = el("input", { required: true, maxlength: 200 });
  confirmChange({
    title: "Erase a speaker",
    about: `Everything that they said goes, with their sessions, guidance and ratings. ${ERASING}`,
    verb: "Erase",
    path: "/speakers/erase",
    fields: [field("Speaker or end user", speaker)],
    body: () => speaker.value.trim() && { speaker: speaker.value },
    final: true,
  });
}
