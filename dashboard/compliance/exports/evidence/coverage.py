"""The devices of a period, and when each was not known to be guarded."""

import json
from collections import Counter
from collections.abc import Callable, Iterator

from collector import agents
from dashboard.activity.events import Event
from dashboard.activity.rows import describe
from dashboard.compliance.exports.evidence.disclosure import Disclosure, PackEntry
from dashboard.compliance.exports.spreadsheet import Row, stamp
from dashboard.devices.models import SILENCE, Device
from dashboard.trail import bulk, reading
from dashboard.trail.models import DEVICE_KINDS, milliseconds_of

DAY = 86_400_000
LONG_SILENCE = SILENCE.days * DAY
_AGENTS = " or ".join(agents.profile(name).PRODUCT_NAME for name in agents.NAMES)


class Coverage:
    COLUMNS = {
        "devices": (
            *("id", "name", "person", "person_id", "team", "system"),
            *("enrolled", "ended", "events", "gaps"),
        ),
        "gaps": ("device", "person", "from", "to", "kind", "cause", "seq"),
    }

    def __init__(self, disclosure: Disclosure, add_gap: Callable[[Row], None]) -> None:
        self.selection = selection = disclosure.selection
        self.add_gap = add_gap
        self.start = selection.start or 0
        self.stop = min(selection.stop or 2**53, selection.head.at + 1)
        # A silence may have begun before the period, so the days before that count too.
        self._pruned_at = selection.head.last_pruned_at
        self._known_from = max(self.start - LONG_SILENCE, self._pruned_at)
        self.is_start_pruned = self._known_from == self._pruned_at > 0
        self.devices = {
            device.id.hex: device
            for device in Device.objects.select_related("person").order_by("person__email", "name")
            if disclosure.concerns(device.person_id.hex, device.id.hex)
        }
        self.events: Counter[str] = Counter()
        self.gaps: Counter[str] = Counter()
        self._last_event_at = dict(self._events_before_the_period())

    def count_event(self, item: PackEntry) -> None:
        """Call this with every entry of the period, in order."""
        entry, id = item.entry, item.header["device"]
        is_from_device = entry.kind in DEVICE_KINDS and entry.seq not in self.selection.copies.seqs
        if is_from_device and id in self.devices:
            self._note_silence(id, entry.at)
            self._last_event_at[id] = entry.at
            self.events[id] += 1

    def list_problem(self, item: PackEntry, logged_at: int) -> None:
        """Lost events and failed checks, as their device reported them."""
        entry, id = item.entry, item.header["device"]
        if entry.kind in ("gap", "finding") and id in self.devices:
            event = Event(entry.read_body())
            cause = describe(event.actions[0])[1] if event.actions else "Erased"
            row = {"from": stamp(logged_at), "kind": entry.kind, "cause": cause}
            self._gap(id, row | {"seq": str(entry.seq)})

    def finish(self) -> Iterator[Row]:
        for id, device in self.devices.items():
            enrolled = milliseconds_of(device.enrolled_at)
            ended = device.revoked_at or device.uninstalled_at
            until = milliseconds_of(ended) if ended else self.stop
            is_known = self.stop > self._pruned_at
            if self.events[id] or (enrolled < self.stop and min(until, self.stop) >= self.start):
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
                    "events": str(self.events[id]) if is_known else "unknown",
                    "gaps": str(self.gaps[id]) if is_known or self.gaps[id] else "unknown",
                }

    def _events_before_the_period(self) -> Iterator[tuple[str, int]]:
        head, end = self.selection.head, self.selection.first
        first = reading.first_logged_from(self._known_from, head.first, end)
        for stretch in reading.stretches(first, end):
            events = reading.within(stretch).filter(kind__in=DEVICE_KINDS).order_by("seq")
            for seq, at, header in bulk.rows(events.values_list("seq", "at", "header")):
                if seq not in self.selection.copies.seqs:
                    yield json.loads(header)["device"], at

    def _note_silence(self, id: str, until: int) -> None:
        device = self.devices[id]
        enrolled = milliseconds_of(device.enrolled_at)
        # The time of its last contact is not in the trail, and so outlasts pruning.
        silent_from = max(min(self._known_from, milliseconds_of(device.seen_at)), enrolled)
        since = self._last_event_at.get(id, silent_from)
        if until - since > LONG_SILENCE and until > self.start:
            at_least = "" if id in self._last_event_at or since == enrolled else "at least "
            cause = (
                f"No event was received for {at_least}{(until - since) // DAY} days. The device "
                f"was off or offline, {_AGENTS} was not used, or the hooks did not run."
            )
            row = {"from": stamp(since), "to": stamp(until), "kind": "silence", "cause": cause}
            self._gap(id, row)

    def _gap(self, id: str, row: Row) -> None:
        self.gaps[id] += 1
        device = self.devices[id]
        self.add_gap({"device": device.name, "person": device.person.email, **row})
