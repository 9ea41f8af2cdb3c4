"""The worker's endless loops. One that fails is reported and started again, and the rest go on."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from dashboard.alerts import delivery, watching
from dashboard.core import notifications
from dashboard.ingest import relay, worker
from dashboard.policies.grants.forgeries import forgeries
from dashboard.server import duties, failures
from dashboard.server.supervisor import next_pause

Loop = Callable[[], Awaitable[None]]

LOOPS: Mapping[str, Loop] = {
    "storing events": partial(worker.run, failures.report),
    "taking batches from trusted hosts": relay.run,
    "raising alerts": partial(watching.watch_actions, forgeries),
    "watching the queue": watching.watch_pipeline,
    "delivering messages": delivery.run,
    "starting long work": duties.attend,
    "periodic work": duties.make_rounds,
}


async def run_all(loops: Mapping[str, Loop] = LOOPS) -> None:
    await asyncio.gather(*(_keep_running(purpose, loop) for purpose, loop in loops.items()))


async def _keep_running(purpose: str, loop: Loop) -> None:
    pause = 0.0
    while not notifications.is_cancelled():
        started = time.monotonic()
        try:
            await loop()
        except Exception as error:
            failures.report_exception(f"The worker's loop for {purpose} failed", error)
            await asyncio.sleep(pause := next_pause(pause, time.monotonic() - started))
