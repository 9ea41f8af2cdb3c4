"""Read people and their teams from a CSV file, as spreadsheets and directories save it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parseaddr
from functools import partial
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.forms import EmailField

MAX_BYTES = 1024 * 1024
SEPARATORS = ",;\t|"
_SAMPLE_LENGTH = 20_000  # How much of the text decides the separator.
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "UTF-8": (codecs.BOM_UTF8,),
}
_EMAIL = re.compile(
    r"\w{0,30}?mail(address|adresse)?(e?s)?(required|work)?\d?(value)?|person|userprincipalname|upn"
)
_PREFERRED_EMAIL = re.compile(r"(work|primary|company|business|corporate)?e?mail(address)?")
_OTHER_PERSON = re.compile(r"manager|supervisor|lead|reportsto|assistant|emergency|recovery")
# In order of preference.
_TEAMS = ("team", "teamname", "teams", "squad", "group", "department", "dept")

Table = list[list[str]]

_parse = partial(csv.reader, skipinitialspace=True)


class BadFile(Exception):
    pass


class WrongEncoding(BadFile):
    """The file may be readable once its encoding is named."""


@dataclass(frozen=True)
class Row:
    number: int
    email: str
    team: str
    error: str = ""


class Contents(NamedTuple):
    rows: list[Row]
    note: str  # What the admin should know about how the columns were read.


class _Layout(NamedTuple):
    header: list[str]  # Empty if the file has none.
    start: int  # The index of the first row of people.
    email: int
    team: int | None


def decode(data: bytes, encoding: str = "") -> str:
    """A byte order mark decides the encoding. Without one it is `encoding`, or else UTF-8."""
    if len(data) > MAX_BYTES:
        raise BadFile(f"The file is larger than {MAX_BYTES >> 20} MiB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadFile("That is a workbook. Save it as CSV first.")
    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if data.startswith(marks))
    encoding = next(marked, encoding or "UTF-8")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise BadFile(f"{encoding} is not a known text encoding.") from None
    except UnicodeError:
        raise WrongEncoding(f"The file is not {encoding} text.") from None
    if "\0" in text:  # UTF-16 without a byte order mark, or not text at all.
        raise WrongEncoding(f"The file is not {encoding} text.")
    return text.replace("\ufeff", "")


def read(text: str) -> Contents:
    separator = max(SEPARATORS, key=lambda each: _separator_score(text[:_SAMPLE_LENGTH], each))
    table = list(_records(text, separator))
    layout = _layout(table)
    rows, first_seen = [], dict[str, Row]()
    for number, cells in enumerate(table[layout.start :], start=layout.start + 1):
        if not any(cells) or cells == layout.header:
            continue
        row = _row(number, cells, layout)
        earlier = row if row.error else first_seen.setdefault(row.email, row)
        if earlier is row:
            rows.append(row)
        elif earlier.team.casefold() != row.team.casefold():
            error = f"Row {earlier.number} gives another team."
            rows.append(Row(number, row.email, row.team, error))
    if not rows:
        raise BadFile("The file lists no one.")
    return Contents(rows, _note(layout))


def _separator_score(sample: str, separator: str) -> tuple[int, int]:
    """With the right separator, addresses and the header's names stand alone in their cells."""
    rows = _parse(io.StringIO(sample, newline=""), delimiter=separator)
    cells = [cell.strip() for row in rows for cell in row if cell.strip()]
    return sum(bool(_address(cell) or _is_email_heading(cell)) for cell in cells), len(cells)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    reader, start = _parse(lines, delimiter=separator), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                _check_quotes(lines[start : reader.line_num], separator, width=len(cells))
            start = reader.line_num
            yield [" ".join(cell.split()) for cell in cells]
    except csv.Error:
        raise BadFile(
            f'Line {start + 1} opens a quote (") that is not closed, so the lines after it cannot '
            "be read. Close the quote or remove it."
        ) from None


def _check_quotes(lines: list[str], separator: str, *, width: int) -> None:
    """A quoted cell may span lines, but only if it closes properly and holds no second person."""
    list(_parse(lines, delimiter=separator, strict=True))
    unquoted = ([cell.strip().strip('"') for cell in line.split(separator)] for line in lines)
    if sum(len(cells) >= width and any(map(_address, cells)) for cells in unquoted) > 1:
        raise csv.Error


def _layout(table: Table) -> _Layout:
    first = next((at for at, cells in enumerate(table) if any(map(_address, cells))), len(table))
    headers = [at for at in range(first) if any(map(_is_email_heading, table[at]))]
    if headers:  # A title or a bad row may mention email too.
        at = max(headers, key=lambda at: (_team_column(table[at]) is not None, _width(table[at])))
        team = _team_column(table[at])
        return _Layout(table[at], at + 1, _email_column(table[at], table[at + 1 :]), team)
    used = {at for cells in table[first:] for at, cell in enumerate(cells) if cell}
    if len(used) not in (1, 2) or any(_width(cells) > 1 for cells in table[:first]):
        raise BadFile("No column is named Email. Add a header row that names Email and Team.")
    email = next(at for at, cell in enumerate(table[first]) if _address(cell))
    return _Layout([], first, email, min(used - {email}, default=None))


def _email_column(header: list[str], people: Table) -> int:
    filled = {at for cells in people for at, cell in enumerate(cells) if "@" in cell}
    named = [at for at, cell in enumerate(header) if _is_email_heading(cell)]
    named = [at for at in named if at in filled] or named[:1]
    named = [at for at in named if "mail" in _name(header[at])] or named[:1]
    if preferred := [at for at in named if _PREFERRED_EMAIL.fullmatch(_name(header[at]))]:
        return preferred[0]
    if len(named) > 1:
        names = " and ".join(f"“{header[at]}”" for at in named[:5])
        raise BadFile(f"The columns {names} hold addresses. Rename the one to import to Email.")
    return named[0]


def _team_column(header: list[str]) -> int | None:
    names = list(map(_name, header))
    return next((names.index(name) for name in _TEAMS if name in names), None)


def _note(layout: _Layout) -> str:
    if not layout.header and layout.team is not None:
        return f"The file has no header row, so column {layout.team + 1} is read as the team."
    if layout.team is None and _width(layout.header) > 1:
        return "No column is named Team, so no teams are set."
    return ""


def _row(number: int, cells: list[str], layout: _Layout) -> Row:
    by_column: dict[int | None, str] = dict(enumerate(cells))
    typed, team = by_column.get(layout.email, ""), by_column.get(layout.team, "")
    email, error = _address(typed), ""
    if layout.header and any(cells[len(layout.header) :]):
        error = "It has more cells than the header. Put quotes around a cell that has a separator."
    elif not email:
        error = "That is not an email address." if typed else "It has no email address."
    elif len(team) > 100:
        error = "A team's name has at most 100 characters."
    return Row(number, email or typed, team, error)


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _is_email_heading(cell: str) -> bool:
    name = _name(cell)
    return "@" not in cell and bool(_EMAIL.fullmatch(name)) and not _OTHER_PERSON.search(name)


def _address(cell: str) -> str:
    """Return the cell's email address, if any. A name or `mailto:` may come before it."""
    if "@" not in cell or len(cell) > 500:
        return ""
    address = parseaddr(cell.rpartition(",")[2])[1] if cell.endswith(">") else cell
    try:
        return str(EmailField(max_length=254).clean(address.lower().removeprefix("mailto:")))
    except ValidationError:
        return ""
