// Making elements. Strings become text nodes, so nothing from the input is ever read as markup.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat());
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(byId("pressure").namespaceURI, tag), attributes, children);

function replaceContent(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

// A row of buttons of which one is pressed.
function showChoices(parent, labels, chosen, choose) {
  replaceContent(parent, labels.map((label, at) =>
    html("button", { "aria-pressed": at === chosen, click: () => choose(at) }, label)));
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function figure(value) {
  if (value >= 1e15 || (value > 0 && value < 0.001)) return value.toExponential(1);
  if (value >= 1e5) return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
  return (value >= 100 ? Math.round(value) : Number(value.toPrecision(2))).toLocaleString("en", { maximumFractionDigits: 4 });
}
