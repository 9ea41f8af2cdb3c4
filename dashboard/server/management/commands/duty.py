import os
import sys
import threading
from contextlib import suppress

from django.core.management import CommandParser

from dashboard.core.files import locked
from dashboard.server.command import ServerCommand
from dashboard.server.jobs import JOBS


class Command(ServerCommand):
    """A running worker of an earlier release starts it by this name after an upgrade."""

    help = "Run one background job, until stdin closes. A worker starts this for you."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", choices=JOBS)

    def handle(self, name: str, **options: object) -> None:
        threading.Thread(target=_end_with_worker, daemon=True).start()
        os.nice(5)
        with suppress(BlockingIOError), locked(name, wait=False):
            if JOBS[name].is_due():
                JOBS[name].run()


def _end_with_worker() -> None:
    """Exit when the worker closes our stdin. Every job is safe to end at any instant."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
