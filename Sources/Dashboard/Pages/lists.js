// The findings, the machines, the devices' reports and the history.
function findingOf(finding) {
  return make("article", make("span.tag." + finding.severity, finding.severity), " ", make("code.soft", finding.code),
    make("p", finding.headline), make("dl", finding.facts.map(([label, text]) => [make("dt", label), make("dd", text)])),
    view.findingButtons(finding));
}

function drawFindings() {
  const { findings, counts } = view.data;
  const unlisted = counts.all - findings.length;
  fill("findings", make("h2", "Findings"), !findings.length && make("p.soft", "There are none."),
    findings.slice(0, view.limits.findings).map(findingOf), more("findings", findings.length),
    unlisted > 0 && make("p.soft", `${unlisted} more are in \`pinwatch check\`.`));
}

function drawMachines() {
  const machines = [...view.data.machines || []].sort((first, second) => stateRank(first.state) - stateRank(second.state));
  const rows = machines.slice(0, view.limits.machines).map(machine => {
    const next = machine.renewals.filter(renewal => renewal.due).sort((first, second) => first.due < second.due ? -1 : 1)[0];
    const guarded = machine.renewals.filter(renewal => renewal.guard === "guarded").length;
    return [stateTag(machine.state), [make("b", machine.name), machine.hostname !== machine.name && make("small", machine.hostname)],
      machine.lastHeard ? minuteOf(machine.lastHeard) : "never", `${guarded} of ${machine.renewals.length}`,
      next && [`${next.due.slice(0, 10)}, ${next.host}, `, word(KEYS, next.nextKey)],
      machine.holds.map(hold => make("p", hold.host, hold.deadline && ", fix by " + hold.deadline.slice(0, 10)))];
  });
  byId("machines").hidden = !view.data.machines;
  fill("machines", make("h2", "Machines"), table(["State", "Machine", "Last heard", "Guarded", "Next renewal", "Holds"], rows),
    more("machines", machines.length));
}

function drawReports() {
  const reports = view.data.reports;
  byId("reports").hidden = !reports;
  fill("reports", reports && [make("h2", "Failure reports from devices, last 24 hours"),
    make("p.soft", reports.length ? "Anyone can send these. They change no verdict." : "There are none."),
    reports.length > 0 && table(["Reports", "Kind", "Host", "Group"], reports)]);
}

function drawHistory() {
  const history = view.data.history || [];
  const rows = history.slice(0, view.limits.history).map(entry => [
    [make("span.nowrap", minuteOf(entry.time)), make("small", entry.host)],
    [make("span.tag." + (entry.open ? "warning" : "info"), (entry.kind === "change" ? "" : entry.kind + " ") + entry.code + (entry.open ? ", open" : "")),
      " ", entry.message, entry.by && make("small", "by " + entry.by)],
  ]);
  fill("history", make("h2", "History"), history.length ? table(["When", "What"], rows)
    : make("p.soft", view.data.history ? "Nothing has changed yet." : "No state file is set."), more("history", history.length));
}
