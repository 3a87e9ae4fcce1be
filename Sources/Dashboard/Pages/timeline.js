// The forecast, drawn: a lane for each kind of event, and the first lockout marked.
const LANES = {
  renewal: "Renewals", expiry: "Expiries", "lifetime-cut": "Lifetime cuts", "ca-change": "CA changes", "pin-set-expiry": "Pin expiries",
};
const RANGES = [[92, "3 months"], [366, "1 year"], [1097, "3 years"]];
const MARK_WIDTH = 26;
const timeline = { days: null, chosen: null };
const daysUntil = event => Math.max(0, secondsUntil(event.date) / DAY);
const dangerOf = event => event.certain ? 2 : event.toll ? 1 : 0;

function placed(node, fraction) {
  node.style.left = 100 * fraction + "%";
  return node;
}

function ticks(days, width) {
  const now = new Date(view.data.at);
  const step = [1, 2, 3, 6, 12].find(months => months * 30.4 / days * width > 70) || 12;
  const all = [];
  for (let month = (Math.floor(now.getUTCMonth() / step) + 1) * step; ; month += step) {
    const date = new Date(Date.UTC(now.getUTCFullYear(), month));
    const fraction = (date - now) / 1000 / DAY / days;
    if (fraction > 0.97) return all;
    const label = date.toLocaleString("en", { month: "short", year: "numeric", timeZone: "UTC" });
    all.push(placed(make("div.tick", make("span", label)), fraction));
  }
}

// Events that would overlap share a mark, which stands at the worst of them.
function marks(kind, days, width) {
  const groups = [];
  for (const event of view.data.events.filter(event => event.kind === kind && daysUntil(event) <= days)) {
    const last = groups[groups.length - 1];
    if (last && (daysUntil(event) - daysUntil(last[0])) / days * width < MARK_WIDTH) last.push(event);
    else groups.push([event]);
  }
  return groups.map(events => ({ key: `${kind} ${events[0].date}`, events }));
}

function markOf({ key, events }, days) {
  const worst = events.reduce((worst, event) => dangerOf(event) > dangerOf(worst) ? event : worst);
  const count = events.reduce((sum, event) => sum + event.count, 0);
  const [tone, sign] = [["info", count > 99 ? "+" : count], ["warning", "!"], ["critical", "✕"]][dangerOf(worst)];
  const label = `${LANES[worst.kind]} from ${events[0].date}: ${plural(count, "host")}. ${worst.toll}`;
  const mark = button("button.mark." + tone, key, sign, () => timeline.chosen = timeline.chosen === key ? null : key);
  return placed(withAttributes(mark, { "aria-label": label, title: label, "aria-pressed": timeline.chosen === key }), daysUntil(worst) / days);
}

const eventOf = event => make("li", make("b", event.date), ` ${event.hosts}: `, event.varies && make("span.soft", "for the first of them: "),
  event.message, event.toll && [" ", make("span.word." + (event.certain ? "critical" : "warning"), event.toll)]);

function drawForecast() {
  const events = view.data.events;
  const first = events.find(event => event.certain);
  const days = timeline.days || (first && daysUntil(first) > RANGES[1][0] ? RANGES[2] : RANGES[1])[0];
  const width = Math.max(200, byId("forecast").clientWidth - 150);
  const lanes = Object.keys(LANES).map(kind => marks(kind, days, width));
  const chosen = lanes.flat().find(mark => mark.key === timeline.chosen);
  const dangers = events.filter(dangerOf);
  const listed = chosen ? chosen.events.slice(0, 30) : (dangers.length ? dangers : events).slice(0, 4);
  const lockout = first && daysUntil(first) <= days && placed(make("div.first-lockout" + (daysUntil(first) > days / 2 ? ".late" : ""),
    make("span.tag.critical", width < 400 ? "first lockout" : "first lockout: " + first.date)), daysUntil(first) / days);
  const ranges = RANGES.map(([length, name]) =>
    withAttributes(button("button", name, (length === days ? "● " : "") + name, () => timeline.days = length), { "aria-pressed": length === days }));
  fill("forecast", make("div.bar", make("h2", "Forecast"), ranges),
    make("div.timeline", make("div.plot", ticks(days, width), lockout, make("div.lane"),
      lanes.map(lane => make("div.lane", lane.map(mark => markOf(mark, days))))),
    ["", ...Object.values(LANES)].map(name => make("div.lane-name", name))),
    make("ol.events", listed.map(eventOf)), make("small", "Choose a mark to see its events. A number is how many there are. " +
      "Only the next renewals of each host are drawn."));
}
