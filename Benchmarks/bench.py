"""Runs pinwatch beside its peers, and prints the table of docs/benchmarks.md."""

import json
import os
import socket
import statistics
import subprocess
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec
from farm import CORES, ENVIRONMENT, PINWATCH, Daemon, Farm, free_port, get, start, stop_all, until


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


def cost(command: list[str], runs: int = 3, code: int = 0, **environment: str) -> Cost:
    """The medians over `runs`. GNU time reads the memory, since a child of Python starts with Python's."""
    costs = []
    for _ in range(runs):
        started = time.monotonic()
        child = subprocess.Popen(["/usr/bin/time", "-qf", "%M", "-o", "memory", *command], env=ENVIRONMENT | environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert os.waitstatus_to_exitcode(status) == code, f"{command[:4]} exited {os.waitstatus_to_exitcode(status)}"
        costs.append((time.monotonic() - started, usage.ru_utime + usage.ru_stime, int(Path("memory").read_text()) / 1024))
    return Cost(*map(statistics.median, zip(*costs)))


def cpu_of(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def daemon_probe(farm: Farm) -> float:
    farm.config(1000, interval="2s", state=f"{farm.name}.db")
    daemon = Daemon()
    time.sleep(4)
    assert daemon.status()["status"] == "ok"
    first, before = daemon.probes(), cpu_of(daemon.process.pid)
    time.sleep(8)
    spent = cpu_of(daemon.process.pid) - before
    count = daemon.probes() - first
    daemon.kill()
    return spent / count


def blackbox_probe(farm: Farm) -> float:
    hosts, port = farm.hosts[:200], free_port()
    modules = {host: {"prober": "tcp", "tcp": {"tls": True, "preferred_ip_protocol": "ip4", "tls_config": {"server_name": host}}} for host in hosts}
    Path("blackbox.yaml").write_text(json.dumps({"modules": modules}))
    peer = start(["prometheus-blackbox-exporter", "--config.file=blackbox.yaml", f"--web.listen-address=127.0.0.1:{port}"], CORES[-1], SSL_CERT_FILE=farm.roots)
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
    row(work, f"{own * 1000:.2f} ms", f"{peer}: {theirs * 1000:.2f} ms", f"{own / theirs:.3f}", f"{goal:g}", own / theirs <= goal)


def against_peers(farm: Farm, slow: Farm) -> None:
    probe, host = daemon_probe(farm), farm.hosts[0]
    compare("CPU per probe in the daemon, P-256", probe, "blackbox exporter", blackbox_probe(farm), 0.5)
    compare("the same under P-384 CAs", daemon_probe(slow), "blackbox exporter", blackbox_probe(slow), 0.25)
    subprocess.run(["gcc", "-O2", "-o", "handshakes", str(Path(__file__).with_name("handshakes.c")), "-lssl", "-lcrypto"], check=True)
    compare("the P-256 probe, against one handshake", probe, "C loop", cost(["./handshakes", farm.roots, str(farm.port), *farm.hosts[:1000]]).cpu / 1000, 0.6)
    subprocess.run(f"cp -rL /etc/ssl/certs store && cat {farm.roots} >>store/ca-certificates.crt && cp {farm.roots} store"
                   " && openssl rehash store 2>/dev/null; true", shell=True, check=True)
    store = {"SSL_CERT_DIR": "store", "SSL_CERT_FILE": "store/ca-certificates.crt"}
    curl = cost(["curl", "-s", "--cacert", store["SSL_CERT_FILE"], "--pinnedpubkey", "sha256//" + farm.pins[host], "--connect-to", f"::127.0.0.1:{farm.port}", f"https://{host}/"], 21)
    pipeline = cost(["sh", "-c", f"openssl s_client -connect 127.0.0.1:{farm.port} -servername {host} </dev/null 2>/dev/null"
                     " | openssl x509 -pubkey -noout | openssl pkey -pubin -outform der | openssl dgst -sha256 -binary"], 11)
    each = cost([PINWATCH, "check", "--config", farm.config(1000)]).cpu / 1000
    compare("CPU per endpoint in `check` of 1,000", each, "`openssl` pipeline", pipeline.cpu, 0.01)
    compare("the same", each, "curl", curl.cpu, 0.02)
    for name, words in (("`check` of one host", ["check", host, "--connect", f"127.0.0.1:{farm.port}"]), ("`gate`", ["gate", "--chain", f"{farm.name}/{host}.pem"])):
        compare(f"{name}, whole process", cost([PINWATCH, *words, "--pin", farm.pins[host]], 21, 0, **store).wall, "curl", curl.wall, 0.5)


def at_scale(farm: Farm) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as silent:
        mute = {index: silent.getsockname()[1] for index in range(0, 10_000, 20)}
        large = cost([PINWATCH, "check", "--config", farm.config(10_000, 20, mute)], 1, 2)
    row("10,000 endpoints, 20 releases, 5% silent: memory", f"{large.mebibytes:.0f} MiB", "", "", "150 MiB", large.mebibytes <= 150)
    row("the same: time", f"{large.wall:.1f} s", "", "", f"CPU + timeout: {large.cpu + 10:.1f} s", large.wall <= large.cpu + 10)
    base = cost([PINWATCH, "check", "--config", farm.config(1000, 2)])
    for name, size in (("endpoints", (10_000, 2)), ("releases", (1000, 20))):
        grown = cost([PINWATCH, "check", "--config", farm.config(*size)], 1)
        factors = (grown.wall / base.wall, grown.mebibytes / base.mebibytes)
        row(f"ten times the {name}: time, memory", "", "", "{:.1f}, {:.1f}".format(*factors), "11", max(factors) <= 11)
    with zipfile.ZipFile("big.ipa", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("Payload/A.app/Info.plist", "<plist><dict/></plist>")
        for index in range(2048):
            package.writestr(f"Payload/A.app/{index}", bytes(1 << 20), zipfile.ZIP_STORED)
    big = cost([PINWATCH, "inspect", "big.ipa"])
    row("`inspect` of a 2 GiB package", f"{big.wall:.2f} s, {big.mebibytes:.0f} MiB", "", "", "1 s, 100 MiB", big.wall < 1 and big.mebibytes < 100)


try:
    farms = (Farm("quick", 10_000), Farm("slow", 1000, ec.SECP384R1()))
    os.sched_setaffinity(0, [CORES[-1]])
    print("| work | pinwatch | peer | ratio | goal | met |\n|---|---|---|---|---|---|")
    against_peers(*farms)
    at_scale(farms[0])
finally:
    stop_all()
