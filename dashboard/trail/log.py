"""The one way into the trail."""

import json
import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from asgiref.sync import async_to_sync
from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import channel_layers
from django.db import transaction
from redis import RedisError

from dashboard.files import locked
from dashboard.proofs import merkle
from dashboard.proofs.header import SALT_BYTES, Header, commitment
from dashboard.trail import actions, bulk, tree
from dashboard.trail.events import Event
from dashboard.trail.models import Entry, Head

logger = logging.getLogger(__name__)

GROUP = "trail"
# The actor, where it is not a user. No user can have such a name.
COMMAND_LINE, SERVER = "(command line)", "(server)"


@dataclass(frozen=True)
class Record:
    """What a writer supplies for one entry."""

    kind: str
    body: dict[str, Any]
    subject: str = ""
    device: str = ""
    action: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    severity: str = ""
    verdict: str = ""

    @classmethod
    def of_event(cls, event: Event, subject: str, device: str) -> Self:
        actions = [sighting.key for sighting in event.sightings()]
        return cls(
            event.kind,
            event.body,
            subject,
            device,
            actions,
            event.rules,
            event.severity,
            event.verdict,
        )


def serialise(body: dict[str, Any]) -> bytes:
    """ASCII escapes keep NUL and lone surrogates whole, in a form that any database stores."""
    return json.dumps(body, separators=(",", ":"), allow_nan=False).encode()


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


def append(records: Sequence[Record]) -> None:
    if not records:
        return
    with writing() as head:
        head.at = max(head.at, time.time_ns() // 1_000_000)
        entries = [_entry(record, seq, head.at) for seq, record in enumerate(records, head.size)]
        bulk.save(entries)
        tree.grow(head.size, [merkle.leaf_hash(bytes(entry.header)) for entry in entries])
        actions.derive(
            [(entry, record.body) for entry, record in zip(entries, records, strict=True)]
        )
        head.size += len(entries)
        head.save()
        transaction.on_commit(announce)


def log_change(kind: str, *, actor: str, subject: str = "", device: str = "", **facts: Any) -> None:
    """Record what a user or the server did."""
    append([Record(kind, {"actor": actor, **facts}, subject=subject, device=device)])


def size() -> int:
    return Head.objects.get().size


def _entry(record: Record, seq: int, at: int) -> Entry:
    salt, body = os.urandom(SALT_BYTES), serialise(record.body)
    header = Header(**{**vars(record), "body": commitment(salt, body)}, seq=seq, at=at)
    return Entry(seq=seq, at=at, kind=record.kind, header=header.encode(), salt=salt, body=body)


def announce(news: str = "trail.grew") -> None:
    """Only a nudge: readers resume from their own sequence number, and also look by themselves."""
    try:
        async_to_sync(channel_layers[DEFAULT_CHANNEL_LAYER].group_send)(GROUP, {"type": news})
    except (RedisError, OSError) as error:
        logger.debug("Readers were not told of new entries: %s", error)
