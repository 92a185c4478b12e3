// The graph on a page of its own. `?belief=12` opens on that belief.

import { byId } from "../shared/dom.js";
import { Graph } from "./graph.js";

const beliefId = Number.parseInt(new URLSearchParams(location.search).get("belief"), 10);
new Graph(byId("graph")).start({}, beliefId || null);
