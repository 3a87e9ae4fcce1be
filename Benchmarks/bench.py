"""Runs pinwatch beside its peers, and prints the table of docs/benchmarks.md. Arguments choose parts of it."""

import base64
import http.client
import json
import os
import shutil
import socket
import sqlite3
import ssl
import statistics
import subprocess
import sys
import time
import zipfile
from functools import cache
from pathlib import Path
from typing import Callable

import growth
import large_fleet
import probes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from farm import Farm, Identity, pin_of
from measuring import Cost, compare, cost, cost_with_memory, in_turns, row
from running import CORES, PINWATCH, Daemon, free_port, stop_all, until


def the_commands(farm: Farm) -> None:
    shutil.copytree("/etc/ssl/certs", "store")
    shutil.copy(farm.roots, "store")
    with open("store/ca-certificates.crt", "a") as bundle:
        bundle.write(farm.root.pem)
    subprocess.run(["openssl", "rehash", "store"], stderr=subprocess.DEVNULL, check=False)
    store = {"SSL_CERT_DIR": "store", "SSL_CERT_FILE": "store/ca-certificates.crt"}
    host, address = farm.hosts[0], f"127.0.0.1:{farm.port}"
    curl = ["curl", "-s", "--cacert", store["SSL_CERT_FILE"], "--pinnedpubkey", "sha256//" + farm.pins[host],
            "--connect-to", f"::{address}", f"https://{host}/"]
    pipeline = ["sh", "-c", f"openssl s_client -connect {address} -servername {host} </dev/null 2>/dev/null"
                " | openssl x509 -pubkey -noout | openssl pkey -pubin -outform der | openssl dgst -sha256 -binary"]
    many = [PINWATCH, "check", "--config", farm.config(1000)]
    own, piped, curled = in_turns(15, lambda: cost(many).cpu / 1000, lambda: cost(pipeline).cpu, lambda: cost(curl).cpu)
    compare("CPU per endpoint in `check` of 1,000", own, "`openssl` pipeline", piped)
    compare("the same", own, "curl", curled)
    check = [PINWATCH, "check", host, "--connect", address, "--pin", farm.pins[host]]
    gate = [PINWATCH, "gate", "--chain", f"{farm.name}/{host}.pem", "--pin", farm.pins[host]]
    on_devices = [*gate[:4], "--config", probes.on_all_devices(farm)]
    checked, gated, gated_on_devices, curled = in_turns(
        41, lambda: cost(check, 0, **store).wall, lambda: cost(gate, 0, **store).wall,
        lambda: cost(on_devices, 0, **store).wall, lambda: cost(curl).wall)
    compare("`check` of one host, whole process", checked, "curl", curled)
    compare("`gate`, whole process", gated, "curl", curled)
    compare("the same for two apps on all devices", gated_on_devices, "curl", curled)


def at_scale(farm: Farm) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as silent:
        mute = {index: silent.getsockname()[1] for index in range(0, 10_000, 20)}
        large = cost_with_memory([PINWATCH, "check", "--config", farm.config(10_000, 20, mute)], 2)
    row("`check` of 10,000 endpoints, 20 releases, 5% silent", f"{large.wall:.1f} s, {large.mebibytes:.0f} MiB")
    sizes = ((1000, 2), (10_000, 2), (1000, 20))
    rounds = [[cost_with_memory([PINWATCH, "check", "--config", farm.config(*size)]) for size in sizes]
              for _ in range(3)]
    base, *grown = (Cost._make(map(statistics.median, zip(*own))) for own in zip(*rounds))
    for name, more in zip(("endpoints", "releases"), grown):
        factors = (more.wall / base.wall, more.mebibytes / base.mebibytes)
        row(f"ten times the {name}: time, memory", "", ratio="{:.1f}, {:.1f}".format(*factors))


