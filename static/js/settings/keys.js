// A dataset's API keys.

import { dataset, post, remove } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { day } from "../shared/format.js";
import { pagedList, table } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { action, button, field, openForm } from "../shared/widgets.js";
import { capitalised, roleChoice, showOnce, showSecrets } from "./access.js";
import { confirmLeaving, handoverQuery, keysMadeBy } from "./handover.js";

let reload;

export function showKeys() {
  reload = pagedList(byId("keys"), "/keys", {
    view: (keys) => table(["Name", "Role", "Made by", ""], keys.map(keyRow)),
    none: () => el("p.card.sunken.muted.small", "No keys yet. Make one for each assistant or script, so that each can be revoked alone."),
  });
  byId("new-key").onclick = create;
  follow({ revision: ({ changes }) => changes.some(({ kind }) => kind === "key") && reload() });
}

function keyRow(key) {
  const name = [el("strong", key.name), el("p", el("code", key.prefix)), key.reaches_further && el("p.muted.small", "Not limited to this dataset")];
  const maker = [key.made_by ?? el("span.muted", "Not known"), el("p.muted.small", day(key.created_at))];
  const known = key.handed_over_from && el("p.notice.warning.small", `${key.handed_over_from} still knows its secret. Rotate it.`);
  const verb = key.reaches_further ? "Remove" : "Revoke";
  const actions = [key.may_rotate && button("Rotate", () => confirmRotation(key)), button(verb, action(() => confirmEnd(key, verb)), ".danger")];
  return [el("div", name, known), capitalised(key.role), el("div", maker), el(".actions", actions)];
}

async function confirmEnd(key, verb) {
  const effect = key.reaches_further ? "It loses this dataset at once, and keeps its others." : "Whatever uses it is refused from now on. This cannot be undone.";
  const send = (handover) => remove(`/keys/${key.id}?${handoverQuery(handover)}`);
  await confirmLeaving({ leaver: key, keys: await keysMadeBy(key), title: `${verb} ${key.name}?`, verb, effect, send, done: reload });
}

function confirmRotation(key) {
  const effect = el("p", "It gets a new secret, and whatever uses the old one is refused at once. It keeps its role, its end users and their sessions.");
  openForm(`Rotate ${key.name}?`, "Rotate", [effect], async () => {
    showSecrets([await post(`/keys/${key.id}/rotate`)]);
    reload();
  });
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
