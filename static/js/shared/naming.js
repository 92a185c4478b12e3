// An end user's private facts are read only by a call that names them.

import { pageUrl } from "./api.js";
import { queryOf, urlParameters } from "./lists.js";

/** The end user that the page's address names, if any. */
export function pageNaming() {
  const { end_user: endUser, key } = urlParameters();
  return endUser ? { end_user: endUser, key } : {};
}

/** A page's address, naming the same end user as this one. */
export const namedUrl = (word) => [pageUrl(word), queryOf(pageNaming())].filter(Boolean).join("?");

/** Whom to name to read this belief. */
export const namingOf = ({ end_user: endUser, key }, otherwise = pageNaming()) => (endUser ? { end_user: endUser, key: key ?? otherwise.key } : otherwise);

export const privacyOf = ({ end_user: endUser }) => (endUser ? `Private to ${endUser}` : "");
