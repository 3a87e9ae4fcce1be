"""What one probe costs the daemon, beside Prometheus's blackbox exporter."""

import http.client
import json
import subprocess
import time
from pathlib import Path

from farm import Farm
from measuring import compare, cost, cpu_of, in_turns
from running import Daemon, free_port, get, start, until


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


def measure_harder(slow: Farm, dual: Farm) -> None:
    own, peer = in_turns(3, lambda: scheduled(slow), lambda: blackbox(slow))
    compare("the same under P-384 CAs", own, "blackbox exporter", peer)
    source = str(Path(__file__).with_name("handshakes.c"))
    subprocess.run(["gcc", "-O2", "-o", "handshakes", source, "-lssl", "-lcrypto"], check=True)
    loop = ["./handshakes", dual.roots, str(dual.port), *dual.hosts]
    own, peer = in_turns(5, lambda: scheduled(dual) / 2, lambda: cost(loop).cpu / len(dual.hosts) / 2)
    compare("CPU per whole handshake, validated and judged", own, "C loop", peer)
