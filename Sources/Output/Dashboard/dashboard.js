// Draws the page from its data. It builds nodes and never parses markup, so no text can become any.
// `?q=`, `?sort=` and `?open=` preset the view, for a link or a wall screen.
"use strict";
const byId = id => document.getElementById(id);
const query = new URLSearchParams(location.search);
const opened = new Set(query.getAll("open"));
const limits = { matrix: 50, findings: 6, forecast: 8, history: 10, machines: 20 };
const words = { p: "✓ connects", n: "– not pinned", r: "✕ refused", u: "? unknown" };
const answers = { p: "✓ yes", r: "✕ no", u: "? unknown" };
let data = JSON.parse(byId("data").textContent);
let heard = data.interval ? Date.now() : Date.parse(data.at);

function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat(3).filter(child => child || child === 0));
  return node;
}
const fill = (id, ...children) => byId(id).replaceChildren(...children.flat(3).filter(Boolean));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
function span(seconds) {
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"]];
  const [size, unit] = units.find(([size]) => seconds >= 2 * size) || [1, "second"];
  return plural(Math.floor(Math.max(0, seconds) / size), unit);
}
function button(kind, text, action) {
  const node = make(kind, text);
  node.onclick = () => { action(); draw(); };
  return node;
}
const more = (name, total) => total > limits[name] && make("div.more",
  button("button", "Show more", () => limits[name] *= 4), `${limits[name]} of ${total.toLocaleString("en")} shown`);

function drawSummary() {
  const figure = (count, label) => make("span", make("b", count.toLocaleString("en")), " " + label);
  const unknown = data.endpoints.filter(row => row.cells.includes("u") || row.failures.length).length;
  const sign = { ok: "✓ ", critical: "✕ ", unknown: "? " }[data.tone];
  const next = data.next, wait = next && (Date.parse(next.date) - Date.parse(data.at)) / 1000;
  const isBlind = unknown > 0 || data.tone === "unknown";
  const tone = !next ? (isBlind ? "unknown" : "ok") : next.certain && wait < 14 * 86400 ? "critical" : "warning";
  document.title = sign + "pinwatch";
  fill("summary",
    make("div.card." + data.tone, make("p.eyebrow", "Is anyone locked out?"), make("h1", sign + data.headline),
      data.who && make("p", data.who), data.errors.map(error => make("p", error)),
      make("div.figures", figure(data.endpoints.length, data.endpoints.length === 1 ? "endpoint" : "endpoints"),
        figure(data.releases.length, data.releases.length === 1 ? "release" : "releases"),
        figure(data.counts.critical, "critical"), figure(data.counts.warning, "warning"),
        figure(unknown, "unknown"))),
    make("div.card." + tone, make("p.eyebrow", "Next danger"),
      next ? [make("p.big", `${next.date}, ${wait < 86400 ? "any time now" : "in " + span(wait)}`),
        make("p", make("b", next.hosts + ":"), " ", next.toll), make("p.soft", next.message)]
        : make("p.big", isBlind ? "None among what could be judged" : "None foreseen in three years")));
}

function chain(seen) {
  const cards = seen.links.map(([index, hits, note], position) => {
    const certificate = data.certificates[index];
    const card = make("div.link-card" + (hits.length ? ".hit" : "") + (note ? ".apart" : ""),
      make("b", certificate.name),
      make("small", [certificate.key, "until " + certificate.until, note].filter(Boolean).join(", ")),
      certificate.known && make("small", certificate.known), make("code", certificate.pin),
      hits.map(hit => make("div", make("span.tag.p", "✓ pinned by " + data.releases[hit].title))));
    return [position > 0 && make("span.soft", note === "off the path" ? "+" : "→"), card];
  });
  return [make("h3", "Served at " + seen.at), make("div.chain", cards), seen.notes.map(note => make("p", note))];
}

