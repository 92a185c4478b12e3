// Line icons on a 24-unit grid.

const PATHS = {
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  document: "M14 3H6v18h12V7zM14 3v4h4M9 12h6M9 16h6",
  down: "M7 14V4H3v10zM7 14l4 7c2 0 3-1 3-3v-4h5c1.5 0 2.2-1 2-2.5l-1.3-6C19.5 4.5 19 4 18 4H7",
  edit: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  folder: "M3 6h6l2 2h10v11H3z",
  guidance: "M12 3a9 9 0 100 18 9 9 0 000-18zM15.5 8.5l-2 5-5 2 2-5z",
  list: "M4 6h16M4 12h16M4 18h10",
  locate: "M12 6a6 6 0 100 12 6 6 0 000-12zM12 3v6M12 15v6M3 12h6M15 12h6",
  minus: "M5 12h14",
  plus: "M12 5v14M5 12h14",
  rearrange: "M20 11a8 8 0 00-14.5-4M4 4v4h4M4 13a8 8 0 0014.5 4M20 20v-4h-4",
  send: "M12 19V5M6 11l6-6 6 6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  up: "M7 10v10H3V10zM7 10l4-7c2 0 3 1 3 3v4h5c1.5 0 2.2 1 2 2.5l-1.3 6c-.2 1-.7 1.5-1.7 1.5H7",
  upload: "M12 15V4M7 9l5-5 5 5M4 16v4h16v-4",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

/** Gives its icon to each element that names one in `data-icon`. */
export function drawIcons() {
  for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
}
