// The server's limits, so that a page can refuse in its words before anything is sent.

export const limits = JSON.parse(document.getElementById("limits").textContent);

export const FILE_TOO_LARGE = `The file is larger than ${limits.file_size}.`;

/** The server counts code points, where `length` would count an emoji twice. */
export const charactersIn = (text) => [...text].length;
