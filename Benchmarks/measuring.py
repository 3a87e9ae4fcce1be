"""Measures processes, and prints the rows of the benchmark's table."""

import os
import statistics
import time
from pathlib import Path
from typing import Callable, NamedTuple

from running import ENVIRONMENT


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float = 0


def cost(command: list[str], code: int | range = 0, **environment: str) -> Cost:
    started = time.monotonic()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, ENVIRONMENT | environment, file_actions=quiet), 0)
    exited = os.waitstatus_to_exitcode(status)
    assert exited in (code if isinstance(code, range) else [code]), f"{command[:8]} exited {exited}"
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime)


def cost_with_memory(command: list[str], code: int | range = 0, **environment: str) -> Cost:
    """GNU time reads the memory, since a child of Python starts with Python's."""
    timed = cost(["/usr/bin/time", "-qf", "%M", "-o", "memory", *command], code, **environment)
    return timed._replace(mebibytes=int(Path("memory").read_text()) / 1024)


def in_turns(rounds: int, *trials: Callable[[], float]) -> list[float]:
    """The median of each trial. They take turns, so that a slow spell of the machine hits them all."""
    return [statistics.median(own) for own in zip(*([trial() for trial in trials] for _ in range(rounds)))]


def cpu_of(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def peak_mebibytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def row(work: str, own: str, peer: str = "", ratio: str = "") -> None:
    print(f"| {work} | {own} | {peer} | {ratio} |", flush=True)


def compare(work: str, own: float, peer: str, theirs: float) -> None:
    row(work, f"{own * 1000:.2f} ms", f"{peer}: {theirs * 1000:.2f} ms", f"{own / theirs:.3f}")
