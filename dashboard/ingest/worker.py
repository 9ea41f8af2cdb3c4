"""The worker: take batches from the stream, commit them, and only then confirm them."""

import asyncio
import logging
import os
import socket
import time
from contextlib import suppress

from django.db import Error as DatabaseError
from redis import RedisError

from dashboard.database import in_database
from dashboard.ingest import queue
from dashboard.ingest.digest import digest
from dashboard.trail import bell

logger = logging.getLogger(__name__)

NAME = f"{socket.gethostname()}-{os.getpid()}"
BATCHES_PER_READ = 200
BUSY_SECONDS = 0.1  # When batches keep coming, a commit for this much time's worth is cheaper.
BYTES_PER_COMMIT = 1024 * 1024  # Short transactions let a sign-in or a publication in between.


async def run() -> None:
    most = 1
    while not bell.is_cancelled():
        try:
            await queue.beat(NAME)
            deliveries = await queue.take(NAME, most)
            started = time.monotonic()
            await store(deliveries)
            if 1 < len(deliveries) < most:
                await asyncio.sleep(started + BUSY_SECONDS - time.monotonic())
            if deliveries:  # Hold little more than a commit's worth, so other workers can help.
                largest = max(len(each.data) for each in deliveries)
                most = min(2 * BYTES_PER_COMMIT // (largest + 1) + 1, BATCHES_PER_READ)
        except RedisError as error:
            logger.warning("Waiting for Redis: %s", error)
            await asyncio.sleep(0.5)
        except DatabaseError as error:
            logger.error("Events cannot be stored, so devices keep them: %s", error)
            with suppress(RedisError):
                await queue.report_trouble(str(error).partition("\n")[0])
            await asyncio.sleep(1)


async def store(deliveries: list[queue.Delivery]) -> None:
    group, size = [], 0
    for delivery in deliveries:
        group.append(delivery)
        size += len(delivery.data)
        if size >= BYTES_PER_COMMIT or delivery is deliveries[-1]:
            await queue.confirm(await in_database(digest, group))
            await queue.beat(NAME)
            group, size = [], 0
