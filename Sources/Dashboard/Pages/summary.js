// The two cards at the top, and the notice that the data is old.
const SIGNS = { ok: "✓ ", critical: "✕ ", unknown: "? " };

function drawSummary() {
  const data = view.data;
  const figure = (count, label) => make("span", make("b", count.toLocaleString("en")), " " + label);
  const unknown = data.hosts.filter(host => host.state === "blind").length;
  const sign = SIGNS[data.tone];
  const next = data.next;
  const wait = next && secondsUntil(next.date);
  const isBlind = unknown > 0 || data.tone === "unknown";
  const tone = !next ? (isBlind ? "unknown" : "ok") : next.certain && wait < 14 * DAY ? "critical" : "warning";
  fill("summary",
    make("div.card." + data.tone, make("p.eyebrow", "Is anyone locked out?"), make("h1", sign + data.headline),
      data.who && make("p", data.who), data.errors.slice(0, 5).map(error => make("p", error)),
      make("div.figures", figure(data.hosts.length, data.hosts.length === 1 ? "host" : "hosts"),
        figure(data.releases, data.releases === 1 ? "release" : "releases"),
        figure(data.counts.critical, "critical"), figure(data.counts.warning, "warning"), figure(unknown, "unknown"))),
    make("div.card." + tone, make("p.eyebrow", "Next danger"),
      next ? [make("p.big", `${next.date}, ${wait < DAY ? "any time now" : "in " + span(wait)}`),
        make("p", make("b", next.hosts + ":"), " ", next.toll), make("p.soft", next.message)]
        : make("p.big", isBlind ? "None among what could be judged" : "None foreseen in three years")));
}

function drawAge() {
  const data = view.data;
  const age = (Date.now() - view.heard) / 1000;
  const isStale = age > (data.interval ? 40 + view.pause : 3600);
  document.title = SIGNS[isStale && data.tone === "ok" ? "unknown" : data.tone] + "pinwatch";
  byId("age").textContent = `${!data.interval ? "Snapshot" : isStale ? "Out of date" : "Live"}, as of ${data.at}`;
  byId("stale").hidden = !isStale;
  fill("stale", isStale && `This data is ${span(age)} old. ` +
    (data.interval ? "The daemon is not answering." : "It is a snapshot, and does not update."));
  document.body.classList.toggle("stale", isStale);
}
