"""The parts of a period for which the trail has no evidence. The report claims nothing of them."""

from collections.abc import Iterator
from datetime import datetime

from dashboard.exports.selection import Selection
from dashboard.proofs.header import Header
from dashboard.trail.models import Entry, Head, moment_of


def last_pruned_at(head: Head) -> int:
    """When the last entry that was pruned had been logged, or 0. Every later one is kept."""
    return Header.decode(bytes(head.boundary)).at if head.first else 0


def restores(selection: Selection) -> Iterator[tuple[datetime, datetime]]:
    """The times from a backup to its restore. What was logged meanwhile may be lost."""
    for entry in Entry.objects.filter(change__kind="trail.renamed").order_by("seq"):
        before = Entry.objects.filter(seq=entry.seq - 1).values_list("at", flat=True).first()
        since = before or last_pruned_at(selection.head)
        if entry.at >= (selection.start or 0) and (not selection.stop or since < selection.stop):
            yield moment_of(since), entry.logged_at
