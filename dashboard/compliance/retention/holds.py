"""Which entries are under a legal hold."""

from collections.abc import Iterator

from dashboard.activity.events import Event
from dashboard.activity.models import Action
from dashboard.compliance.retention.models import Hold
from dashboard.trail.models import DEVICE_KINDS, milliseconds_of
from dashboard.trail.reading import Stored


def held_among(entries: list[Stored]) -> set[int]:
    """Their numbers. A hold covers what was logged in its period, and what happened in it."""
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
