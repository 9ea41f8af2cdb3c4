"""Place and release legal holds, and find the entries that they cover."""

from collections.abc import Iterator

from dashboard.activity.events import Event
from dashboard.activity.models import Action
from dashboard.compliance.retention.models import Hold
from dashboard.trail import log
from dashboard.trail.cleaning import cleaned
from dashboard.trail.models import DEVICE_KINDS, milliseconds_of
from dashboard.trail.reading import Stored


def place_hold(hold: Hold, *, actor: str) -> bool:
    """Return False if the same hold is already in place."""
    with log.writing():
        hold.reason, hold.placed_by = cleaned(hold.reason), actor
        terms = {name: getattr(hold, name) for name in ("reason", "person", "starts_at", "ends_at")}
        if Hold.objects.filter(**terms).exists():
            return False
        hold.save()
        _log("hold.placed", hold, actor)
    return True


def release_hold(pk: int, *, actor: str) -> Hold | None:
    """Return the hold, or None if it had already been released."""
    with log.writing():
        if hold := Hold.objects.filter(pk=pk).first():
            _log("hold.released", hold, actor)
            hold.delete()
    return hold


def _log(kind: str, hold: Hold, actor: str) -> None:
    period = [end and end.isoformat() for end in (hold.starts_at, hold.ends_at)]
    person = hold.person.email if hold.person else ""
    log.log_change(
        kind, actor=actor, hold=hold.pk, reason=hold.reason, person=person, period=period
    )


def held_among(entries: list[Stored]) -> set[int]:
    """Return the held entries' numbers. A hold covers what was logged or done in its period."""
    if not (holds := list(Hold.objects.all())):
        return set()
    headers = {entry.seq: entry.read_header() for entry in entries}
    keys = {key for header in headers.values() for key in header["action"]}
    actions = Action.objects.only("key", "happened_at").in_bulk(keys, field_name="key")
    held = set()
    for entry in entries:
        header = headers[entry.seq]
        began = [actions[key].happened_at for key in header["action"] if key in actions]
        times = [*_own_times(entry), *map(milliseconds_of, began)]
        if any(hold.covers(at, header["subject"]) for hold in holds for at in times):
            held.add(entry.seq)
    return held


def _own_times(entry: Stored) -> Iterator[int]:
    body = entry.read_body()
    yield entry.at
    if original := body.get("restates"):
        yield original["at"]
    if entry.kind in DEVICE_KINDS:
        yield Event(body).timing(entry.at).happened_at
