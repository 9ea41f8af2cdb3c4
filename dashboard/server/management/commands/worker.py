import asyncio
from typing import Any

from dashboard.alerts import delivery, watching
from dashboard.grants.forgeries import forgeries
from dashboard.ingest import relay, worker
from dashboard.server import duties
from dashboard.server.command import ServerCommand


class Command(ServerCommand):
    help = "Run a worker alone. `serve` does this for you. It is safe to end at any instant."

    def handle(self, *args: Any, **options: Any) -> None:
        self.settle_in("worker")
        asyncio.run(_work())


async def _work() -> None:
    await asyncio.gather(
        worker.run(),
        relay.run(),
        watching.watch_actions(forgeries),
        watching.watch_pipeline(),
        delivery.run(),
        duties.attend(),
        duties.make_rounds(),
    )
