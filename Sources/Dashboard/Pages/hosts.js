// One row for each host. More apps than this, or than fit, share a column that names only those in trouble.
const MOST_APP_COLUMNS = 5;
const DAYS = {
  f: ["fine", "fine"], c: ["change", "new certificate"], u: ["unknown", "not watched throughout"], h: ["held", "hold"],
  a: ["accepted", "accepted loss"], o: ["outage", "outage"], "-": ["none", "no record"],
};
const KEYS = {
  same: ["ok", "same key"], new: ["info", "new key"], staged: ["info", "staged key"], unknown: ["info", "key not known"],
};
const GUARDS = {
  guarded: ["ok", "✓ guarded"], unguarded: ["info", "– unguarded"], ineffective: ["warning", "! ineffective"],
  unknown: ["info", "– not known"],
};
const BACKUPS = {
  ready: ["ok", "✓ ready"], needless: ["info", "– not needed"], none: ["warning", "! none on file"],
  refused: ["warning", "! would be refused"], unknown: ["info", "– not known"],
};
const word = (words, name) => make("span.word." + (words[name] || words.unknown)[0], (words[name] || words.unknown)[1]);
const toneOf = host => host.critical ? "critical" : STATES[host.state][1];
const outcomesOf = host => host.apps.map(position => view.data.shared[position]);
const isTroubled = outcome => outcome.out || outcome.unknown || outcome.upcoming;

function appOutcome(outcome) {
  const group = (users, tone, text) => users &&
    make("div", make("span.tag." + tone, text(users.share)), make("small", users.releases));
  return [
    group(outcome.out, "critical", share => `✕ ${share || "users"} out`),
    group(outcome.unknown, "warning", share => `? ${share ? share + " " : ""}unknown`),
    group(outcome.upcoming, "warning", () => "! would be out"),
    !isTroubled(outcome) && (outcome.pinned ? make("span.word.ok", "✓ fine") : make("span.word.info", "– not pinned")),
    outcome.accepted && make("small.accepted", make("span.nowrap", "accepted loss:"),
      ` ${outcome.accepted.releases}${outcome.accepted.share ? ` (${outcome.accepted.share})` : ""}`),
  ];
}

function appCells(host, cell, isShared) {
  const apps = view.data.apps;
  const outcomes = outcomesOf(host);
  if (!isShared) return outcomes.map((outcome, at) => cell("td.app", apps[at].name, appOutcome(outcome)));
  const troubled = outcomes.map((outcome, at) => (isTroubled(outcome) || outcome.accepted) && make("div.named", apps[at].name, " ", appOutcome(outcome)));
  const fine = troubled.filter(node => !node).length;
  return cell("td.app", "Apps", troubled, fine > 0 && make("span.word.ok", `✓ ${plural(fine, "app")} fine`));
}

function strip(letters) {
  if (!letters) return make("small", "no record");
  const runs = letters.match(/(.)\1*/g).map(run => {
    const bar = make("span.day-" + DAYS[run[0]][0]);
    bar.style.flexGrow = run.length;
    return bar;
  });
  const summary = Object.entries(DAYS).map(([letter, [, name]]) => [letters.split(letter).length - 1, name])
    .filter(([count]) => count > 0).map(([count, name]) => `${name}: ${plural(count, "day")}`).join(", ");
  return withAttributes(make("div.strip", runs), { role: "img", "aria-label": summary, title: summary });
}

function hostRow(host, isShared) {
  const isOpen = view.opened.has(host.name);
  const cell = (kind, label, ...children) => withAttributes(make(kind, children), { "data-label": label });
  const toggle = button("button.link", "host " + host.name, (isOpen ? "▾ " : "▸ ") + host.name, () => toggleHost(host.name));
  toggle.setAttribute("aria-expanded", isOpen);
  const state = host.state;
  const row = make("tr.host." + (state === "outage" ? "critical" : STATES[state][1]),
    make("td.state", make("span.tag." + toneOf(host), STATES[state][0])),
    withAttributes(make("th", toggle, host.reason && make("small.reason", host.reason.replace(/\d{4}-\d\d-\d\d/g, day => day.replaceAll("-", "\u2011"))),
      host.overdue && make("small.reason", `last probed ${span(Date.parse(view.data.at) / 1000 - host.seen)} ago`),
      host.silenced && make("small", "silenced until " + minuteOf(host.silenced))), { scope: "row" }),
    appCells(host, cell, isShared),
    cell("td.renewal", "Next renewal", host.due || "not known", host.due && [" ", word(KEYS, host.key)],
      host.danger && make("small.word.warning", "! lockout on ", make("span.nowrap", host.danger))),
    cell("td", "Guard", word(GUARDS, host.guard)),
    cell("td.backup", "Backup key", word(BACKUPS, host.backup), host.drill && make("small", host.drill.replaceAll("-", "\u2011"))),
    cell("td.past", "Last 90 days", strip(view.data.shared[host.strip])));
  row.dataset.host = host.name;
  return row;
}

function sortedHosts(order) {
  const keys = {
    worst: host => stateRank(host.state) + (host.critical ? "a" : "b") + (host.danger || "9") +
      (outcomesOf(host).some(outcome => outcome.accepted) ? "a" : "b"),
    until: host => host.until || "0",
    danger: host => host.state === "outage" ? "0" : host.danger || "9",
  };
  const key = keys[order] || (() => "");
  return view.data.hosts.map(host => [key(host) + " " + host.name, host])
    .sort(([first], [second]) => first < second ? -1 : 1).map(([, host]) => host);
}

function drawHosts() {
  drawTable(view.data.apps.length > MOST_APP_COLUMNS);
  if (byId("rows").scrollWidth > byId("rows").clientWidth) drawTable(true);
}

function drawTable(isShared) {
  const apps = view.data.apps;
  const wanted = byId("filter").value.trim().toLowerCase();
  const hosts = sortedHosts(byId("sort").value).filter(host => `${host.name} ${host.owner || ""}`.toLowerCase().includes(wanted))
    .filter(host => !byId("troubled").checked || host.state !== "ok" || host.danger);
  const heads = [
    make("th.state", "State"), make("th.name", "Host"),
    isShared ? make("th", "Apps") : apps.map(app => make("th", app.name, make("small", plural(app.releases, "release")))),
    make("th.renewal", "Next renewal"), make("th", "Guard"), make("th", "Backup key"), make("th.past", "Last 90 days"),
  ].flat();
  const rows = hosts.filter((host, at) => at < view.limits.hosts || view.opened.has(host.name)).map(host => [
    hostRow(host, isShared),
    view.opened.has(host.name) && make("tr.detail", withAttributes(make("td", hostDetail(host)), { colspan: heads.length })),
  ]);
  fill("rows", make("table.hosts.stack", make("thead", make("tr", heads)), make("tbody", rows)),
    !hosts.length && make("p.soft", "No host matches."), more("hosts", hosts.length),
    make("p.legend", Object.values(DAYS).map(([kind, name]) => make("span", make("span.day-" + kind), name))));
}
