// Makes a new dataset from an export, and opens it.

import { post } from "../shared/api.js";
import { byId, fill } from "../shared/dom.js";
import { FILE_TOO_LARGE, limits } from "../shared/limits.js";
import { action, failure, loading } from "../shared/widgets.js";

byId("import").onsubmit = action(async ({ target }) => {
  const form = new FormData(target);
  if (!form.get("name")) form.delete("name");
  if (form.get("file").size > limits.file_bytes) {
    fill(byId("progress"), failure(FILE_TOO_LARGE)).hidden = false;
    return;
  }
  fill(byId("progress"), loading("Importing. A large dataset takes some minutes…")).hidden = false;
  try {
    const { name } = await post("/api/v1/imports", form);
    location.assign(`/datasets/${name}/documents`);
  } catch (error) {
    fill(byId("progress"), failure(error));
  }
});
