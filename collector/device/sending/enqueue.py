"""Move events from the inbox, where hooks leave them, to the outbox."""

import sqlite3
from pathlib import Path

from collector.device.health import history
from collector.device.sending import inbox
from collector.device.sending.outbox import Outbox
from collector.device.sending.transcripts import Transcripts
from collector.device.state import State
from collector.device.updates import active_policy
from collector.hooks.spool import release_reserve
from collector.redaction.levels import at_level

RECORDS_PER_COMMIT = 200


def enqueue(state: State, outbox: Outbox, transcripts: Transcripts, paths: list[Path]) -> set[int]:
    """Redact and number these records. Return the process ids of the agents that made them."""

    def commit(group: list[Path]) -> set[int]:
        level = active_policy.level(state)
        records = [inbox.read(path, state, level) for path in group]
        events = [record.event for record in records]
        transcripts.follow(events)
        history.record_events(state, events)
        outbox.add((record.name, at_level(record.event, level)) for record in records)
        inbox.remove(group)
        return {record.client_pid for record in records if record.client_pid}

    pids: set[int] = set()
    for start in range(0, len(paths), RECORDS_PER_COMMIT):
        try:
            pids |= commit(paths[start : start + RECORDS_PER_COMMIT])
        except (OSError, sqlite3.OperationalError):
            release_reserve(str(state.root))
            pids |= commit(paths[start : start + RECORDS_PER_COMMIT])
    return pids
