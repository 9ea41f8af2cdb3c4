"""Read a long stretch of the trail, without holding the database or much memory."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from collector.model import Json
from dashboard.trail import bulk
from dashboard.trail.models import Entry

ENTRIES_PER_READ = 500  # An entry holds up to 68 KiB.


class Stored(NamedTuple):
    """An entry's columns. These are much quicker to load than model instances."""

    seq: int
    at: int
    kind: str
    header: bytes
    salt: bytes
    body: bytes
    erased_by: int | None

    def read_header(self) -> Json:
        header: Json = json.loads(self.header.decode())
        return header

    def read_body(self) -> Json:
        body: Json = json.loads(self.body.decode() or "{}")
        return body


def stretches(first: int, end: int) -> Iterator[range]:
    for start in range(first, end, ENTRIES_PER_READ):
        yield range(start, min(start + ENTRIES_PER_READ, end))


def within(stretch: range) -> QuerySet[Entry]:
    return Entry.objects.filter(seq__gte=stretch.start, seq__lt=stretch.stop)


def of_kind(*kinds: str) -> QuerySet[Entry]:
    """SQLite uses the index by kind, which leaves out events, only if the query does so too."""
    return Entry.objects.exclude(kind="event").filter(kind__in=kinds).order_by("seq")


def stored(entries: QuerySet[Entry]) -> list[Stored]:
    return list(map(Stored._make, bulk.rows(entries.order_by("seq").values_list(*Stored._fields))))


def in_steps(entries: QuerySet[Entry], step: int = ENTRIES_PER_READ) -> Iterator[list[Entry]]:
    last = -1
    while found := list(entries.filter(seq__gt=last).order_by("seq")[:step]):
        yield found
        last = found[-1].seq


def first_logged_from(at: int, first: int, end: int) -> int:
    """The lowest number from `first` to `end` that was logged at or after `at`, in milliseconds."""

    def logged_at(seq: int) -> int:  # It never decreases, so we can bisect.
        later = Entry.objects.filter(seq__gte=seq).order_by("seq")
        return later.values_list("at", flat=True).first() or at

    return first + bisect_left(range(first, end), at, key=logged_at)
