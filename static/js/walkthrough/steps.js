// What the home page and a demo dataset's guide share: a walkthrough's progress, and the way to its next step.

import { post } from "../shared/api.js";
import { el } from "../shared/dom.js";

const WANTED = "walkthrough-step";

export const pathIn = ({ dataset }, path) => `/datasets/${dataset}/${path}`;

export function progress({ taken, steps }) {
  const marks = Array.from({ length: steps }, (_, index) => el(index < taken ? "i.taken" : "i"));
  return el("span.progress", { role: "img", "aria-label": `${taken} of ${steps} steps taken` }, marks);
}

/** Makes a new copy, and opens it. */
export async function start({ story }) {
  const started = await post(`/api/v1/walkthroughs/${story}`);
  location.assign(pathIn(started, started.page));
}

/** Opens the page on which the next step can be watched. That page's guide takes it. */
export function goAndTake(walkthrough) {
  const { dataset, page, next } = walkthrough;
  // Not in the URL, where a link from anywhere could take a step in the user's name.
  sessionStorage.setItem(WANTED, `${dataset}/${next.number}`);
  location.assign(pathIn(walkthrough, next.session_id ? "chat" : page));
}

/** True once, on the page that `goAndTake` opened. */
export function isWanted({ dataset, next }) {
  const wanted = sessionStorage.getItem(WANTED);
  sessionStorage.removeItem(WANTED);
  return wanted === `${dataset}/${next?.number}`;
}
