"""Long work. A worker starts a process for it when there is any, so it never holds up ingest."""

import asyncio
import logging
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from django.db import Error as DatabaseError

from dashboard.alerts.raising import report_failure
from dashboard.compliance import checking
from dashboard.database import in_database
from dashboard.devices.enrolment import retire_idle
from dashboard.exports import jobs
from dashboard.files import is_locked
from dashboard.forwarding import sending
from dashboard.ingest import masks
from dashboard.retention import orders, pruning
from dashboard.server.supervisor import server_command
from dashboard.trail import bell, signing
from dashboard.trail.models import Severity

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
    "forwarding": Duty(sending.is_due, sending.run),
}


async def attend() -> None:
    """Each duty has a lock, so that of several workers one does it, and another takes over."""
    running: Running = {}
    retry_at = dict.fromkeys(DUTIES, 0.0)
    with bell.Listener() as listener:
        while not bell.is_cancelled():
            with suppress(DatabaseError):  # The worker says so.
                await in_database(_reap, running, retry_at)
                now = time.monotonic()
                idle = [name for name in DUTIES if name not in running and retry_at[name] <= now]
                for name in await in_database(_due, idle):
                    command = server_command("duty", name)
                    # It ends when this pipe closes, and so with the worker.
                    running[name] = subprocess.Popen(command, stdin=subprocess.PIPE)
                    logger.info("Started %s (pid %d)", name, running[name].pid)
            await listener.rest(is_idle=not running)


def _reap(running: Running, retry_at: dict[str, float]) -> None:
    for name in [name for name, process in running.items() if process.poll() is not None]:
        if status := running.pop(name).returncode:
            retry_at[name] = time.monotonic() + RETRY_SECONDS * (status > 0)
            said = f"It ended with status {status}, and will be tried again."
            report_failure(f"The process for {name} stopped", said)


def _due(names: list[str]) -> list[str]:
    return [name for name in names if DUTIES[name].is_due() and not is_locked(name)]


async def make_rounds() -> None:
    is_forked = False
    while not bell.is_cancelled():
        try:
            await in_database(retire_idle)
            await in_database(masks.drop_expired)
            await in_database(signing.sign_checkpoint)
            is_forked = False
        except signing.Forked as error:
            logger.error("%s", error)
            with suppress(DatabaseError):
                if not is_forked:
                    await in_database(
                        report_failure,
                        "The trail's history has changed",
                        str(error),
                        Severity.CRITICAL,
                    )
                is_forked = True
        except (DatabaseError, OSError) as error:
            logger.warning("No checkpoint was signed: %s", error)
        await asyncio.sleep(ROUND_SECONDS)
