// An opened host: its findings, its chains, its releases on each system, its rotation and its machines.
const CELLS = {
  connects: ["ok", "✓", "connects"], refused: ["critical", "✕", "refused"], unknown: ["warning", "?", "unknown"],
  accepted: ["info", "(✕)", "an accepted loss"], assumedRefused: ["warning", "!", "refused, if it has users there"],
  absent: ["ok", "", "does not run there"],
};
const SURVIVES = { connects: ["ok", "yes"], refused: ["info", "no"], unknown: ["info", "?"] };
const STEPS = ["add the pin", "ship", "wait", "switch", "drop the old pin"];

function chainOf(served) {
  const cards = served.links.map((link, at) => [
    at > 0 && withAttributes(make("li.arrow.soft", link.note === "off the path" ? "+" : "→"), { "aria-hidden": true }),
    make("li.link-card" + (link.hits.length ? ".hit" : "") + (link.note ? ".apart" : ""), make("p", make("b", link.name)),
      make("small", [link.key, "until " + link.until, link.note, link.known].filter(Boolean).join(", ")), make("code", link.pin),
      link.hits.map(([app, releases]) => make("p.word.ok", `✓ pinned by ${app} ${releases}`))),
  ]);
  return [make("h3", "Served at " + served.at), make("ol.chain", cards)];
}

function gridOf(grid) {
  const column = (kind, at) => kind + (at === 0 ? ".first" : "");
  const rows = grid.rows.map(row => make("tr",
    withAttributes(make("th", row.releases, make("small", row.status === "live" ? row.share : row.status)), { scope: "row" }),
    row.cells.map(name => withAttributes(make("td." + CELLS[name][0], CELLS[name][1]), { title: CELLS[name][2], "aria-label": CELLS[name][2] })),
    row.survives ? row.survives.map((name, at) => make(column("td." + SURVIVES[name][0], at), SURVIVES[name][1]))
      : withAttributes(make("td.first.soft", "no pins to judge"), { colspan: grid.changes.length })));
  return make("div.scroll", make("table.grid", make("thead", make("tr", make("th", grid.app),
    grid.devices.map(name => make("th", name)), grid.changes.map((name, at) => make(column("th", at), at === 0 && "survives: ", name)))),
  make("tbody", rows)));
}

function rotationOf(rotation) {
  const steps = STEPS.map((name, at) => {
    const step = at + 1;
    return make("li", make("span.tag." + (step < rotation.step ? "ok" : step === rotation.step ? "warning" : "info"),
      `${step < rotation.step ? "✓" : step === rotation.step ? "▶" : step} ${name}`));
  });
  return [make("h3", "Rotation"), make("ol.steps", steps), make("p", rotation.advice),
    rotation.refused && make("small", `A switch today would lock out ${rotation.refused}.`),
    rotation.endOfWait && make("small", `The wait ends by about ${rotation.endOfWait}.`),
    make("small", "To the key ", make("code", rotation.target))];
}

function machinesOf(host, detail) {
  const row = (machine, state) => renewal => [[machine, " ", state], renewal.client + " " + renewal.name,
    [(renewal.due || "no date").slice(0, 10), " ", word(KEYS, renewal.nextKey)], word(GUARDS, renewal.guard)];
  const others = (view.data.machines || []).filter(machine => detail.machines.includes(machine.name)).flatMap(machine =>
    machine.renewals.filter(renewal => [renewal.host, `${renewal.host}:${host.port}`].includes(host.name))
      .map(row(machine.name, stateTag(machine.state))));
  const rows = [...detail.local.map(row("this machine")), ...others];
  return rows.length > 0 && [make("h3", "Machines"), table(["Machine", "Lineage", "Next renewal", "Guard"], rows)];
}

function outlookOf(outlook) {
  const verdict = chain => chain.refused ? make("span.tag.warning", "locks out " + chain.refused)
    : outlook.isOpen ? make("span.tag.info", "not known for all") : make("span.tag.ok", "all connect");
  const summary = make("summary", "Next chains and recommended pins");
  return withAttributes(make("details", summary,
    table(["What may come", "By", "Releases"], outlook.chains.map(chain => [chain.event, chain.due || "any day", verdict(chain)])),
    make("h3", "Recommended pins"), outlook.failure ? make("p", outlook.failure)
      : table(["Pin", "Why"], outlook.pins.map(pin => [make("code", pin.pin), [pin.name && pin.name + ". ", pin.why]])),
    outlook.notes.map(note => make("p.soft", note))), outlook.chains.some(chain => chain.refused) ? { open: "" } : {});
}

function hostDetail(host) {
  const data = view.data;
  const detail = data.details ? data.details[data.hosts.indexOf(host)] : view.details.get(host.name);
  if (!detail) return make("p.soft", "Loading…");
  const about = [host.owner && "Owner: " + host.owner, detail.why && "Pinned because: " + detail.why,
    "Probed at " + new Date(host.seen * 1000).toISOString().slice(0, 19) + "Z"];
  const legend = Object.values(CELLS).filter(([, sign]) => sign).map(([, sign, name]) => make("span", `${sign} ${name}`));
  return [
    make("div.buttons", view.hostButtons(host), make("small", about.filter(Boolean).join(". "))),
    make("div.pair",
      make("div", detail.failures.map(failure => make("h3", "? " + failure)), detail.chains.map(chainOf),
        detail.rotation && rotationOf(detail.rotation), machinesOf(host, detail),
        detail.findings.length > 0 && make("h3", "Findings"), detail.findings.map(findingOf)),
      make("div", make("h3", "Releases"), detail.grids ? [detail.grids.map(gridOf), make("p.legend", legend),
        detail.outlook && outlookOf(detail.outlook)]
        : make("p.soft", "A report of so many hosts has these only for the ones with a problem."))),
  ];
}
