// Makes elements. A string is only ever a text node, so a name cannot become markup.

const byId = (id) => document.getElementById(id);
const SVG = byId("ruler").namespaceURI;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

/** Replaces a node's children, leaving out any that are null. */
function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child !== null) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Scrolls a pane just enough to show a node. Unlike `scrollIntoView`, it leaves the page where the reader put it. */
function scrollWithin(pane, node, coveredAtTop = 0) {
  const [outer, inner] = [pane, node].map((it) => it.getBoundingClientRect());
  pane.scrollTop += Math.min(Math.max(0, Math.ceil(inner.bottom - outer.bottom)), inner.top - outer.top - coveredAtTop);
}
