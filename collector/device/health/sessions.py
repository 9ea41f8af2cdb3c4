"""Find sessions that left a transcript but no events. No transcript's contents are read."""

import time
from contextlib import suppress
from typing import NamedTuple

from collector import agents
from collector.device.health import history
from collector.device.sending import inbox
from collector.device.state import State

GRACE_SECONDS = 2  # A session's first hook may still be starting.


class Session(NamedTuple):
    id: str
    project_label: str  # The agent's name for the project, from which its path may be found.
    written_at: float


def on_disk(state: State) -> list[Session]:
    found = []
    for config in state.config_folders():
        for id, label, transcript in agents.local(state.agent).sessions(config):
            with suppress(OSError):
                found.append(Session(id, label, transcript.stat().st_mtime))
    return found


def ignore_existing(state: State) -> None:
    """A session from before enrolment is not reported, even if it is still running."""
    with history.changing(state) as kept:
        kept.since = time.time()
        kept.sessions |= {session.id: history.today() for session in on_disk(state)}


def unhooked(state: State, found: list[Session]) -> list[Session]:
    if not (unknown := _unknown(state, found)):
        return []
    time.sleep(GRACE_SECONDS)
    # The sender adds a session to the history before it removes the record, so look in that order.
    for record in inbox.waiting(state):
        with suppress(FileNotFoundError):
            data = record.read_bytes()
            unknown = [session for session in unknown if session.id.encode() not in data]
    return _unknown(state, unknown)


def _unknown(state: State, found: list[Session]) -> list[Session]:
    kept = history.read(state)
    return [each for each in found if each.id not in kept.sessions and each.written_at > kept.since]
