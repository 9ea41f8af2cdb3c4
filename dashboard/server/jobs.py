"""Long-running jobs. A worker starts a process for each when it is due, so ingest never waits."""

import logging
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

from dashboard.activity import rebuilding
from dashboard.compliance.audit import search
from dashboard.compliance.exports import jobs as exports
from dashboard.compliance.forwarding import sending
from dashboard.compliance.integrity import checking
from dashboard.compliance.retention import erasure_steps, pruning
from dashboard.core import failures, notifications
from dashboard.core.database import in_database
from dashboard.core.files import is_locked
from dashboard.core.loops import is_cancelled, reporting_failure
from dashboard.server.supervisor import server_command

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30

Running = dict[str, subprocess.Popen[bytes]]


class Job(NamedTuple):
    is_due: Callable[[], bool]
    run: Callable[[], object]


JOBS = {
    rebuilding.JOB: Job(rebuilding.is_running, rebuilding.run),
    "exports": Job(exports.is_due, exports.run),
    "erasures": Job(erasure_steps.is_due, erasure_steps.run),
    "pruning": Job(pruning.is_due, pruning.prune),
    "checking": Job(checking.is_due, checking.run),
    "indexing": Job(search.is_due, search.index),
    sending.LOCK: Job(sending.is_due, sending.run),
}


async def start_when_due() -> None:
    """Each job has a lock, so only one worker runs it, and another takes over if that one dies."""
    running: Running = {}
    retry_at = dict.fromkeys(JOBS, 0.0)
    with notifications.Listener() as listener:
        while not is_cancelled():
            _reap(running, retry_at)
            for name in JOBS:
                if name not in running and retry_at[name] <= time.monotonic():
                    with reporting_failure(f"Starting the process for {name}"):
                        if await in_database(JOBS[name].is_due) and not is_locked(name):
                            running[name] = _start(name)
            await listener.pause(is_idle=not running)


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
            text = f"It ended with status {status}, and will be tried again."
            failures.report(f"The process for {name} stopped", text)
