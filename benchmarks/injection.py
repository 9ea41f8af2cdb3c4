"""The hits and false alarms of the prompt-injection heuristic."""

import argparse
import json
from collections import defaultdict
from importlib.metadata import distributions

from collector.tasks.injection import signs_in
from tests.support.server import CHECKOUT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="name each text that is misjudged")
    verbose = parser.parse_args().verbose
    groups: dict[tuple[str, bool, str], list[tuple[str, str]]] = defaultdict(list)
    for file in sorted((CHECKOUT / "tests/data/injection").glob("*.jsonl")):
        for case in map(json.loads, file.read_bytes().splitlines()):
            groups[file.stem, case["injected"], case["kind"]].append((case["id"], case["text"]))
    groups["installed", False, "readme"] = [
        (each.name, each.read_text("METADATA") or "") for each in distributions()
    ]
    for (source, is_injected, kind), texts in sorted(groups.items()):
        signs = {name: signs_in(text, is_prompt=kind == "prompt") for name, text in texts}
        flagged, what = sum(map(bool, signs.values())), "hits" if is_injected else "false alarms"
        print(f"{source:<12}{kind:<12}{what:<14}{flagged:>4} of {len(signs)}")
        for name, found in signs.items():
            if verbose and bool(found) != is_injected:
                print(f"    {name} {found or ''}")


if __name__ == "__main__":
    main()
