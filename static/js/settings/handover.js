// Somebody stops being an admin: each key that they made is revoked or handed over, and may get a new secret.

import { get, post } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { field, openForm, toast } from "../shared/widgets.js";
import { showSecrets } from "./access.js";

const MOST = 1000;

/**
 * `leaver` is a member or a key, and `keys` are those that they made. `send` gets the API's `hand_over` and `heir`.
 * Somebody who is leaving must not see a new secret, so they name an heir and cannot rotate.
 */
export async function confirmLeaving({ leaver, keys, isMe = false, title, verb, effect, send, done }) {
  const heirs = isMe && keys.length ? (await get("/members", { limit: MOST })).items.filter(({ id, role }) => role === "admin" && id !== leaver.id) : [];
  const heir = heirs.length > 0 && el("select", heirs.map(({ id, name }) => el("option", { value: id }, name)));
  const choices = keys.map((key) => ({ key, select: fateOf(key, isMe, heir) }));
  const chosen = (...fates) => choices.filter(({ select }) => fates.includes(select.value)).map(({ key }) => key);
  const knows = isMe ? "You still know the secret of a key that you hand over, so ask its new admin to rotate it." : `${leaver.name} still knows the secret of a key that is not rotated.`;
  const fields = keys.length > 0 && [
    el("p", `${isMe ? "You" : leaver.name} made ${keys.length > 1 ? "these keys" : "this key"}. ${knows}`),
    choices.map(({ key, select }) => field(`${key.name} (${key.prefix})`, select, `Role: ${key.role}. Made by ${key.made_by}.`)),
    heir && field("Hand over to", heir),
  ];
  const submit = async () => {
    await send({ hand_over: chosen("keep", "rotate").map(({ id }) => id), heir: heir ? Number(heir.value) : null });
    const rotated = [];
    for (const key of chosen("rotate")) {
      await post(`/keys/${key.id}/rotate`).then((fresh) => rotated.push(fresh), (error) => toast(`${key.name} was not rotated. ${error.message}`, { error: true }));
    }
    if (rotated.length) showSecrets(rotated);
    done();
  };
  openForm(title, verb, [el("p", effect), fields], submit, ".danger");
}

export const keysMadeBy = async ({ id }) => (await get("/keys", { made_by: id, limit: MOST })).items;

function fateOf(key, isMe, heir) {
  const option = (value, words) => el("option", { value }, words);
  return el(
    "select",
    option("end", key.reaches_further ? "Remove it from this dataset" : "Revoke it"),
    !isMe && key.may_rotate && option("rotate", "Take it over, with a new secret"),
    (!isMe || heir) && option("keep", isMe ? "Hand it over" : "Take it over, with the same secret"),
  );
}

/** A handover, for a call that has no body. */
export const handoverQuery = ({ hand_over: keys, heir }) => new URLSearchParams([...keys.map((id) => ["hand_over", id]), ...(heir ? [["heir", heir]] : [])]);
