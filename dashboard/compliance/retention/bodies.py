"""Remove entries' bodies, and what was derived or exported from them. Their headers stay."""

from collections.abc import Iterator, Sequence

from django.db.models import Q, QuerySet

from dashboard.activity import following
from dashboard.activity.models import FirstTouch, Session, Turn
from dashboard.alerts.forgetting import forget_actions
from dashboard.compliance.exports.models import Export, Format
from dashboard.policies.grants.models import ExceptionRequest
from dashboard.proofs.pack import ERASED
from dashboard.trail import clock, log, reading
from dashboard.trail.models import DEVICE_KINDS, Entry
from dashboard.trail.reading import Stored


def remove(entries: list[Stored], masked: Sequence[log.NewEntry] = (), **why: object) -> None:
    """Log the removal, directly followed by the `masked` copies, and then empty the bodies."""
    seqs = [entry.seq for entry in entries]
    with log.writing() as head:
        log.append([log.NewEntry(ERASED, {"actor": log.SERVER, **why, "entries": seqs}), *masked])
        Entry.objects.filter(seq__in=seqs).update(salt=b"", body=b"", erased_by=head.size)
        copies = range(head.size + 1, head.size + 1 + len(masked))
        forget_about(following.forget(seqs, copies))


def original_of(entry: Stored) -> dict[str, int]:
    """Where and when it was first logged, which an earlier erasure may have moved it from."""
    original: dict[str, int] = entry.read_body().get("restates", {"seq": entry.seq, "at": entry.at})
    return original


def masked_copies_of(entries: list[Stored]) -> Iterator[Stored]:
    """The copies that erasures have logged. A later erasure may have replaced one with another."""
    originals = {entry.seq for entry in entries}
    erasures = {entry.erased_by for entry in entries} - {None}
    while statements := reading.stored(Entry.objects.filter(seq__in=erasures)):
        erasures = set()
        for statement in statements:
            start, count = statement.seq + 1, len(statement.read_body()["entries"])
            for entry in reading.stored(reading.within(range(start, start + count))):
                if entry.erased_by is not None:
                    erasures.add(entry.erased_by)
                elif entry.seq not in originals and original_of(entry)["seq"] in originals:
                    yield entry


def exports_with(entries: list[Stored]) -> QuerySet[Export]:
    """The exports that may hold one of the entries. A pack also holds earlier changes."""
    earliest = min(original_of(entry)["seq"] for entry in entries)
    ready = Export.objects.filter(state=Export.State.READY, end__gt=earliest)
    has_one = Q(first__lte=entries[-1].seq)
    if any(entry.kind not in DEVICE_KINDS for entry in entries):
        has_one |= Q(format=Format.EVIDENCE)
    return ready.filter(has_one)


def forget_about(keys: list[str]) -> None:
    """Remove what other tables have copied from actions that no longer exist."""
    forget_actions(keys)
    ExceptionRequest.objects.filter(action__in=keys, until__lt=clock.now()).delete()


def forget_sessions(sessions: QuerySet[Session]) -> None:
    for model in (Turn, FirstTouch):
        model.objects.filter(session__in=sessions.values("key")).delete()
    sessions.delete()
