// The graph on a page of its own, with its view in the URL.

import { coalesced } from "../shared/coalesced.js";
import { byId } from "../shared/dom.js";
import { Graph } from "./graph.js";
import { View } from "./view.js";

const view = View.from(location.search);
// Browsers refuse a page that rewrites its address too often.
const keepInUrl = coalesced(() => history.replaceState(null, "", location.pathname + view.search), 350);
new Graph(byId("graph"), { view, onViewChange: keepInUrl }).start();

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  byId("graph-search").focus();
});
