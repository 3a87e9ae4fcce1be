// Draws the page, and keeps a live one fresh. `?q=`, `?sort=` and `?open=` preset the view, and `?wall` is for a screen.
const isWall = query.has("wall");
const isLive = view.data.interval && location.protocol !== "file:";
// A password in the page's own address may not be in one that it fetches.
const address = path => new URL(path, location.origin + location.pathname);
const fetchJSON = async path => {
  const reply = await fetch(address(path), { signal: AbortSignal.timeout(30000) });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.json();
};
let refreshTimer;

function draw() {
  drawSummary();
  drawAge();
  if (isWall) return drawWall();
  drawHosts();
  drawForecast();
  drawFindings();
  drawHistory();
  drawMachines();
  drawReports();
  fill("basis", `Roots: ${view.data.roots}, and those of each app's devices.`);
}

async function fetchDetails(names) {
  if (view.data.details || !isLive) return;
  const known = names.filter(name => view.data.hosts.some(host => host.name === name));
  for (const name of known) view.details.set(name, await fetchJSON("api/host?name=" + encodeURIComponent(name)));
}

function toggleHost(name) {
  if (view.opened.delete(name)) return;
  view.opened.add(name);
  view.details.delete(name);
  fetchDetails([name]).then(draw, drawAge);
}

function show(data) {
  // Text that somebody has selected stays, unless a host's state has changed.
  const states = ({ hosts }) => hosts.map(host => host.state).join();
  const isKept = String(getSelection()) && !isWall && states(data) === states(view.data);
  view.data = data;
  view.heard = Date.now();
  if (!isKept) draw();
}

function refreshLater() {
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(refresh, 1000 * view.pause);
}

async function refresh() {
  clearTimeout(refreshTimer);
  try {
    const data = await fetchJSON("api/dashboard");
    await fetchDetails([...view.opened]);
    show(data);
  } catch {
    drawAge();
  }
  refreshLater();
}

view.heard = isLive ? Date.now() : Date.parse(view.data.at);
view.pause = view.data.hosts.length > 1000 ? 20 : 5;
document.body.classList.toggle("wall", isWall);
byId("wall").hidden = !isWall;
byId("filter").value = query.get("q") || "";
byId("sort").value = query.get("sort") || "worst";
for (const id of ["filter", "sort", "troubled"]) byId(id).oninput = drawHosts;
window.onresize = draw;
draw();
const linked = document.querySelector(".detail");
if (linked) linked.previousSibling.scrollIntoView();
fetchDetails([...view.opened]).then(draw, drawAge);
setInterval(drawAge, 5000);
if (isLive) refreshLater();
