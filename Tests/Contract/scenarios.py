"""Uses of pinwatch that other programs rely on. Each returns what such a program would read."""
import json
import os
import re
import signal
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable

from site_files import HOST, Site, android_config, pin

Results = dict[str, Any]
HOOK = "hook --install-to tls --chain {0}.pem --key {0}.key"


def gate(site: Site) -> Results:
    results = {name: site.json(f"gate --chain {name}.pem") for name in ("renewed", "backup", "new", "expired")}
    results["wrong key"] = site.json("gate --chain renewed.pem --key new.key")
    results["replaces"] = site.json("gate --chain new.pem --replaces current.pem")
    results["bare pin"] = site.json(f"gate --chain new.pem --ca-file roots.pem --pin {pin('current')}")
    for form in ("nagios", "junit", "sarif"):
        results[form] = {"exit": site.run(f"gate --chain new.pem --format {form}")["exit"]}
    site.configure(tolerate=5)
    results["tolerated"] = site.json("gate --chain backup.pem")
    site.configure(waivers=[{"code": "lockout", "release": "4.1", "reason": "it is withdrawn"}])
    results["waived"] = site.json("gate --chain backup.pem")
    site.configure(compromised_keys=[pin("current")])
    results["leaked"] = site.json("gate --chain renewed.pem")
    return results


def check(site: Site) -> Results:
    results = {"sound": site.json("check"), "late": site.json("check --at 2027-03-25")}
    results["down"] = site.json(f"check {HOST} --connect 127.0.0.1:1")
    results["usage"] = site.run("check --no-such-flag")
    site.serve("new")
    results["new key"] = site.json("check")
    (site.folder / "4.1.xml").unlink()
    site.serve("current")
    results["app file gone"] = site.json("check")
    return results


def alerts(site: Site) -> Results:
    site.configure(state="state.db", alerts=[{"type": "webhook", "url": site.webhook_url}])
    results = {}
    for step, name in enumerate(("current", "new", "new", "renewed")):
        site.serve(name)
        results[f"run {step}"] = site.json("check --notify")
    results["history"] = site.json("history")
    results["alerts test"] = site.json("alerts test")
    return results | {"webhooks": site.webhooks}


def hook(site: Site) -> Results:
    site.fill_install_folder()
    site.configure(state="state.db", alerts=[{"type": "webhook", "url": site.webhook_url}])
    results = {"held": site.json(HOOK.format("new")), "installed": site.json(HOOK.format("renewed"))}
    results["reload fails"] = site.json(HOOK.format("current") + " --then false")
    results["no folder"] = site.json("hook --chain new.pem --key new.key")
    results["forced"] = site.json(HOOK.format("backup") + " --force")
    results["already refused"] = site.json(HOOK.format("backup"))
    return results | {"history": site.json("history"), "webhooks": site.webhooks}


def renewal(site: Site) -> Results:
    site.certbot("", "current")
    site.configure(endpoint={"renewal": "le"})
    return {command: site.json(command) for command in ("renewal", "check", "forecast", "forecast --chain current.pem")}


def held_renewal(site: Site) -> Results:
    site.certbot("renew_hook = pinwatch hook", "current", "new")
    site.fill_install_folder()
    site.configure(endpoint={"renewal": "le", "install_to": "tls"})
    return {command: site.json(command) for command in ("renewal", "check", "forecast")}


def rotate(site: Site) -> Results:
    results = {"no key": site.json(f"rotate {HOST}"), "waiting": site.json(f"rotate {HOST} --to backup.key")}
    site.configure(tolerate=5)
    results["safe"] = site.json(f"rotate {HOST} --to backup.key")
    site.serve("backup")
    return results | {"made": site.json(f"rotate {HOST} --to backup.key")}


def app_files(site: Site) -> Results:
    site.write("one.xml", android_config(pin("current")))
    site.write("crash.xml", android_config(pin("current"), "not-a-pin"))
    site.write("none.xml", "<network-security-config/>")
    lines = ["inspect 4.2.xml", "inspect crash.xml", "inspect --diff 4.1.xml 4.2.xml", "lint", "lint one.xml",
             "lint crash.xml", "lint none.xml", "lint 4.1.xml --against 4.2.xml", "pin current.pem backup.key"]
    return {line: site.json(line) for line in lines}


def pin_sets(site: Site) -> Results:
    site.write("signing.pub", site.start("pinset keygen --output signing.key").communicate()[0])
    results = {}
    for name, keys in (("locks out", ["new", "lost"]), ("no backup", ["current"]), ("sound", ["current", "backup"])):
        site.write("pins.yaml", f"{HOST}: {json.dumps([pin(key) for key in keys])}")
        results[name] = site.json("pinset sign pins.yaml --key signing.key --output set.json --not-after 2027-06-01")
    return results | {"verify": site.json("pinset verify set.json --public-key signing.pub")}


def daemon(site: Site) -> Results:
    site.serve("backup")
    site.configure(state="state.db", alerts=[{"type": "webhook", "url": site.webhook_url}])
    process = site.start("daemon --listen 127.0.0.1:0")
    try:
        assert process.stderr
        url = re.findall(r"http://\S+", process.stderr.readline())[0]

        def get(path: str) -> str:
            return str(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + path).read().decode())

        deadline = time.monotonic() + 60
        while not (site.webhooks and 'pending{channel="webhook"} 0' in get("metrics")) and time.monotonic() < deadline:
            time.sleep(0.1)
        return {"status": json.loads(get("api/status")), "health": get("healthz"), "metrics": samples(get("metrics")),
                "probe": samples(get(f"probe?target={HOST}:443")), "webhooks": site.webhooks}
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        # faketime was killed too, and what it leaves would stop a later one with the same process id.
        for name in ("faketime_shm_", "sem.faketime_sem_"):
            Path(f"/dev/shm/{name}{process.pid}").unlink(missing_ok=True)


def samples(text: str) -> dict[str, str]:
    """Each series with its value, and each metric with its type. What follows the clock is only noted as present."""
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("# HELP"))
    timed = ("probe_duration", "pinwatch_last_success", "pinwatch_forecast_lockout")
    return {name: "a time" if name.startswith(timed) else value for name, value in pairs}


ALL: list[Callable[[Site], Results]] = [
    gate, check, alerts, hook, renewal, held_renewal, rotate, app_files, pin_sets, daemon]
