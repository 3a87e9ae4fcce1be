"""Puts pinwatch through faults: faults.py [--short] [FAULT ...]. A broken promise ends the run with a traceback."""

import argparse
import glob
import json
import os
import random
import socket
import sqlite3
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from actions import staged_actions
from admission_flood import flood
from bad_servers import start_bad_servers
from farm import Farm, Identity
from full_disk_actions import fill_at_many_points
from killed_actions import kill_at_many_points
from killed_hook import kill_at_each_step
from running import ENVIRONMENT, PINWATCH, Daemon, free_port, get, start, stop_all, until
from small_disk import SmallDisk


@dataclass(frozen=True)
class Size:
    kills: int
    soak_probes: int
    kills_of_each_action: int
    disk_stride_blocks: int
    renewal_stride: int
    flood_rounds: int
    has_variants: bool


FULL = Size(kills=100, soak_probes=500_000, kills_of_each_action=30, disk_stride_blocks=1, flood_rounds=3,
            renewal_stride=1, has_variants=True)
SHORT = Size(kills=10, soak_probes=12_000, kills_of_each_action=3, disk_stride_blocks=6, flood_rounds=1,
             renewal_stride=8, has_variants=False)

parser = argparse.ArgumentParser(prog="scripts/faults")
parser.add_argument("--short", dest="size", action="store_const", const=SHORT, default=FULL, help="the run for CI")
parser.add_argument("names", nargs="*", metavar="FAULT", help="run only these, such as a_full_disk")
arguments = parser.parse_args()
size: Size = arguments.size
TELL = [{"type": "command", "command": "cat >>told", "min_severity": "critical"}]
FEW_FILES = ["prlimit", "--nofile=256"]
chance = random.Random(7469)


def run(*words: str, prefix: Sequence[str] = ()) -> tuple[int, dict[str, Any]]:
    command = [*prefix, PINWATCH, *words, "--format", "json"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, timeout=120, check=False)
    assert 0 <= done.returncode <= 3, f"{words[0]} died with {done.returncode}"
    return done.returncode, json.loads(done.stdout or "{}")


def outcomes(report: dict[str, Any]) -> list[str]:
    return [verdict["outcome"] for seen in report["observations"] for verdict in seen["verdicts"]]


def was_told(host: str) -> bool:
    return f'"{host}"' in Path("told").read_text()


def is_whole_pair(farm: Farm, folder: str) -> bool:
    pair = ["--chain", f"{folder}/fullchain.pem", "--key", f"{folder}/privkey.pem"]
    return run("gate", *pair, "--pin", farm.root.pin, "--ca-file", farm.roots)[0] == 0


