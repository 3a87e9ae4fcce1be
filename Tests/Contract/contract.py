"""Compares what pinwatch gives to other programs with the files in golden/.

As docs/output.md allows, pinwatch may add members and metrics, and may reword a sentence. Any other difference fails.
"""
import argparse
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

import scenarios
from site_files import Site

GOLDEN = Path(__file__).parent / "golden"
SCENARIOS = {scenario.__name__: scenario for scenario in scenarios.ALL}
# `by` also names the user and the machine that run the test.
SENTENCES = {"message", "fix", "summary", "evidence", "next", "error", "by"}


def results(name: str, program: Path) -> Any:
    """What a scenario gives, less the folder, ports and seconds that differ from run to run."""
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder).resolve(), str(program.resolve()))
        text = json.dumps(SCENARIOS[name](site)).replace(str(site.folder), "SITE").replace(site.address, "SERVER")
    return without_wording(json.loads(re.sub(r"2027-01-15T12:\d\d:\d\dZ", "NOW", text)))


def without_wording(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: without_wording(member, key) for key, member in value.items()}
    if isinstance(value, list):
        return [without_wording(item, name) for item in value]
    is_sentence = isinstance(value, str) and (name in SENTENCES or name in ("reason", "errors") and " " in value)
    return "a sentence" if is_sentence else value


def differences(golden: Any, present: Any, path: str) -> Iterator[str]:
    if isinstance(golden, dict) and isinstance(present, dict):
        for key, member in golden.items():
            if key in present:
                yield from differences(member, present[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}: is missing"
    elif isinstance(golden, list) and isinstance(present, list) and len(golden) == len(present):
        for index, (expected, item) in enumerate(zip(golden, present)):
            yield from differences(expected, item, f"{path}[{index}]")
    elif golden != present or type(golden) is not type(present):
        yield f"{path}: expected {json.dumps(golden)}, got {json.dumps(present)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write the golden files instead of comparing")
    parser.add_argument("program", type=Path, metavar="PINWATCH")
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help="run only these, such as gate")
    arguments = parser.parse_args()
    if not set(arguments.names) <= set(SCENARIOS):
        parser.error(f"the scenarios are: {', '.join(SCENARIOS)}")

    problems: list[str] = []
    for name in arguments.names or SCENARIOS:
        file, present = GOLDEN / f"{name}.json", results(name, arguments.program)
        if arguments.record:
            file.write_text(json.dumps(present, indent=1, sort_keys=True) + "\n")
        else:
            problems += differences(json.loads(file.read_text()), present, name)
    if problems:
        print(*problems, "If the change is intended, run Tests/Contract/contract.py with --record.", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
