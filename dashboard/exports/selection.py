"""Which entries an export holds."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import Exists, OuterRef

from dashboard.exports.forms import PERIOD, Clock, SelectionForm
from dashboard.trail import reading
from dashboard.trail.actions import Link
from dashboard.trail.filters import FilterForm
from dashboard.trail.models import Action, Entry, Head, milliseconds_of
from dashboard.trail.reading import Stored


class Selection:
    """A stretch of the trail, and a search among its actions. Use it while that is `unaltered`."""

    def __init__(self, filters: dict[str, Any], size: int) -> None:
        form = SelectionForm(filters)
        form.is_valid()
        self.period = {name: filters[name] for name in PERIOD if name in filters}
        self.start = self.stop = None
        if filters.get("clock") != Clock.HAPPENED:
            self.start, self.stop = (end and milliseconds_of(end) for end in form.ends)
            filters = {name: value for name, value in filters.items() if name not in PERIOD}
        self.filters = filters
        self.search = FilterForm(filters).search if filters else None

        self.head = Head.objects.get()
        self.first = reading.first_logged_from(self.start or 0, self.head.first, size)
        self.end = reading.first_logged_from(self.stop, self.first, size) if self.stop else size
        self.count = 0  # Of the entries that have gone out.
        self.on_progress: Callable[[int], None] = lambda reached: None

    def stretches(self) -> Iterator[range]:
        for stretch in reading.stretches(self.first, self.end):
            yield stretch
            self.on_progress(stretch.stop)

    def found_in(self, stretch: range) -> set[int]:
        """A filter selects actions, with all of their entries. Without one, every entry goes."""
        if self.search is None:
            return set(stretch)
        matches = Exists(self.search.among(Action.objects.filter(id=OuterRef("action_id"))))
        links = Link.objects.filter(matches, entry__gte=stretch.start, entry__lt=stretch.stop)
        return set(links.values_list("entry_id", flat=True))

    def chunks(self) -> Iterator[list[Stored]]:
        for stretch in self.stretches():
            entries = reading.within(stretch)
            if self.search:
                entries = Entry.objects.filter(seq__in=self.found_in(stretch))
            if chunk := reading.stored(entries):
                self.count += len(chunk)
                yield chunk
