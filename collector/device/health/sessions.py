"""Sessions that left a transcript but no events. Only the transcripts' names and times are read."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from collector.device.health import history
from collector.device.sending import inbox
from collector.device.state import State

GRACE_SECONDS = 2  # A session's first hook may still be starting.
_SESSION = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Trace(NamedTuple):
    session: str
    folder: str  # The project's path, with a - for all but its letters and digits.
    written_at: float


def config_folders(state: State) -> list[Path]:
    enrolment = state.enrolment()
    if enrolment.program:
        return [(state.root / "config").resolve()]
    return [Path(path).parent for path in enrolment.settings_files] or [
        state.root.parent / ".claude"
    ]


def traces(state: State) -> list[Trace]:
    found = []
    for config in config_folders(state):
        for path in config.glob("projects/*/*.jsonl"):
            with suppress(OSError):
                if _SESSION.fullmatch(path.stem):
                    found.append(Trace(path.stem, path.parent.name, path.stat().st_mtime))
    return found


def begin(state: State) -> None:
    """Sessions from before enrolment are no one's fault, even if they go on."""
    with history.changing(state) as kept:
        kept.since = time.time()
        kept.sessions |= {trace.session: history.today() for trace in traces(state)}


def unhooked(state: State, found: list[Trace]) -> list[Trace]:
    if not (strange := _unknown(state, found)):
        return []
    time.sleep(GRACE_SECONDS)
    # The sender notes a record's session before it removes the record, so look in that order.
    for record in inbox.waiting(state):
        with suppress(FileNotFoundError):
            data = record.read_bytes()
            strange = [trace for trace in strange if trace.session.encode() not in data]
    return _unknown(state, strange)


def _unknown(state: State, found: list[Trace]) -> list[Trace]:
    kept = history.read(state)
    return [t for t in found if t.session not in kept.sessions and t.written_at > kept.since]


def project_of(folder: str, below: str = "/") -> str:
    """The folder on this machine that a transcripts' folder is named after, or ""."""
    if not folder:
        return below
    with suppress(OSError), os.scandir(below) as entries:
        for entry in entries:
            name = "-" + re.sub(r"[^A-Za-z0-9]", "-", entry.name)
            is_on_the_way = f"{folder}-".startswith(f"{name}-") and entry.is_dir()
            if is_on_the_way and (found := project_of(folder[len(name) :], entry.path)):
                return found
    return ""
