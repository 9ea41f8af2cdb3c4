"""Long work. A worker starts a process for it when there is any, so it never holds up ingest."""

import asyncio
import logging
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dashboard.activity.models import Severity
from dashboard.alerts.raising import report_failure
from dashboard.compliance.audit import search
from dashboard.compliance.exports import jobs
from dashboard.compliance.forwarding import sending
from dashboard.compliance.integrity import checking
from dashboard.compliance.retention import clock_checks, orders, pruning
from dashboard.core import notifications
from dashboard.core.database import OUTAGES, in_database
from dashboard.core.files import is_locked
from dashboard.devices.enrolment import retire_idle
from dashboard.server import failures
from dashboard.server.supervisor import server_command
from dashboard.trail import signing

logger = logging.getLogger(__name__)

ROUND_SECONDS = 60
RETRY_SECONDS = 30

Running = dict[str, subprocess.Popen[bytes]]


class Duty(NamedTuple):
    is_due: Callable[[], bool]
    run: Callable[[], object]


DUTIES = {
    "exports": Duty(jobs.is_due, jobs.run),
    "erasures": Duty(orders.is_due, orders.run),
    "pruning": Duty(pruning.is_due, pruning.prune),
    "checking": Duty(checking.is_due, checking.run),
    "indexing": Duty(search.is_due, search.index),
    "forwarding": Duty(sending.is_due, sending.run),
}


@contextmanager
def _isolated(work: str) -> Iterator[None]:
    """One piece of work that fails every time must not keep the others from their turn."""
    try:
        yield
    except OUTAGES as error:  # The worker reports these.
        logger.debug("%s waits for the database: %s", work, error)
    except Exception as error:
        failures.report_exception(f"{work} failed", error)


async def attend() -> None:
    """Each duty has a lock, so that of several workers one does it, and another takes over."""
    running: Running = {}
    retry_at = dict.fromkeys(DUTIES, 0.0)
    with notifications.Listener() as listener:
        while not notifications.is_cancelled():
            _reap(running, retry_at)
            for name in DUTIES:
                if name not in running and retry_at[name] <= time.monotonic():
                    with _isolated(f"Starting the process for {name}"):
                        if await in_database(DUTIES[name].is_due) and not is_locked(name):
                            running[name] = _start(name)
            await listener.rest(is_idle=not running)


def _start(name: str) -> subprocess.Popen[bytes]:
    # It ends when this pipe closes, and so with the worker.
    process = subprocess.Popen(server_command("duty", name), stdin=subprocess.PIPE)
    logger.info("Started %s (pid %d)", name, process.pid)
    return process


def _reap(running: Running, retry_at: dict[str, float]) -> None:
    for name in [name for name, process in running.items() if process.poll() is not None]:
        if status := running.pop(name).returncode:
            was_killed = status < 0
            retry_at[name] = time.monotonic() + (0 if was_killed else RETRY_SECONDS)
            said = f"It ended with status {status}, and will be tried again."
            failures.report(f"The process for {name} stopped", said)


async def make_rounds() -> None:
    is_forked = False
    while not notifications.is_cancelled():
        with _isolated("Checking the clock"):
            await in_database(clock_checks.watch_clock)
        with _isolated("Retiring idle devices"):
            await in_database(retire_idle)
        with _isolated("Signing a checkpoint"):
            is_forked = await in_database(_sign_checkpoint, was_forked=is_forked)
        await asyncio.sleep(ROUND_SECONDS)


def _sign_checkpoint(*, was_forked: bool) -> bool:
    """Says whether the trail has forked, which is reported once."""
    try:
        signing.sign_checkpoint()
    except signing.Forked as error:
        logger.error("%s", error)
        if not was_forked:
            report_failure("The trail's history has changed", str(error), Severity.CRITICAL)
        return True
    return False
