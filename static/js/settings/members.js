// A dataset's people, and the invitations that nobody has accepted yet.

import { dataset, patch, post, remove } from "../shared/api.js";
import { byId, el } from "../shared/dom.js";
import { day } from "../shared/format.js";
import { pagedList, table } from "../shared/lists.js";
import { action, button, field, openForm, toast } from "../shared/widgets.js";
import { ROLES, capitalised, roleChoice, showOnce } from "./access.js";

const isMe = (member) => member.name === document.body.dataset.user;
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
  // Joining is no revision, so the socket would not tell of it.
  addEventListener("focus", reload);
}

function reload() {
  reloadMembers();
  reloadInvitations();
}

function memberRow(member) {
  const name = [el("strong", member.name), isMe(member) && el("span.muted", " (you)")];
  if (member.runs_server) return [name, el("span.muted", "Admin, as the owner of this server"), null];
  const options = Object.keys(ROLES).map((role) => el("option", { value: role, selected: role === member.role }, capitalised(role)));
  const select = el("select", { "aria-label": `Role of ${member.name}`, onchange: () => setRole(member, select) }, options);
  return [name, select, el(".actions", button(isMe(member) ? "Leave" : "Remove", () => confirmRemoval(member), ".danger"))];
}

async function setRole(member, select) {
  const role = select.value;
  const send = () => patch(`/members/${member.id}`, { role });
  if (isMe(member)) {
    select.value = member.role;
    const warning = el("p", `With the ${role} role you cannot open these settings, and only another admin can give them back.`);
    return openForm("Give up being admin?", "Change my role", [warning], () => send().then(() => location.assign("/")), ".danger");
  }
  try {
    Object.assign(member, await send());
    toast(`${member.name} now has the ${role} role.`);
    reloadInvitations();
  } catch (error) {
    select.value = member.role;
    toast(error.message, { error: true });
  }
}

function confirmRemoval(member) {
  const send = () => remove(`/members/${member.id}`).then(isMe(member) ? () => location.assign("/") : reload);
  const [title, verb, who] = isMe(member) ? [`Leave ${dataset}?`, "Leave", "You"] : [`Remove ${member.name}?`, "Remove", "They"];
  openForm(title, verb, [el("p", `${who} lose this dataset at once. What ${who.toLowerCase()} added and decided stays, and so does any key that ${who.toLowerCase()} made.`)], send, ".danger");
}

function invitationRow({ id, note, role, invited_by: admin, expires_at: expires }) {
  const cancel = action(() => remove(`/invitations/${id}`).then(reloadInvitations));
  return [note || el("span.muted", "Anybody with the link"), capitalised(role), admin, day(expires), el(".actions", button("Cancel", cancel))];
}

function invite() {
  const [note, [choice, role]] = [el("input", { maxlength: 100, autocomplete: "off" }), roleChoice()];
  openForm("Invite somebody", "Make the link", [field("For whom (optional)", note, "A note for admins. They choose their own name."), choice], async () => {
    const { link } = await post("/invitations", { role: role(), note: note.value });
    const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
    const advice = `It works once, for a week, for whoever opens it.${isLocal ? " With this address it opens only on this computer." : ""}`;
    // Behind a proxy, the browser knows the address better than the server does.
    showOnce({ title: "Send them this link", label: "Link", secret: location.origin + new URL(link).pathname, advice });
    reloadInvitations();
  });
}
