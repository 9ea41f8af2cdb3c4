"""A running server with a fleet's worth of devices, and the work that they have to send."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks import history
from tests.support.postgres import Postgres
from tests.support.server import CHECKOUT, Server
from tests.support.workspace import Workspace

MB = 10**6
SIZES = (100_000, 1_000_000)
_ENROL = """
import json
from tests.support.fleet import Laptop
laptops = [Laptop(f"dev{{n}}@test.example", f"laptop-{{n}}") for n in range({count})]
print(json.dumps({{each.device.id.hex: each.token for each in laptops}}))
"""


def add_database_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--postgresql", action="store_true", help="in place of SQLite")


@contextmanager
def new_server(*, postgresql: bool) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if postgresql else ""
        server = Server(Path(folder), DATABASE_URL=url)
        stack.callback(server.stop)
        yield server.start()


def filled(folder: Path, entries: int) -> Server:
    """With a month of history, which is made only if the folder does not have it yet."""
    server = Server(folder)
    if not server.data.exists():
        env = server.env | {"DJANGO_SETTINGS_MODULE": "dashboard.settings"}
        subprocess.run(
            [sys.executable, "-m", "benchmarks.history", str(entries)],
            cwd=CHECKOUT,
            env=env,
            check=True,
        )
    return server


def enrol(server: Server, count: int = history.PEOPLE) -> dict[str, str]:
    """The new devices' tokens, by their ids."""
    tokens: dict[str, str] = json.loads(server.shell(_ENROL.format(count=count)))
    return tokens


def work(events: int) -> Iterator[list[bytes]]:
    """The events of whole sessions, for each device in turn."""
    with tempfile.TemporaryDirectory() as home:
        lines: list[bytes] = []
        total = (events + history.LONGEST_SESSION) * history.PEOPLE
        for _, session in history.sessions(total, Workspace(Path(home)), seconds=3600):
            lines += session
            if len(lines) >= events:
                yield lines[:events]
                lines = []


def processes(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it started, ended or not."""
    return sum(sum(each.cpu_times()[:4]) for each in processes(pid))


def megabytes(pid: int) -> float:
    """Resident, so what the processes share is counted for each of them."""
    return sum(each.memory_info().rss for each in processes(pid)) / MB