function detail(row) {
  const survivors = row.survives.split(" ").map((letters, index) => letters && make("tr",
    make("td", data.releases[index].title),
    [...letters].map(letter => make("td", make("span.tag." + letter, answers[letter]))))).filter(Boolean);
  const cell = make("td", make("div", row.why && make("h3", "Why it is pinned: " + row.why),
    row.failures.map(failure => make("h3", "? " + failure)), row.chains.map(chain),
    survivors.length > 0 && [make("h3", "What each release survives"), make("div.scroll", make("table",
      make("thead", make("tr", make("th"), data.changes.map(change => make("th", change)))),
      make("tbody", survivors)))],
    make("small", "Probed at " + row.seen)));
  cell.colSpan = data.releases.length + 3;
  return make("tr.detail", cell);
}

function releaseHead(release) {
  const bar = make("div");
  bar.style.width = (release.share || 0) + "%";
  const status = release.status === "live" ? "share unknown" : release.status;
  return make("th", release.app, !["current", release.app].includes(release.release) && " " + release.release,
    make("small", release.share === null ? status : release.share + "% of users"), make("div.share", bar));
}

// The machines that renew a row's host and are not in order.
const troubledMachines = row => (data.machines || []).filter(machine => machine.state !== "ok" &&
  [...machine.renewals, ...machine.holds].some(own => own.host === row.name.replace(/:\d+$/, "")));
const machineTone = machine => ({ ok: "ok", outage: "critical", held: "critical" })[machine.state] || "warning";

function drawMachines() {
  byId("machines").hidden = !data.machines;
  const heard = machine => machine.lastHeard ? span((Date.parse(data.at) - Date.parse(machine.lastHeard)) / 1000) +
    " ago" : "never";
  const all = [...data.machines || []].sort((a, b) => (a.state === "ok") - (b.state === "ok"));
  const rows = all.slice(0, limits.machines).map(machine => make("tr",
    make("th", machine.name, machine.hostname !== machine.name && make("small", machine.hostname)),
    make("td", make("span.tag." + machineTone(machine), machine.state)), make("td.nowrap", heard(machine)),
    make("td", machine.renewals.map(own => make("p", `${own.host}: ${own.client}, due ` +
      `${(own.due || "unknown").slice(0, 10)}, next key ${own.nextKey}, ${own.guard}`)),
      machine.holds.map(hold => make("p.toll.critical", hold.message)))));
  fill("machines", make("h2", "Machines"), make("div.scroll", make("table", make("thead",
    make("tr", ["Machine", "State", "Heard", "Renewals"].map(name => make("th", name)))), make("tbody", rows))),
    more("machines", all.length));
}

function drawMatrix() {
  const harm = row => [...row.cells].reduce((sum, letter, index) => sum +
    (letter === "r" ? 1000 + (data.releases[index].share || 0) : letter === "u" ? 1 : 0),
    row.failures.length + troubledMachines(row).length);
  const keys = { worst: row => -harm(row), until: row => row.until || "0", danger: row => row.danger || "9" };
  const key = keys[byId("sort").value] || (row => row.name), wanted = byId("filter").value.trim().toLowerCase();
  const rows = data.endpoints.filter(row => `${row.name} ${row.owner || ""}`.toLowerCase().includes(wanted))
    .filter(row => !byId("troubled").checked || harm(row) > 0 || row.danger)
    .map(row => [key(row), row]).sort(([a], [b]) => a < b ? -1 : a > b ? 1 : 0).map(([, row]) => row);
  const lines = rows.slice(0, limits.matrix).map(row => {
    const isOpen = opened.has(row.name), age = (Date.parse(data.at) - Date.parse(row.seen)) / 1000;
    const toggle = button("button.link", (isOpen ? "▾ " : "▸ ") + row.name,
      () => opened.delete(row.name) || opened.add(row.name));
    toggle.setAttribute("aria-expanded", isOpen);
    return [make("tr", make("th", toggle, row.owner && make("small", row.owner),
      troubledMachines(row).slice(0, 3).map(machine =>
        make("div", make("span.tag." + machineTone(machine), `${machine.name}: ${machine.state}`))),
      data.interval && age > 2 * data.interval + 60 && make("span.tag.u", `stale: ${span(age)} old`)),
      [...row.cells].map(letter => make("td", make("span.tag." + letter, words[letter]))),
      make("td.soft", row.until || "unknown"), make("td.soft", row.cells.includes("r") ? "now" : row.danger || "–")),
      isOpen && detail(row)];
  });
  const drawn = byId("matrix").firstChild;
  const scrolled = drawn ? drawn.scrollLeft : 0;
  fill("matrix", make("div.scroll", make("table.matrix", make("thead", make("tr", make("th", "Endpoint"),
    data.releases.map(releaseHead), make("th", "Expires"), make("th", "Next lockout"))), make("tbody", lines))),
    !rows.length && make("p.soft", "No endpoint matches."), more("matrix", rows.length));
  byId("matrix").firstChild.scrollLeft = scrolled;
}