def bad_servers_under_few_open_files(farm: Farm) -> None:
    """Among 1,000 endpoints, some stall, drip, reset, flood or send a bad chain. Only 256 files may be open."""
    ports = start_bad_servers()
    bad = {index: ports[index // 5 % len(ports)] for index in range(0, 1000, 5)}
    code, report = run("check", "--config", farm.config(1000, elsewhere=bad), "--timeout", "3", prefix=FEW_FILES)
    assert code == 2 and outcomes(report) == ["unknown" if index in bad else "connects" for index in range(1000)]


def dns_that_fails_or_hangs(farm: Farm) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        for port in (mute.getsockname()[1], farm.port):
            flags = ["--pin", farm.root.pin, "--dns", f"127.0.0.1:{port}", "--timeout", "1"]
            code, report = run("check", *farm.hosts[:300], *flags)
            assert code == 2 and outcomes(report) == ["unknown"] * 300


def a_full_disk(farm: Farm) -> None:
    disk, state = SmallDisk("disk", 1), "disk/state.db"
    for name in ("first", "second"):
        Identity(farm.hosts[0], farm.issuer).save(name)

    def hook(name: str) -> int:
        pair = ["--chain", f"{name}.pem", "--key", f"{name}.key", "--install-to", "disk/tls"]
        return run("hook", "--config", farm.config(1), *pair, prefix=disk.enter)[0]

    assert hook("first") == 0 and run("check", "--config", farm.config(3, state=state), prefix=disk.enter)[0] == 0
    disk.fill()
    before = (disk.path / "state.db").read_bytes()
    assert hook("second") == 3 and is_whole_pair(farm, f"{disk.path}/tls")
    assert (disk.path / "tls/fullchain.pem").read_text() == Path("first.pem").read_text()
    config = farm.config(4, elsewhere={0: free_port()}, state=state, alerts=TELL)
    code, report = run("check", "--notify", "--config", config, prefix=disk.enter)
    assert code == 2 and report["errors"] and outcomes(report).count("connects") == 3 and was_told(farm.hosts[0])
    farm.config(4, elsewhere={1: free_port()}, state=state, alerts=TELL, interval="1s")
    daemon = Daemon(disk.enter)
    until("the daemon alerts all the same", lambda: was_told(farm.hosts[1]) and daemon.status()["errors"])
    assert (disk.path / "state.db").read_bytes() == before
    disk.free()
    until("the state file is written again", lambda: not daemon.status()["errors"])
    daemon.kill()
    assert hook("second") == 0 and run("history", "--state", state, prefix=disk.enter)[0] == 0
    Path("told").unlink()


def a_clock_that_jumps(farm: Farm) -> None:
    farm.config(20, interval="1s", state="clock.db")
    Path("clock").write_text("+0")
    daemon = Daemon(
        LD_PRELOAD=glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0], FAKETIME_TIMESTAMP_FILE="clock",
        FAKETIME_NO_CACHE="1", FAKETIME_DONT_FAKE_MONOTONIC="1")
    for offset, outcome in (("+0", "connects"), ("+200d", "refused"), ("-30d", "refused"), ("+0", "connects")):
        Path("clock.new").write_text(offset)
        os.rename("clock.new", "clock")
        daemon.wait_for_probes(40)
        until(f"all is {outcome} at {offset}", lambda: set(outcomes(daemon.status())) == {outcome})
    daemon.kill()


def kills_and_crowds_of_hooks(farm: Farm) -> None:
    """Twenty hooks run at once, and others get kill -9 at random moments."""
    config = farm.config(1, state="hook.db")
    for index in range(20):
        Identity(farm.hosts[0], farm.issuer).save(f"new{index}")

    def hook(index: int) -> "subprocess.Popen[bytes]":
        pair = ["--chain", f"new{index}.pem", "--key", f"new{index}.key"]
        return start([PINWATCH, "hook", "--config", config, *pair, "--install-to", "tls"])

    assert [child.wait() for child in list(map(hook, range(20)))] == [0] * 20
    started = time.monotonic()
    hook(0).wait()
    span, finished = time.monotonic() - started, 21
    for index in range(size.kills):
        child = hook(index % 20)
        time.sleep(chance.uniform(0, 1.2 * span))
        child.kill()
        finished += child.wait() == 0
        assert is_whole_pair(farm, "tls")
    assert len(run("history", "--state", "hook.db")[1]["entries"]) >= finished


def kills_of_the_daemon(farm: Farm) -> None:
    """Each life sees one more host go wrong, and is killed at any moment. Every stored problem must be told."""
    stranger = Farm("stranger", 1).port
    for life in range(1, size.kills + 1):
        moved = dict.fromkeys(range(life), stranger)
        farm.config(2 * size.kills + 20, elsewhere=moved, state="killed.db", alerts=TELL)
        child = start([PINWATCH, "daemon", "--listen", "127.0.0.1:0"])
        time.sleep(chance.uniform(0, 0.6))
        child.kill()
        child.wait()
    daemon = Daemon()
    until("every host is told of", lambda: all(map(was_told, farm.hosts[:size.kills])))
    daemon.kill()
    assert sqlite3.connect("killed.db").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def kills_of_actions(_: Farm) -> None:
    """certbot, Pebble and nginx run. After each kill, nginx must reload and serve a whole pair that the app accepts,
    or the one that a rollback was to replace. A second run must finish the job, and no private key may be lost.
    """
    with staged_actions("killed-host", size.has_variants) as actions:
        for action in actions:
            kill_at_many_points(action, size.kills_of_each_action, chance)


def kills_of_a_hook_that_puts_back(_: Farm) -> None:
    """After a kill at each rename, nginx must load the files, and certbot must renew with the pinned key."""
    kill_at_each_step("held-host", size.renewal_stride)


def a_full_disk_under_actions(_: Farm) -> None:
    """A try that fails must say that the disk is full, and leave /etc as it was and nginx working."""
    with staged_actions("full-host", size.has_variants) as actions:
        for action in actions:
            fill_at_many_points(action, size.disk_stride_blocks)


def a_flood_of_admission_requests(farm: Farm) -> None:
    """Each gets the right answer, memory stays under the chart's limit, and no private key gets out."""
    flood(farm, size.flood_rounds)


def slow_and_oversized_http_clients(farm: Farm) -> None:
    farm.config(20, interval="1s")
    daemon = Daemon(FEW_FILES)
    slow = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(20)]
    for client in slow:
        client.send(b"GET / HT")
    for request in (b"POST / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", b"GET / HTTP/1.1\r\nA: " + b"a" * 40_000):
        with socket.create_connection(("127.0.0.1", daemon.port)) as client:
            client.sendall(request)
            assert client.recv(12)[9:] in (b"413", b"431")
    daemon.wait_for_probes(40)
    assert daemon.status()["status"] == "ok"
    daemon.kill()


def a_soak(farm: Farm) -> None:
    """The interval leaves the daemon idle at times, when only what it keeps for good is open."""
    farm.config(1000, interval="1.5s", state="soak.db")
    daemon = Daemon()

    def at(probes: int) -> tuple[int, int, int]:
        while daemon.probes() < probes:
            time.sleep(2)
        files = []
        for _ in range(300):
            files.append(len(os.listdir(f"/proc/{daemon.process.pid}/fd")))
            time.sleep(0.01)
        pages = int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1])
        mark = (pages * os.sysconf("SC_PAGE_SIZE") >> 20, min(files), Path("soak.db").stat().st_size)
        print("  {} probes: {} MiB, {} open files, {} bytes of state".format(daemon.probes(), *mark))
        return mark

    memory, files, state = at(size.soak_probes // 3)
    later_memory, later_files, later_state = at(size.soak_probes)
    # A busy machine may never leave it idle, and then up to a round of sockets is open.
    assert later_memory <= memory * 1.25 + 10 and later_files <= files + 200 and later_state == state
    assert get(daemon.port, "/healthz") == "ok\n"
    daemon.kill()


FAULTS = {fault.__name__: fault for fault in (
    bad_servers_under_few_open_files, dns_that_fails_or_hangs, a_full_disk, a_clock_that_jumps,
    kills_and_crowds_of_hooks, kills_of_a_hook_that_puts_back, kills_of_the_daemon, kills_of_actions,
    a_full_disk_under_actions, a_flood_of_admission_requests, slow_and_oversized_http_clients, a_soak)}

if not set(arguments.names) <= set(FAULTS):
    parser.error(f"the faults are: {', '.join(FAULTS)}")
try:
    shared = Farm("farm", 1000)
    for name in arguments.names or FAULTS:
        began = time.monotonic()
        FAULTS[name](shared)
        print(f"passed in {time.monotonic() - began:.0f} s: {name}", flush=True)
finally:
    stop_all()
