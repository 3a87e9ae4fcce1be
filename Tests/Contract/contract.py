"""Compares a pinwatch binary with what the released one gave: contract.py check|record BINARY SCENARIO...

The files in released/ were recorded from commit b836978. Record a new scenario with a released binary only.
A later release may add members, metrics and `info` findings, may name an owner, and may reword a sentence.
"""
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

import corrections
import scenarios
from site_files import Site

RELEASED = Path(__file__).parent / "released"
SENTENCES = {"message", "fix", "summary", "evidence", "next", "error"}


def results(name: str, program: str) -> Any:
    """What a scenario gives, less the folder, ports and seconds that differ from run to run."""
    scenario = next(scenario for scenario in scenarios.ALL if scenario.__name__ == name)
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder).resolve(), program)
        text = json.dumps(scenario(site)).replace(str(site.folder), "SITE").replace(site.address, "SERVER")
    return without_wording(json.loads(re.sub(r"2027-01-15T12:\d\d:\d\dZ", "NOW", text)))


def without_wording(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: without_wording(member, key) for key, member in value.items()}
    if isinstance(value, list):
        return [without_wording(item, name) for item in value]
    is_sentence = isinstance(value, str) and (name in SENTENCES or name in ("reason", "errors") and " " in value)
    return "a sentence" if is_sentence else value


def differences(released: Any, present: Any, path: str) -> Iterator[str]:
    if path.endswith(".findings") and isinstance(present, list):
        ids = {finding["id"] for finding in released}
        kept = [finding for finding in present if finding["id"] in ids or finding["severity"] != "info"]
        released, present = (sorted(findings, key=lambda finding: str(finding["id"])) for findings in (released, kept))
    if isinstance(released, dict) and isinstance(present, dict):
        for key, member in released.items():
            yield from differences(member, present.get(key, "(absent)"), f"{path}.{key}")
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        for index, (old, new) in enumerate(zip(released, present)):
            yield from differences(old, new, f"{path}[{index}]")
    elif released is None and path.endswith(".owner"):
        return
    elif released != present or type(released) is not type(present):
        yield f"{path}: was {json.dumps(released)}, is {json.dumps(present)}"


def main(action: str, program: str, *names: str) -> int:
    problems: list[str] = []
    for name in names:
        present = results(name, str(Path(program).resolve()))
        if action == "record":
            lines = [f"{json.dumps(step)}: {json.dumps(value, sort_keys=True)}" for step, value in present.items()]
            (RELEASED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        else:
            released = json.loads((RELEASED / f"{name}.json").read_text())
            for correct in corrections.ALL:
                if correct.__name__ == name:
                    correct(released)
            problems += differences(released, present, name)
    print(*problems, sep="\n", end="")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
