"""Begin an export, and write it in any format."""

from collections.abc import Callable
from typing import IO, Any

from dashboard.exports import jsonl, ocsf, spreadsheet
from dashboard.exports.evidence.writer import write_pack
from dashboard.exports.models import Format
from dashboard.exports.selection import Selection
from dashboard.trail import log, signing

LINES = {Format.JSONL.value: jsonl.lines, Format.OCSF.value: ocsf.lines}


def log_export(format: str, filters: dict[str, Any], *, actor: str, **facts: str) -> None:
    log.log_change("export.started", actor=actor, format=format, filters=filters, **facts)


def write(
    format: str,
    filters: dict[str, Any],
    open_part: Callable[[], IO[bytes]],
    *,
    actor: str,
    since: int | None = None,
    progress: Callable[[Selection, int], None] = lambda selection, reached: None,
) -> Selection:
    """Sign the trail, and write what the signature covers. The caller keeps it `unaltered`."""
    try:
        signed = signing.sign_checkpoint(to_hand_out=format == Format.EVIDENCE)
    except signing.Forked:
        if format == Format.EVIDENCE:
            raise
        signed = None  # Whoever looks into that needs to read the trail.
    selection = Selection(filters, signed.size if signed else log.size())
    selection.on_progress = lambda reached: progress(selection, reached)

    if format == Format.EVIDENCE and signed:
        write_pack(open_part(), selection, signed, actor=actor, since=since)
    elif format == Format.CSV:
        sheet = spreadsheet.Sheet(spreadsheet.COLUMNS, open_part)
        for chunk in selection.chunks():
            sheet.add(spreadsheet.rows(chunk))
    else:
        file = open_part()
        for chunk in selection.chunks():
            file.write(b"".join(LINES[format](chunk)))
    return selection
