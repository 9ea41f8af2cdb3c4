"""Which entries an export holds."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Prefetch

from dashboard.trail import log
from dashboard.trail.filters import FilterForm
from dashboard.trail.models import Action, Entry
from dashboard.trail.tree import sign_checkpoint

CHUNK_ENTRIES = 500


def begin_export(filters: FilterForm, format: str, *, actor: str) -> Iterator[list[Entry]]:
    """Log the export and sign the trail, then give all that the signature covers, in chunks.

    A filter selects actions, and all of their entries go out. Without one, every entry does.
    """
    log.log_change("export.started", actor=actor, format=format, filters=filters.chosen)
    return _chunks(filters, sign_checkpoint().size)


def _chunks(filters: FilterForm, size: int) -> Iterator[list[Entry]]:
    outcomes = Prefetch("actions", Action.objects.only("key", "outcome", "refused_by"))
    entries = Entry.objects.filter(seq__lt=size).order_by("seq").prefetch_related(outcomes)
    if filters.chosen:
        own = Action.objects.filter(entries=OuterRef("seq"))
        entries = entries.filter(Exists(filters.search.among(own)))
    last = -1
    while chunk := list(entries.filter(seq__gt=last)[:CHUNK_ENTRIES]):
        yield chunk
        last = chunk[-1].seq