function drawLists() {
  const unlisted = (count, command) => count > 0 && make("p.soft", `${count} more are in \`pinwatch ${command}\`.`);
  fill("findings", make("h2", "Findings"), !data.findings.length && make("p.soft", "There are none."),
    data.findings.slice(0, limits.findings).map(finding => make("article",
      make("span.tag." + finding.severity, finding.severity), " ", make("code.soft", finding.code),
      make("p", finding.headline),
      make("dl", finding.facts.map(([label, text]) => [make("dt", label), make("dd", text)])))),
    more("findings", data.findings.length), unlisted(data.counts.all - data.findings.length, "check"));
  fill("forecast", make("h2", "Forecast"), make("ol.timeline", data.events.slice(0, limits.forecast).map(event =>
    make("li." + (event.certain ? "critical" : event.toll ? "warning" : "info"),
      make("b", event.date), " ", make("code.soft", event.kind), make("small", event.hosts),
      make("p", event.message), event.toll && make("p.toll", event.toll)))),
    more("forecast", data.events.length), unlisted(data.moreEvents, "forecast"));
  byId("reports").hidden = !data.reports;
  fill("reports", make("h2", "Failure reports from devices, last 24 hours"),
    make("p.soft", (data.reports || []).length ? "Anyone can send these. They change no verdict." : "There are none."),
    make("div.scroll", make("table", make("tbody",
      (data.reports || []).map(row => make("tr", row.map(cell => make("td", cell))))))));
  const history = data.history || [];
  fill("history", make("h2", "History"),
    !history.length && make("p.soft", data.history ? "Nothing has changed yet." : "No state file is set."),
    make("div.scroll", make("table", make("tbody", history.slice(0, limits.history).map(entry => make("tr",
      make("td.soft.nowrap", entry.time), make("td", entry.host),
      make("td", make("span.tag." + (entry.open ? "warning" : "info"),
        (entry.kind === "change" ? "" : entry.kind + " ") + entry.code + (entry.open ? ", open" : ""))),
      make("td", entry.message)))))), more("history", history.length));
  fill("basis", `Roots: ${data.roots}. A phone's may differ. Revocation is not checked.`);
}

function drawAge() {
  const age = (Date.now() - heard) / 1000, isStale = age > (data.interval ? 45 : 3600);
  byId("age").textContent = `${data.interval ? "Live" : "Snapshot"}, as of ${data.at}`;
  byId("stale").hidden = !isStale;
  byId("stale").textContent = !isStale ? "" : `This data is ${span(age)} old. ` +
    (data.interval ? "The daemon is not answering." : "It is a snapshot, and does not update.");
  document.body.classList.toggle("stale", isStale);
}

function draw() { drawSummary(); drawMatrix(); drawMachines(); drawLists(); drawAge(); }

async function refresh() {
  try {
    const url = new URL("api/dashboard", location.origin + location.pathname);
    data = await (await fetch(url, { signal: AbortSignal.timeout(30000) })).json();
    heard = Date.now();
    if (!String(getSelection())) draw();
  } catch { drawAge(); }
  setTimeout(refresh, data.endpoints.length > 1000 ? 20000 : 5000);
}

byId("filter").value = query.get("q") || "";
byId("sort").value = query.get("sort") || "worst";
for (const id of ["filter", "sort", "troubled"]) byId(id).oninput = drawMatrix;
draw();
setInterval(drawAge, 5000);
if (data.interval && location.protocol !== "file:") setTimeout(refresh, 5000);
