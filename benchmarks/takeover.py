"""Kill one of two workers while it holds a batch, and time until the other has stored that."""

import sys
import tempfile
from pathlib import Path

from tests.support.cluster import Cluster
from tests.support.takeover import kill_a_worker_that_holds
from tests.support.waiting import until

RUNS, MOST_SECONDS = 5, 10


def main() -> int:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start()
            for _ in range(RUNS):
                times.append(kill_a_worker_that_holds(cluster, [(1, b"{}")]))
                cluster.supervise()
                until(cluster.is_whole)
        finally:
            cluster.stop()
    print(f"Another worker had stored it after {min(times):.1f} to {max(times):.1f} s")
    return 0 if max(times) <= MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
