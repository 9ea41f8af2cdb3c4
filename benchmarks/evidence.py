"""Export and verify an evidence pack of a whole trail, at two sizes, with the real commands."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.fleet import MB, SIZES, filled
from tests.support.server import Server

LEAST_PER_SECOND, MOST_EXTRA_MB, MOST_GROWTH_MB = 20_000, 200, 10
VERIFIER = Path(sys.executable).with_name("hookwatch-verify")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the histories for next time")
    parser.add_argument("--all", action="store_true", help="time the other formats and the check")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            measure(
                filled((options.keep or Path(folder)) / str(size), size),
                size,
                Path(folder),
                options.all,
            )
            for size in SIZES
        )
    is_met = all(
        rate >= LEAST_PER_SECOND and peak <= min(MOST_EXTRA_MB, small[step][1] + MOST_GROWTH_MB)
        for step, (rate, peak) in large.items()
        if step in ("evidence", "verify")
    )
    return 0 if is_met else 1


def measure(
    server: Server, size: int, folder: Path, is_all: bool
) -> dict[str, tuple[float, float]]:
    """Each step's entries a second, and its process's whole peak memory."""
    file, key = folder / "export", server.run("public-key").stdout.strip()
    export = [*server.program, "export", "--output", file, "--format"]
    steps = {"evidence": [*export, "evidence"], "verify": [VERIFIER, file, "--key", key]}
    if is_all:
        steps |= {name: [*export, name] for name in ("jsonl", "ocsf", "csv", "csv-entries")}
        steps["check"] = [*server.program, "verify"]
    figures = {}
    for step, command in steps.items():
        started, peak = time.monotonic(), 0
        with subprocess.Popen(command, env=server.env, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                time.sleep(0.05)
        if process.returncode:
            sys.exit(f"{step} failed.")
        figures[step] = rate, megabytes = size / (time.monotonic() - started), peak / MB
        written = f"the file has {file.stat().st_size / MB:,.0f} MB"
        print(f"{size:>9,} {step:9}{rate:8,.0f} a second{megabytes:5.0f} MB; {written}")
    return figures


if __name__ == "__main__":
    sys.exit(main())
