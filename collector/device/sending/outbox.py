"""Redacted events, durably numbered, kept until the server confirms them."""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from collector.context import Context, FindingKind, Gap
from collector.device import DeviceError
from collector.device.state import State
from collector.model import Json
from collector.protocol import Batch, Ranges
from collector.redaction.secrets import redact

OUTBOX_VERSION = 1
MAX_SPOOL_BYTES = 1024**3
BOOKMARK_SECONDS = 7 * 24 * 3600
ROUTINE, NOTABLE, NEVER_DROPPED = range(3)  # A full spool drops events in this order.

_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS event (
        id INTEGER PRIMARY KEY,
        record TEXT UNIQUE,
        epoch TEXT NOT NULL,
        counter INTEGER NOT NULL,
        notable INTEGER NOT NULL,
        body BLOB NOT NULL,
        UNIQUE (epoch, counter)
    );
    CREATE TABLE IF NOT EXISTS bookmark (
        path TEXT PRIMARY KEY,
        project TEXT NOT NULL,
        since INTEGER NOT NULL,
        at INTEGER NOT NULL,
        noted REAL NOT NULL
    );
    PRAGMA user_version = {OUTBOX_VERSION};
    COMMIT;
"""


class Bookmark(NamedTuple):
    """How far a transcript has been read. Lines from before `since` are passed over."""

    path: str
    project: str
    since: int
    at: int = 0


class Outbox:
    def __init__(self, state: State, limit: int = MAX_SPOOL_BYTES) -> None:
        self.limit = limit
        # Each process numbers in an epoch of its own. A home folder that is restored or cloned
        # therefore never reuses a number, which the server would take for a repeat.
        self._epoch = secrets.token_hex(16)
        self._counters = count(1)
        self._db = sqlite3.connect(state.outbox_file, timeout=30)
        # On macOS, a plain fsync leaves the data in the drive's cache.
        self._db.execute("PRAGMA fullfsync = ON")
        version = self._value("PRAGMA user_version")
        if version > OUTBOX_VERSION:
            raise DeviceError("A newer Hookwatch wrote this device's spool. Upgrade this one.")
        if not version:
            self._db.executescript("PRAGMA auto_vacuum = FULL;" + _SCHEMA)

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        return self._value("SELECT count(*) FROM event")

    def __contains__(self, record: str) -> bool:
        return bool(self._value("SELECT count(*) FROM event WHERE record = ?", record))

    def add(self, events: Iterable[tuple[str, Json]], read_to: Bookmark | None = None) -> None:
        """Number and store events. Each has its record's name, so adding it again does nothing."""
        with self._db:
            for record, event in events:
                self._insert(record, event)
            if read_to:
                query = "UPDATE bookmark SET at = ? WHERE path = ?"
                self._db.execute(query, (read_to.at, read_to.path))
            if self._size() > self.limit:
                self._make_room()

    def take_over(self, rows: Iterable[sqlite3.Row]) -> None:
        """Add another outbox's events with their numbers, so that the server can spot repeats."""
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO event VALUES (?, ?, ?, ?, ?, ?)", rows)

    def follow(self, bookmarks: list[Bookmark]) -> None:
        """A transcript that is already known keeps its place."""
        now = time.time()
        with self._db:
            self._db.execute("DELETE FROM bookmark WHERE noted < ?", (now - BOOKMARK_SECONDS,))
            self._db.executemany(
                "INSERT INTO bookmark VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (path) DO UPDATE SET noted = excluded.noted",
                [(*bookmark, now) for bookmark in bookmarks],
            )

    def followed(self, seconds: float) -> list[Bookmark]:
        """The transcripts that an event has named in the last `seconds`."""
        query = "SELECT path, project, since, at FROM bookmark WHERE noted > ?"
        return [Bookmark(*row) for row in self._db.execute(query, (time.time() - seconds,))]

    def next_batch(self, most_events: int, most_bytes: int) -> tuple[str, Batch]:
        """The oldest events, all from one epoch. The batch is empty when the outbox is."""
        epoch = ""
        batch: Batch = []
        query = "SELECT epoch, counter, body FROM event ORDER BY id LIMIT ?"
        with closing(self._db.execute(query, (most_events,))) as rows:
            for its_epoch, counter, body in rows:
                most_bytes -= len(body) + 20  # The counter, the space and the line's end.
                if batch and (most_bytes < 0 or its_epoch != epoch):
                    break
                epoch = its_epoch
                batch.append((counter, body))
        return epoch, batch

    def postpone(self, epoch: str, counter: int) -> None:
        """Put an event behind all the others. It keeps its number."""
        with self._db:
            self._db.execute(
                "UPDATE event SET id = (SELECT max(id) + 1 FROM event) "
                "WHERE epoch = ? AND counter = ?",
                (epoch, counter),
            )

    def forget(self, epoch: str, committed: Ranges) -> None:
        with self._db:
            self._db.executemany(
                "DELETE FROM event WHERE epoch = ? AND counter BETWEEN ? AND ?",
                [(epoch, first, last) for first, last in committed],
            )

    def _insert(self, record: str | None, event: Json) -> None:
        body = json.dumps(event, separators=(",", ":")).encode()
        self._db.execute(
            "INSERT OR IGNORE INTO event (record, epoch, counter, notable, body) "
            "VALUES (?, ?, ?, ?, ?)",
            (record, self._epoch, next(self._counters), _priority(event["hookwatch"]), body),
        )

    def _make_room(self) -> None:
        """Drop the oldest allowed events, down to nine tenths of the limit, and record the gap."""
        excess = self._size() - self.limit * 9 // 10
        dropped, times = [], []
        query = "SELECT id, body FROM event WHERE notable = ? ORDER BY id"
        for priority in (ROUTINE, NOTABLE):
            with closing(self._db.execute(query, (priority,))) as rows:
                for row, body in rows:
                    if excess <= 0:
                        break
                    excess -= len(body)
                    dropped.append((row,))
                    times.append(json.loads(body)["hookwatch"]["time"])
        if dropped:
            self._db.executemany("DELETE FROM event WHERE id = ?", dropped)
            gap = Gap(events=len(dropped), cause="the spool was full", until=max(times))
            self._insert(None, {"hookwatch": {"time": min(times), "gap": gap}})

    def _size(self) -> int:
        pages = self._value("PRAGMA page_count") - self._value("PRAGMA freelist_count")
        return pages * self._value("PRAGMA page_size")

    def _value(self, query: str, *parameters: str) -> int:
        return int(self._db.execute(query, parameters).fetchone()[0])


