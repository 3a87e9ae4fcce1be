"""What each command costs when one of its inputs is ten times its usual size."""

import base64
import json
import shutil
import sqlite3
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from farm import Farm, pin_of
from measuring import Cost, cost_with_memory, cpu_of, peak_mebibytes, row
from running import PINWATCH, Daemon, until

MOST_GROWTH = 15


class Sizes(NamedTuple):
    """Each app has a host of its own. The first app has the releases, the source tree and the further hosts."""

    apps: int = 20
    releases: int = 10
    hosts: int = 50
    lineages: int = 10
    lines_of_server_config: int = 2000
    files: int = 300
    days_of_history: int = 110


def write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def android_config(pins: dict[str, list[str]]) -> str:
    return "<network-security-config>" + "".join(
        f"<domain-config><domain>{host}</domain><pin-set>"
        + "".join(f'<pin digest="SHA-256">{pin}</pin>' for pin in own) + "</pin-set></domain-config>"
        for host, own in pins.items()) + "</network-security-config>"


def make_apps(root: Path, farm: Farm, sizes: Sizes) -> list[dict[str, object]]:
    def pins(hosts: list[str], spare: int) -> dict[str, list[str]]:
        return {host: [farm.pins[host], pin_of(b"%d" % spare)] for host in hosts}

    own, others = farm.hosts[:sizes.hosts], farm.hosts[-sizes.apps:]
    write(root / "tree/src/main/res/xml/net.xml", android_config(pins(own, 0)))
    for index in range(sizes.files):
        hashed = base64.b16encode(base64.b64decode(pin_of(b"file %d" % index))).decode()
        write(root / f"tree/src/main/java/p{index % 20}/C{index}.kt",
              f'class C{index} {{\n val url = "https://{own[0]}/{index}"\n val id = "{hashed}"\n'
              + " fun f() = 1\n" * 50 + "}")
    for index in range(sizes.files // 4):
        write(root / f"tree/src/main/java/net/N{index}.kt",
              f'val c{index} = builder.certificatePinner(CertificatePinner.Builder().add("{own[0]}", '
              f'"sha256/{farm.pins[own[0]]}").build())')
    releases = [{"version": f"1.{index}", "pins": write(root / f"old/{index}.xml", android_config(pins(own, index)))}
                for index in range(1, sizes.releases)]
    first: dict[str, object] = {"name": "shop", "releases": [*releases, {"version": "2", "pins": str(root / "tree")}]}
    return [first] + [{"name": host, "pins": write(root / f"apps/{host}.xml", android_config(pins([host], 0)))}
                      for host in others]


def make_server(root: Path, farm: Farm, sizes: Sizes) -> None:
    """certbot's files, and an nginx config that reads them."""
    servers = ""
    for host in farm.hosts[:sizes.lineages]:
        chain, key = (Path(f"{farm.name}/{host}.{ending}").read_text() for ending in ("pem", "key"))
        parts = {"cert": chain.removesuffix(farm.issuer.pem), "chain": farm.issuer.pem,
                 "fullchain": chain, "privkey": key}
        live = root / f"etc/letsencrypt/live/{host}"
        live.mkdir(parents=True)
        for kind, text in parts.items():
            write(root / f"etc/letsencrypt/archive/{host}/{kind}1.pem", text)
            (live / f"{kind}.pem").symlink_to(f"../../archive/{host}/{kind}1.pem")
        write(root / f"etc/letsencrypt/renewal/{host}.conf",
              "version = 2.1.0\n[renewalparams]\nauthenticator = webroot\nkey_type = ecdsa\nreuse_key = True\n")
        servers += f"server {{ ssl_certificate {live}/fullchain.pem; ssl_certificate_key {live}/privkey.pem; }}\n"
    blocked = "".join(f"deny 10.0.{index >> 8}.{index & 255};\n" for index in range(sizes.lines_of_server_config))
    write(root / "etc/nginx/nginx.conf", f"events {{}}\nhttp {{\n{blocked}{servers}}}\n")


def make_history(state: Path, host: str, days: int) -> None:
    """Eleven short outages or blind spells a day, at one host."""
    turns = [("outage", "recovered"), ("blind", "seen")]
    rows = ((time.strftime("%FT%TZ", time.gmtime(time.time() - (days - index / 11) * 86400 + 60 * step)), code, host)
            for index in range(11 * days) for step, code in enumerate(turns[index % 2]))
    with sqlite3.connect(state) as database:
        database.executemany("INSERT INTO entries (time, code, host, kind, port, message, severity, is_open)"
                             " VALUES (?, ?, ?, 'period', 443, 'Users are locked out.', 'info', 0)", rows)


class EmptyFeed(BaseHTTPRequestHandler):
    """A Certificate Transparency service that knows no certificate."""

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n[]")


def costs(farm: Farm, feed: str, sizes: Sizes) -> dict[str, Cost]:
    root = Path("growth").resolve()
    shutil.rmtree(root, ignore_errors=True)
    make_server(root, farm, sizes)
    hosts = farm.hosts[:max(sizes.hosts, sizes.lineages)] + farm.hosts[-sizes.apps:]
    config = {"ca_files": farm.roots, "state": str(root / "state.db"), "apps": make_apps(root, farm, sizes),
              "endpoints": [{"host": host, "connect": f"127.0.0.1:{farm.port}"} for host in hosts]}
    write(Path("pinwatch.yaml"), json.dumps(config))
    (root / "metrics").mkdir()
    centre = ["--config", write(Path("centre.yaml"), json.dumps(config | {
        "metrics_file": str(root / "metrics/own.prom"), "fleet": {"folder": str(root / "metrics")},
        "ct": [{"type": "certspotter", "url": feed}], "alerts": [{"type": "command", "command": "true"}]}))]
    pins = write(root / "pins.json", json.dumps({host: [farm.pins[host], pin_of(b"0")] for host in hosts}))
    host, tree = farm.hosts[0], str(root / "tree")
    chain, key = f"{farm.name}/{host}.pem", f"{farm.name}/{host}.key"
    environment = {"PINWATCH_ROOT": str(root), "RENEWED_LINEAGE": str(root / f"etc/letsencrypt/live/{host}")}
    cost_with_memory([PINWATCH, "check", "--notify", *centre], range(3), **environment)
    signing_key = str(root / "signing.key")
    cost_with_memory([PINWATCH, "pinset", "keygen", "--output", signing_key])
    make_history(root / "state.db", host, sizes.days_of_history)
    commands = [
        ["check"], ["gate", "--chain", chain], ["renewal"], ["hook"], ["forecast"], ["guard"], ["lint"],
        ["rollback", host, "--dry-run"], ["rotate", host, "--to", pin_of(b"0")], ["drill", host, "--key", key],
        ["history"], ["audit", "--output", "-"], ["report", "--output", "-"], ["pin", host, "--recommend"],
        ["devices", "--chain", chain], ["inspect", tree], ["init", tree, "--output", "-"],
        ["rotate start", host, "--key-out", str(root / "next.key")],
        ["pinset sign", pins, "--key", signing_key, "--output", str(root / "set.json")],
        ["silence", host, "--until", "1h", "--reason", "growth"],
        ["fleet", *centre], ["ct", *centre], ["alerts test", *centre]]
    found = {name: cost_with_memory([PINWATCH, *name.split(), *rest], range(3), **environment)
             for name, *rest in commands}
    daemon = Daemon(**environment)
    until("all is probed", lambda: daemon.probes() >= len(hosts))
    found["daemon"] = Cost(0, cpu_of(daemon.process.pid), peak_mebibytes(daemon.process.pid))
    daemon.kill()
    return found


def measure() -> None:
    usual = Sizes()
    farm = Farm("growth-hosts", 10 * (usual.hosts + usual.apps), versions="TLSv1.2 TLSv1.3")
    service = HTTPServer(("127.0.0.1", 0), EmptyFeed)
    Thread(target=service.serve_forever, daemon=True).start()
    feed = f"http://127.0.0.1:{service.server_port}"
    rounds = [costs(farm, feed, usual) for _ in range(3)]
    base = {name: sorted((own[name] for own in rounds), key=lambda one: one.cpu)[1] for name in rounds[0]}
    too_steep = []
    for axis, size in usual._asdict().items():
        grown = costs(farm, feed, usual._replace(**{axis: 10 * size}))
        cpu = {name: grown[name].cpu / base[name].cpu for name in base}
        memory = {name: grown[name].mebibytes / base[name].mebibytes for name in base}
        steepest, largest = max(cpu, key=cpu.__getitem__), max(memory, key=memory.__getitem__)
        row(f"ten times {size:,} {axis.replace('_', ' ')}: the most growth in CPU, and in memory",
            f"`{steepest}`, `{largest}`", ratio=f"{cpu[steepest]:.1f}, {memory[largest]:.1f}")
        too_steep += [f"{name} by {axis}: {cpu[name]:.0f}" for name in base
                      if max(cpu[name], memory[name]) > MOST_GROWTH]
    assert not too_steep, too_steep
