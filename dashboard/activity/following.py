"""The follower that derives the feed's rows, the counts, the search index and the audit log."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from dashboard.activity.actions import RowsUpdate
from dashboard.core.database import OUTAGES
from dashboard.trail import followers, reading
from dashboard.trail.followers import Follower, Update
from dashboard.trail.models import DEVICE_KINDS, Entry, Skip


def _prepare(stretch: range) -> Update:
    return Update(RowsUpdate(stretch, reading.within(stretch), stretch[-1]).save)


ROWS = Follower(Skip.ROWS, _prepare)


def derive_now(seqs: Sequence[int], *, is_rebuild: bool = False) -> None:
    """Derive these entries out of turn. One that fails is left for the follower to report.

    The feed and the alerts see the changed rows when the cursor next moves.
    """

    def prepare(some: Sequence[int]) -> Update:
        entries = Entry.objects.filter(seq__in=some)
        return Update(RowsUpdate(some, entries, None if is_rebuild else ROWS.position()).save)

    followers.isolate(seqs, lambda some: ROWS.apply_now(lambda: prepare(some)), lambda *_: None)


def derive_changes() -> None:
    """Let users see their own changes at once, however many events are waiting."""
    waiting = Entry.objects.filter(seq__gte=ROWS.position(), change=None, erased_by=None)
    with suppress(*OUTAGES):  # On a full disk, pages still show what has been derived.
        for entries in reading.in_steps(waiting.exclude(kind__in=DEVICE_KINDS).only("seq")):
            derive_now([entry.seq for entry in entries])


def forget(seqs: Collection[int], replacements: Collection[int] = ()) -> list[str]:
    """Remove all that came from `seqs`, and return the keys of the actions that are then gone.

    `replacements` are derived in the same step, so an action that they restate keeps its row.
    """
    with followers.excluded():
        entries = Entry.objects.filter(seq__in=replacements)
        try:
            update = RowsUpdate({*seqs, *replacements}, entries, ROWS.position())
        except OUTAGES:
            raise
        except Exception:  # The removal matters more. The follower will report the fault.
            update = RowsUpdate(seqs, [], ROWS.position())
        # A count stays wrong without its entry, until a rebuild.
        Skip.objects.filter(seq__in=seqs).exclude(part=Skip.COUNTS).delete()
        update.save()
    return [action.key for action in update.gone]
