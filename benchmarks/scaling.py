"""Time the engine on commands of doubling length, and flag what grows faster than they do."""

import argparse
import gc
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from collector.effects import MAX_COMMAND_LENGTH, Undecidable
from collector.policy.index import shortlist
from collector.policy.match import match
from tests.support.workspace import POLICY, Workspace

LENGTHS = [MAX_COMMAND_LENGTH >> halvings for halvings in reversed(range(10))]
SHOWN = LENGTHS[1::2]
PATIENCE_SECONDS = 3  # A shape that takes longer is not doubled again.
STEEPEST = 1.3  # Time grows as length to this power: 1 is linear, and caches and noise add some.


class Shape(NamedTuple):
    """A command with a repeated part, in which each `№` becomes the number of the repeat."""

    start: str
    repeated: str
    end: str = ""

    def command(self, length: int) -> str:
        count = (length - len(self.start + self.end)) // len(self.repeated.replace("№", "0" * 6))
        middle = (self.repeated.replace("№", f"{number:06}") for number in range(count))
        return self.start + "".join(middle) + self.end


SHAPES = {
    "commands": Shape("", "make target№\n"),
    "and-or list": Shape("true", " && make a№ || make b№"),
    "pipeline": Shape("cat README.md", " | grep -v word№"),
    "arguments": Shape("make", " target№"),
    "files": Shape("rm -rf", " build/file№"),
    "globs": Shape("cat", " src/*№.py"),
    "braces": Shape("touch", " {a,b}№"),
    "one word": Shape("echo ", "№"),
    "one path": Shape("cat ", "№/"),
    "variables": Shape("", "name№=value\n"),
    "appends": Shape("", "text+=№\n"),
    "array": Shape("", "items+=(№)\n"),
    "exports": Shape("", "export NAME№=value; sh -c true\n"),
    "functions": Shape("", "step№() { make; }; step№\n"),
    "branches": Shape("", "if test -f a№; then name№=1; fi\n"),
    "case arms": Shape("case $1 in ", "a№) name№=1;; ", "esac"),
    "loop items": Shape("for name in", " a№", '; do cat "$name"; done'),
    "lines read": Shape('while read name; do cat "$name"; done <<EOF\n', "a№\n", "EOF"),
    "cd and back": Shape("", "cd src; cat a№; cd ..\n"),
    "cd deeper": Shape("mkdir a\n", "cd a№\n"),
    "redirects": Shape("make", " >log№"),
    "substitutions": Shape("echo", ' "$(basename a№)"'),
    "subshells": Shape("", "name№=1; (make)\n"),
    "here-document": Shape("cat > notes.txt <<EOF\n", "Line № of $USER's notes\n", "EOF"),
    "bash -c": Shape("bash -c '", "make target№; ", "'"),
    "git": Shape("", "git push origin topic№\n"),
    "find": Shape("find . -name a", " -o -name a№", " -delete"),
    "SQL": Shape('psql -c "', "DELETE FROM jobs WHERE id = '№'; ", '"'),
    "python -c": Shape('python3 -c "', "print(open('a№').read()); ", '"'),
    "node -e": Shape('node -e "', "fs.readFileSync('a№'); ", '"'),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    names = parser.parse_args().shapes or list(SHAPES)
    if unknown := set(names) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(unknown)}")
    heads = "".join(f"{length >> 10:>6} KiB" for length in SHOWN)
    print(f"{'Milliseconds':<15}{heads}   power")
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        steep = [name for name in names if not is_linear(name, workspace)]
    print(f"\nFaster than linear: {', '.join(steep) or 'none'}")
    return 1 if steep else 0


def is_linear(name: str, workspace: Workspace) -> bool:
    """Measure one shape, and print its row."""
    seconds: dict[int, float] = {}
    note = ""
    for length in LENGTHS:
        try:
            seconds[length] = fastest(SHAPES[name].command(length), workspace)
        except Undecidable as cause:
            note = f"asks at {length >> 10} KiB: {cause}"
            break
        if seconds[length] > PATIENCE_SECONDS and length < LENGTHS[-1]:
            note = f"stopped after {seconds[length]:.1f} s at {length >> 10} KiB"
            break
    power = growth(seconds)
    cells = (f"{1000 * seconds[length]:,.0f}" if length in seconds else "-" for length in SHOWN)
    row = "".join(f"{cell:>10}" for cell in cells)
    print(f"{name:<15}{row}{power:>8.2f}  {note}".rstrip(), flush=True)
    return not power > STEEPEST


def fastest(command: str, workspace: Workspace) -> float:
    """The processor time of the best of up to five runs. A slow run is steady enough alone."""
    runs: list[float] = []
    while len(runs) < 5 and sum(runs) < 0.2:
        gc.collect()
        started = time.process_time()
        found = workspace.effects(command)
        match(found, shortlist(POLICY, found))
        runs.append(time.process_time() - started)
    return min(runs)


def growth(seconds: dict[int, float]) -> float:
    """The slope of a log-log plot over the four longest commands, where fixed costs are least."""
    lengths = list(seconds)[-4:]
    if len(lengths) < 2:
        return math.nan
    times = [math.log(seconds[length]) for length in lengths]
    return statistics.linear_regression(list(map(math.log, lengths)), times).slope


if __name__ == "__main__":
    sys.exit(main())
