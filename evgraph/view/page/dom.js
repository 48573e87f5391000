// Making elements. Strings always become text nodes, so a user's words are never markup.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  const namespace = byId("arc").namespaceURI;
  return filled(document.createElementNS(namespace, tag), attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  filled(node, {}, children);
}

const classes = (...names) => names.filter(Boolean).join(" ");
const quiet = (words) => html("span", { class: "quiet" }, words);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isKnown = (value) => value !== null && value !== undefined;
const quoted = (words) => `“${words}”`;

// `key` is the one that does the same.
function button(label, onclick, key) {
  const attributes = { class: "action", onclick, "data-key": key?.toLowerCase() };
  return html("button", attributes, label, key && html("kbd", { "aria-hidden": "true" }, key));
}

function say(words, tone) {
  refill(byId("status"), words);
  byId("status").className = tone ?? "";
}
