// Corrections by hand, to facts, documents, entities and sources; and erasing.

import { get, hasRole, pageUrl } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { day, moment, number } from "../shared/format.js";
import { openPassage } from "../shared/passage.js";
import { coalesced, follow } from "../shared/socket.js";
import { badge, beliefBadge, empty } from "../shared/widgets.js";
import { beliefActions, beliefLink } from "./belief.js";
import { button, confirmChange, field } from "./confirm.js";
import { pagedList, table, tabs, urlFilters } from "./lists.js";

const ERASING = "The words also go from facts, entities, conclusions, stored answers and the audit. To keep them and only stop believing them, withdraw instead.";

const TABS = {
  facts: {
    path: "/beliefs",
    fixed: { kind: "fact", state: "alive" },
    headings: ["State", "Fact", "Sources", ""],
    row: (fact) => [beliefBadge(fact), beliefLink(fact), fact.sources.join("; "), el(".actions", beliefActions(fact))],
  },
  documents: { path: "/documents", headings: ["State", "Document", "Facts", "Recorded", ""], row: documentRow },
  entities: {
    path: "/entities",
    headings: ["Entity", "Also known as", ""],
    row: (entity) => [entity.name, entity.aliases.join(", "), el(".actions", button("Merge", () => merge(entity)))],
  },
  sources: {
    path: "/sources",
    headings: ["Source", "Documents", "Trust", ""],
    row: (each) => [each.source, number(each.documents), each.trust.toFixed(2), el(".actions", button("Set trust", () => setTrust(each)))],
  },
};

const tab = tabs(byId("tabs"), { facts: "Facts", documents: "Documents", entities: "Entities", sources: "Sources" });
const { path, fixed, headings, row } = TABS[tab];
const filters = urlFilters(byId("filters"), () => reload());
const reload = pagedList(byId("list"), path, {
  parameters: () => ({ ...fixed, ...filters() }),
  view: (items) => table(headings, items.map(row)),
  none: () =>
    filters().q
      ? empty("Nothing matches", "Try fewer words.")
      : empty(`No ${tab} yet`, "They appear as documents are read.", el("a.button", { href: pageUrl("chat") }, "Add a document")),
});
byId("erase-speaker")?.addEventListener("click", eraseSpeaker);
follow({ ready: reload, revision: reload, job: reload });

function documentRow(found) {
  const label = found.source || found.speaker || `Document ${found.id}`;
  const path = `/documents/${found.id}`;
  const offer = (verb, more) => () => confirmChange({ title: `${verb} ${label}`, verb, path: `${path}/${verb.toLowerCase()}`, ...more });
  const open = el("button.link", { type: "button", onclick: () => openPassage({ document_id: found.id, source: label }) }, label);
  const said = [found.source && found.speaker, found.observed_at && day(found.observed_at)].filter(Boolean).join(" · ");
  const actions = [
    found.state === "withdrawn" ? button("Restore", offer("Restore")) : button("Withdraw", offer("Withdraw")),
    hasRole("admin") && button("Erase", offer("Erase", { about: ERASING, final: true }), ".danger"),
  ];
  const isErased = found.state === "erased";
  return [badge(found.state), [isErased ? label : open, el("p.muted.small", said)], number(found.facts), moment(found.recorded_at), !isErased && el(".actions", actions)];
}

function merge(entity) {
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

function setTrust({ source, trust }) {
  const input = el("input", { type: "number", min: 0, max: 1, step: "any", required: true, value: trust });
  confirmChange({
    title: `Trust in ${source}`,
    verb: "Set trust",
    path: "/sources/trust",
    fields: [field("Trust, from 0 to 1", input, `Trust decides conflicts only under the trust policy. This dataset's policy is ${byId("list").dataset.policy}.`)],
    body: () => input.validity.valid && { source, trust: Number(input.value) },
  });
}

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
