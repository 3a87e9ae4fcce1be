"""kill -9 of the hook, while it puts an accepted pair back in certbot's files."""

import itertools
import shlex
import signal

from acme_host import HOST, LIVE, AcmeHost
from actions import noting
from killed_actions import STRACE
from running import PINWATCH

HOOKS = "etc/letsencrypt/renewal-hooks/deploy"
RENEW = ("renew", "--force-renewal", "--no-random-sleep-on-renew")
# Putting a pair back takes more renames than this: two folders, a record, the conf, and four files four times over.
FEWEST_STEPS = 20


def killing_at(step: int) -> list[str]:
    """Every file, link and folder is put in place by a rename."""
    return [*STRACE, "--trace=/^rename", f"--inject=/^rename:signal=KILL:when={step}"]


def require_renewal(host: AcmeHost) -> None:
    host.certbot(*RENEW)
    assert host.certbots_pin() == host.first_pin, "certbot has another key after its next renewal"
    assert host.reload() == host.first_pin, "nginx serves another key after the next renewal"


def kill_under_its_script(host: AcmeHost, step: int, accepted: str, renews: bool) -> bool:
    """The guard's script outlives the hook. Returns whether the hook had that many steps."""
    host.unpack("refused")
    program, killed, script = host.beside / "once", host.beside / "killed", host.disk.path / HOOKS / "+pinwatch"
    killed.unlink(missing_ok=True)
    program.write_text(f'#!/bin/sh\n[ ! -e {killed} ] || exec {PINWATCH} "$@"\n'
                       f'{shlex.join(killing_at(step))} {PINWATCH} "$@"\n'
                       f'code=$?\n[ $code -le 128 ] || touch {killed}\nexit $code\n')
    program.chmod(0o755)
    text = script.read_text()
    script.write_text("\n".join(f"pinwatch={program}" if line.startswith("pinwatch=") else line
                                for line in text.split("\n")))
    host.run("env", f"RENEWED_LINEAGE={host.root}/{LIVE}", f"{host.root}/{HOOKS}/+pinwatch")
    script.write_text(text)
    assert host.pair() == accepted, "the next hook would get another pair than the accepted one"
    if renews:
        require_renewal(host)
        assert host.pair() != accepted, "certbot's next renewal was held back too"
    return killed.exists()


def kill_with_its_script(host: AcmeHost, step: int, refused_pin: str, renews: bool) -> None:
    """As when the machine loses power. The refused pair may be there still, but never half of each."""
    host.unpack("refused")
    done = host.run("env", f"RENEWED_LINEAGE={host.root}/{LIVE}", *killing_at(step), PINWATCH, "hook")
    assert done.returncode in (2, -signal.SIGKILL), f"it exited {done.returncode}"
    assert host.reload() in (refused_pin, host.first_pin), "nginx serves a third key"
    if renews:
        require_renewal(host)


def kill_at_each_step(name: str, renewal_stride: int) -> None:
    """certbot renews after one kill in `renewal_stride`."""
    host = AcmeHost(name)
    try:
        host.succeed(PINWATCH, "guard", HOST, "--apply")
        accepted = host.pair()
        host.certbot(*RENEW, "--new-key", "--key-type", "rsa", "--no-directory-hooks")
        host.save("refused")
        refused_pin = host.certbots_pin()
        for last in itertools.count(1):
            with noting(f"the hook was killed at rename number {last}"):
                if not kill_under_its_script(host, last, accepted, last % renewal_stride == 0):
                    break
        assert last > FEWEST_STEPS, "strace did not see the steps"
        for step in range(1, last):
            with noting(f"the hook and its script were killed at rename number {step}"):
                kill_with_its_script(host, step, refused_pin, (step + renewal_stride // 2) % renewal_stride == 0)
        print(f"  killed at each of {last - 1} steps, with its script and without", flush=True)
    finally:
        host.stop()
