"""Entries as JSON Lines, which is exact."""

from dashboard.compliance.exports.ocsf import encode
from dashboard.compliance.exports.selection import outcomes_of
from dashboard.proofs.pack import entry_line
from dashboard.trail.reading import Stored


def lines(chunk: list[Stored]) -> list[bytes]:
    outcomes, written = outcomes_of(chunk), []
    for entry in chunk:
        own = {key: result.outcome for key, result in outcomes[entry.seq].items()}
        header = b'%s,"outcomes":%s}' % (entry.header[:-1], encode(own))
        if entry.erased_by is not None:  # Every line of this format has an event.
            header = header[:-1] + b',"event":{}}'
        written.append(entry_line(header, entry.salt, entry.body, entry.erased_by))
    return written
