"""Write an export in any format, for the background job and for the command."""

from collections.abc import Callable
from typing import IO

from dashboard.activity import rebuilding
from dashboard.activity.filters import Filters
from dashboard.compliance.exports import jsonl, ocsf, tables
from dashboard.compliance.exports.evidence.writer import write_pack
from dashboard.compliance.exports.forms import Clock
from dashboard.compliance.exports.models import Format
from dashboard.compliance.exports.selection import Progress, Selection
from dashboard.compliance.exports.spreadsheet import Sheet
from dashboard.trail import log, signing

LINES = {Format.JSONL.value: jsonl.lines, Format.OCSF.value: ocsf.lines}


def log_export(format: str, filters: Filters, *, actor: str, **facts: str) -> None:
    name = Format(format).label
    log.log_change(
        "export.started", actor=actor, name=name, format=format, filters=filters, **facts
    )


def write(
    format: str,
    filters: Filters,
    open_part: Callable[[], IO[bytes]],
    *,
    actor: str,
    since: int | None,
    progress: Progress,
) -> Selection:
    """Sign the trail, and write what the signature covers. Call it in `log.unaltered`."""
    try:
        signed = signing.sign_checkpoint(to_hand_out=format == Format.EVIDENCE)
    except signing.Forked:
        if format == Format.EVIDENCE:
            raise
        signed = None  # Whoever investigates the fork needs to export the trail.
    size = signed.size if signed else log.size()
    rebuilding.settle()
    selection = Selection(filters, size, progress)

    if format == Format.EVIDENCE and signed:
        write_pack(open_part(), selection, signed, actor=actor, since=since)
    elif format == Format.CSV:
        Sheet(tables.ACTION_COLUMNS, open_part).add(map(tables.action_row, selection.actions()))
    else:
        _write_entries(format, selection, open_part)
    return selection


def _write_entries(format: str, selection: Selection, open_part: Callable[[], IO[bytes]]) -> None:
    by_feed_clock = selection.period.get("clock") == Clock.HAPPENED
    chunks = selection.entries_of_actions() if by_feed_clock else selection.entries_logged()
    if format == Format.CSV_ENTRIES:
        sheet = Sheet(tables.ENTRY_COLUMNS, open_part)
        for chunk in chunks:
            sheet.add(tables.entry_rows(chunk, selection, by_feed_clock=by_feed_clock))
        selection.count = sheet.count
    else:
        file = open_part()
        for chunk in chunks:
            file.write(b"".join(LINES[format](chunk)))
