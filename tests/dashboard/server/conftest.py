import asyncio

import pytest
from asgiref.sync import async_to_sync

from dashboard.alerts.models import Alert
from dashboard.core import failures


@pytest.fixture
def alerts(trail):
    """Gives each alert's text by its title, once the threads that report failures are done."""

    def read():
        failures.wait_for_reports(60)
        return dict(Alert.objects.values_list("title", "text"))

    failures._last_reported.clear()
    return read


@pytest.fixture
def run_until():
    """Run a loop until an async probe is true."""

    @async_to_sync
    async def run(loop, probe):
        task = asyncio.create_task(loop())
        try:
            async with asyncio.timeout(60):
                while not await probe():
                    assert not task.done(), task.exception()
                    await asyncio.sleep(0.02)
        finally:
            while task.cancel():  # redis-py can swallow a cancellation.
                await asyncio.wait([task], timeout=0.1)

    return run
