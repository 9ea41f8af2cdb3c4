"""Raise alerts about the server's own failures, without waiting for the database."""

import logging
import threading
import time
from contextlib import closing

from django.db import connection
from django.dispatch import Signal

from dashboard.core.database import OUTAGES

logger = logging.getLogger(__name__)

# Sent with `title` and `text`. The alerts app, which core may not import, receives it.
reported = Signal()

RETRY_SECONDS = 2
REPEAT_SECONDS = 60  # A failure that keeps coming back is reported no more often than this.

_reporting: dict[str, threading.Thread] = {}  # One for each title, however long an outage is.
_last_reported: dict[str, tuple[str, float]] = {}


def report(title: str, text: str) -> None:
    """Log a failure and return at once. A thread retries until the alert is stored."""
    last_text, at = _last_reported.get(title, ("", 0))
    if text == last_text and time.monotonic() - at < REPEAT_SECONDS:
        return
    _last_reported[title] = text, time.monotonic()
    logger.error("%s. %s", title, text)
    thread = threading.Thread(target=_store, args=(title, text), daemon=True)
    if _reporting.setdefault(title, thread) is thread:
        thread.start()


def report_exception(title: str, error: BaseException) -> None:
    """The alert names only the exception's type, because its message may quote an event."""
    logger.error("%s", title, exc_info=error)
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    kind = type(error).__name__
    report(title, f"It raised {kind}, and will be tried again. The server's log has the traceback.")


def wait_for_reports(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _reporting and time.monotonic() < deadline:
        time.sleep(0.02)


def _store(title: str, text: str) -> None:
    try:
        while True:
            try:
                with closing(connection):
                    reported.send(None, title=title, text=text)
                return
            except OUTAGES as error:
                logger.debug("An alert waits for the database: %s", error)
                time.sleep(RETRY_SECONDS)
    finally:
        del _reporting[title]
