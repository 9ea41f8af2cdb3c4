"""CSV that Excel opens as it is. Making it safe alters it, so it is for reading."""

import codecs
import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

from dashboard.display import visible
from dashboard.exports.outcomes import Result, outcomes_of
from dashboard.trail.events import DEVICE_KINDS, Event, summary_of, text
from dashboard.trail.models import moment_of
from dashboard.trail.reading import Stored
from dashboard.trail.rows import describe

Row = dict[str, str]

COLUMNS = (
    *("seq", "logged_at", "device_time", "kind", "event", "person", "device", "project", "tool"),
    *("command_or_path", "verdict", "rules", "severity", "outcome", "refused_by", "action"),
    *("actor", "details"),
)
FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")  # noqa: RUF001
# Excel holds 32,767 UTF-16 units and 253 line feeds in a cell, and 1,048,576 rows with the heading.
CELL_UNITS, CELL_LINES, MOST_ROWS = 32_700, 250, 1_048_575


class Sheet:
    """Rows past Excel's last go on in another file, with the heading again."""

    def __init__(self, columns: Sequence[str], open_part: Callable[[], IO[bytes]]) -> None:
        self.columns, self.open_part, self.count = columns, open_part, 0
        self._begin()

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self.count and not self.count % MOST_ROWS:
                self._begin()
            self._write(cell(row.get(name, "")) for name in self.columns)
            self.count += 1

    def _begin(self) -> None:
        self.file = self.open_part()
        self.file.write(codecs.BOM_UTF8)
        self._write(self.columns)

    def _write(self, cells: Iterable[str]) -> None:
        csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
        self.file.write(line.getvalue().encode())


def cell(value: str) -> str:
    """Text that a spreadsheet shows as it is, and never runs."""
    kept = value = value if value.isprintable() else visible(value)
    if len(value) >= CELL_LINES:
        kept = "\n".join(value.split("\n", CELL_LINES)[:CELL_LINES])
        kept = kept.encode("utf-16-le")[: 2 * CELL_UNITS].decode("utf-16-le", errors="ignore")
        kept += " [cut to fit]" * (kept != value)
    return f"'{kept}" if kept.lstrip(" ").startswith(FORMULA_STARTS) else kept


def stamp(milliseconds: int) -> str:
    return moment_of(milliseconds).isoformat(timespec="milliseconds")


def rows(chunk: list[Stored]) -> Iterator[Row]:
    outcomes = outcomes_of(chunk)
    return (_row(entry, outcomes[entry.seq]) for entry in chunk)


def _row(entry: Stored, outcomes: dict[str, Result]) -> Row:
    header, body = entry.read_header(), entry.read_body()
    row = {
        "seq": str(entry.seq),
        "logged_at": stamp(entry.at),
        "kind": entry.kind,
        "verdict": header["verdict"],
        "rules": " ".join(header["rules"]),
        "severity": header["severity"],
        "action": "\n".join(header["action"]),
    }
    if entry.erased_by is not None:
        return row | {"details": f"Erased by entry {entry.erased_by}"}
    if entry.kind not in DEVICE_KINDS:
        actor, details = body.pop("actor"), json.dumps(body, ensure_ascii=False)
        return row | {"person": text(body, "person"), "actor": actor, "details": details}

    event = Event(body)
    # A PostToolBatch reports on several calls, and gives each a line of these cells.
    calls = [describe(sighting) for sighting in event.sightings]
    tools, summaries = zip(*calls or [(text(body, "tool_name"), summary_of(body))], strict=True)
    results = [outcomes[key] for key in header["action"] if key in outcomes]
    refusers = [each.refused_by for each in results]
    return row | {
        "device_time": event.time.isoformat(timespec="milliseconds") if event.time else "",
        "event": event.name,
        "person": text(event.context, "person"),
        "device": text(event.context, "device"),
        "project": event.project,
        "tool": "\n".join(tools),
        "command_or_path": "\n".join(summaries),
        "outcome": "\n".join(each.outcome for each in results),
        "refused_by": "\n".join(each or "none" for each in refusers) if any(refusers) else "",
    }
