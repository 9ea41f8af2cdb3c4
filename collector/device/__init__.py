"""Everything on a device between the hooks and the server."""

import logging
import sqlite3

log = logging.getLogger(__name__)


class DeviceError(Exception):
    """A problem that the developer can fix. The message says what it is, and how."""


EXPECTED_ERRORS = (DeviceError, OSError, sqlite3.Error)


def describe_error(error: Exception) -> str:
    """Word one of the `EXPECTED_ERRORS` for the developer."""
    if isinstance(error, sqlite3.Error):
        return f"The spool cannot be used: {error}."
    if isinstance(error, OSError):
        return f"{error.filename or 'Hookwatch'}: {error.strerror or error}."
    return str(error)


def log_failure(error: Exception) -> None:
    log.warning("%s", error, exc_info=not isinstance(error, DeviceError | OSError))
