// The strip above a demo dataset's pages: what has just happened, and the next step as one click.

import { get, post } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { action, failure, loading } from "../shared/widgets.js";
import { goAndTake, isWanted, pathIn, progress, start } from "./steps.js";

// Long enough to take in a page that has just opened, before a step changes it.
const FIRST_LOOK_MS = 900;

const guide = byId("guide");
const heading = el(".guide-title");
const outcome = el("p.guide-outcome", { role: "status" });
const actions = el(".guide-actions");
const problem = el(".guide-problem");

function show(walkthrough) {
  guide.hidden = !walkthrough;
  if (!walkthrough) return;
  const { title, link, next, may_start: mayStart } = walkthrough;
  const button = (style, words, onclick) => el(`button.button${style}`, { type: "button", onclick: action(onclick) }, words);
  const restart = () => working("Loading a fresh copy…", () => start(walkthrough));
  fill(heading, el("strong", title), progress(walkthrough));
  fill(outcome, walkthrough.outcome, link && [" ", el("a", { href: pathIn(walkthrough, link.path) }, link.label)]);
  fill(
    actions,
    next?.preview && el("q", { title: next.preview }, next.preview),
    next?.allowed && button(".primary", next.label, () => take(walkthrough)),
    next?.allowed === false && el("span.muted.small", `“${next.label}” needs the ${next.role} role.`),
    !next && [mayStart && button(".quiet", "Start again", restart), el("a.button.primary", { href: "/#walkthroughs" }, "More walkthroughs")],
  );
}

async function take(walkthrough, pauseMs = 0) {
  const { number, session_id: session } = walkthrough.next;
  if (!byId(session ? "chat" : "graph")) return goAndTake(walkthrough);
  await working(session ? "Asking…" : "Revising…", async () => {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    show(await post(`/walkthrough/steps/${number}`));
    if (!session) return;
    history.replaceState(null, "", `?${new URLSearchParams({ session })}`);
    dispatchEvent(new PopStateEvent("popstate"));
  });
  if (document.activeElement === document.body) actions.querySelector(".primary")?.focus();
}

async function working(words, work) {
  const offer = [...actions.children];
  fill(problem);
  fill(actions, loading(words));
  try {
    await work();
  } catch (error) {
    fill(problem, failure(error));
    // The step may have been taken in another tab.
    await get("/walkthrough").then(show, () => fill(actions, offer));
  }
}

fill(guide, heading, outcome, actions, problem);
action(async () => {
  const walkthrough = await get("/walkthrough");
  show(walkthrough);
  if (walkthrough && isWanted(walkthrough)) await take(walkthrough, walkthrough.next.session_id ? 0 : FIRST_LOOK_MS);
})();
