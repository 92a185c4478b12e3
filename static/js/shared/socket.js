// Follows the page's dataset. A reconnect resumes from the last revision seen, so it loses nothing.

import { dataset, get } from "./api.js";
import { el } from "./dom.js";
import { afterErasure } from "./erasures.js";
import { queryOf } from "./lists.js";
import { pageNaming } from "./naming.js";

const ACCESS_ENDED = 4403;
const REFUSALS = [401, 403, 404];
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

/**
 * `handlers` may have ready, revision, job and weights, which get the message, and status, which gets
 * "live", "down" or "ended". Without `erased`, an erasure reloads the page.
 * `after` is the revision that the page already shows.
 */
export function follow(handlers, after = null) {
  const sign = el("p.notice.warning.offline", { role: "status", hidden: true });
  document.body.append(sign);
  let pause = FIRST_PAUSE_MS;

  function report(status, words = "") {
    sign.textContent = words;
    sign.hidden = !words;
    document.body.dataset.socket = status;
    handlers.status?.(status);
  }

  const end = () => report("ended", "You are signed out, or this dataset is gone. Reload the page.");

  function connect() {
    const query = queryOf({ after: after?.toString(), ...pageNaming() });
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/datasets/${dataset}?${query}`);
    let wasReady = false;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "ready") {
        wasReady = true;
        after ??= message.revision;
        pause = FIRST_PAUSE_MS;
        report("live");
      }
      if (message.type === "revision") after = message.number;
      if (message.type === "revision" && message.cause === "erase") afterErasure(handlers.erased);
      handlers[message.type]?.(message);
    };
    socket.onclose = async ({ code }) => {
      if (code === ACCESS_ENDED) return end();
      report("down", "Live updates are down. Reconnecting…");
      // A browser does not say why a handshake failed, so a refusal looks like an outage.
      if (!wasReady && (await isRefused())) return end();
      setTimeout(connect, pause);
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    };
  }

  connect();
}

const isRefused = () => get("").then(() => false, ({ status }) => REFUSALS.includes(status));
