"""Starts pinwatch and other programs for the benchmark and the fault run. All is on loopback."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable, Sequence

PINWATCH = os.environ.get("PINWATCH", str(Path(__file__).resolve().parents[2] / ".build/release/pinwatch"))
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/bin", "OPENSSL_CONF": "/dev/null", "PINWATCH_ROOT": "/nonexistent"}
CORES = sorted(os.sched_getaffinity(0))
children: list["subprocess.Popen[bytes]"] = []


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def start(command: list[str], core: int = CORES[-1], **environment: str) -> "subprocess.Popen[bytes]":
    with open("children.log", "ab") as log:
        pinned = ["taskset", "-c", str(core), *command]
        children.append(subprocess.Popen(pinned, env=ENVIRONMENT | environment, stdout=log, stderr=log))
    return children[-1]


def stop_all() -> None:
    for child in children:
        child.kill()
        child.wait()


def until(what: str, condition: Callable[[], Any], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except OSError:
            pass
        time.sleep(0.05)
    raise AssertionError(f"never happened: {what}")


def get(port: int, path: str) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return str(opener.open(f"http://127.0.0.1:{port}{path}", timeout=60).read().decode())


class Daemon:
    """`pinwatch daemon` on ./pinwatch.yaml, started through the command in `prefix`."""

    def __init__(self, prefix: Sequence[str] = (), flags: Sequence[str] = (), **environment: str) -> None:
        self.port = free_port()
        command = [*prefix, PINWATCH, "daemon", "--listen", f"127.0.0.1:{self.port}", *flags]
        self.process = start(command, CORES[-1], **environment)
        until("the daemon answers", lambda: get(self.port, "/healthz"))

    def probes(self) -> int:
        return int(re.findall(r"\npinwatch_probes_total (\d+)", get(self.port, "/metrics"))[0])

    def wait_for_probes(self, count: int) -> None:
        goal = self.probes() + count
        until("probes go on", lambda: self.probes() >= goal)

    def status(self) -> dict[str, Any]:
        return dict(json.loads(get(self.port, "/api/status")))

    def kill(self) -> None:
        assert self.process.poll() is None, "the daemon died"
        self.process.kill()
        self.process.wait()
