"""Entries as JSON Lines, which is exact, and as CSV, which is for reading."""

import codecs
import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dashboard.display import visible
from dashboard.trail.events import DEVICE_KINDS, Event, summary_of, text
from dashboard.trail.models import Entry
from dashboard.trail.rows import describe

Chunks = Iterable[list[Entry]]

COLUMNS = (
    *("seq", "logged_at", "device_time", "kind", "event", "person", "device", "project", "tool"),
    *("command_or_path", "verdict", "rules", "severity", "outcome", "refused_by", "action"),
    *("actor", "details"),
)
FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")  # noqa: RUF001
# Excel holds 32,767 UTF-16 units and 253 line feeds in a cell.
CELL_UNITS, CELL_LINES = 32_700, 250


def jsonl(chunks: Chunks) -> Iterator[bytes]:
    for chunk in chunks:
        yield b"".join(map(_line, chunk))


def _line(entry: Entry) -> bytes:
    """The header's fields, then what derives from it, then the body exactly as it was hashed."""
    outcomes = {action.key: action.outcome for action in entry.actions.all()}
    return b'%s,"outcomes":%s,"salt":"%s","event":%s}\n' % (
        bytes(entry.header).removesuffix(b"}"),
        json.dumps(outcomes, separators=(",", ":")).encode(),
        entry.salt.hex().encode(),
        bytes(entry.body),
    )


def spreadsheet(chunks: Chunks) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _csv([dict(zip(COLUMNS, COLUMNS, strict=True))])
    for chunk in chunks:
        yield _csv(map(_row, chunk))


def _csv(rows: Iterable[dict[str, str]]) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writerows({name: cell(value) for name, value in row.items()} for row in rows)
    return out.getvalue().encode()


def cell(value: str) -> str:
    """Text that a spreadsheet shows as it is, and never runs."""
    value = visible(value)
    kept = "\n".join(value.split("\n", CELL_LINES)[:CELL_LINES])
    kept = kept.encode("utf-16-le")[: 2 * CELL_UNITS].decode("utf-16-le", errors="ignore")
    if kept != value:
        kept += " [cut to fit]"
    return f"'{kept}" if kept.lstrip(" ").startswith(FORMULA_STARTS) else kept


def _row(entry: Entry) -> dict[str, str]:
    header, body = entry.read_header(), entry.read_body()
    row = {
        "seq": str(entry.seq),
        "logged_at": entry.logged_at.isoformat(timespec="milliseconds"),
        "kind": entry.kind,
    }
    if entry.kind not in DEVICE_KINDS:
        actor, details = body.pop("actor"), json.dumps(body, ensure_ascii=False)
        return row | {"person": text(body, "person"), "actor": actor, "details": details}

    event = Event(body)
    # A PostToolBatch reports on several calls, and gives each a line of these cells.
    calls = [describe(sighting) for sighting in event.sightings()]
    tools, summaries = zip(*calls or [(text(body, "tool_name"), summary_of(body))], strict=True)
    actions = sorted(entry.actions.all(), key=lambda action: header.action.index(action.key))
    return row | {
        "device_time": event.time.isoformat(timespec="milliseconds") if event.time else "",
        "event": event.name,
        "person": text(event.context, "person"),
        "device": text(event.context, "device"),
        "project": event.project,
        "tool": "\n".join(tools),
        "command_or_path": "\n".join(summaries),
        "verdict": header.verdict,
        "rules": " ".join(header.rules),
        "severity": header.severity,
        "outcome": "\n".join(action.outcome for action in actions),
        "refused_by": "\n".join(action.refused_by or "none" for action in actions)
        if any(action.refused_by for action in actions)
        else "",
        "action": "\n".join(header.action),
    }


@dataclass(frozen=True)
class Format:
    write: Callable[[Chunks], Iterator[bytes]]
    content_type: str


FORMATS = {
    "jsonl": Format(jsonl, "application/x-ndjson"),
    "csv": Format(spreadsheet, "text/csv; charset=utf-8"),
}
