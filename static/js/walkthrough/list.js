// The home page's walkthroughs, each with its next step.

import { get } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { action, failure, loading } from "../shared/widgets.js";
import { goAndTake, pathIn, progress, start } from "./steps.js";

const list = byId("walkthrough-list");

async function show() {
  try {
    const open = (await get("/api/v1/walkthroughs")).filter((each) => each.dataset || each.may_start);
    fill(list, open.map(row));
  } catch (error) {
    fill(list, el("li", failure(error, show)));
  }
}

function row(walkthrough) {
  const { dataset, title, summary, page, next } = walkthrough;
  const offer = el(".walkthrough-offer");
  const button = (words, onclick) => el("button.button", { type: "button", onclick: action(onclick) }, words);
  const load = async () => {
    fill(offer, loading("Reading its documents…"));
    await start(walkthrough).catch((error) => fill(offer, failure(error, load)));
  };
  if (next?.allowed) fill(offer, button(next.label, () => goAndTake(walkthrough)));
  else if (walkthrough.may_start) fill(offer, button(dataset ? "Start again" : "Start", load));
  const name = dataset ? el("a", { href: pathIn(walkthrough, page) }, title) : title;
  return el("li.walkthrough", el("div", el("h3", name), el("p.muted", summary)), progress(walkthrough), offer);
}

// Also on a return by the back button, when steps have been taken since.
addEventListener("pageshow", show);
