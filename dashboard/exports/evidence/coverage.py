"""The devices of a period, and when each was not known to be guarded."""

from collections import Counter
from collections.abc import Callable, Iterator

from dashboard.devices.models import SILENCE, Device
from dashboard.exports.evidence.disclosure import Disclosure, Shown
from dashboard.exports.spreadsheet import Row, stamp
from dashboard.trail.events import DEVICE_KINDS, Event
from dashboard.trail.models import milliseconds_of
from dashboard.trail.rows import describe


class Coverage:
    COLUMNS = {
        "devices": (
            "id",
            "name",
            "person",
            "person_id",
            "team",
            "system",
            "enrolled",
            "ended",
            "events",
            "gaps",
        ),
        "gaps": ("device", "person", "from", "to", "kind", "cause", "seq"),
    }

    def __init__(self, disclosure: Disclosure, add_gap: Callable[[Row], None]) -> None:
        selection, self.add_gap = disclosure.selection, add_gap
        self.start, self.stop = (
            selection.start or 0,
            min(selection.stop or 2**53, selection.head.at + 1),
        )
        self.is_start_pruned = selection.first == selection.head.first > 0
        self.devices = {
            device.id.hex: device
            for device in Device.objects.select_related("person").order_by("person__email", "name")
            if disclosure.concerns(device.person_id.hex, device.id.hex)
        }
        self.events: Counter[str] = Counter()
        self.gaps: Counter[str] = Counter()
        self._heard: dict[str, int] = {}

    def read(self, shown: Shown) -> None:
        entry, id = shown.entry, shown.header["device"]
        if self.is_start_pruned:  # Nothing can be said of the time before.
            self.start, self.is_start_pruned = max(self.start, entry.at), False
        if entry.kind not in DEVICE_KINDS or id not in self.devices:
            return
        self._note_silence(id, entry.at)
        self._heard[id] = entry.at
        self.events[id] += 1
        if entry.kind in ("gap", "finding"):
            sightings = Event(entry.read_body()).sightings
            cause = describe(sightings[0])[1] if sightings else "Erased"
            self._gap(
                id,
                {
                    "from": stamp(entry.at),
                    "kind": entry.kind,
                    "cause": cause,
                    "seq": str(entry.seq),
                },
            )

    def finish(self) -> Iterator[Row]:
        for id, device in self.devices.items():
            enrolled, ended = (
                milliseconds_of(device.enrolled_at),
                device.revoked_at or device.uninstalled_at,
            )
            until = milliseconds_of(ended) if ended else self.stop
            if self.events[id] or (enrolled < self.stop and until >= self.start):
                self._note_silence(id, min(until, self.stop))
                yield {
                    "id": id,
                    "name": device.name,
                    "person": device.person.email,
                    "person_id": device.person_id.hex,
                    "team": device.person.team,
                    "system": device.system,
                    "enrolled": stamp(enrolled),
                    "ended": stamp(until) if ended else "",
                    "events": str(self.events[id]),
                    "gaps": str(self.gaps[id]),
                }

    def _note_silence(self, id: str, until: int) -> None:
        since = self._heard.get(id) or max(
            self.start, milliseconds_of(self.devices[id].enrolled_at)
        )
        if (days := (until - since) / 86_400_000) > SILENCE.days:
            cause = (
                f"No event for {days:.0f} days: it was off, Claude Code was unused, or no hook ran"
            )
            self._gap(
                id, {"from": stamp(since), "to": stamp(until), "kind": "silence", "cause": cause}
            )

    def _gap(self, id: str, row: Row) -> None:
        self.gaps[id] += 1
        self.add_gap(
            {"device": self.devices[id].name, "person": self.devices[id].person.email, **row}
        )
