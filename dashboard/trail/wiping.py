"""Rewrite SQLite's files, so that nothing of deleted rows can be read in them."""

import os
import shutil
from collections import Counter
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection
from django.template.defaultfilters import filesizeformat

SPARE_BYTES = 8 * 2**20  # For the events that wait meanwhile.
HEADROOM = 1.1  # The write-ahead log adds a header to each page.


class NoRoom(Exception):
    pass


def request() -> None:
    """Ask a worker to wipe as soon as there is room. Any earlier wipe satisfies the request."""
    _request_file().touch()


def is_requested() -> bool:
    return _request_file().exists()


def wipe_free_space() -> None:
    """Writers wait until it is done. Raises `NoRoom` rather than fill a disk."""
    if connection.vendor == "sqlite":
        empty_log()
        _require_room()
        try:
            _execute("INSERT INTO trail_words (trail_words) VALUES ('optimize')")
            empty_log()
            _require_room()  # Merging the search index may have made the file grow.
            _execute("VACUUM")  # secure_delete misses the copies that a page split leaves.
        finally:  # After a failure too, or the log would keep all the room that it had taken.
            is_empty = empty_log()
        if not is_empty:
            raise OperationalError("a reader kept the write-ahead log from being emptied")
    _request_file().unlink(missing_ok=True)


def empty_log() -> bool:
    """Truncate the write-ahead log. Return False if a reader prevented that."""
    return connection.vendor != "sqlite" or not _execute("PRAGMA wal_checkpoint(TRUNCATE)")


def has_room() -> bool:
    try:
        _require_room()
    except NoRoom:
        return False
    return True


def _require_room() -> None:
    """VACUUM makes a temporary copy of the database, and then another in the write-ahead log."""
    if connection.vendor != "sqlite":
        return
    folders = Path(connection.settings_dict["NAME"]).parent, _temporary_folder()
    copies = Counter(each.stat().st_dev for each in folders)
    size = _execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()"
    )
    for folder in folders:
        needed = copies[folder.stat().st_dev] * size * HEADROOM + SPARE_BYTES
        if (free := shutil.disk_usage(folder).free) < needed:
            raise NoRoom(
                f"Rewriting that needs {filesizeformat(needed)} free under {folder}, which has "
                f"{filesizeformat(free)}."
            )


def _temporary_folder() -> Path:
    """In SQLite's order, which is not Python's: https://sqlite.org/tempfiles.html, section 5."""
    named = (os.environ.get(name, "") for name in ("SQLITE_TMPDIR", "TMPDIR"))
    usable = (
        Path(each)
        for each in (*named, "/var/tmp", "/usr/tmp", "/tmp")
        if os.path.isdir(each) and os.access(each, os.W_OK | os.X_OK)
    )
    return next(usable, Path())


def _execute(statement: str) -> int:
    """Return the first value of the statement's result, or 0 if it has none."""
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return int(row[0]) if (row := cursor.fetchone()) else 0


def _request_file() -> Path:
    return settings.DATA_DIR / "wipe-requested"
