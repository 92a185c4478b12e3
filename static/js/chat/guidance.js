// What the conversation has taught: the panel that edits it, and the note of what an answer did with it.

import { get, patch, post, remove } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { action, badge, iconButton, toast } from "../shared/widgets.js";
import { editInPlace, isBeingEdited } from "./editing.js";

const SECTIONS = { goals: "Goals", rules: "Rules", preferences: "Preferences", lessons_learned: "Lessons learned" };
const EXAMPLE = "From now on, answer in three bullet points.";

export class GuidancePanel {
  #panel = byId("guidance");
  #toggle = byId("toggle-guidance");
  #shown = "";

  /** `reload` is called after each change, and should call `show`. */
  constructor(reload) {
    this.reload = reload;
    this.#toggle.onclick = () => this.#unfold(this.#panel.hidden);
    this.#panel.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      this.#unfold(false);
      this.#toggle.focus();
    };
  }

  /** `sessionPath` is null for a session that has not started, which has only what every new one starts with. */
  async show(sessionPath, entries) {
    const permanent = (await get("/guidance")).items;
    const own = sessionPath ? entries : [];
    const state = JSON.stringify([sessionPath, own, permanent]);
    if (state === this.#shown || isBeingEdited(this.#panel)) return;
    this.#shown = state;
    const inForce = sessionPath ? own : permanent;
    fill(byId("guidance-count"), inForce.length).hidden = !inForce.length;
    const sections = Object.entries(SECTIONS).map(([section, title]) => this.#list(title, own.filter((entry) => entry.section === section)));
    fill(
      this.#panel,
      !inForce.length && el("p.muted", "Goals, rules and preferences that you mention are kept here, with no need to say “remember”. Try: ", el("q", EXAMPLE)),
      sections,
      own.length > 0 && el(".row", el("button.button.small", { type: "button", onclick: this.#distill(sessionPath) }, "Keep for new sessions"), el("span.muted.small", "New entries that proved harmful are left out.")),
      this.#list("Every new session starts with", permanent),
    );
  }

  #unfold(open) {
    this.#panel.hidden = !open;
    this.#toggle.setAttribute("aria-expanded", open);
  }

  #distill(sessionPath) {
    return action(async () => {
      const permanent = await post(`${sessionPath}/distill`);
      toast(`New sessions will start with ${count(permanent.count, "entry", "entries")}.`);
      await this.reload();
    });
  }

  #list(title, entries) {
    const list = el("ul.plain", entries.map((entry) => this.#entry(entry)));
    return entries.length > 0 && el("section", { "aria-label": title }, el("h3.eyebrow", title), list);
  }

  #entry(entry) {
    const path = `/guidance/${entry.id}`;
    const save = (content) => patch(path, { content }).then(this.reload);
    const ratings = entry.helpful + entry.harmful > 0 && el("span", `helpful ${entry.helpful} · harmful ${entry.harmful}`);
    const item = el(
      "li.entry",
      el(".grow", el("p", entry.content), el("p.row.muted.small", applied(entry.actionable), entry.note && el("span", entry.note), ratings)),
      iconButton("edit", "Edit", () => editInPlace(item, { label: "Guidance entry", value: entry.content, save })),
      iconButton("trash", "Retire", action(() => remove(path).then(this.reload))),
    );
    return item;
  }
}

export function guidanceUsed(entries) {
  const shaping = entries.filter((entry) => entry.applied).length;
  const line = (entry) => el("li", applied(entry.applied), el("span", entry.content, entry.note && el("span.muted", ` ${entry.note}`)));
  const summary = el("summary", `Guidance: ${shaping} applied`, shaping < entries.length && `, ${entries.length - shaping} not applied`);
  return entries.length > 0 && el("details.fold", summary, el("ul.plain.fact-list", entries.map(line)));
}

const applied = (isApplied) => badge(isApplied ? "applied" : "not applied");
