"""Store batches exactly once: the entries and the receipts for them commit together."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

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
KEPT_CHARACTERS = 5000  # Of an unreadable event. Escaped, each can take twelve bytes.


class Arrival(NamedTuple):
    device: Device
    clock: DeviceClock
    epoch: str
    counter: int
    line: bytes


def committed_ranges(device: Device, epoch: str) -> Ranges:
    receipt = Receipt.objects.filter(device=device, epoch=epoch).first()
    return receipt.ranges if receipt else []


def store_batches(deliveries: Sequence[Batch]) -> dict[str, Ranges]:
    """Append what is new in `deliveries`, and give each one's committed ranges."""
    with queue_to_write(), log.writing() as head:
        devices = Device.objects.select_related("person").in_bulk({d.device_id for d in deliveries})
        known = Receipt.objects.filter(device__in=devices, epoch__in={d.epoch for d in deliveries})
        ranges = {(receipt.device_id, receipt.epoch): receipt.ranges for receipt in known}
        arrivals, masks, server = list[Arrival](), Masks(), ServerClock.read(head)
        for delivery in deliveries:
            if device := devices.get(delivery.device_id):  # Redis may be older than the database.
                have = ranges.get((device.id, delivery.epoch), [])
                new = {n: line for n, line in decode_batch(delivery.data) if not covers(have, n)}
                clock = DeviceClock.read(device, delivery, server)
                arrivals += (
                    Arrival(device, clock, delivery.epoch, n, masks.over(new[n])) for n in new
                )
                ranges[device.id, delivery.epoch] = extend(have, new)

        _append([_record(arrival) for arrival in arrivals], devices)
        Receipt.objects.bulk_create(
            [
                Receipt(device_id=id, epoch=epoch, ranges=have)
                for (id, epoch), have in ranges.items()
            ],
            update_conflicts=True,
            unique_fields=["device", "epoch"],
            update_fields=["ranges"],
        )
        Device.objects.filter(id__in=devices).update(seen_at=timezone.now())
    return {d.id: ranges.get((d.device_id, d.epoch), []) for d in deliveries}


def fill_header(record: log.NewEntry) -> Event:
    """Copy into a header what it says of the event, which is returned as it was read."""
    event = Event(record.body)
    record.kind, record.action = event.kind, [each.key for each in event.actions]
    record.rules, record.severity, record.verdict = event.rules, event.severity, event.verdict
    return event


def _append(records: list[log.NewEntry], devices: dict[UUID, Device]) -> None:
    """A fault in our reading of an event costs it those fields of its header, and nothing more."""
    events: dict[bytes, Event] = {}

    def append(some: Sequence[log.NewEntry]) -> None:
        read = {record.data: fill_header(record) for record in some}
        log.append(some)
        events.update(read)

    def append_bare(record: log.NewEntry, error: Exception) -> None:
        Skips().add(Skip.HEADERS, [log.size()], error).save()
        log.append([log.NewEntry("event", record.body, record.subject, record.device)])

    isolate(records, append, append_bare)
    actions.just_parsed.append(events)
    # Note the policy that each device's guard last used.
    judged = {each.device: each for each in records if each.verdict and each.kind == "event"}
    for id, record in judged.items():
        device = devices[UUID(id)]
        version = mapping(record.body["hookwatch"], "decision").get("policy")
        if isinstance(version, int) and 0 <= version < 2**31 and version != device.judged_policy:
            Device.objects.filter(pk=device.pk).update(judged_policy=version)


def _record(arrival: Arrival) -> log.NewEntry:
    too_large = f"it is larger than {MAX_EVENT_BYTES >> 10} KiB"
    if len(arrival.line) > MAX_EVENT_BYTES:
        return _unreadable(arrival, too_large)
    try:
        body = json.loads(arrival.line)
    except (ValueError, RecursionError) as error:
        return _unreadable(arrival, f"it is not valid JSON: {error}")
    if not isinstance(body, dict) or _is_too_deep(arrival.line, body):
        return _unreadable(arrival, f"it is not a JSON object of at most {MAX_DEPTH} levels")
    record = _attributed(arrival, body)
    try:
        size = len(record.data)
    except ValueError as error:  # Python reads NaN and Infinity, which are not JSON.
        return _unreadable(arrival, f"it is not valid JSON: {error}")
    return record if size <= MAX_BODY_BYTES else _unreadable(arrival, too_large)


def _is_too_deep(line: bytes, body: dict[str, Any]) -> bool:
    if line.count(b"{") + line.count(b"[") <= MAX_DEPTH:
        return False
    level: list[Any] = [body]
    for _ in range(MAX_DEPTH):
        inside = (item for at in level for item in (at.values() if isinstance(at, dict) else at))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True


def _unreadable(arrival: Arrival, cause: str) -> log.NewEntry:
    line = arrival.line.decode(errors="backslashreplace")
    context = {
        "unreadable": cause,
        "text": line[:KEPT_CHARACTERS],
        "size": len(arrival.line),
        "trimmed": len(line) > KEPT_CHARACTERS,
    }
    return _attributed(arrival, {"hookwatch": context})


def _attributed(arrival: Arrival, body: dict[str, Any]) -> log.NewEntry:
    """Who sent an event is known from the token alone, whatever the event says."""
    device = arrival.device
    identity = {
        "person": device.person.email,
        "team": device.person.team,
        "device": device.name,
        "device_id": device.id.hex,
        "epoch": arrival.epoch,
        "counter": arrival.counter,
    }
    body.pop("restates", None)  # Only an erasure says that.
    context = mapping(body, "hookwatch")
    timing = arrival.clock.timing(time := time_in(context, "time"))
    body["hookwatch"] = context | identity | timing._asdict()
    return log.NewEntry("event", body, device.person.id.hex, device.id.hex, time=time)
