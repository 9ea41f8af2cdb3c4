"""Everything on a device between the hooks and the server."""

import sqlite3


class DeviceError(Exception):
    """Something that the developer can mend. The message says what and how."""


EXPECTED_ERRORS = (DeviceError, OSError, sqlite3.Error)


def describe_error(error: Exception) -> str:
    """What to tell the developer about one of `EXPECTED_ERRORS`."""
    if isinstance(error, sqlite3.Error):
        return f"The spool cannot be used: {error}."
    if isinstance(error, OSError):
        return f"{error.filename or 'Hookwatch'}: {error.strerror or error}."
    return str(error)
