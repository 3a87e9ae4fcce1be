// The page's scripts are joined into one. They build nodes and never parse markup, so no text can become any.
"use strict";
const byId = id => document.getElementById(id);
const query = new URLSearchParams(location.search);
const DAY = 86400;
const view = {
  data: JSON.parse(byId("data").textContent),
  opened: new Set(query.getAll("open")),
  // Of a large fleet, the details of the hosts that have been opened.
  details: new Map(),
  limits: { hosts: 50, findings: 6, history: 10, machines: 20 },
  // A live page adds the buttons that act.
  hostButtons: () => null,
  findingButtons: () => null,
};

// `kind` is a tag with its classes, as in "span.tag.ok". Children that are false or null are left out.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat(4).filter(child => child || child === 0));
  return node;
}

function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// Leaves alone what has not changed, and gives the focus back to the control that had it.
function fill(id, ...children) {
  const parent = byId(id);
  const nodes = [...make("div", children).childNodes];
  if (nodes.length === parent.childNodes.length && nodes.every((node, at) => node.isEqualNode(parent.childNodes[at]))) return;
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolled = [...parent.querySelectorAll(".scroll")].map(node => node.scrollLeft);
  parent.replaceChildren(...nodes);
  parent.querySelectorAll(".scroll").forEach((node, at) => node.scrollLeft = scrolled[at] || 0);
  const focused = key && [...parent.querySelectorAll("[data-key]")].find(node => node.dataset.key === key);
  if (focused) focused.focus({ preventScroll: true });
}

// `key` tells it from the other controls when the page is drawn again.
function button(kind, key, text, action) {
  const node = withAttributes(make(kind, text), { type: "button", "data-key": key });
  node.onclick = () => { action(); draw(); };
  return node;
}

function more(name, total) {
  const limit = view.limits[name];
  return total > limit && make("div.more.soft", button("button", "more " + name, "Show more", () => view.limits[name] *= 4),
    `${limit} of ${total.toLocaleString("en")} shown`);
}

// A table whose cells carry their column's name, for narrow screens.
function table(heads, rows) {
  const cell = (content, at) => withAttributes(make("td", content), { "data-label": heads[at] });
  return make("table.stack", make("thead", make("tr", heads.map(head => make("th", head)))),
    make("tbody", rows.map(row => make("tr", row.map(cell)))));
}

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const secondsUntil = time => (Date.parse(time) - Date.parse(view.data.at)) / 1000;
const minuteOf = time => time.slice(0, 16).replace("T", " ");

function span(seconds) {
  const units = [[DAY, "day"], [3600, "hour"], [60, "minute"]];
  const [size, unit] = units.find(([size]) => seconds >= 2 * size) || [1, "second"];
  return plural(Math.floor(Math.max(0, seconds) / size), unit);
}

// Most pressing first.
const STATES = {
  outage: ["✕ outage", "critical"], held: ["‖ held", "warning"], "at-risk": ["! at risk", "warning"],
  blind: ["? unknown", "warning"], silent: ["? silent", "warning"], notice: ["i changed", "warning"], ok: ["✓ fine", "ok"],
};
const stateTag = state => make("span.tag." + STATES[state][1], STATES[state][0]);
const stateRank = state => Object.keys(STATES).indexOf(state);
