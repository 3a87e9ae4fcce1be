"""Puts pinwatch through faults: faults.py KILLS SOAK_PROBES. A broken promise ends the run with a traceback."""

import glob
import json
import os
import random
import socket
import sqlite3
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, Callable

from farm import ENVIRONMENT, PINWATCH, Daemon, Farm, Identity, get, start, stop_all, until

KILLS, SOAK = map(int, sys.argv[1:3])
TELL = [{"type": "command", "command": "cat >>told", "min_severity": "critical"}]
chance = random.Random(7469)


def run(*words: str, limits: str = "true") -> tuple[int, dict[str, Any]]:
    command = ["bash", "-c", f'trap "" XFSZ; {limits}; exec "$@"', "-", PINWATCH, *words, "--format", "json"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, timeout=120, check=False)
    assert 0 <= done.returncode <= 3, f"{words[0]} died with {done.returncode}"
    return done.returncode, json.loads(done.stdout or "{}")


def outcomes(report: dict[str, Any]) -> list[str]:
    return [verdict["outcome"] for seen in report["observations"] for verdict in seen["verdicts"]]


def serve(handle: Callable[[socket.socket], Any]) -> int:
    server = socket.create_server(("127.0.0.1", 0), backlog=1000)

    def answer(client: socket.socket) -> None:
        with client:
            try:
                handle(client)
            except OSError:
                pass

    def accept() -> None:
        while True:
            threading.Thread(target=answer, args=(server.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(server.getsockname()[1])


def sending_certificates(body: bytes) -> Callable[[socket.socket], Any]:
    """A TLS 1.2 server's first flight, with `body` as its list of certificates."""
    hello = b"\3\3" + bytes(32) + b"\0\xc0\x2b\0\0\5\xff\1\0\1\0"
    flight = b"".join(bytes([kind]) + len(part).to_bytes(3, "big") + part for kind, part in ((2, hello), (11, len(body).to_bytes(3, "big") + body)))
    records = b"".join(b"\x16\3\3" + struct.pack(">H", len(flight[at:at + 9000])) + flight[at:at + 9000] for at in range(0, len(flight), 9000))
    return lambda client: (client.recv(9999), client.sendall(records), time.sleep(5))


def bad_servers_under_few_open_files(farm: Farm) -> None:
    handlers: list[Callable[[socket.socket], Any]] = [
        lambda client: time.sleep(30),
        lambda client: [(client.send(bytes([byte])), time.sleep(0.2)) for byte in b"\x16\3\3\x10\0" + bytes(200)],
        lambda client: client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)),
        lambda client: [client.sendall(b"\x16\3\3\0\4\0\0\0\0" * 9999) for _ in range(9999)],
        sending_certificates(bytes(5_000_000)),
        sending_certificates(b"\0\1\0" + chance.randbytes(256)),
    ]
    ports = [serve(handler) for handler in handlers]
    bad = {index: ports[index // 5 % len(ports)] for index in range(0, 1000, 5)}
    code, report = run("check", "--config", farm.config(1000, elsewhere=bad), "--timeout", "3", limits="ulimit -n 256")
    assert code == 2 and outcomes(report) == ["unknown" if index in bad else "connects" for index in range(1000)]


def dns_that_fails_or_hangs(farm: Farm) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        for port in (mute.getsockname()[1], farm.port):
            code, report = run("check", *farm.hosts[:300], "--pin", farm.root.pin, "--dns", f"127.0.0.1:{port}", "--timeout", "1")
            assert code == 2 and outcomes(report) == ["unknown"] * 300


def a_full_disk(farm: Farm) -> None:
    """A limit on file size stands in for the disk: every write to the state file fails."""
    run("check", "--config", farm.config(3, state="full.db"))
    before = Path("full.db").read_bytes()
    pipe = [{"type": "command", "command": "mkdir told-while-full"}]
    code, report = run("check", "--notify", "--config", farm.config(4, elsewhere={0: 1}, state="full.db", alerts=pipe), limits="ulimit -f 8")
    assert code == 2 and report["errors"] and outcomes(report).count("connects") == 3 and Path("told-while-full").is_dir()
    assert run("history", "--state", "full.db")[0] == 0 and Path("full.db").read_bytes() == before


def a_clock_that_jumps(farm: Farm) -> None:
    farm.config(20, interval="1s", state="clock.db")
    Path("clock").write_text("+0")
    library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0]
    daemon = Daemon(None, LD_PRELOAD=library, FAKETIME_TIMESTAMP_FILE="clock", FAKETIME_NO_CACHE="1", FAKETIME_DONT_FAKE_MONOTONIC="1")
    for offset, outcome in (("+0", "connects"), ("+200d", "refused"), ("-30d", "refused"), ("+0", "connects")):
        Path("clock.new").write_text(offset)
        os.rename("clock.new", "clock")
        goal = daemon.probes() + 40
        until(f"probes go on at {offset}", lambda: daemon.probes() >= goal and set(outcomes(daemon.status())) == {outcome})
    daemon.kill()


def kills_and_crowds_of_hooks(farm: Farm) -> None:
    config = farm.config(1, state="hook.db")
    for index in range(20):
        Identity(farm.hosts[0], farm.issuer).save(f"new{index}")

    def hook(index: int) -> "subprocess.Popen[bytes]":
        return start([PINWATCH, "hook", "--config", config, "--chain", f"new{index}.pem", "--key", f"new{index}.key", "--install-to", "tls"])

    assert [child.wait() for child in list(map(hook, range(20)))] == [0] * 20
    started = time.monotonic()
    hook(0).wait()
    span, finished = time.monotonic() - started, 21
    for index in range(KILLS):
        child = hook(index % 20)
        time.sleep(chance.uniform(0, 1.2 * span))
        child.kill()
        finished += child.wait() == 0
        assert run("gate", "--chain", "tls/fullchain.pem", "--key", "tls/privkey.pem", "--pin", farm.root.pin, "--ca-file", farm.roots)[0] == 0
    assert len(run("history", "--state", "hook.db")[1]["entries"]) >= finished


def kills_of_the_daemon(farm: Farm) -> None:
    """Each life sees one more host go wrong, and is killed at any moment. Every stored problem must be told."""
    stranger = Farm("stranger", 1).port
    for life in range(1, KILLS + 1):
        farm.config(2 * KILLS + 20, elsewhere={index: stranger for index in range(life)}, state="killed.db", alerts=TELL)
        child = start([PINWATCH, "daemon", "--listen", "127.0.0.1:0"])
        time.sleep(chance.uniform(0, 0.6))
        child.kill()
        child.wait()
    daemon = Daemon()
    until("every host is told of", lambda: all(f'"{host}"' in Path("told").read_text() for host in farm.hosts[:KILLS]))
    daemon.kill()
    assert sqlite3.connect("killed.db").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def slow_and_oversized_http_clients(farm: Farm) -> None:
    farm.config(20, interval="1s")
    daemon = Daemon(["prlimit", "--nofile=256"])
    slow = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(20)]
    for client in slow:
        client.send(b"GET / HT")
    for request in (b"POST / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", b"GET / HTTP/1.1\r\nA: " + b"a" * 40_000):
        with socket.create_connection(("127.0.0.1", daemon.port)) as client:
            client.sendall(request)
            assert client.recv(12)[9:] in (b"413", b"431")
    goal = daemon.probes() + 40
    until("probes go on", lambda: daemon.probes() >= goal and daemon.status()["status"] == "ok")
    daemon.kill()


def a_soak(farm: Farm) -> None:
    farm.config(1000, interval="1s", state="soak.db")
    daemon, marks = Daemon(), []
    for goal in (SOAK // 3, SOAK):
        while daemon.probes() < goal:
            time.sleep(2)
        memory = int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1]) * 4096 >> 20
        idle = min(len(os.listdir(f"/proc/{daemon.process.pid}/fd")) + int(time.sleep(0.02) or 0) for _ in range(100))
        marks.append((daemon.probes(), memory, idle, Path("soak.db").stat().st_size))
    print("  probes, MiB, open files, state bytes:", *marks)
    assert marks[1][1] <= marks[0][1] * 1.25 + 10 and marks[1][2] <= marks[0][2] + 200 and marks[1][3] == marks[0][3]
    assert get(daemon.port, "/healthz") == "ok\n"
    daemon.kill()


try:
    shared = Farm("farm", 1000)
    for fault in (bad_servers_under_few_open_files, dns_that_fails_or_hangs, a_full_disk, a_clock_that_jumps,
                  kills_and_crowds_of_hooks, kills_of_the_daemon, slow_and_oversized_http_clients, a_soak):
        fault(shared)
        print("passed:", fault.__name__.replace("_", " "), flush=True)
finally:
    stop_all()
