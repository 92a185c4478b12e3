// The documents page: adding documents, following them as they are read, and finding one again.

import { openWhy } from "../analyst/belief.js";
import { hasRole, pageUrl } from "../shared/api.js";
import { byId, el, fill } from "../shared/dom.js";
import { closeDialogs } from "../shared/erasures.js";
import { number } from "../shared/format.js";
import { drawIcons } from "../shared/icons.js";
import { pagedList, table, urlFilters, urlParameters } from "../shared/lists.js";
import { follow } from "../shared/socket.js";
import { action, empty, field, openForm } from "../shared/widgets.js";
import { wireFiles } from "./files.js";
import { Jobs } from "./jobs.js";
import { DOCUMENTS, labelOf } from "./rows.js";

const jobs = new Jobs({ place, open: openWhy, closable: true });
const filters = urlFilters(byId("filters"), () => reload());
const reload = pagedList(byId("list"), DOCUMENTS.path, { parameters, view, none });

/** A file is one row, until it is opened or searched. */
function parameters() {
  const { file_id: file } = urlParameters();
  return { ...filters(), file_id: file, by_file: !file && !filters().q };
}

function place(card) {
  byId("jobs").prepend(card);
  return card;
}

function view(items, count) {
  fill(byId("count"), number(count));
  const within = urlParameters().file_id && el("p.notice", `These are in ${labelOf(items[0])}. `, el("a", { href: pageUrl("documents") }, "Show all documents"));
  // Erasing is final, so it is offered where the whole document is in view.
  return [within, table(DOCUMENTS.headings, items.map((each) => DOCUMENTS.row(each, { withErase: false })))];
}

function none() {
  fill(byId("count"));
  if (Object.values(filters()).some(Boolean)) return empty("Nothing matches", "Try fewer words, or another state.");
  const advice = hasRole("member") ? "Add some above. Each is read into facts, and checked against all the others." : "They appear here once a member adds some.";
  return empty("No documents yet", advice);
}

function paste() {
  const inputs = {
    text: el("textarea", { rows: 8, required: true, "data-unsent": true, placeholder: "Paste a report, an email, minutes or notes" }),
    source: el("input", { maxlength: 500, placeholder: "Board minutes" }),
    speaker: el("input", { maxlength: 200 }),
    observed_at: el("input", { type: "date" }),
  };
  const labels = el(".columns.three", field("Source", inputs.source), field("Speaker (optional)", inputs.speaker), field("Date (optional)", inputs.observed_at));
  const hint = el("p.muted.small", "The source is what answers cite. With a date, an old document cannot overwrite a newer one.");
  const given = () => Object.entries(inputs).map(([name, input]) => [name, input.value]).filter(([, value]) => value);
  openForm("Paste a document", "Remember", [field("Text", inputs.text), labels, hint], () => jobs.remember(Object.fromEntries(given())));
}

if (hasRole("member")) {
  wireFiles((files) => jobs.upload(files));
  byId("paste").onclick = paste;
}
drawIcons();
follow({
  ready() {
    jobs.catchUp();
    reload();
  },
  revision(revised) {
    jobs.revised(revised);
    reload();
  },
  erased() {
    closeDialogs();
    jobs.erased();
  },
  job(job) {
    jobs.update(job);
    reload();
  },
});
action(() => jobs.resume())();
