"""Compare the parser with `bash -n` and shfmt, on installed and generated scripts."""

import argparse
import sys
from collections import Counter

from tests.collector.shell import scripts
from tests.collector.shell.peers import compare, is_checked_alike


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generated", type=int, default=5000, help="scripts of each kind")
    seeds = range(parser.parse_args().generated)
    damaged = filter(is_checked_alike, map(scripts.damaged, seeds))
    groups = {
        "installed": {str(path): scripts.read(path) for path in scripts.installed()},
        "generated": {repr(source): source for source in map(scripts.script, seeds)},
        "damaged": {repr(source): source for source in damaged},
    }
    return int(sum(report(title, sources) for title, sources in groups.items()) > 0)


def report(title: str, sources: dict[str, str]) -> int:
    """Print how often each outcome occurs, and give the number of faults."""
    outcomes = {name: compare(source) for name, source in sources.items()}
    lines = sum(source.count("\n") for source in sources.values())
    print(f"{len(sources):,} {title} scripts, {lines:,} lines")
    for outcome, count in Counter(outcomes.values()).most_common():
        print(f"{count:>8,}  {outcome.value}")
    faults = sorted((name for name, outcome in outcomes.items() if outcome.is_fault), key=len)
    for name in faults[:10]:
        print(f"          {outcomes[name].name} {name}")
    return len(faults)


if __name__ == "__main__":
    sys.exit(main())
