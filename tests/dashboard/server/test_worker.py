import asyncio
from contextlib import suppress

import pytest
from asgiref.sync import async_to_sync

from dashboard.server.worker import LOOPS


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_a_loop_ends_though_a_library_swallowed_its_cancellation(trail, loop):
    async def after_a_swallowed_cancellation():
        asyncio.current_task().cancel()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(0)
        await loop()

    @async_to_sync
    async def has_ended():
        task = asyncio.create_task(after_a_swallowed_cancellation())
        await asyncio.wait([task], timeout=5)
        return task.done() and task.exception() is None

    assert has_ended()
