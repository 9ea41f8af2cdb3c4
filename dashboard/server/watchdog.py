"""Free the locks that a frozen process holds, and raise an alert.

Only a process whose heartbeat has stopped is ever signalled, so long work is never cut off. Time is
counted in checks and not by the clock, so a machine that has slept does not seem frozen.
"""

import logging
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Generic, TypeVar

from django.db import Error as DatabaseError
from django.db import connection

from dashboard.core import failures
from dashboard.server import heartbeats
from dashboard.server.heartbeats import Process

logger = logging.getLogger(__name__)

T = TypeVar("T", bound=Hashable)

CHECK_SECONDS = 3
# After how many checks without a heartbeat each remedy is tried, the gentlest first.
RESUME_AFTER, DISCONNECT_AFTER, KILL_AFTER = 5, 7, 15
# A long call into C keeps the heartbeat's thread from running. One that lasts longer is a hang.
BUSY_CHECKS = 200
EXIT_SECONDS = 5

# Our sessions that hold up another while they themselves wait only for their client.
_BLOCKERS = """
SELECT pid, state_change, substring(application_name FROM 'hookwatch-[0-9a-f]+$')
FROM pg_stat_activity
WHERE datname = current_database() AND wait_event_type = 'Client'
AND application_name ~ 'hookwatch-[0-9a-f]+$'
AND pid IN (
    SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE wait_event_type = 'Lock'
)
"""
_DISCONNECT = (
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = %s AND state_change = %s"
)


class Streaks(Generic[T]):
    """Counts in how many checks in a row each value has been seen again."""

    def __init__(self) -> None:
        self._checks: dict[T, int] = {}

    def update(self, seen: Iterable[T]) -> dict[T, int]:
        self._checks = {each: self._checks.get(each, -1) + 1 for each in seen}
        return self._checks


class ProcessWatch:
    """SQLite's write lock and the file locks are freed only when their holder resumes or ends."""

    def __init__(self) -> None:
        self._beats = Streaks[tuple[Process, int]]()
        self._signs_of_life = Streaks[tuple[Process, int, int | None]]()

    def __call__(self) -> None:
        beats = heartbeats.last_beats() if heartbeats.can_beat() else {}
        signs = (
            (process, beat, process.cpu_seconds if checks < BUSY_CHECKS else None)
            for (process, beat), checks in self._beats.update(beats.items()).items()
        )
        for (process, *_), checks in self._signs_of_life.update(signs).items():
            if checks not in (RESUME_AFTER, KILL_AFTER):
                continue
            if heartbeats.exists(process):
                with suppress(ProcessLookupError, FileNotFoundError):  # It has just ended.
                    _remedy(process, checks)
            else:
                process.path.unlink(missing_ok=True)


def _remedy(process: Process, checks: int) -> None:
    if not process.can_be_signalled:
        remedy = "It is out of reach from here. Restart it, because it may hold up other work."
    elif checks == RESUME_AFTER:
        os.kill(int(process.pid), signal.SIGCONT)
        remedy = "It was told to continue, and will be killed unless it does."
    else:
        os.kill(int(process.pid), signal.SIGKILL)
        remedy = "It was killed, which frees its locks."
    text = f"{process} gave no sign of life for {checks * CHECK_SECONDS} s. {remedy}"
    failures.report("A process of the server froze", text)


class SessionWatch:
    """PostgreSQL keeps the locks of a session whose client is frozen, or whose host is gone."""

    def __init__(self) -> None:
        self._blockers = Streaks[tuple[int, datetime, int | None]]()

    def __call__(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(_BLOCKERS)
            blockers = cursor.fetchall()
            beats = {process.name: beat for process, beat in heartbeats.last_beats().items()}
            seen = ((pid, since, beats.get(name)) for pid, since, name in blockers)
            for (pid, since, _), checks in self._blockers.update(seen).items():
                if checks >= DISCONNECT_AFTER:
                    cursor.execute(_DISCONNECT, [pid, since])
                    if cursor.fetchone():
                        failures.report(
                            "A frozen process held up the database",
                            f"Its session (PostgreSQL's pid {pid}) was ended, and its transaction "
                            "rolled back. Devices kept their events meanwhile.",
                        )


@contextmanager
def watching() -> Iterator[None]:
    """Each watch has a thread and a connection of its own, so that no lock can hold it up."""
    watches: list[Callable[[], None]] = [ProcessWatch()]
    if connection.vendor == "postgresql":
        watches.append(SessionWatch())
    stop = threading.Event()
    threads = [threading.Thread(target=_repeat, args=(each, stop), daemon=True) for each in watches]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(EXIT_SECONDS)
        failures.wait_for_reports(EXIT_SECONDS)


def _repeat(watch: Callable[[], None], stop: threading.Event) -> None:
    while not stop.wait(CHECK_SECONDS):
        try:
            watch()
        except DatabaseError as error:  # The worker reports an outage.
            logger.debug("The watchdog waits for the database: %s", error)
            connection.close()
        except Exception as error:
            failures.report_exception("The watch for frozen processes failed", error)
    connection.close()
