"""Take the batches that trusted hosts push straight to Redis, and treat them as any other."""

import asyncio
import json
import logging
import re
from collections.abc import Mapping
from contextlib import suppress

from django.db import Error as DatabaseError
from redis import RedisError

from collector.protocol import MAX_BATCH_BYTES, REDIS_ANSWERS, REDIS_INBOUND
from dashboard.api.authentication import device_with
from dashboard.api.endpoints import Refusal
from dashboard.api.events import accept
from dashboard.core.loops import is_cancelled
from dashboard.ingest import queue

logger = logging.getLogger(__name__)

MAX_CONCURRENT = 50
ANSWER_SECONDS = 30
_FIRST_LINE = re.compile(rb"([\w-]{0,200}) ([0-9a-f]{32}) ([0-9a-f]{32})\n")


async def run() -> None:
    slots = asyncio.Semaphore(MAX_CONCURRENT)
    async with asyncio.TaskGroup() as relaying:
        while not is_cancelled():
            try:
                popped = await queue.redis().blpop([REDIS_INBOUND], queue.CONFIRM_SECONDS)
            except RedisError:  # The ingest loop logs it.
                await asyncio.sleep(1)
                continue
            if popped:
                await slots.acquire()
                relaying.create_task(relay(popped[1])).add_done_callback(lambda _: slots.release())


async def relay(message: bytes) -> None:
    if not (line := _FIRST_LINE.match(message)):
        logger.warning("Something in %s was not a batch, and was dropped", REDIS_INBOUND)
        return
    (token, epoch, answer_id), data = map(bytes.decode, line.groups()), message[line.end() :]
    with suppress(RedisError):  # Without an answer, the device sends it again.
        try:
            device = await device_with(token)
            if len(data) > MAX_BATCH_BYTES:
                raise Refusal(413, f"A batch holds at most {MAX_BATCH_BYTES >> 20} MiB.")
            answer: Mapping[str, object] = await accept(device, epoch, data)
        except Refusal as refusal:
            answer = refusal.body
        except DatabaseError:
            answer = Refusal(503, "The server's database is not available.", retry_after=2).body
        key, pipeline = REDIS_ANSWERS + answer_id, queue.redis().pipeline(transaction=False)
        await pipeline.rpush(key, json.dumps(answer)).expire(key, ANSWER_SECONDS).execute()
