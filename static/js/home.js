// Creates a dataset and opens its chat.

import { post } from "./shared/api.js";
import { byId, fill } from "./shared/dom.js";
import { action, failure } from "./shared/widgets.js";

byId("create").onsubmit = action(async () => {
  try {
    const { name } = await post("/api/v1/datasets", { name: byId("new-dataset").value.trim().replace(/\s+/g, "-") });
    location.assign(`/datasets/${name}/chat`);
  } catch (error) {
    fill(byId("create-problem"), failure(error));
  }
});
