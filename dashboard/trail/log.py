"""The one way into the trail."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction
from django.utils.functional import cached_property

from dashboard.core import notifications
from dashboard.core.files import locked
from dashboard.proofs import merkle
from dashboard.proofs.header import SALT_BYTES, Header, commitment
from dashboard.trail import bulk, clock, tree
from dashboard.trail.cleaning import cleaned
from dashboard.trail.masks import ErasedSecrets
from dashboard.trail.models import DEVICE_KINDS, Entry, Head

# The actor, where it is not a user. No user can have such a name.
COMMAND_LINE, SERVER = "(command line)", "(server)"

_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


@dataclass
class NewEntry:
    """What a writer supplies for one entry."""

    kind: str
    body: dict[str, Any]
    subject: str = ""
    device: str = ""
    action: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    severity: str = ""
    verdict: str = ""
    time: int | None = None  # When a device says that it happened, in milliseconds.

    @cached_property
    def data(self) -> bytes:
        """ASCII escapes keep NUL and lone surrogates whole, in a form that any database stores."""
        return _ENCODER.encode(self.body).encode()


@contextmanager
def writing() -> Iterator[Head]:
    """A transaction that holds the trail's lock, for a change and its entry to share."""
    with transaction.atomic():
        yield Head.objects.select_for_update().get()


def unaltered() -> AbstractContextManager[None]:
    """For a long read. The trail goes on growing, but nothing is pruned or erased meanwhile."""
    return locked("trail", shared=True)


def altering(*, wait: bool = True) -> AbstractContextManager[None]:
    return locked("trail", wait=wait)


def append(records: Sequence[NewEntry]) -> None:
    """Commit entries and grow the tree. Followers derive everything else afterwards."""
    if not records:
        return
    with writing() as head:
        records = _without_secrets(records)
        head.at = clock.time_for_entries(head, (record.time for record in records))
        entries = [_entry(record, seq, head.at) for seq, record in enumerate(records, head.size)]
        bulk.save(entries)
        tree.grow(head.size, [merkle.leaf_hash(bytes(entry.header)) for entry in entries])
        head.size += len(entries)
        head.save()
        transaction.on_commit(notifications.notify)


def log_change(kind: str, *, actor: str, subject: str = "", device: str = "", **facts: Any) -> None:
    """Record what a user or the server did."""
    append([NewEntry(kind, {"actor": actor, **facts}, subject=subject, device=device)])


def size() -> int:
    return Head.objects.get().size


def _without_secrets(records: Sequence[NewEntry]) -> Sequence[NewEntry]:
    """Devices redact their events, and ingest masks them. Any other entry may quote a user."""
    if all(record.kind in DEVICE_KINDS for record in records):
        return records
    erased = ErasedSecrets()

    def clean(record: NewEntry) -> NewEntry:
        # An erasure cannot hide which user did something.
        actor = {"actor": record.body["actor"]} if "actor" in record.body else {}
        return replace(record, body=cleaned(record.body, erased) | actor)

    return [record if record.kind in DEVICE_KINDS else clean(record) for record in records]


def _entry(record: NewEntry, seq: int, at: int) -> Entry:
    salt = os.urandom(SALT_BYTES)
    header = Header(
        seq=seq,
        at=at,
        kind=record.kind,
        body=commitment(salt, record.data),
        subject=record.subject,
        device=record.device,
        action=record.action,
        rules=record.rules,
        severity=record.severity,
        verdict=record.verdict,
    )
    return Entry(seq, at, record.kind, header.encode(), salt, record.data, None)
