// The table of sources, and the dialog that sets how far one is trusted.

import { byId, el } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { button, field } from "../shared/widgets.js";
import { confirmChange } from "./confirm.js";

export const SOURCES = {
  path: "/sources",
  headings: ["Source", "Documents", "Trust", ""],
  row: (each) => [each.source, number(each.documents), each.trust.toFixed(2), el(".actions", button("Set trust", () => setTrust(each)))],
};

function setTrust({ source, trust }) {
  const input = el("input", { type: "number", min: 0, max: 1, step: "any", required: true, value: trust });
  confirmChange({
    title: `Trust in ${source}`,
    verb: "Set trust",
    path: "/sources/trust",
    fields: [field("Trust, from 0 to 1", input, `Trust decides conflicts only under the trust policy. This dataset's policy is ${byId("list").dataset.policy}.`)],
    body: () => input.validity.valid && { source, trust: Number(input.value) },
  });
}
