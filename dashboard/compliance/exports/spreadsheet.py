"""Write CSV that is safe to open in Excel. That alters some cells, so it is not an exact copy."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import IO

from dashboard.core.display import visible
from dashboard.trail.models import moment_of

Row = dict[str, str]

FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")  # noqa: RUF001
# A spreadsheet that is set to split at semicolons or tabs loses track of our quotes. It starts a
# cell after each of those, and after each line feed.
_INNER_FORMULA = re.compile(r'[;\t\n](?="*[=+\-@＝＋－＠]|[ "]+=)')  # noqa: RUF001
# Excel holds 32,767 UTF-16 units and 253 line feeds in a cell, and 1,048,576 rows with the heading.
CELL_UNITS, CELL_LINES, MOST_ROWS = 32_700, 250, 1_048_575


class Sheet:
    """Rows beyond Excel's limit continue in another file, which repeats the heading."""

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
    """Escape a value so that a spreadsheet shows it, and never runs it as a formula."""
    if not value:  # Most cells are empty.
        return value
    value = value if value.isprintable() else visible(value)
    kept = value = _INNER_FORMULA.sub(lambda separator: f"{separator[0]}'", value)
    if len(value) >= CELL_LINES:
        kept = "\n".join(value.split("\n", CELL_LINES)[:CELL_LINES])
        kept = kept.encode("utf-16-le")[: 2 * CELL_UNITS].decode("utf-16-le", errors="ignore")
        if kept != value:
            kept += " [cut to fit]"
    return f"'{kept}" if kept.lstrip(" ").startswith(FORMULA_STARTS) else kept


def stamp(milliseconds: int) -> str:
    return moment_of(milliseconds).isoformat(timespec="milliseconds")
