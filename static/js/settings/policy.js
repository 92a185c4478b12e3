// A dataset's policy and thresholds.

import { patch } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { action, failure } from "../shared/widgets.js";

export function showPolicy() {
  const form = byId("policy");
  const { policy, suspect_threshold: suspect, effect_threshold: effect } = form.elements;

  function draw() {
    for (const input of [suspect, effect]) input.nextElementSibling.value = percent(input.value);
    byId("bands").style.gridTemplateColumns = [suspect.value, effect.value - suspect.value, 1 - effect.value].map((share) => `minmax(0, ${share}fr)`).join(" ");
  }

  form.oninput = ({ target }) => {
    // One threshold pushes the other along, so that they stay in order.
    if (suspect.valueAsNumber > effect.valueAsNumber) (target === suspect ? effect : suspect).value = target.value;
    fill(byId("saved"), el("span.muted.small", "Not saved yet."));
    draw();
  };
  form.onsubmit = action(async () => {
    try {
      await patch("", { policy: policy.value, suspect_threshold: suspect.valueAsNumber, effect_threshold: effect.valueAsNumber });
      fill(byId("saved"), el("span.small", "Saved. It applies to documents from now on."));
    } catch (error) {
      fill(byId("saved"), failure(error));
    }
  });
  draw();
}
