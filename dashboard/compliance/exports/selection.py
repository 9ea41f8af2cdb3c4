"""Which actions and entries an export holds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from django.db.models import Exists, OuterRef

from collector.model import Result
from dashboard.activity.actions import Link
from dashboard.activity.counts import NEVER, Period
from dashboard.activity.filters import FilterForm, Filters, zone_named
from dashboard.activity.models import Action
from dashboard.activity.search import Search
from dashboard.compliance.exports.erasures import MaskedCopies
from dashboard.compliance.exports.forms import PERIOD
from dashboard.trail import bulk, reading
from dashboard.trail.models import Entry, Head, Skip
from dashboard.trail.reading import Stored

Progress = Callable[[int, int], None]  # Takes how much is done, and how much there is to do.


class Selection:
    """A period and the feed's filters. Use it inside `log.unaltered`."""

    def __init__(self, filters: Filters, size: int, progress: Progress) -> None:
        self.search = FilterForm(filters).search
        self.period = {name: value for name, value in filters.items() if name in PERIOD}
        self.filters = {name: value for name, value in filters.items() if name not in PERIOD}
        start, end = self.search.period
        self.start = 1000 * start if start else None
        self.stop = None if end == NEVER else 1000 * end
        self.zone = zone_named(str(filters.get("zone", ""))) or UTC
        self.size, self.progress, self.head = size, progress, Head.objects.get()

        # The entries that were logged in the period.
        self.first = reading.first_logged_from(self.start or 0, self.head.first, size)
        self.end = reading.first_logged_from(self.stop, self.first, size) if self.stop else size
        # What has been written so far. Erasure and pruning find an export by its span of entries.
        self.count = 0
        self.span = range(0)

    @cached_property
    def copies(self) -> MaskedCopies:
        return MaskedCopies(self.size)

    @property
    def pruned_until(self) -> datetime | None:
        """How far retention has reached into the period, if it has."""
        return self.head.pruned_until(self.start or 0)

    @cached_property
    def skipped(self) -> int:
        """How many entries that may bear on the period are missing from the derived rows."""
        skips = Skip.of_activity().filter(seq__gte=self.first, seq__lt=self.size)
        return skips.values("seq").distinct().count()

    def is_in_period(self, at: int) -> bool:
        return (self.start or 0) <= at and (not self.stop or at < self.stop)

    def record_use(self, seqs: Collection[int]) -> None:
        if seqs:
            ends = [min(seqs), max(seqs), *self.span[:1], *self.span[-1:]]
            self.span = range(min(ends), max(ends) + 1)

    def actions(self) -> Iterator[Action]:
        """The feed's rows for the period, newest first."""
        total = self.search.actions().count()
        for actions in self.search.chunks():
            links = Link.objects.filter(action_id__in=[action.id for action in actions])
            self.record_use(list(links.values_list("entry_id", flat=True)))
            self.count += len(actions)
            yield from actions
            self.progress(self.count, max(self.count, total))

    def entries_of_actions(self) -> Iterator[list[Stored]]:
        """The entries of the feed's actions, whenever they were logged."""
        for stretch in self.stretches(self.head.first, self.size):
            yield from self._read(_matching(self.search, stretch))

    def entries_logged(self) -> Iterator[list[Stored]]:
        """The entries logged in the period, and then any masked copies made of them later."""
        for stretch in self.stretches(self.first, self.end):
            yield from self._read(self.matching(stretch))
        for seqs in self.later_copies():
            yield from self._read(self.matching(seqs))

    def stretches(self, first: int, end: int) -> Iterator[range]:
        for stretch in reading.stretches(first, end):
            yield stretch
            self.progress(stretch.stop - first, end - first)

    def later_copies(self) -> Iterator[list[int]]:
        copies = (seq for seq, each in self.copies.originals.items() if self.is_in_period(each.at))
        return batches(sorted(seq for seq in copies if seq >= self.end))

    def matching(self, seqs: Collection[int]) -> Collection[int]:
        """A filter selects actions, with all of their entries. No filter selects all."""
        return _matching(self._search_of_all_time, seqs) if self.filters else seqs

    @cached_property
    def _search_of_all_time(self) -> Search:
        return replace(self.search, period=Period())

    def _read(self, seqs: Collection[int]) -> Iterator[list[Stored]]:
        if chunk := stored(seqs):
            self.count += len(chunk)
            self.record_use(seqs)
            yield chunk


def batches(seqs: list[int]) -> Iterator[list[int]]:
    return (seqs[each.start : each.stop] for each in reading.stretches(0, len(seqs)))


def stored(seqs: Collection[int]) -> list[Stored]:
    if isinstance(seqs, range):
        return reading.stored(reading.within(seqs))
    return reading.stored(Entry.objects.filter(seq__in=seqs)) if seqs else []


def _matching(search: Search, seqs: Collection[int]) -> set[int]:
    matches = Exists(search.among(Action.objects.filter(id=OuterRef("action_id"))))
    links = Link.objects.filter(matches, entry__gte=min(seqs), entry__lte=max(seqs))
    return set(links.values_list("entry_id", flat=True)).intersection(seqs)


def outcomes_of(chunk: list[Stored]) -> dict[int, dict[str, Result]]:
    """What became of these entries' actions, by entry and then by action."""
    links = Link.objects.filter(entry__gte=chunk[0].seq, entry__lte=chunk[-1].seq)
    found: dict[int, dict[str, Result]] = defaultdict(dict)
    wanted = ("entry_id", "action__key", "action__outcome", "action__refused_by")
    for seq, key, *result in bulk.rows(links.values_list(*wanted)):
        found[seq][key] = Result(*result)
    return found
