"""Take the batches that trusted hosts push straight to Redis, and treat them as any other."""

import asyncio
import json
import logging
import re
from contextlib import suppress

from django.db import Error as DatabaseError
from redis import RedisError

from collector.protocol import MAX_BATCH_BYTES, REDIS_ANSWERS, REDIS_INBOUND
from dashboard.api.endpoints import Refusal, device_with
from dashboard.api.events import accept
from dashboard.core.loops import is_cancelled
from dashboard.ingest import queue

logger = logging.getLogger(__name__)

MOST_AT_ONCE = 50
ANSWER_SECONDS = 30
_FIRST_LINE = re.compile(rb"([\w-]{0,200}) ([0-9a-f]{32}) ([0-9a-f]{32})\n")


async def run() -> None:
    room = asyncio.Semaphore(MOST_AT_ONCE)
    async with asyncio.TaskGroup() as relaying:
        while not is_cancelled():
            try:
                popped = await queue.redis().blpop([REDIS_INBOUND], queue.CONFIRM_SECONDS)
            except RedisError:  # The worker says so.
                await asyncio.sleep(1)
                continue
            if popped:
                await room.acquire()
                relaying.create_task(relay(popped[1])).add_done_callback(lambda _: room.release())


async def relay(message: bytes) -> None:
    if not (line := _FIRST_LINE.match(message)):
        logger.warning("Something in %s was not a batch, and was dropped", REDIS_INBOUND)
        return
    (token, epoch, word), data = map(bytes.decode, line.groups()), message[line.end() :]
    with suppress(RedisError):  # Without an answer, the device sends it again.
        try:
            device = await device_with(token)
            if len(data) > MAX_BATCH_BYTES:
                raise Refusal(413, f"A batch holds at most {MAX_BATCH_BYTES >> 20} MiB.")
            answer = await accept(device, epoch, data)
        except Refusal as refusal:
            answer = refusal.facts
        except DatabaseError:
            answer = Refusal(503, "The server's database is not available.", retry_after=2).facts
        key = REDIS_ANSWERS + word
        await (
            queue.redis()
            .pipeline(transaction=False)
            .rpush(key, json.dumps(answer))
            .expire(key, ANSWER_SECONDS)
            .execute()
        )
