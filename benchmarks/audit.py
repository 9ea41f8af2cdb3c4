"""Time the audit log's pages and searches over HTTP, on a year of changes."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from tests.support.server import Server

MOST_MS = 500
FILL = """
import time
from dashboard.activity.following import ROWS
from dashboard.compliance.audit import search
from dashboard.policies.rules.drafts import shipped_rules
from dashboard.trail import log

rule = shipped_rules()["force-push"]
log.log_change("rule.changed", actor="rare", before=rule, after=rule | {"action": "ask"})

def record(n):
    kind, facts = [
        ("trail.viewed", {"path": f"/actions/{n % 1000:032x}/"}),
        ("trail.searched", {"filters": {"q": f"deploy {n % 1000}", "verdict": ["blocked"]}}),
        ("alert.raised", {"alert": n, "title": rule["title"], "severity": "high", "cause": "rule"}),
        ("user.signed_in", {"user": f"user{n % 20}", "by": "password", "address": "192.0.2.1"}),
    ][n % 4]
    return log.NewEntry(kind, {"actor": f"user{n % 20}", **facts})

for start in range(0, int(sys.stdin.read()), 5000):
    log.append([record(n) for n in range(start, start + 5000)])
ROWS.catch_up()
began = time.perf_counter()
search.index()
print(f"Indexing: {time.perf_counter() - began:.0f} s")
"""
QUERIES: dict[str, dict[str, str]] = {
    "The first page": {},
    "A common word": {"q": "deploy"},
    "Words that only the oldest entry has": {"q": '"from block to ask"'},
    "A rare user": {"actor": "rare"},
    "A rare category": {"about": "Rules and policies"},
    "A period with no entries": {"from": "2001", "to": "2002"},
    "The last page": {"before": "40"},
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=200_000)
    changes, medians = parser.parse_args().changes, []
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        cookie = server.cookie()
        print(server.shell(FILL, str(changes)), end="")
        server.start()
        for name, query in QUERIES.items():
            times = []
            for _ in range(5):
                began = time.perf_counter()
                server.get(f"/audit-log/?{urlencode(query)}", cookie)
                times.append(1000 * (time.perf_counter() - began))
            medians.append(statistics.median(times))
            print(f"{name}: {medians[-1]:.0f} ms")
    return max(medians) > MOST_MS


if __name__ == "__main__":
    sys.exit(main())
