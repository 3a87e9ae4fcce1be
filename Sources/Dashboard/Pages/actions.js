// What a live page can do. The write token is kept for as long as the tab, and goes only into requests' headers.
const SILENCES = [["1h", "an hour"], ["4h", "four hours"], ["1d", "a day"], ["7d", "a week"]];
let sayTimer;

function say(text) {
  fill("said", text);
  clearTimeout(sayTimer);
  sayTimer = setTimeout(() => fill("said"), 8000);
}

async function send(path, form, members) {
  const { token, ...fields } = Object.fromEntries(new FormData(form));
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: "Bearer " + token.trim() }) };
  const reply = await fetch(address(path), { method: "POST", headers, body: JSON.stringify({ ...members, ...fields }) });
  if (!reply.ok) throw new Error(`Refused: ${await reply.text()}`);
  sessionStorage.token = token;
  sessionStorage.name = fields.name;
  return (await reply.json()).message;
}

// Asks who and why, and then posts `members` with the answers.
function ask(title, path, members, { isReasonOptional = false, extra = null } = {}) {
  const opener = document.activeElement.dataset.key;
  // An acknowledged finding takes its button with it.
  const detail = document.activeElement.closest(".detail");
  const row = detail && detail.closest("tr").previousElementSibling;
  const focus = key => [...document.querySelectorAll("[data-key]")].filter(node => node.dataset.key === key).slice(0, 1).forEach(node => node.focus());
  const field = (label, name, value, attributes) =>
    make("label", label, Object.assign(withAttributes(make("input"), { name, maxlength: 500, ...attributes }), { value: value || "" }));
  const refusal = withAttributes(make("p.word.critical"), { role: "alert" });
  const form = make("form", make("h2", title), extra,
    field("Your name", "name", sessionStorage.getItem("name"), { required: "" }),
    field(isReasonOptional ? "Reason, if any" : "Reason", "reason", "", isReasonOptional ? {} : { required: "" }),
    field("Write token", "token", sessionStorage.getItem("token"), { type: "password", autocomplete: "off" }), refusal,
    make("div.buttons", withAttributes(make("button", "Confirm"), { type: "submit" }), button("button", "cancel", "Cancel", () => dialog.close())));
  const dialog = withAttributes(make("dialog", form), { "aria-label": title });
  dialog.onclose = () => {
    dialog.remove();
    focus(dialog.returnValue && members.ids && row ? "host " + row.dataset.host : opener);
  };
  form.onsubmit = async event => {
    event.preventDefault();
    try {
      say(await send(path, form, members));
      dialog.close("done");
      setTimeout(refresh, 700);
    } catch (error) {
      refusal.textContent = error.message;
    }
  };
  document.body.append(dialog);
  dialog.showModal();
}

// A page without TLS has no clipboard, unless it is on this machine.
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied: " + text);
  } catch {
    prompt("Copy the fix:", text);
  }
}

view.hostButtons = host => {
  if (!view.data.canAct) return null;
  const target = { host: host.name.includes("]") || host.name.endsWith(":" + host.port) ? host.name : `${host.name}:${host.port}` };
  const lengths = () => make("label", "For", withAttributes(make("select",
    SILENCES.map(([value, name]) => withAttributes(make("option", name), { value }))), { name: "until" }));
  return [
    button("button", "probe " + host.name, "Probe now", () => ask(`Probe ${host.name} now`, "api/probe", target, { isReasonOptional: true })),
    host.silenced
      ? button("button", "silence " + host.name, "End the silence", () => ask(`End the silence of ${host.name}`, "api/silence", { ...target, until: "0" }))
      : button("button", "silence " + host.name, "Silence", () => ask(`Silence ${host.name}`, "api/silence", target, { extra: lengths() })),
  ];
};

view.findingButtons = finding => {
  const canAcknowledge = view.data.canAct && finding.ids.length > 0;
  const buttons = [
    finding.fix && button("button", "copy " + finding.headline, "Copy the fix", () => copy(finding.fix)),
    canAcknowledge && button("button", "ack " + finding.ids, "Acknowledge", () => ask("Accept this as it is", "api/ack", { ids: finding.ids },
      { extra: make("p", finding.headline) })),
  ];
  return buttons.some(Boolean) && withAttributes(make("div.buttons", buttons), { "data-fix": finding.fix || "" });
};
