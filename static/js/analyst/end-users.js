// The end users of a dataset or, where the address names one, all that they said.

import { ERASING } from "../documents/rows.js";
import { dataset, hasRole, pageUrl } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { closeDialogs } from "../shared/erasures.js";
import { number } from "../shared/format.js";
import { pagedList, queryOf, table, urlFilters } from "../shared/lists.js";
import { pageNaming } from "../shared/naming.js";
import { follow } from "../shared/socket.js";
import { beliefBadge, button, empty } from "../shared/widgets.js";
import { beliefActions, beliefLink } from "./belief.js";
import { confirmChange } from "./confirm.js";

const naming = pageNaming();
const filters = urlFilters(byId("filters"), () => reload());
const noMatch = () => empty("Nothing matches", "Try fewer words.");
const reload = naming.end_user ? showOne() : listAll();
follow({ ready: reload, revision: reload, erased: closeDialogs });

function listAll() {
  const row = ({ end_user: name, key, key_name: keyName, documents, private: kept }) => [
    el("a", { href: `?${queryOf({ end_user: name, key })}` }, name),
    [keyName, key !== keyName && el("span.muted.small", ` ${key}`)],
    number(documents),
    number(kept),
  ];
  return pagedList(byId("list"), "/end-users", {
    parameters: filters,
    view: (items) => table(["End user", "Key", "Documents", "Private"], items.map(row)),
    none: () => (filters().q ? noMatch() : empty("No end users yet", "They appear when a key sends their words with end_user.")),
  });
}

function showOne() {
  const name = naming.end_user;
  const share = (about, facts) => confirmChange({ title: "Share", about, verb: "Share", path: "/share", body: () => ({ ...naming, fact_ids: facts }) });
  const shareAll = () => share(`Everybody in this dataset will see all that ${name} has said so far.`);
  const about = `Everything that ${name} said goes, with their sessions, guidance and ratings. ${ERASING}`;
  const erase = () => confirmChange({ title: "Erase an end user", about, verb: "Erase", path: "/speakers/erase", body: () => naming, final: true });
  fill(byId("title"), name);
  fill(byId("about"), "The facts that this end user stated. ", el("a", { href: pageUrl("end-users") }, "All end users"));
  fill(
    byId("actions"),
    el("a.button", { href: `${pageUrl("review")}?${queryOf(naming)}` }, "Review their conflicts"),
    el("button.button", { type: "button", onclick: shareAll }, "Share all"),
    hasRole("admin") && el("a.button", { href: `/api/v1/datasets/${dataset}/export?${queryOf(naming)}` }, "Export"),
    hasRole("admin") && el("button.button.danger", { type: "button", onclick: erase }, "Erase"),
  );
  const row = (fact) => [
    beliefBadge(fact),
    beliefLink(fact),
    fact.end_user ? "Private" : "Shared",
    el(".actions", fact.end_user && button("Share", () => share(fact.text, [fact.id])), beliefActions(fact)),
  ];
  return pagedList(byId("list"), "/facts", {
    parameters: () => ({ ...naming, own: true, ...filters() }),
    view: (facts) => table(["State", "Fact", "Seen by", ""], facts.map(row)),
    none: () => (filters().q ? noMatch() : empty("No facts", "Nothing that this end user said is stored as a fact.")),
  });
}
