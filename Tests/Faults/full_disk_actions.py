"""A disk that fills up in the middle of an action."""

import re

from actions import Action, noting

# In the words of the C library, which certbot quotes too, and of SQLite.
CAUSE = re.compile("no space left on device|disk is full", re.IGNORECASE)
# The guard's folder keeps each pair that it was given, and no program reads a folder in which files were being staged.
MAY_BE_LEFT = re.compile(r"/\.pinwatch/[^/]+/pairs/|/\.pinwatch-swap-")
MOST_BLOCKS = 200


def try_with_room_for(blocks: int, action: Action) -> bool:
    """Returns whether that was enough."""
    host = action.host
    earlier_pin, files, keys = action.prepare(), host.contents(), host.private_keys()
    host.disk.fill(spare_blocks=blocks)
    done = host.run(*action.command)
    said = done.stdout + done.stderr
    with noting(f"{action.name} had {blocks} free blocks, exited {done.returncode} and said: {said}"):
        assert keys <= host.private_keys(), "a private key is lost"
        if done.returncode == 0:
            host.disk.free()
            action.require_done()
            return True
        assert done.returncode in (1, 3), "that is not the exit code of a failure"
        assert CAUSE.search(said), "the error does not say that the disk is full"
        action.require_working_server(earlier_pin)
        if done.returncode == 3:
            now = host.contents()
            added = [path for path in now if path not in files and not MAY_BE_LEFT.search(path)]
            changed = sorted(added + [path for path in files if now.get(path) != files[path]])
            assert not changed, f"it failed, and did not put back {changed}"
        host.disk.free()
        action.finish()
        return False


def fill_at_many_points(action: Action, stride: int) -> None:
    """Starts with no room, and gives `stride` blocks more each time, so that a later write fails, until none does."""
    for failures, blocks in enumerate(range(0, MOST_BLOCKS, stride)):
        if try_with_room_for(blocks, action):
            assert failures, f"{action.name} needed no room, so the disk is not the one that it writes to"
            print(f"  {action.name}: ran out of room {failures} times, and {blocks} blocks were enough", flush=True)
            return
    raise AssertionError(f"{action.name} still fails with {MOST_BLOCKS} free blocks")
