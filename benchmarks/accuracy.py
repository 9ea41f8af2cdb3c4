"""Score the guard of a freshly enrolled device on labelled calls, which are only ever data."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import score
from tests.support.device import Device
from tests.support.server import CHECKOUT, Server

CASES = sorted((CHECKOUT / "tests/data/cases").glob("*.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=CASES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Device(Path(name) / "home") as device:
        with Server(Path(name) / "server") as server:
            device.enroll(server.start())
        handler = device.handler("PreToolUse")
        with device.without_sender():
            for file in options.files:
                print(f"\n{file.name}")
                score.main(["--show", str(file), "--", handler["command"], *handler["args"]])


if __name__ == "__main__":
    main()
