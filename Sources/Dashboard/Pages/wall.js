// `?wall`: a tile for each host, worst first. Those that do not fit are counted in the last tile.
const TILE = { width: 230, height: 92 };

function tileOf(host) {
  const state = host.state;
  const out = outcomesOf(host).map((outcome, at) => outcome.out && `${view.data.apps[at].name}: ${outcome.out.share || "users"} out`);
  const isLossAccepted = outcomesOf(host).some(outcome => outcome.accepted && outcome.accepted.isLive);
  const note = out.filter(Boolean).join(", ") || host.reason || (isLossAccepted && "accepted loss") || (host.due && "renews " + host.due);
  return withAttributes(make("a.tile." + (state === "outage" ? "critical" : STATES[state][1]), make("b", host.name),
    make("span.word." + STATES[state][1], STATES[state][0]), note && make("div", note)), { href: "?open=" + encodeURIComponent(host.name), "data-key": host.name });
}

function restTile(hosts) {
  const worst = hosts[0].state;
  const counts = Object.keys(STATES).map(state => [hosts.filter(host => host.state === state).length, STATES[state][0]]);
  return make("div.tile." + STATES[worst][1], make("b", `and ${plural(hosts.length, "more host")}`),
    counts.filter(([count]) => count > 0).map(([count, name]) => `${name}: ${count.toLocaleString("en")}`).join(", "));
}

function drawWall() {
  const wall = byId("wall");
  const hosts = sortedHosts("worst");
  const mostColumns = Math.max(1, Math.floor(wall.clientWidth / TILE.width));
  const room = mostColumns * Math.max(1, Math.floor(wall.clientHeight / TILE.height));
  const shown = hosts.length > room ? room - 1 : hosts.length;
  // A few hosts get tiles of the same shape, and larger.
  const even = Math.ceil(Math.sqrt(hosts.length * wall.clientWidth / TILE.width / (wall.clientHeight / TILE.height)));
  const columns = Math.max(1, Math.min(mostColumns, even));
  wall.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  wall.style.fontSize = Math.min(28, 14 * Math.max(1, 0.9 * wall.clientWidth / columns / TILE.width)) + "px";
  fill("wall", hosts.slice(0, shown).map(tileOf), shown < hosts.length && restTile(hosts.slice(shown)));
}
