"""The Redis stream between the API and the workers.

A device keeps each batch until it is confirmed, so no event is lost if Redis loses the stream.

Nothing here uses MULTI. A full Redis refuses every command inside one, even those that free memory,
and a cluster refuses one that names several keys.
"""

import asyncio
import json
import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID
from weakref import WeakKeyDictionary

from django.conf import settings
from redis import ResponseError
from redis.asyncio import Redis
from redis.exceptions import OutOfMemoryError

from collector.protocol import Ranges

logger = logging.getLogger(__name__)

OLDEST_REDIS = 7  # In earlier versions, XAUTOCLAIM is missing or claims deleted entries.

STREAM = "hookwatch:batches"
GROUP = "workers"
WORKERS = "hookwatch:workers"
TROUBLE = "hookwatch:trouble"
PROBE = "hookwatch:probe"

CONFIRM_SECONDS = 5  # How long ingest waits for a worker's receipt.
ABANDONED_MS = 5000  # After this a worker takes over another's batches.
BLOCK_MS = 3000
ALIVE_SECONDS = 10

_clients: WeakKeyDictionary[asyncio.AbstractEventLoop, Any] = WeakKeyDictionary()


@dataclass(frozen=True)
class Batch:
    """The events of one request, as an authenticated device sent them."""

    device_id: UUID
    epoch: str
    data: bytes
    received_at: int | None = None  # In milliseconds. Version 0.1 did not queue it.
    skew: int | None = None  # How many milliseconds the device's clock was then ahead, if it said.
    id: str = ""


def redis() -> Any:
    """This event loop's client. Blocking reads need a longer timeout and a larger pool."""
    loop = asyncio.get_running_loop()
    if loop not in _clients:
        _clients[loop] = Redis.from_url(
            settings.REDIS_URL, socket_timeout=CONFIRM_SECONDS + 5, max_connections=5000
        )
    return _clients[loop]


def this_minute() -> int:
    return int(time.time()) // 60


class Pressure(NamedTuple):
    backlog: int
    backlog_bytes: int
    sent_before: int  # The events that the device has already sent in this minute.
    trouble: str


async def pressure(device_id: UUID, events: int) -> Pressure:
    rate = f"hookwatch:rate:{device_id}:{this_minute()}"
    pipeline = redis().pipeline(transaction=False).xlen(STREAM).memory_usage(STREAM, samples=0)
    pipeline.incrby(rate, events).get(TROUBLE).expire(rate, 120)
    backlog, size, sent, trouble, _ = await pipeline.execute()
    return Pressure(backlog, size or 0, sent - events, (trouble or b"").decode())


async def submit(batch: Batch) -> Ranges | None:
    """Queue a batch. Return its epoch's committed ranges, or None if no worker answers in time."""
    fields = {"device": batch.device_id.hex, "epoch": batch.epoch, "data": batch.data}
    clocks = json.dumps([batch.received_at, batch.skew])
    id = await redis().xadd(STREAM, fields | {"clocks": clocks})
    receipt = await redis().blpop([receipt_key(id.decode())], timeout=CONFIRM_SECONDS)
    return json.loads(receipt[1]) if receipt else None


async def take(consumer: str, limit: int) -> list[Batch]:
    """Claim batches that a worker left unfinished, or else wait a little for new ones."""
    client = redis()
    try:
        _, messages, _ = await client.xautoclaim(STREAM, GROUP, consumer, ABANDONED_MS, count=limit)
    except ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        await _create_group()  # Redis is new, or has been emptied.
        return []
    if not messages:
        streams = await client.xreadgroup(GROUP, consumer, {STREAM: ">"}, limit, BLOCK_MS)
        messages = streams[0][1] if streams else []
    batches = []
    for id, sent in messages:
        try:
            device, epoch = UUID(sent[b"device"].decode()), sent[b"epoch"].decode()
            received_at, skew = json.loads(sent.get(b"clocks", "[null, null]"))
            batches.append(Batch(device, epoch, sent[b"data"], received_at, skew, id.decode()))
        except (KeyError, TypeError, ValueError):
            logger.warning("Something in %s was not a batch, and was dropped", STREAM)
            await drop([id.decode()])
    return batches


async def _create_group() -> None:
    try:
        await redis().xgroup_create(STREAM, GROUP, id="0", mkstream=True)
    except OutOfMemoryError:  # Nothing can be read without a group, so make room by deleting.
        await redis().delete(STREAM)
        raise


async def drop(ids: Collection[str]) -> None:
    """Remove batches without confirming them. Their devices will send them again."""
    pipeline = redis().pipeline(transaction=False)
    await pipeline.xdel(STREAM, *ids).xack(STREAM, GROUP, *ids).execute()


async def confirm(receipts: dict[str, Ranges]) -> None:
    """After the commit: drop the batches from the stream, and answer the waiting requests."""
    pipeline = redis().pipeline(transaction=False)
    pipeline.xdel(STREAM, *receipts).xack(STREAM, GROUP, *receipts).delete(TROUBLE)
    for id, ranges in receipts.items():
        pipeline.rpush(receipt_key(id), json.dumps(ranges))
        pipeline.expire(receipt_key(id), 2 * CONFIRM_SECONDS)
    with suppress(OutOfMemoryError):  # A request that gets no receipt asks the database.
        await pipeline.execute()


def receipt_key(id: str) -> str:
    return f"hookwatch:receipt:{id}"


async def beat(consumer: str) -> None:
    """Record a worker's heartbeat. The set expires, by Redis's clock, when no worker is left."""
    pipeline = redis().pipeline(transaction=False).zadd(WORKERS, {consumer: time.time()})
    pipeline.zremrangebyscore(WORKERS, 0, time.time() - ALIVE_SECONDS)
    await pipeline.expire(WORKERS, ALIVE_SECONDS).execute()


async def probe() -> None:
    """Raises `ResponseError` if Redis refuses writes: it is full, a replica, or cannot save."""
    await redis().set(PROBE, "", ex=ALIVE_SECONDS)


async def report_trouble(cause: str) -> None:
    await redis().set(TROUBLE, cause, ex=15)


class Condition(NamedTuple):
    backlog: int  # Batches waiting.
    lag: float  # How many seconds the oldest has waited.
    trouble: str  # The database's error, if the workers cannot store events.
    workers: list[str]

    @property
    def is_storing(self) -> bool:
        return bool(self.workers and not self.trouble)


async def condition() -> Condition:
    pipeline = redis().pipeline(transaction=False).xlen(STREAM).xrange(STREAM, count=1).time()
    pipeline.get(TROUBLE).zrange(WORKERS, 0, -1)
    backlog, oldest, now, trouble, workers = await pipeline.execute()
    lag = now[0] + now[1] / 1e6 - int(oldest[0][0].partition(b"-")[0]) / 1000 if oldest else 0
    names = sorted(map(bytes.decode, workers))
    return Condition(backlog, max(lag, 0), (trouble or b"").decode(), names)


async def is_being_stored() -> bool:
    pipeline = redis().pipeline(transaction=False)
    alive, trouble = await pipeline.exists(WORKERS).exists(TROUBLE).execute()
    return bool(alive and not trouble)
