"""The daemon with 10,000 endpoints, and 20 releases on ten devices each."""

import json
import signal
import statistics
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from farm import Farm, pin_of
from measuring import cpu_of, peak_mebibytes, row
from running import Daemon, get, until


class Receiver(BaseHTTPRequestHandler):
    summaries: list[str] = []

    def do_POST(self) -> None:
        self.summaries.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"]["summary"])
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def start_daemon(farm: Farm, pin: str, state: str, webhook: int) -> Daemon:
    devices = dict.fromkeys([*(f"android-{version}" for version in range(10, 17)), "ios-16", "ios-17", "ios-18"], 10)
    releases = [{"version": f"4.{index}", "share": 5,
                 "pins": {"hosts": f"*.{farm.name}.test", "sha256": [pin, pin_of(bytes([index]))]}}
                for index in range(20)]
    farm.config(10_000, apps=[{"name": "app", "devices": devices, "releases": releases}], interval="1d", state=state,
                alerts=[{"type": "webhook", "url": f"http://127.0.0.1:{webhook}/"}])
    return Daemon()


def come_to_rest(daemon: Daemon) -> float:
    """Returns its CPU time so far."""
    marks = [-1.0, -1.0, -1.0, cpu_of(daemon.process.pid)]
    while marks[-1] - marks[-4] > 0.3:
        time.sleep(1)
        marks.append(cpu_of(daemon.process.pid))
    return marks[-1]


def scrape(daemon: Daemon, connects: int) -> float:
    before = cpu_of(daemon.process.pid)
    assert get(daemon.port, "/metrics").count(f'release="4.7"}} {connects}\n') == 10_000
    return cpu_of(daemon.process.pid) - before


def view(daemon: Daemon, headline: str) -> None:
    assert headline in get(daemon.port, "/")
    for _ in range(3):
        assert headline in get(daemon.port, "/api/dashboard")


def measure(farm: Farm) -> None:
    with HTTPServer(("127.0.0.1", 0), Receiver) as webhook:
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        healthy = when_healthy(start_daemon(farm, farm.root.pin, "healthy.db", webhook.server_port))
        Receiver.summaries.clear()
        daemon = start_daemon(farm, pin_of(b"lost"), "out.db", webhook.server_port)
        until("the alert arrives", lambda: any("9999 more hosts" in line for line in Receiver.summaries), 300)
        spent = cpu_of(daemon.process.pid)
        row("all 10,000 locked out: CPU until the alert", f"{spent:.1f} s", f"a healthy round: {healthy:.1f} s",
            f"{spent / healthy:.2f}")
        come_to_rest(daemon)
        scrape(daemon, connects=0)
        view(daemon, "Yes: 20 releases, at 10000 endpoints.")
        row("the same, scraped and viewed: most memory", f"{peak_mebibytes(daemon.process.pid):.0f} MiB")
        daemon.kill()
        webhook.shutdown()


def when_healthy(daemon: Daemon) -> float:
    """Returns the CPU time of the first round."""
    spent = come_to_rest(daemon)
    first = scrape(daemon, connects=1)
    later = statistics.median(scrape(daemon, connects=1) for _ in range(5))
    view(daemon, "Nobody is locked out.")
    row("the daemon at 10,000 endpoints, scraped and viewed: most memory",
        f"{peak_mebibytes(daemon.process.pid):.0f} MiB")
    daemon.process.send_signal(signal.SIGHUP)
    come_to_rest(daemon)
    for name, own in (("a start", first), ("a reload", scrape(daemon, connects=1))):
        row(f"CPU for its first `/metrics` after {name}", f"{own:.2f} s", f"a later one: {later:.2f} s",
            f"{own / later:.1f}")
    row("its most memory with the reload", f"{peak_mebibytes(daemon.process.pid):.0f} MiB")
    daemon.kill()
    return spent
