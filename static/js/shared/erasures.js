// Erased words must also leave the pages that are open, and those that the browser keeps for its Back button.

const listeners = [];

/** For a part of a page that keeps words out of sight. */
export const onErasure = (listener) => listeners.push(listener);

/** A page that can draw itself again says how. Any other is loaded again. */
export function afterErasure(redraw = () => location.reload()) {
  for (const listener of listeners) listener();
  redraw();
}

/** A dialog shows what it fetched when it opened. One that holds only what its user is typing stays. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog:not(:has([data-unsent]))")) dialog.close();
}

// A page that was kept has heard nothing since it was left.
addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
