// A dataset's API keys.

import { dataset, post, remove } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { day } from "../shared/format.js";
import { pagedList, table } from "../shared/lists.js";
import { button, field, openForm } from "../shared/widgets.js";
import { capitalised, roleChoice, showOnce } from "./access.js";

let reload;

export function showKeys() {
  reload = pagedList(byId("keys"), "/keys", {
    view: (keys) => table(["Name", "Starts with", "Role", "Made", ""], keys.map(keyRow)),
    none: () => el("p.card.sunken.muted.small", "No keys yet. Make one for each assistant or script, so that each can be revoked alone."),
  });
  byId("new-key").onclick = create;
}

function keyRow(key) {
  const name = [el("strong", key.name), key.reaches_further && el("p.muted.small", "Not limited to this dataset")];
  const verb = key.reaches_further ? "Remove" : "Revoke";
  const effect = key.reaches_further ? "It loses this dataset at once, and keeps its others." : "Whatever uses it is refused from now on. This cannot be undone.";
  const confirm = () => openForm(`${verb} ${key.name}?`, verb, [el("p", effect)], () => remove(`/keys/${key.id}`).then(reload), ".danger");
  return [name, el("code", key.prefix), capitalised(key.role), day(key.created_at), el(".actions", button(verb, confirm, ".danger"))];
}

function create() {
  const [name, [choice, role]] = [el("input", { required: true, maxlength: 100, placeholder: "support-bot", autocomplete: "off" }), roleChoice()];
  openForm("New key", "Make the key", [field("Name", name), choice], async () => {
    const { key } = await post("/keys", { name: name.value, role: role() });
    const example = `curl -H "Authorization: Bearer $KEY" \\\n  ${location.origin}/api/v1/datasets/${dataset}/facts`;
    showOnce({ title: "Your new key", label: "Key", secret: key, advice: "It opens only this dataset. Send it with each call:", example });
    reload();
  });
}
