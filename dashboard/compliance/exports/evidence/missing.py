"""The parts of a period for which the trail has no evidence. The report claims nothing of them."""

from collections.abc import Iterator
from datetime import datetime

from dashboard.compliance.exports.selection import Selection
from dashboard.trail.models import Entry, moment_of


def restores(selection: Selection) -> Iterator[tuple[datetime, datetime]]:
    """The times from a backup to its restore. What was logged meanwhile may be lost."""
    for entry in Entry.objects.filter(change__kind="trail.renamed").order_by("seq"):
        before = Entry.objects.filter(seq=entry.seq - 1).values_list("at", flat=True).first()
        since = before or selection.head.last_pruned_at
        if entry.at >= (selection.start or 0) and (not selection.stop or since < selection.stop):
            yield moment_of(since), entry.logged_at
