import asyncio
import sys

from dashboard.core import database, loops
from dashboard.server.command import ServerCommand
from dashboard.server.worker import LOOPS


class Command(ServerCommand):
    help = "Run a worker alone. `serve` does this for you. It is safe to end at any instant."
    uses_redis = True
    is_looping = False

    def handle(self, *args: object, **options: object) -> None:
        self.begin_serving("worker")
        # SQLite gives up the GIL for each row, and ingest then waits this long for a follower.
        sys.setswitchinterval(0.001)
        self.is_looping = True
        asyncio.run(loops.run_all(LOOPS))

    def has_progressed(self) -> bool:
        """Even an idle worker uses the database several times a minute, unless it is hung."""
        return not self.is_looping or database.is_progressing()
