// How much to withdraw, restore or erase: a document or its whole file, in one version or in all.

import { choices } from "../shared/choices.js";

/** Returns the `fields`, `path` and `body` that `confirmChange` takes. */
export function extentOf(found, verb) {
  const action = verb.toLowerCase();
  const [document, file] = [`/documents/${found.id}/${action}`, found.file_id && `/files/${found.file_id}/${action}`];
  const alone = { only_this_version: true };
  const mayBeOld = found.external_id && found.state !== "standing";
  const extents = [
    action === "erase" && mayBeOld && { title: "This version alone", about: "The other versions stay.", path: document, body: alone },
    action === "erase"
      ? { title: "This document", about: "With its other versions, and an email's attachments.", path: document }
      : { title: "This document", about: "Its other versions, and the rest of its file, stay as they are.", path: document },
    file && mayBeOld && { title: "This version of the file", about: "Every part that no later version has.", path: file, body: alone },
    file && { title: "The whole file", about: "Every message, sheet or attachment, in all its versions.", path: file },
  ].filter((extent) => extent && !(found.parts > 1 && extent.path === document));
  const [group, chosen] = choices(`What to ${action}`, extents);
  return { fields: extents.length > 1 ? [group] : [], path: () => chosen().path, body: () => chosen().body ?? {} };
}
