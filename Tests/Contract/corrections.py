"""The released results that were wrong. Each function turns one scenario's recording into what is right."""
from typing import Any, Callable

Results = dict[str, Any]


def alerts(released: Results) -> None:
    """A return to the pinned key is no new change, and it ends the earlier one."""
    back = released["run 3"]
    back["exit"] = 0
    back["json"] |= {"status": "ok", "findings": []}
    for entry in released["history"]["json"]["entries"]:
        entry["open"] = False
    released["history"]["json"]["entries"][1]["severity"] = "info"
    start, _, end, *test = released["webhooks"]
    end["data"]["findings"] = start["data"]["findings"]
    released["webhooks"] = [start, end, *test]


def hook(released: Results) -> None:
    """A renewal that goes from one fault to another has not been resolved."""
    del released["webhooks"][6]
    del released["webhooks"][4]


ALL: list[Callable[[Results], None]] = [alerts, hook]
