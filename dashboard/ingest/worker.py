"""The worker: take batches from the stream, commit them, and only then confirm them."""

import asyncio
import logging
import os
import socket
import time
from contextlib import suppress

from django.db import DataError
from django.db import Error as DatabaseError
from redis import RedisError
from redis.exceptions import OutOfMemoryError

from dashboard.core import failures
from dashboard.core.database import in_database
from dashboard.core.loops import is_cancelled
from dashboard.ingest import queue
from dashboard.ingest.storing import store_batches

logger = logging.getLogger(__name__)

NAME = f"{socket.gethostname()}-{os.getpid()}"
BATCHES_PER_READ = 200
BUSY_SECONDS = 0.1  # While batches keep coming, they are gathered this long for one commit.
BYTES_PER_COMMIT = 1024 * 1024  # Short transactions let a sign-in or a publication in between.


async def run() -> None:
    limit = 1
    while not is_cancelled():
        try:
            await _beat()
            batches = await queue.take(NAME, limit)
            started = time.monotonic()
            await store(batches)
            if 1 < len(batches) < limit:
                await asyncio.sleep(started + BUSY_SECONDS - time.monotonic())
            if batches:  # Hold little more than a commit's worth, so other workers can help.
                largest = max(len(each.data) for each in batches)
                limit = min(2 * BYTES_PER_COMMIT // (largest + 1) + 1, BATCHES_PER_READ)
        except RedisError as error:
            logger.warning("Waiting for Redis: %s", error)
            await asyncio.sleep(0.5)
        except DatabaseError as error:
            logger.error("Events cannot be stored, so devices keep them: %s", error)
            with suppress(RedisError):
                await queue.report_trouble(str(error).partition("\n")[0])
            await asyncio.sleep(1)


async def store(batches: list[queue.Batch]) -> None:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        size += len(batch.data)
        if size >= BYTES_PER_COMMIT or batch is batches[-1]:
            await _commit(group)
            group, size = [], 0


async def _commit(group: list[queue.Batch]) -> None:
    """If a batch cannot be stored, find it by halving, so that it delays no other device."""
    try:
        receipts = await in_database(store_batches, group)
    except Exception as error:
        if isinstance(error, DatabaseError) and not isinstance(error, DataError):
            raise  # The database has failed, and no batch is to blame.
        if len(group) > 1:
            await _commit(group[: len(group) // 2])
            await _commit(group[len(group) // 2 :])
            return
        logger.exception("A batch from device %s could not be stored", group[0].device_id)
        failures.report(
            "A device's events could not be stored",
            f"A batch from device {group[0].device_id} raised {type(error).__name__}. The device "
            "keeps its events and will send them again. The server's log has the traceback.",
        )
        await queue.drop([group[0].id])
    else:
        await _beat()  # Before confirming frees memory, so that a full Redis is noticed.
        await queue.confirm(receipts)


async def _beat() -> None:
    """A full Redis refuses the heartbeat. The worker must carry on, in order to drain it."""
    try:
        await queue.beat(NAME)
    except OutOfMemoryError:
        failures.report(
            "Redis is out of memory",
            "It has reached its maxmemory, and takes no batch until the workers have made room. "
            "Devices keep their events meanwhile.",
        )
