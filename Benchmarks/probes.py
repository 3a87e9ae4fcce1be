"""What one probe costs the daemon, beside Prometheus's blackbox exporter."""

import http.client
import json
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

from farm import Farm, pin_of
from measuring import compare, cost, cpu_of, in_turns, row
from running import PINWATCH, Daemon, free_port, get, start, until


def scheduled(farm: Farm) -> float:
    farm.config(min(1000, len(farm.hosts)), interval="2s", state=f"{farm.name}.db")
    daemon = Daemon()
    time.sleep(4)
    until("all is probed and fine", lambda: daemon.status()["status"] == "ok", 30)
    first, before = daemon.probes(), cpu_of(daemon.process.pid)
    time.sleep(6)
    spent = cpu_of(daemon.process.pid) - before
    count = daemon.probes() - first
    daemon.kill()
    return spent / count


def scraped(pid: int, port: int, paths: list[str]) -> float:
    """The CPU time for each of 1,000 scrapes after a warm-up. Like Prometheus, it keeps its connection."""
    connection = http.client.HTTPConnection("127.0.0.1", port)
    marks = []
    for rounds in (1, 5):
        for path in paths * rounds:
            connection.request("GET", path, headers={"X-Prometheus-Scrape-Timeout-Seconds": "10"})
            assert b"\nprobe_success 1" in connection.getresponse().read()
        marks.append(cpu_of(pid))
    return (marks[1] - marks[0]) / (5 * len(paths))


def asked(farm: Farm) -> float:
    farm.config(200)
    daemon = Daemon(flags=["--stateless"])
    spent = scraped(daemon.process.pid, daemon.port, [f"/probe?target={host}" for host in farm.hosts[:200]])
    daemon.kill()
    return spent


def blackbox(farm: Farm) -> float:
    hosts, port = farm.hosts[:200], free_port()
    tcp = {"tls": True, "preferred_ip_protocol": "ip4"}
    modules = {host: {"prober": "tcp", "tcp": tcp | {"tls_config": {"server_name": host}}} for host in hosts}
    Path("blackbox.yaml").write_text(json.dumps({"modules": modules}))
    flags = ["--config.file=blackbox.yaml", f"--web.listen-address=127.0.0.1:{port}"]
    peer = start(["prometheus-blackbox-exporter", *flags], SSL_CERT_FILE=farm.roots)
    until("the exporter answers", lambda: get(port, "/"))
    spent = scraped(peer.pid, port, [f"/probe?module={host}&target=127.0.0.1:{farm.port}" for host in hosts])
    peer.kill()
    return spent


def measure(farm: Farm) -> None:
    on_request, on_schedule, peer = in_turns(5, lambda: asked(farm), lambda: scheduled(farm), lambda: blackbox(farm))
    compare("CPU for `/probe`", on_request, "blackbox exporter", peer)
    compare("CPU per scheduled probe", on_schedule, "blackbox exporter", peer)


def count_handshakes(farm: Farm) -> None:
    """A relay counts the connections of a second `check`, for two apps on all devices."""
    connections: list[socket.socket] = []

    def copy(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def relay(listener: socket.socket) -> None:
        while True:
            connections.append(listener.accept()[0])
            ends = (connections[-1], socket.create_connection(("127.0.0.1", farm.port)))
            for pair in (ends, ends[::-1]):
                Thread(target=copy, args=pair, daemon=True).start()

    listener = socket.create_server(("127.0.0.1", 0))
    Thread(target=relay, args=[listener], daemon=True).start()
    command = [PINWATCH, "check", "--config", on_all_devices(farm), "--state", "steady.db",
               "--connect", f"127.0.0.1:{listener.getsockname()[1]}"]
    for _ in range(2):
        connections.clear()
        cost(command)
    row("handshakes in a steady probe, for two apps on all devices", str(len(connections)))


def on_all_devices(farm: Farm) -> str:
    host = farm.hosts[0]
    apps = [{"name": client, "devices": devices,
             "pins": {"client": client, "hosts": host, "level": "leaf", "sha256": [farm.pins[host], pin_of(b"spare")]}}
            for client, devices in (("android", "android-7.."), ("apple", "ios-12.."))]
    Path("devices.yaml").write_text(json.dumps({"ca_files": [farm.roots], "apps": apps}))
    return "devices.yaml"


def measure_harder(slow: Farm, dual: Farm) -> None:
    own, peer = in_turns(3, lambda: scheduled(slow), lambda: blackbox(slow))
    compare("the same under P-384 CAs", own, "blackbox exporter", peer)
    source = str(Path(__file__).with_name("handshakes.c"))
    subprocess.run(["gcc", "-O2", "-o", "handshakes", source, "-lssl", "-lcrypto"], check=True)
    loop = ["./handshakes", dual.roots, str(dual.port), *dual.hosts]
    own, peer = in_turns(5, lambda: scheduled(dual) / 2, lambda: cost(loop).cpu / len(dual.hosts) / 2)
    compare("CPU per whole handshake, validated and judged", own, "C loop", peer)
