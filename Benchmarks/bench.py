"""Runs pinwatch beside its peers, and prints the table of docs/benchmarks.md."""

import base64
import http.client
import json
import os
import shutil
import socket
import ssl
import statistics
import subprocess
import time
import zipfile
from pathlib import Path
from typing import Callable, NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from farm import Farm, Identity, pin_of
from running import CORES, ENVIRONMENT, PINWATCH, Daemon, free_port, get, start, stop_all, until


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float = 0


def cost(command: list[str], code: int = 0, **environment: str) -> Cost:
    started = time.monotonic()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, ENVIRONMENT | environment, file_actions=quiet), 0)
    assert os.waitstatus_to_exitcode(status) == code, f"{command[:4]} exited {os.waitstatus_to_exitcode(status)}"
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime)


def cost_with_memory(command: list[str], code: int = 0) -> Cost:
    """GNU time reads the memory, since a child of Python starts with Python's."""
    timed = cost(["/usr/bin/time", "-qf", "%M", "-o", "memory", *command], code)
    return timed._replace(mebibytes=int(Path("memory").read_text()) / 1024)


def in_turns(rounds: int, *trials: Callable[[], float]) -> list[float]:
    """The median of each trial. They take turns, so that a slow spell of the machine hits them all."""
    return [statistics.median(own) for own in zip(*([trial() for trial in trials] for _ in range(rounds)))]


