// The message box and the document form.

import { byId, fill } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { charactersIn, limits } from "../shared/limits.js";
import { action, button, failure } from "../shared/widgets.js";

// A paste this long is a document, which deserves a source.
const DOCUMENT_LENGTH = 600;

const messageForm = byId("message-form");
const documentForm = byId("document-form");
const messageProblem = byId("message-problem");
const { message } = messageForm.elements;

export function wireMessageBox(send) {
  messageForm.onsubmit = (event) => {
    event.preventDefault();
    const text = message.value.trim();
    if (isRefused(text)) return;
    message.value = "";
    if (text) send(text);
  };
  message.oninput = () => messageProblem.hidden || isRefused(message.value.trim());
  message.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (message.value.trim()) messageForm.requestSubmit();
  };
}

/** A message over the limit stays in the box, above the reason. */
function isRefused(text) {
  const length = charactersIn(text);
  const toDocument = () => {
    draftDocument({ text: [documentForm.elements.text.value, message.value].filter(Boolean).join("\n\n") });
    [message.value, messageProblem.hidden] = ["", true];
  };
  const words = `A message may have ${number(limits.query)} characters, and this one has ${number(length)}. Shorten it${documentForm ? ", or add it as a document" : ""}.`;
  messageProblem.hidden = length <= limits.query;
  fill(messageProblem, !messageProblem.hidden && failure(words));
  if (documentForm) messageProblem.firstChild?.append(button("Add as a document", toDocument));
  return !messageProblem.hidden;
}

export function draftMessage(text = message.value) {
  if (documentForm) documentForm.hidden = true;
  messageForm.hidden = false;
  message.value = text;
  message.focus();
}

export function draftDocument(fields = {}) {
  for (const [name, value] of Object.entries(fields)) documentForm.elements[name].value = value;
  [messageForm.hidden, documentForm.hidden] = [true, false];
  documentForm.elements.text.focus();
}

export function wireDocumentForm(remember) {
  const problem = byId("document-problem");
  byId("open-document").onclick = () => draftDocument();
  byId("close-document").onclick = () => draftMessage();
  documentForm.onkeydown = (event) => {
    if (event.key === "Escape") draftMessage();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) documentForm.requestSubmit();
  };
  documentForm.onsubmit = action(async () => {
    problem.hidden = true;
    try {
      await remember(Object.fromEntries([...new FormData(documentForm)].filter(([, value]) => value)));
      documentForm.reset();
      draftMessage();
    } catch (error) {
      fill(problem, failure(error)).hidden = false;
    }
  });
  message.onpaste = (event) => {
    const text = event.clipboardData.getData("text");
    if (text.length < DOCUMENT_LENGTH || message.value || documentForm.elements.text.value) return;
    event.preventDefault();
    draftDocument({ text });
  };
}
