"""Store batches exactly once: the entries and the receipts for them commit together."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from collector.model import Json
from collector.protocol import Ranges, covers, decode_batch, extend
from dashboard.activity import actions
from dashboard.activity.events import Event, time_in
from dashboard.core.database import queue_to_write
from dashboard.core.untrusted import mapping
from dashboard.devices.models import Device
from dashboard.ingest.masks import Masks
from dashboard.ingest.models import Receipt
from dashboard.ingest.queue import Batch
from dashboard.ingest.skew import DeviceClock, ServerClock
from dashboard.trail import log
from dashboard.trail.followers import Skips, isolate
from dashboard.trail.models import Skip

MAX_EVENT_BYTES = 64 * 1024
MAX_BODY_BYTES = MAX_EVENT_BYTES + 4096  # Room for the longest names that the server adds.
MAX_DEPTH = 32
KEPT_CHARACTERS = 5000  # Of an unreadable event. An escaped character takes up to 12 bytes.


class _Line(NamedTuple):
    device: Device
    clock: DeviceClock
    epoch: str
    counter: int
    data: bytes


def committed_ranges(device: Device, epoch: str) -> Ranges:
    receipt = Receipt.objects.filter(device=device, epoch=epoch).first()
    return receipt.ranges if receipt else []


def store_batches(batches: Sequence[Batch]) -> dict[str, Ranges]:
    """Append what is new in `batches`, and return each batch's committed ranges."""
    with queue_to_write(), log.writing() as head:
        devices = Device.objects.select_related("person").in_bulk({b.device_id for b in batches})
        known = Receipt.objects.filter(device__in=devices, epoch__in={b.epoch for b in batches})
        ranges = {(receipt.device_id, receipt.epoch): receipt.ranges for receipt in known}
        lines, masks, server = list[_Line](), Masks(), ServerClock.read(head)
        for batch in batches:
            if device := devices.get(batch.device_id):  # Redis may be older than the database.
                have = ranges.get((device.id, batch.epoch), [])
                new = {n: data for n, data in decode_batch(batch.data) if not covers(have, n)}
                clock = DeviceClock.read(device, batch, server)
                lines += (_Line(device, clock, batch.epoch, n, masks.apply(new[n])) for n in new)
                ranges[device.id, batch.epoch] = extend(have, new)

        _append(entries := list(map(_read, lines)))
        _note_policies(entries, devices)
        receipts = [Receipt(device_id=id, epoch=e, ranges=r) for (id, e), r in ranges.items()]
        key = ["device", "epoch"]
        Receipt.objects.bulk_create(
            receipts, update_conflicts=True, unique_fields=key, update_fields=["ranges"]
        )
        Device.objects.filter(id__in=devices).update(seen_at=timezone.now())
    return {b.id: ranges.get((b.device_id, b.epoch), []) for b in batches}


def fill_header(entry: log.NewEntry) -> Event:
    """Fill in the header's fields from the event in the body, and return that event."""
    event = Event(entry.body)
    entry.kind, entry.action = event.kind, [each.key for each in event.actions]
    entry.rules, entry.severity, entry.verdict = event.rules, event.severity, event.verdict
    return event


def _append(entries: list[log.NewEntry]) -> None:
    """A fault in our reading of an event costs it those fields of its header, and nothing more."""
    events: dict[bytes, Event] = {}

    def append(some: Sequence[log.NewEntry]) -> None:
        read = {entry.data: fill_header(entry) for entry in some}
        log.append(some)
        events.update(read)

    def append_bare(entry: log.NewEntry, error: Exception) -> None:
        Skips().add(Skip.HEADERS, [log.size()], error).save()
        log.append([log.NewEntry("event", entry.body, entry.subject, entry.device)])

    isolate(entries, append, append_bare)
    actions.just_parsed.append(events)


def _note_policies(entries: list[log.NewEntry], devices: dict[UUID, Device]) -> None:
    """Record the policy that each device's guard last used."""
    judged = {each.device: each for each in entries if each.verdict and each.kind == "event"}
    for id, entry in judged.items():
        device = devices[UUID(id)]
        version = mapping(entry.body["hookwatch"], "decision").get("policy")
        if isinstance(version, int) and 0 <= version < 2**31 and version != device.judged_policy:
            Device.objects.filter(pk=device.pk).update(judged_policy=version)


def _read(line: _Line) -> log.NewEntry:
    too_large = f"it is larger than {MAX_EVENT_BYTES >> 10} KiB"
    if len(line.data) > MAX_EVENT_BYTES:
        return _unreadable(line, too_large)
    try:
        body = json.loads(line.data)
    except (ValueError, RecursionError) as error:
        return _unreadable(line, f"it is not valid JSON: {error}")
    if not isinstance(body, dict) or _is_too_deep(line.data, body):
        return _unreadable(line, f"it is not a JSON object of at most {MAX_DEPTH} levels")
    entry = _attributed(line, body)
    try:
        size = len(entry.data)
    except ValueError as error:  # Python reads NaN and Infinity, which are not JSON.
        return _unreadable(line, f"it is not valid JSON: {error}")
    return entry if size <= MAX_BODY_BYTES else _unreadable(line, too_large)


def _is_too_deep(data: bytes, body: Json) -> bool:
    if data.count(b"{") + data.count(b"[") <= MAX_DEPTH:
        return False
    level: list[Any] = [body]
    for _ in range(MAX_DEPTH):
        inside = (item for at in level for item in (at.values() if isinstance(at, dict) else at))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True


def _unreadable(line: _Line, cause: str) -> log.NewEntry:
    text = line.data.decode(errors="backslashreplace")
    context = {
        "unreadable": cause,
        "text": text[:KEPT_CHARACTERS],
        "size": len(line.data),
        "trimmed": len(text) > KEPT_CHARACTERS,
    }
    return _attributed(line, {"hookwatch": context})


def _attributed(line: _Line, body: Json) -> log.NewEntry:
    """Add the sender's identity, which comes from its token and never from the event."""
    device = line.device
    identity = {
        "person": device.person.email,
        "team": device.person.team,
        "device": device.name,
        "device_id": device.id.hex,
        "epoch": line.epoch,
        "counter": line.counter,
    }
    body.pop("restates", None)  # Only an erasure may set this.
    context = mapping(body, "hookwatch")
    timing = line.clock.timing(time := time_in(context, "time"))
    body["hookwatch"] = context | identity | timing._asdict()
    return log.NewEntry("event", body, device.person.id.hex, device.id.hex, time=time)