def _priority(context: Context) -> int:
    if "gap" in context or "finding" in context:
        return NEVER_DROPPED
    is_allowed = "decision" not in context or context["decision"].get("verdict") == "allowed"
    return ROUTINE if is_allowed and not context.keys() & {"ruling", "report"} else NOTABLE


def send_finding(state: State, kind: FindingKind, text: str) -> None:
    """A finding is sent as an event, so that it survives an outage and is stored exactly once."""
    now = time.time_ns()
    context = Context(time=now // 1_000_000, finding={"kind": kind, "text": redact(text)[:2000]})
    with closing(Outbox(state)) as outbox:
        outbox.add([(f"finding-{now}", {"hookwatch": context})])
    state.wake_sender()


def report_tampering(state: State, file: Path) -> None:
    send_finding(state, "policy-changed", f"{file} was changed, and is restored.")


def is_damaged(state: State) -> bool:
    with closing(sqlite3.connect(state.outbox_file, timeout=30)) as db:
        try:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
        except sqlite3.OperationalError:  # Locked, or out of space: the file may well be sound.
            raise
        except sqlite3.DatabaseError:
            return True


def repair(state: State) -> None:
    """The caller holds the spool's lock."""
    if is_damaged(state):
        start_afresh(state)


def start_afresh(state: State) -> Path:
    """Set a damaged outbox aside, keep the events that can still be read, and record the gap."""
    aside = state.outbox_file.replace(state.outbox_file.with_suffix(".damaged"))
    now = time.time_ns()
    gap = Gap(cause="the device's spool was damaged")
    with closing(Outbox(state)) as outbox:
        outbox.take_over(_readable_rows(aside))
        outbox.add([(f"{now}-0", {"hookwatch": {"time": now // 1_000_000, "gap": gap}})])
    return aside


def _readable_rows(damaged: Path) -> Iterator[sqlite3.Row]:
    """Read the rows one at a time, because a scan would end at the first damaged page."""
    with closing(sqlite3.connect(damaged)) as db:
        db.row_factory = sqlite3.Row
        ids: set[int] = set()
        for source in ("NOT INDEXED", "INDEXED BY sqlite_autoindex_event_2"):  # One may be whole.
            with suppress(sqlite3.DatabaseError):
                ids.update(id for (id,) in db.execute(f"SELECT id FROM event {source}"))
        for id in sorted(ids):
            with suppress(sqlite3.DatabaseError):
                yield from filter(_is_intact, db.execute("SELECT * FROM event WHERE id = ?", (id,)))


def _is_intact(row: sqlite3.Row) -> bool:
    try:
        return "time" in json.loads(row["body"])["hookwatch"]
    except (ValueError, TypeError, KeyError):
        return False
