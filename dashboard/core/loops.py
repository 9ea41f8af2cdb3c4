"""Endless loops and periodic work. A failure in one is reported, and does not stop the others."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager

from dashboard.core import failures
from dashboard.core.database import OUTAGES, in_database

logger = logging.getLogger(__name__)

Loop = Callable[[], Awaitable[None]]

STABLE_SECONDS = 10
MAX_RESTART_SECONDS = 10


def is_cancelled() -> bool:
    """Every endless loop checks this, as redis-py (on 3.11) and asgiref can swallow a cancel."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def run_all(loops: Mapping[str, Loop]) -> None:
    """Run the loops side by side, restarting any that fails. Each key is a loop's purpose."""
    await asyncio.gather(*(_keep_running(purpose, loop) for purpose, loop in loops.items()))


async def _keep_running(purpose: str, loop: Loop) -> None:
    delay = 0.0
    while not is_cancelled():
        started = time.monotonic()
        try:
            await loop()
        except Exception as error:
            failures.report_exception(f"The worker's loop for {purpose} failed", error)
            delay = restart_delay(delay, time.monotonic() - started)
            await asyncio.sleep(delay)


def restart_delay(last_delay: float, lifetime: float) -> float:
    """Seconds to wait before restarting a process or loop. It doubles while they keep crashing."""
    if lifetime >= STABLE_SECONDS:
        return 0
    return min(2 * last_delay or 0.25, MAX_RESTART_SECONDS)


async def run_periodic(jobs: Mapping[str, Callable[[], object]], seconds: float) -> None:
    """Run the jobs in order on the database thread, sleep, and repeat. Each key is a job's name."""
    while not is_cancelled():
        for name, job in jobs.items():
            with reporting_failure(name):
                await in_database(job)
        await asyncio.sleep(seconds)


@contextmanager
def reporting_failure(name: str) -> Iterator[None]:
    """Report an exception instead of raising it, so that the caller can go on to other work."""
    try:
        yield
    except OUTAGES as error:  # The ingest loop reports an outage, once for everything.
        logger.debug("%s waits for the database: %s", name, error)
    except Exception as error:
        failures.report_exception(f"{name} failed", error)