def admission(farm: Farm) -> None:
    """Each request is the UPDATE of a Secret. Every second one brings a new key, and is denied."""
    port, host = free_port(), farm.hosts[0]
    Identity("webhook.test", farm.issuer).save("webhook")
    listener = {"listen": f"127.0.0.1:{port}", "cert": "webhook.pem", "key": "webhook.key"}
    releases = [{"version": str(index), "pins": {"hosts": host, "sha256": [farm.pins[host], pin_of(bytes([index]))]}}
                for index in range(20)]
    farm.config(100, apps=[{"name": "app", "releases": releases}], state="admission.db", admission=listener)
    daemon = Daemon()
    until("all is probed", lambda: daemon.probes() >= 100)
    served = [Path(f"{farm.name}/{host}.{ending}").read_bytes() for ending in ("pem", "key")]

    def secret(chain: bytes, key: bytes) -> dict[str, object]:
        data = {"tls.crt": base64.b64encode(chain).decode(), "tls.key": base64.b64encode(key).decode()}
        return {"kind": "Secret", "metadata": {"name": "tls", "namespace": "shop"}, "data": data}

    def review(is_rekeyed: bool) -> bytes:
        key = load_pem_private_key(served[1], None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        Identity(host, farm.issuer, None if is_rekeyed else key).save("next")
        new = secret(Path("next.pem").read_bytes(), Path("next.key").read_bytes())
        request = {"uid": "1", "operation": "UPDATE", "object": new, "oldObject": secret(*served)}
        return json.dumps({"kind": "AdmissionReview", "request": request}).encode()

    bodies = [review(index % 2 == 1) for index in range(1000)]
    os.sched_setaffinity(0, [CORES[0]])
    context = ssl.create_default_context(cafile=farm.roots)
    context.check_hostname = False
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
    times = []
    for index, body in enumerate(bodies):
        started = time.monotonic()
        connection.request("POST", "/admit", body)
        reply = connection.getresponse().read()
        times.append(1000 * (time.monotonic() - started))
        assert json.loads(reply)["response"]["allowed"] == (index % 2 == 0)
    os.sched_setaffinity(0, [CORES[-1]])
    daemon.kill()
    slow = statistics.quantiles(times, n=100)[98]
    row("an admission request with 20 releases, 99th percentile", f"{slow:.1f} ms")


def a_large_package() -> None:
    with zipfile.ZipFile("big.ipa", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("Payload/A.app/Info.plist", "<plist><dict/></plist>")
        for index in range(2048):
            package.writestr(f"Payload/A.app/{index}", bytes(1 << 20), zipfile.ZIP_STORED)
    big = cost_with_memory([PINWATCH, "inspect", "big.ipa"])
    row("`inspect` of a 2 GiB package", f"{big.wall:.2f} s, {big.mebibytes:.0f} MiB")


def a_searched_package(farm: Farm) -> None:
    """Half of it is DEX files, which are held in memory, and the rest is a library. Both deflate to about a half."""
    def filler(mebibytes: int) -> bytes:
        return os.urandom(mebibytes << 19).hex().encode()

    Path("AndroidManifest.xml").write_text('<manifest package="test.big"/>')
    framework = "/usr/share/android-framework-res/framework-res.apk"
    subprocess.run(["aapt2", "link", "-I", framework, "--manifest", "AndroidManifest.xml", "-o", "big.apk"], check=True)
    with zipfile.ZipFile("big.apk", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for index in range(10):
            package.writestr(f"classes{index + 2}.dex", filler(10))
        while os.path.getsize("big.apk") < 200 << 20:
            package.writestr(f"lib/lib{len(package.namelist())}.so", filler(20))
    for name in ("served", "candidate"):
        Identity(farm.hosts[0], farm.issuer).save(name)
    pair = ["--chain", "candidate.pem", "--replaces", "served.pem"]
    big = cost_with_memory([PINWATCH, "gate", farm.hosts[0], *pair, "--app", "big.apk"], code=2)
    row("`gate` with a 200 MiB package", f"{big.wall:.1f} s, {big.mebibytes:.0f} MiB")


def history(farm: Farm) -> None:
    config = farm.config(1, state="history.db")
    cost([PINWATCH, "gate", "--config", config, "--chain", f"{farm.name}/{farm.hosts[0]}.pem"])
    walls = []
    for count in (20_000, 200_000):
        with sqlite3.connect("history.db") as state:
            columns = "kind, code, port, message, severity, is_open"
            sample = state.execute(f"SELECT {columns} FROM entries WHERE kind = 'gate'").fetchone()
            state.execute("DELETE FROM entries")
            rows = ((time.strftime("%FT%TZ", time.gmtime(1.7e9 + 60 * index)), f"h{index % 1000}.test", *sample)
                    for index in range(count))
            state.executemany(f"INSERT INTO entries (time, host, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        command = [PINWATCH, "history", "--state", "history.db"]
        walls.append(in_turns(3, lambda: cost(command).wall, lambda: cost([*command, "--format", "json"]).wall))
    for name, few, many in zip(("`history` of 200,000 rows", "the same as JSON"), *walls):
        row(name, f"{many:.2f} s", f"20,000 rows: {few:.2f} s", f"{many / few:.1f}")


@cache
def quick() -> Farm:
    return Farm("quick", 10_000)


PARTS: dict[str, Callable[[], None]] = {
    "probes": lambda: probes.measure(quick()),
    "handshakes": lambda: probes.measure_harder(Farm("slow", 1000, ec.SECP384R1()), Farm("dual", 500, has_rsa=True)),
    "steady": lambda: probes.count_handshakes(Farm("steady", 1, versions="TLSv1.2 TLSv1.3")),
    "commands": lambda: the_commands(quick()),
    "admission": lambda: admission(quick()),
    "check": lambda: at_scale(quick()),
    "daemon": lambda: large_fleet.measure(quick()),
    "history": lambda: history(quick()),
    "growth": growth.measure,
    "inspect": a_large_package,
    "search": lambda: a_searched_package(quick()),
}

try:
    os.sched_setaffinity(0, [CORES[-1]])
    print("| work | pinwatch | compared with | ratio |\n|---|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
finally:
    stop_all()
