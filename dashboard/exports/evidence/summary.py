"""The tables and figures of a pack, gathered as its entries go by."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any

from django.db.models import Q, QuerySet

from dashboard.exports.evidence.coverage import Coverage
from dashboard.exports.evidence.disclosure import Disclosure, Shown
from dashboard.exports.spreadsheet import Row, Sheet, stamp
from dashboard.rules.models import Policy
from dashboard.trail.events import mapping
from dashboard.trail.models import moment_of
from dashboard.trail.reading import Stored

QUARTER_HOUR = 900_000  # Every time zone's days start on one.
ROWS_IN_REPORT = 40
# Each file, with the kinds of entry that it lists and the fields of theirs that it shows.
TABLES = {
    "approvals": (("policy.",), ("version", "approver", "author", "note", "sha256")),
    "exceptions": (
        ("exception.",),
        ("person", "exception", "reference", "rules", "reason", "scope", "until", "note"),
    ),
    "triage": (
        ("alert.raised", "alert.escalated", "alert.triaged", "action.marked"),
        ("alert", "title", "severity", "owner", "status", "resolution", "mark", "note"),
    ),
}
_POLICY = re.compile(rb'"policy":(\d{1,9})[,}]')


class Table(Sheet):
    """A file of the pack, whose first rows are also in the report."""

    def __init__(self, columns: Iterable[str], open_part: Callable[[], IO[bytes]]) -> None:
        super().__init__(list(columns), open_part)
        self.first_rows: list[Row] = []

    def append(self, row: Row) -> None:
        self.add([row])
        self.first_rows += [row] * (self.count <= ROWS_IN_REPORT)


class Summary:
    def __init__(self, disclosure: Disclosure, open_file: Callable[[str], IO[bytes]]) -> None:
        def table(name: str, columns: Iterable[str]) -> Table:
            return Table(columns, partial(open_file, f"{name}.csv"))

        self.disclosure, self.selection = disclosure, disclosure.selection
        self.tables = {
            name: table(name, ("seq", "logged_at", "kind", "actor", *fields))
            for name, (_, fields) in TABLES.items()
        }
        self.tables |= {name: table(name, each) for name, each in Coverage.COLUMNS.items()}
        self.coverage = Coverage(disclosure, self.tables["gaps"].append)
        self.kinds: Counter[str] = Counter()
        self.verdicts: dict[int, Counter[str]] = defaultdict(Counter)  # By quarter of an hour.
        self.rules: Counter[str] = Counter()
        self.erased = 0
        self._judged_by: set[int] = set()
        self._versions = set(Policy.objects.values_list("version", flat=True))

    def read(self, shown: Iterable[Shown]) -> Iterator[Shown]:
        for each in shown:
            entry, header, is_whole, is_selected = each
            self.coverage.read(each)
            if is_whole:
                self.selection.count += 1
                self.kinds[entry.kind] += 1
                self.erased += entry.erased_by is not None
                if "." in entry.kind and entry.body:
                    self._list(entry, header)
            if is_selected and header["verdict"]:
                self.verdicts[entry.at // QUARTER_HOUR][header["verdict"]] += 1
                self.rules.update(header["rules"])
                self._judged_by |= {*map(int, _POLICY.findall(entry.body))} & self._versions
            yield each

    def finish(self) -> None:
        for row in self.coverage.finish():
            self.tables["devices"].append(row)

    def policies(self) -> QuerySet[Policy]:
        """Those published for the period, and any that a device went by all the same."""
        start, stop = self.selection.start, self.selection.stop
        published = Policy.objects.order_by("version")
        earlier = published.filter(published_at__lte=moment_of(start or 0)).last()
        in_force = Q(version__gte=earlier.version if earlier else 0)
        if stop:
            in_force &= Q(published_at__lt=moment_of(stop))
        return published.filter(in_force | Q(version__in=self._judged_by))

    def _list(self, entry: Stored, header: dict[str, Any]) -> None:
        for name, (kinds, fields) in TABLES.items():
            if entry.kind.startswith(kinds):
                body = entry.read_body()
                facts = {"rules": " ".join(header["rules"]), **body, **mapping(body, "after")}
                row = {field: _in_words(facts.get(field, "")) for field in ("actor", *fields)}
                at = mapping(body, "restates").get("at", entry.at)
                self.tables[name].append(
                    row | {"seq": str(entry.seq), "logged_at": stamp(at), "kind": entry.kind}
                )


def _in_words(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
