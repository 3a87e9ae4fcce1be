"""A disk that the fault run can fill."""

import errno
import os
from pathlib import Path

from running import start, until


class SmallDisk:
    """A tmpfs at ./NAME. It is mounted in namespaces of its own, which needs no privilege.

    A command that starts with `enter` finds it at ./NAME, and this process finds it at `path`.
    """

    def __init__(self, name: str, mebibytes: int) -> None:
        Path(name).mkdir()
        script = f"mount -t tmpfs -o size={mebibytes}m none {name} && touch {name}/ready && exec sleep infinity"
        holder = start(["unshare", "--map-root-user", "--mount", "sh", "-c", script]).pid
        self.enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials", "--wd"]
        self.path = Path(f"/proc/{holder}/cwd/{name}")
        until("the disk is mounted, which needs user namespaces", (self.path / "ready").exists, 20)

    def fill(self, spare_blocks: int = 0) -> None:
        filler, disk = self.path / "filler", os.statvfs(self.path)
        try:
            filler.write_bytes(bytes((disk.f_blocks + 1) * disk.f_frsize))
        except OSError as error:
            assert error.errno == errno.ENOSPC, error
        os.truncate(filler, filler.stat().st_size - spare_blocks * disk.f_frsize)
        assert os.statvfs(self.path).f_bavail == spare_blocks

    def free(self) -> None:
        (self.path / "filler").unlink()
