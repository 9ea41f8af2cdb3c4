"""The Redis stream between ingest and the workers. Losing it loses nothing: devices send again.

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
class Delivery:
    """One batch, as an authenticated device sent it."""

    device_id: UUID
    epoch: str
    data: bytes
    received_at: int | None = None  # In milliseconds. An earlier release queued none.
    skew: int | None = None  # How many milliseconds the device's clock was then ahead, if it said.
    id: str = ""


def redis() -> Any:
    """This event loop's client. The defaults would cut a blocking read short, and allow 100."""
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
    sent_before: int  # By the device, this minute.
    trouble: str


async def pressure(device_id: UUID, events: int) -> Pressure:
    rate = f"hookwatch:rate:{device_id}:{this_minute()}"
    pipeline = redis().pipeline(transaction=False).xlen(STREAM).memory_usage(STREAM, samples=0)
    pipeline.incrby(rate, events).get(TROUBLE).expire(rate, 120)
    backlog, size, sent, trouble, _ = await pipeline.execute()
    return Pressure(backlog, size or 0, sent - events, (trouble or b"").decode())


async def submit(delivery: Delivery) -> Ranges | None:
    """Queue a batch, and give its epoch's committed ranges if a worker stores it in time."""
    fields = {"device": delivery.device_id.hex, "epoch": delivery.epoch, "data": delivery.data}
    clocks = json.dumps([delivery.received_at, delivery.skew])
    id = await redis().xadd(STREAM, fields | {"clocks": clocks})
    receipt = await redis().blpop([receipt_key(id.decode())], timeout=CONFIRM_SECONDS)
    return json.loads(receipt[1]) if receipt else None


async def take(consumer: str, most: int) -> list[Delivery]:
    """Batches that a worker left unfinished, or else new ones, waiting a little for them."""
    client = redis()
    try:
        pending = await client.xpending_range(STREAM, GROUP, "-", "+", most)
    except ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        await _create_group()  # Redis is new or emptied.
        return []
    if ids := [p["message_id"] for p in pending if p["time_since_delivered"] >= ABANDONED_MS]:
        messages = await client.xclaim(STREAM, GROUP, consumer, ABANDONED_MS, ids)
    else:
        streams = await client.xreadgroup(GROUP, consumer, {STREAM: ">"}, most, BLOCK_MS)
        messages = streams[0][1] if streams else []
    deliveries = []
    for id, sent in messages:
        if not sent:  # Before Redis 7, a deleted one is claimed as nil.
            continue
        try:
            device, epoch = UUID(sent[b"device"].decode()), sent[b"epoch"].decode()
            received_at, skew = json.loads(sent.get(b"clocks", "[null, null]"))
            data = sent[b"data"]
            deliveries.append(Delivery(device, epoch, data, received_at, skew, id.decode()))
        except (KeyError, TypeError, ValueError):
            logger.warning("Something in %s was not a batch, and was dropped", STREAM)
            await drop([id.decode()])
    return deliveries


async def _create_group() -> None:
    try:
        await redis().xgroup_create(STREAM, GROUP, id="0", mkstream=True)
    except OutOfMemoryError:  # Without a group nothing can be read, so this is how it drains.
        await redis().delete(STREAM)
        raise


async def drop(ids: Collection[str]) -> None:
    """Unless a batch has been confirmed, its device sends it again."""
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
    """The set's expiry, by Redis's own clock, says whether any worker is alive."""
    pipeline = redis().pipeline(transaction=False).zadd(WORKERS, {consumer: time.time()})
    pipeline.zremrangebyscore(WORKERS, 0, time.time() - ALIVE_SECONDS).expire(
        WORKERS, ALIVE_SECONDS
    )
    await pipeline.execute()


async def probe() -> None:
    """Raises `ResponseError` if Redis refuses writes: it is full, a replica, or cannot save."""
    await redis().set(PROBE, "", ex=ALIVE_SECONDS)


async def report_trouble(cause: str) -> None:
    await redis().set(TROUBLE, cause, ex=15)


class Condition(NamedTuple):
    backlog: int  # Batches waiting.
    lag: float  # The seconds for which the oldest has.
    trouble: str  # Why workers cannot store, if so.
    workers: list[str]

    @property
    def is_storing(self) -> bool:
        return bool(self.workers and not self.trouble)


async def condition() -> Condition:
    pipeline = redis().pipeline(transaction=False).xlen(STREAM).xrange(STREAM, count=1).time()
    backlog, oldest, now, trouble, workers = (
        await pipeline.get(TROUBLE).zrange(WORKERS, 0, -1).execute()
    )
    lag = now[0] + now[1] / 1e6 - int(oldest[0][0].partition(b"-")[0]) / 1000 if oldest else 0
    return Condition(
        backlog, max(lag, 0), (trouble or b"").decode(), sorted(map(bytes.decode, workers))
    )


async def is_being_stored() -> bool:
    alive, trouble = (
        await redis().pipeline(transaction=False).exists(WORKERS).exists(TROUBLE).execute()
    )
    return bool(alive and not trouble)