def cpu_of(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def daemon_probe(farm: Farm) -> float:
    farm.config(min(1000, len(farm.hosts)), interval="2s", state=f"{farm.name}.db")
    daemon = Daemon()
    time.sleep(4)
    assert daemon.status()["status"] == "ok"
    # The first scrape works out every forecast. A later one is cheap, and counts the probes as of its start.
    daemon.probes()
    before, first = cpu_of(daemon.process.pid), daemon.probes()
    time.sleep(6)
    spent = cpu_of(daemon.process.pid) - before
    count = daemon.probes() - first
    daemon.kill()
    return spent / count


def blackbox_probe(farm: Farm) -> float:
    hosts, port = farm.hosts[:200], free_port()
    tcp = {"tls": True, "preferred_ip_protocol": "ip4"}
    modules = {host: {"prober": "tcp", "tcp": tcp | {"tls_config": {"server_name": host}}} for host in hosts}
    Path("blackbox.yaml").write_text(json.dumps({"modules": modules}))
    flags = ["--config.file=blackbox.yaml", f"--web.listen-address=127.0.0.1:{port}"]
    peer = start(["prometheus-blackbox-exporter", *flags], SSL_CERT_FILE=farm.roots)
    until("the exporter answers", lambda: get(port, "/"))
    marks = []
    for rounds in (1, 5):
        for host in hosts * rounds:
            assert "\nprobe_success 1" in get(port, f"/probe?module={host}&target=127.0.0.1:{farm.port}")
        marks.append(cpu_of(peer.pid))
    peer.kill()
    return (marks[1] - marks[0]) / (5 * len(hosts))


def row(work: str, own: str, peer: str, result: str, goal: str, is_met: bool) -> None:
    print(f"| {work} | {own} | {peer} | {result} | {goal} | {'yes' if is_met else '**no**'} |", flush=True)


def compare(work: str, own: float, peer: str, theirs: float, goal: float) -> None:
    ratio = own / theirs
    row(work, f"{own * 1000:.2f} ms", f"{peer}: {theirs * 1000:.2f} ms", f"{ratio:.3f}", f"{goal:g}", ratio <= goal)


def the_daemon(farm: Farm, slow: Farm, dual: Farm) -> None:
    own, peer = in_turns(5, lambda: daemon_probe(farm), lambda: blackbox_probe(farm))
    compare("CPU per probe in the daemon, P-256", own, "blackbox exporter", peer, 0.5)
    own, peer = in_turns(3, lambda: daemon_probe(slow), lambda: blackbox_probe(slow))
    compare("the same under P-384 CAs", own, "blackbox exporter", peer, 0.25)
    source = str(Path(__file__).with_name("handshakes.c"))
    subprocess.run(["gcc", "-O2", "-o", "handshakes", source, "-lssl", "-lcrypto"], check=True)
    loop = ["./handshakes", dual.roots, str(dual.port), *dual.hosts]
    own, peer = in_turns(5, lambda: daemon_probe(dual) / 2, lambda: cost(loop).cpu / len(dual.hosts) / 2)
    compare("CPU per whole handshake, validated and judged", own, "C loop", peer, 0.6)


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
    compare("CPU per endpoint in `check` of 1,000", own, "`openssl` pipeline", piped, 0.01)
    compare("the same", own, "curl", curled, 0.02)
    check = [PINWATCH, "check", host, "--connect", address, "--pin", farm.pins[host]]
    gate = [PINWATCH, "gate", "--chain", f"{farm.name}/{host}.pem", "--pin", farm.pins[host]]
    apps = [{"name": client, "devices": devices,
             "pins": {"client": client, "hosts": host, "level": "leaf", "sha256": [farm.pins[host], farm.root.pin]}}
            for client, devices in (("android", "android-7.."), ("apple", "ios-12.."))]
    Path("devices.yaml").write_text(json.dumps({"ca_files": [farm.roots], "apps": apps}))
    on_devices = [*gate[:4], "--config", "devices.yaml"]
    checked, gated, gated_on_devices, curled = in_turns(
        41, lambda: cost(check, 0, **store).wall, lambda: cost(gate, 0, **store).wall,
        lambda: cost(on_devices, 0, **store).wall, lambda: cost(curl).wall)
    compare("`check` of one host, whole process", checked, "curl", curled, 0.5)
    compare("`gate`, whole process", gated, "curl", curled, 0.5)
    compare("the same for two apps on all devices", gated_on_devices, "curl", curled, 0.5)


def at_scale(farm: Farm) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as silent:
        mute = {index: silent.getsockname()[1] for index in range(0, 10_000, 20)}
        large = cost_with_memory([PINWATCH, "check", "--config", farm.config(10_000, 20, mute)], 2)
    work = "10,000 endpoints, 20 releases, 5% silent: memory"
    row(work, f"{large.mebibytes:.0f} MiB", "", "", "150 MiB", large.mebibytes <= 150)
    allowed = large.cpu + 10
    row("the same: time", f"{large.wall:.1f} s", "", "", f"CPU + timeout: {allowed:.1f} s", large.wall <= allowed)
    sizes = ((1000, 2), (10_000, 2), (1000, 20))
    rounds = [[cost_with_memory([PINWATCH, "check", "--config", farm.config(*size)]) for size in sizes]
              for _ in range(3)]
    base, *grown = (Cost(*map(statistics.median, zip(*own))) for own in zip(*rounds))
    for name, more in zip(("endpoints", "releases"), grown):
        factors = (more.wall / base.wall, more.mebibytes / base.mebibytes)
        row(f"ten times the {name}: time, memory", "", "", "{:.1f}, {:.1f}".format(*factors), "11", max(factors) <= 11)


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
    row("an admission request with 20 releases, 99th percentile", f"{slow:.1f} ms", "", "", "20 ms", slow <= 20)


def a_large_package() -> None:
    with zipfile.ZipFile("big.ipa", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("Payload/A.app/Info.plist", "<plist><dict/></plist>")
        for index in range(2048):
            package.writestr(f"Payload/A.app/{index}", bytes(1 << 20), zipfile.ZIP_STORED)
    big = cost_with_memory([PINWATCH, "inspect", "big.ipa"])
    is_met = big.wall < 1 and big.mebibytes < 100
    row("`inspect` of a 2 GiB package", f"{big.wall:.2f} s, {big.mebibytes:.0f} MiB", "", "", "1 s, 100 MiB", is_met)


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
    is_met = big.wall < 5 and big.mebibytes < 200
    row("`gate` with a 200 MiB package", f"{big.wall:.1f} s, {big.mebibytes:.0f} MiB", "", "", "5 s, 200 MiB", is_met)


try:
    quick, p384 = Farm("quick", 10_000), Farm("slow", 1000, ec.SECP384R1())
    both = Farm("dual", 500, has_rsa=True)
    os.sched_setaffinity(0, [CORES[-1]])
    print("| work | pinwatch | peer | ratio | goal | met |\n|---|---|---|---|---|---|")
    the_daemon(quick, p384, both)
    the_commands(quick)
    admission(quick)
    at_scale(quick)
    a_large_package()
    a_searched_package(quick)
finally:
    stop_all()
