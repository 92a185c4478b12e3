/** Wraps a reload so that a burst of calls runs it once now and once more afterwards, never two at a time. */
export function coalesced(reload, pauseMs = 250) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await reload();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      running = false;
    }
  };
}
