"""The actions that the fault run interrupts, each with the files that it starts from and the end it must reach."""

from contextlib import contextmanager
from dataclasses import dataclass
from typing import Iterator

from acme_host import HOST, AcmeHost
from farm import pin_of
from running import PINWATCH, until


@dataclass(frozen=True)
class Action:
    name: str
    host: AcmeHost
    command: list[str]
    # The saved files that it starts from.
    start: str
    # The pin that is served once it is done.
    goal: str
    leaves_guard: bool

    def prepare(self) -> str:
        """Returns the pin that is served before the action."""
        return self.host.restore(self.start)

    def require_working_server(self, earlier_pin: str) -> None:
        """Only a rollback starts from a key that the app refuses. That outage may go on, but none may begin."""
        pin = self.host.reload()
        assert pin in (earlier_pin, self.goal), f"nginx serves the key {pin}"

    def require_done(self) -> None:
        host = self.host
        until("nginx serves the wanted key", lambda: host.served_pin() == self.goal, 10)
        assert host.reload() == self.goal, "a reload takes the wanted key out of service"
        assert host.certbots_pin() == self.goal, "certbot has another key"
        assert host.report("renewal")["renewals"][0]["nextPin"] == self.goal, "certbot would renew with another key"
        if self.leaves_guard:
            assert host.report("guard")["result"] == "unchanged", "the guard is not whole"

    def finish(self) -> None:
        self.host.succeed(*self.command)
        self.require_done()


@contextmanager
def staged_actions(name: str, has_variants: bool) -> Iterator[list[Action]]:
    """The three commands on one new host. With variants, the last two run both with a guard and without."""
    host = AcmeHost(name)
    try:
        guard, rollback = [PINWATCH, "guard", "--apply"], [PINWATCH, "rollback", HOST]
        switch = [PINWATCH, "rotate", "switch", HOST, "--key", host.backup_key]
        host.save("plain")
        host.succeed(*guard)
        host.save("guarded")
        host.succeed(*switch)
        host.ship_app(host.first_pin, pin_of(b"a key that nobody has"))
        host.save("switched")
        actions = [
            Action("guard --apply", host, guard, "plain", host.first_pin, leaves_guard=True),
            Action("rollback under a guard", host, rollback, "switched", host.first_pin, leaves_guard=True),
            Action("rotate switch", host, switch, "plain", host.backup_pin, leaves_guard=False),
        ]
        if has_variants:
            host.restore("plain")
            host.certbot("renew", "--force-renewal", "--no-random-sleep-on-renew")
            assert host.reload() not in (host.first_pin, host.backup_pin), "certbot's renewal caused no outage"
            host.save("rekeyed")
            actions += [
                Action("rollback", host, rollback, "rekeyed", host.first_pin, leaves_guard=False),
                Action("rotate switch under a guard", host, switch, "guarded", host.backup_pin, leaves_guard=True),
            ]
        yield actions
    finally:
        host.stop()


@contextmanager
def noting(circumstance: str) -> Iterator[None]:
    """Tells in a failed check's traceback where the fault was put."""
    try:
        yield
    except AssertionError as error:
        error.add_note(circumstance)
        raise
