// The message box and the document form.

import { byId, fill } from "../shared/dom.js";
import { action, failure } from "../shared/widgets.js";

// A paste this long is a document, which deserves a source.
const DOCUMENT_LENGTH = 600;

const messageForm = byId("message-form");
const documentForm = byId("document-form");
const { message } = messageForm.elements;

export function wireMessageBox(send) {
  messageForm.onsubmit = (event) => {
    event.preventDefault();
    const text = message.value.trim();
    message.value = "";
    if (text) send(text);
  };
  message.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (message.value.trim()) messageForm.requestSubmit();
  };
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
