// A dataset's people, and the invitations that nobody has accepted yet.

import { dataset, patch, post, remove } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { day } from "../shared/format.js";
import { pagedList, table } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { action, button, field, openForm, toast } from "../shared/widgets.js";
import { ROLES, capitalised, roleChoice, showOnce } from "./access.js";
import { confirmLeaving, handoverQuery, keysMadeBy } from "./handover.js";

const isMe = (member) => member.name === document.body.dataset.user;
const goHome = () => location.assign("/");
let reloadMembers, reloadInvitations;

export function showMembers() {
  reloadMembers = pagedList(byId("members"), "/members", {
    view: (members) => table(["Name", "Role", ""], members.map(memberRow)),
    none: () => el("p.card.sunken.muted.small", "Nobody yet. Only keys, and whoever runs the server, can open this dataset."),
  });
  reloadInvitations = pagedList(byId("invitations"), "/invitations", {
    view: (invitations) => [el("h2", "Waiting invitations"), table(["For", "Role", "Invited by", "Expires", ""], invitations.map(invitationRow))],
    none: () => null,
  });
  byId("invite").onclick = invite;
  follow({ revision: ({ changes }) => changes.some(({ kind }) => kind === "member") && reload() });
}

function reload() {
  reloadMembers();
  reloadInvitations();
}

function memberRow(member) {
  const name = [el("strong", member.name), isMe(member) && el("span.muted", " (you)")];
  if (member.runs_server) return [name, el("span.muted", "Admin, as the owner of this server"), null];
  const options = Object.keys(ROLES).map((role) => el("option", { value: role, selected: role === member.role }, capitalised(role)));
  const select = el("select", { "aria-label": `Role of ${member.name}`, onchange: action(() => setRole(member, select)) }, options);
  return [name, select, el(".actions", button(isMe(member) ? "Leave" : "Remove", action(() => confirmRemoval(member)), ".danger"))];
}

async function setRole(member, select) {
  const role = select.value;
  const send = (handover) => patch(`/members/${member.id}`, { role, ...handover });
  const done = () => {
    toast(`${member.name} now has the ${role} role.`);
    reload();
  };
  select.value = member.role; // Until it is saved.
  const keys = role === "admin" ? [] : await keysMadeBy(member);
  if (isMe(member)) {
    const effect = `With the ${role} role you cannot open these settings, and only another admin can give them back.`;
    await confirmLeaving({ leaver: member, keys, isMe: true, title: "Give up being admin?", verb: "Change my role", effect, send, done: goHome });
  } else if (keys.length) {
    const effect = `With the ${role} role they can no longer hold keys.`;
    await confirmLeaving({ leaver: member, keys, title: `Change the role of ${member.name}?`, verb: "Change the role", effect, send, done });
  } else {
    select.value = Object.assign(member, await send()).role;
    done();
  }
}

async function confirmRemoval(member) {
  const send = (handover) => remove(`/members/${member.id}?${handoverQuery(handover)}`);
  const [title, verb, who, done] = isMe(member) ? [`Leave ${dataset}?`, "Leave", "You", goHome] : [`Remove ${member.name}?`, "Remove", "They", reload];
  const effect = `${who} lose this dataset at once. What ${who.toLowerCase()} added and decided stays.`;
  await confirmLeaving({ leaver: member, keys: await keysMadeBy(member), isMe: isMe(member), title, verb, effect, send, done });
}

function invitationRow({ id, note, role, invited_by: admin, expires_at: expires }) {
  const cancel = action(() => remove(`/invitations/${id}`).then(reloadInvitations));
  return [note || el("span.muted", "Anybody with the link"), capitalised(role), admin, day(expires), el(".actions", button("Cancel", cancel))];
}

function invite() {
  const [note, [choice, role]] = [el("input", { maxlength: 100, autocomplete: "off" }), roleChoice()];
  openForm("Invite somebody", "Make the link", [field("For whom (optional)", note, "A note for admins. They choose their own name."), choice], async () => {
    const { link } = await post("/invitations", { role: role(), note: note.value });
    // Behind a proxy that the server has not been told of, the browser knows the address better.
    const url = new URL(new URL(link).pathname, byId("members").dataset.publicUrl || location.origin);
    const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname);
    const advice = `It works once, for a week, for whoever opens it.${isLocal ? " With this address it opens only on this computer." : ""}`;
    showOnce({ title: "Send them this link", label: "Link", secret: url.href, advice });
    reloadInvitations();
  });
}
