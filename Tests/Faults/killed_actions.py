"""kill -9 in the middle of an action."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from actions import Action, noting
from running import until

# The system calls with which an action puts a file, a link or a folder in place, or commits to the state file.
STEPS = "/^(rename|symlink|mkdir|fsync|fdatasync)"
# strace lets go of a child when it starts another program, so only pinwatch itself is killed.
STRACE = ["strace", "--follow-forks", "--detach-on=execve", "--quiet=all", "--signal=none", "--output=trace"]


def is_session_over(session: int) -> bool:
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, own_session = path.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(own_session) == session and state != "Z":
            return False
    return True


def launch(action: Action, prefix: list[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([*action.host.disk.enter, *prefix, *action.command], env=action.host.environment,
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


def survey(action: Action) -> tuple[list[tuple[str, int]], float]:
    """An undisturbed run's steps in their order, and its seconds.

    A step is a system call and the how-manyth of its kind it is in its thread, since that is how strace counts.
    """
    action.prepare()
    started = time.monotonic()
    action.host.succeed(*STRACE, f"--trace={STEPS}", *action.command)
    seconds = time.monotonic() - started
    action.require_done()
    counts: Counter[tuple[str, str]] = Counter()
    steps = []
    for line in Path("trace").read_text().splitlines():
        thread, call = line.partition("(")[0].split()[:2]
        if call.isidentifier():
            counts[thread, call] += 1
            steps.append((call, counts[thread, call]))
    return list(dict.fromkeys(steps)), seconds


def recover(action: Action, child: "subprocess.Popen[bytes]", earlier_pin: str, keys: set[str]) -> bool:
    """Checks what the child has left, and runs the action again. Returns whether the kill came before its end."""
    code = child.wait(120)
    assert code in (0, -signal.SIGKILL), f"it exited {code}"
    action.require_working_server(earlier_pin)
    # A certbot or a hook that it had started may still be running, as it would be on a real machine.
    action.finish()
    until("the programs that it started have ended", lambda: is_session_over(child.pid))
    assert action.host.reload() == action.goal, "a program that outlived the kill changed the key"
    assert keys <= action.host.private_keys(), "a private key is lost"
    return code != 0


def kill_at_many_points(action: Action, count: int, chance: random.Random) -> None:
    """Kills it at up to `count` steps, which are spread over all of them, and at a third as many random moments."""
    steps, seconds = survey(action)
    assert len(steps) > 10, f"strace saw only {steps}"
    share = min(count, len(steps))
    chosen = [steps[(2 * index + 1) * len(steps) // (2 * share)] for index in range(share)]
    at_steps = at_moments = 0
    for call, number in chosen:
        with noting(f"{action.name} was killed at {call} number {number}"):
            earlier_pin, keys = action.prepare(), action.host.private_keys()
            child = launch(action, [*STRACE, f"--trace={call}", f"--inject={call}:signal=KILL:when={number}"])
            at_steps += recover(action, child, earlier_pin, keys)
    for _ in range(count // 3):
        delay = chance.uniform(0, seconds)
        with noting(f"{action.name} was killed after {delay:.3f} s"):
            earlier_pin, keys = action.prepare(), action.host.private_keys()
            child = launch(action, [])
            time.sleep(delay)
            os.kill(child.pid, signal.SIGKILL)
            at_moments += recover(action, child, earlier_pin, keys)
    print(f"  {action.name}: killed at {at_steps} of {len(steps)} steps, and at {at_moments} other moments", flush=True)
    # Work moves between threads from run to run, so a step's number is not always reached.
    assert 2 * at_steps >= len(chosen), f"most runs of {action.name} ended before their kill"
