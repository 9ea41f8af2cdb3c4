"""Move events from the inbox to the outbox."""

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


class Intake:
    def __init__(self, state: State, outbox: Outbox) -> None:
        self.state, self.outbox = state, outbox
        self.transcripts = Transcripts(state, outbox)

    def take(self, paths: list[Path]) -> set[int]:
        """Redact and number these records. Gives the ids of the clients that they came from."""
        clients: set[int] = set()
        for start in range(0, len(paths), RECORDS_PER_COMMIT):
            group = paths[start : start + RECORDS_PER_COMMIT]
            try:
                clients |= self._commit(group)
            except (OSError, sqlite3.OperationalError):
                release_reserve(str(self.state.root))
                clients |= self._commit(group)
        return clients

    def _commit(self, paths: list[Path]) -> set[int]:
        level = active_policy.level(self.state)
        records = [inbox.read(path, self.state, level) for path in paths]
        events = [record.event for record in records]
        self.transcripts.note(events)
        history.meet(self.state, events)
        self.outbox.add((record.name, at_level(record.event, level)) for record in records)
        inbox.remove(paths)
        return {record.client_pid for record in records if record.client_pid}
