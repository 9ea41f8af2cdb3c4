"""Search the audit log by the words that it shows.

The words are stored in each change's derived row, so whatever erases, prunes or rebuilds that row
removes them too. A worker fills them in, and a search works out those that are still missing.
"""

from collections.abc import Iterable, Iterator

from django.db.models import Q, QuerySet

from dashboard.activity.models import Change
from dashboard.compliance.audit.descriptions import Description
from dashboard.trail import bulk, log

STEP = 200


def matching(changes: QuerySet[Change], terms: list[str]) -> Iterator[Change]:
    """Those that have every term, newest first."""
    if terms:
        has_all = Q(*(Q(search_text__contains=term) for term in terms))
        changes = changes.filter(has_all | Q(search_text=None))
    rest = changes = changes.order_by("-at", "-place")
    while found := list(rest.prefetch_related("entry")[:STEP]):
        for change in found:
            if not terms or _has_all(change, terms):
                yield change
        rest = changes.filter(at__lte=found[-1].at, place__lt=found[-1].place)


def _has_all(change: Change, terms: list[str]) -> bool:
    words = change.search_text or Description(change.entry).search_text()
    return all(term in words for term in terms)


def is_due() -> bool:
    """Fewer are quicker to work out in a search than a process is to start."""
    return _unindexed()[STEP : STEP + 1].exists()


def index() -> None:
    while found := list(_unindexed().select_related("entry")[:STEP]):
        refresh(found)


def refresh(changes: Iterable[Change]) -> None:
    """Store the words of those whose stored words are missing or different."""
    stale = []
    for change in changes:
        if (words := Description(change.entry).search_text()) != change.search_text:
            change.search_text = words
            stale.append(change)
    if stale:
        with log.writing():  # One that has been erased meanwhile must not be stored again.
            present = Change.objects.filter(pk__in=[each.pk for each in stale])
            kept = set(present.values_list("pk", flat=True))
            bulk.save([each for each in stale if each.pk in kept], replacing=True)


def _unindexed() -> QuerySet[Change]:
    return Change.objects.filter(search_text=None).order_by("entry")
