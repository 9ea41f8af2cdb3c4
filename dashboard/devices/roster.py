"""Read people and their teams from a CSV file, as spreadsheets and directories save it."""

import csv
import io
import re
from dataclasses import dataclass
from email.utils import parseaddr

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.forms import EmailField

MAX_BYTES = 1024 * 1024
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_EMAIL = re.compile(
    r"(work|primary|user|person|developer|employee)?e?mail(address)?(required)?|person|userprincipalname|upn"
)
# In order of preference.
_TEAMS = ("team", "teamname", "teams", "squad", "group", "department", "dept")


class BadRoster(Exception):
    pass


@dataclass(frozen=True)
class Row:
    number: int
    email: str
    team: str
    error: str = ""


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise BadRoster(f"The file is larger than {MAX_BYTES >> 20} MiB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadRoster("That is a workbook. Save it as CSV first.")
    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if best is None or "\0" in str(best):
        raise BadRoster("That is not a text file. Save it as CSV, in UTF-8.")
    return str(best)


def read(text: str) -> list[Row]:
    table = max((_table(text, separator) for separator in SEPARATORS), key=_fit)
    start, emails, teams = _columns(table)
    rows, first_at = [], dict[str, Row]()
    for number, cells in enumerate(table[start:], start=start + 1):
        if not any(cells) or (start and cells == table[start - 1]):
            continue
        typed, team = (cells[at] if 0 <= at < len(cells) else "" for at in (emails, teams))
        row = Row(number, _address(typed) or typed, team, _fault(typed, team))
        if start and any(cells[len(table[start - 1]) :]):
            row = Row(number, row.email, team, "It has more cells than the header. Quote the team.")
        earlier = first_at.setdefault(row.email, row) if not row.error else row
        if earlier is row:
            rows.append(row)
        elif earlier.team.casefold() != team.casefold():
            rows.append(Row(number, row.email, team, f"Row {earlier.number} gives another team."))
    if not rows:
        raise BadRoster("The file lists no one.")
    return rows


def _table(text: str, separator: str) -> list[list[str]]:
    try:
        lines = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        return [[" ".join(cell.replace("\ufeff", "").split()) for cell in cells] for cells in lines]
    except csv.Error as error:
        raise BadRoster(f"The file cannot be read as CSV: {error}. Is a quote unclosed?") from None


def _fit(table: list[list[str]]) -> tuple[int, int]:
    """With the right separator, addresses and the header's names stand alone in their cells."""
    cells = [cell for row in table[:200] for cell in row[:100]]
    return sum(bool(_address(cell) or _EMAIL.fullmatch(_name(cell))) for cell in cells), sum(
        map(bool, cells)
    )


def _columns(table: list[list[str]]) -> tuple[int, int, int]:
    """Where the people start, and the columns of their addresses and their teams, or -1."""
    for number, cells in enumerate(table):
        if found := [at for at, cell in enumerate(cells) if _address(cell)]:
            others = {at for row in table[number:] for at, cell in enumerate(row) if cell} - {
                found[0]
            }
            if (number and any(sum(map(bool, row)) > 1 for row in table[:number])) or len(
                others
            ) > 1:
                break
            return number, found[0], min(others, default=-1)
        names = list(map(_name, cells))
        emails = [at for at, name in enumerate(names) if _EMAIL.fullmatch(name)]
        if emails:
            teams = [names.index(name) for name in _TEAMS if name in names]
            if not teams and sum(map(bool, names)) > 1:
                raise BadRoster(
                    f"Row {number + 1} has no column named Team. Rename the one that is."
                )
            return (
                number + 1,
                min(emails, key=lambda at: "mail" not in names[at]),
                teams[0] if teams else -1,
            )
    raise BadRoster("No row names the columns Email and Team. Add one above the people.")


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _address(cell: str) -> str:
    """Also as a mail program copies it, with a name or `mailto:` before it."""
    if "@" not in cell or len(cell) > 500:
        return ""
    address = parseaddr(cell.rpartition(",")[2])[1] if cell.endswith(">") else cell
    try:
        return str(EmailField(max_length=254).clean(address.lower().removeprefix("mailto:")))
    except ValidationError:
        return ""


def _fault(typed: str, team: str) -> str:
    if not _address(typed):
        return "That is not an email address." if typed else "It has no email address."
    return "A team's name has at most 100 characters." * (len(team) > 100)
