"""Fuzz the engine for crashes, which are any exception, and for hangs on small inputs."""

import argparse
import json
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from benchmarks.inputs import Inputs
from collector.hooks.deadline import DEADLINE_SECONDS
from collector.model import Json
from tests.support.workspace import Workspace

SMALL = 8192  # Characters. A longer input may reach the deadline honestly.
VERDICTS = ("allowed", "flagged", "asked", "blocked")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    inputs = Inputs(options.seed)
    counts: Counter[str] = Counter()
    end = time.monotonic() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        while time.monotonic() < end:
            tool, given = inputs.call()
            found = outcome(workspace, tool, given)
            counts[found] += 1
            if found == "hang":
                print(f"hang\n    {tool} {given!a}", flush=True)
            elif found not in VERDICTS and counts[found] == 1:
                print(f"{found}\n    {tool} {shrunk(workspace, tool, given)!a}", flush=True)
    print(f"{counts.total():,} calls in {options.minutes:g} min, with seed {options.seed}")
    for found, count in counts.most_common():
        print(f"{count:>10,}  {found}")
    return 1 if counts.keys() - VERDICTS else 0


def outcome(workspace: Workspace, tool: str, given: Json) -> str:
    """The verdict, "hang", or a crash's type and place."""
    started = time.process_time()
    try:
        decision = workspace.decide(given, tool)
        json.dumps(decision)  # The guard records it.
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = ([frame for frame in frames if "/collector/" in frame.filename] or frames)[-1]
        return f"crash: {type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    if time.process_time() - started >= DEADLINE_SECONDS and len(str(given)) <= SMALL:
        return "hang"
    return str(decision["verdict"])


def shrunk(workspace: Workspace, tool: str, given: Json) -> Json:
    """The input, less each stretch of text without which it crashes in the same way."""
    crash = outcome(workspace, tool, given)
    for name in [name for name, value in given.items() if isinstance(value, str)]:
        for width in (256, 64, 16, 8, 4, 3, 2, 1):
            for start in reversed(range(0, len(given[name]), width)):
                shorter = {**given, name: given[name][:start] + given[name][start + width :]}
                if outcome(workspace, tool, shorter) == crash:
                    given = shorter
    return given


if __name__ == "__main__":
    sys.exit(main())
