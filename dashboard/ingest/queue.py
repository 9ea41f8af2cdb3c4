"""The Redis stream between ingest and the workers. Losing it loses nothing: devices send again."""

import asyncio
import json
import time
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID
from weakref import WeakKeyDictionary

from django.conf import settings
from redis import ResponseError
from redis.asyncio import Redis

from collector.protocol import Ranges

STREAM = "hookwatch:batches"
GROUP = "workers"
WORKERS = "hookwatch:workers"
TROUBLE = "hookwatch:trouble"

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
    id = await redis().xadd(STREAM, fields)
    receipt = await redis().blpop([_receipt_key(id.decode())], timeout=CONFIRM_SECONDS)
    return json.loads(receipt[1]) if receipt else None


async def take(consumer: str, most: int) -> list[Delivery]:
    """Batches that a worker left unfinished, or else new ones, waiting a little for them."""
    client = redis()
    try:
        pending = await client.xpending_range(STREAM, GROUP, "-", "+", most)
    except ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        await client.xgroup_create(STREAM, GROUP, id="0", mkstream=True)  # Redis is new or emptied.
        return []
    if ids := [p["message_id"] for p in pending if p["time_since_delivered"] >= ABANDONED_MS]:
        messages = await client.xclaim(STREAM, GROUP, consumer, ABANDONED_MS, ids)
    else:
        streams = await client.xreadgroup(GROUP, consumer, {STREAM: ">"}, most, BLOCK_MS)
        messages = streams[0][1] if streams else []
    return [
        Delivery(
            UUID(sent[b"device"].decode()), sent[b"epoch"].decode(), sent[b"data"], id.decode()
        )
        for id, sent in messages
        if sent  # Before Redis 7, a deleted one is claimed as nil.
    ]


async def confirm(receipts: dict[str, Ranges]) -> None:
    """After the commit: answer the waiting requests, and drop their batches from the stream."""
    pipeline = redis().pipeline()
    for id, ranges in receipts.items():
        pipeline.rpush(_receipt_key(id), json.dumps(ranges))
        pipeline.expire(_receipt_key(id), 2 * CONFIRM_SECONDS)
    pipeline.xack(STREAM, GROUP, *receipts).xdel(STREAM, *receipts).delete(TROUBLE)
    await pipeline.execute()


def _receipt_key(id: str) -> str:
    return f"hookwatch:receipt:{id}"


async def beat(consumer: str) -> None:
    """The set's expiry, by Redis's own clock, says whether any worker is alive."""
    pipeline = redis().pipeline(transaction=False).zadd(WORKERS, {consumer: time.time()})
    pipeline.zremrangebyscore(WORKERS, 0, time.time() - ALIVE_SECONDS).expire(
        WORKERS, ALIVE_SECONDS
    )
    await pipeline.execute()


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
