// The conversation's column. It follows what is added, unless the user has scrolled up to read.

import { byId, fill } from "../shared/dom.js";

const NEAR_THE_END = 80;
const scroller = byId("scroller");
const thread = byId("thread");
let following = true;
let lastTop = 0;

scroller.addEventListener("scroll", () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  if (scrollHeight - scrollTop - clientHeight < NEAR_THE_END) following = true;
  else if (scrollTop < lastTop) following = false;
  lastTop = scrollTop;
});
// Something unfolded higher up must stay under the pointer.
thread.addEventListener("click", ({ target }) => {
  following = thread.lastElementChild.contains(target) && !target.closest("summary");
}, { capture: true });

const watcher = new ResizeObserver(() => following && thread.hasChildNodes() && scroller.scrollTo(0, scroller.scrollHeight));
watcher.observe(thread);
watcher.observe(scroller);

export function append(...nodes) {
  following = true;
  thread.append(...nodes);
  return nodes.at(-1);
}

/** A document that is still being read, or whose check failed, belongs to the dataset and outlasts a session. */
export const clear = () => fill(thread, [...thread.querySelectorAll(':scope > .job[data-job]:not([data-job="done"], [data-job="cancelled"])')]);
