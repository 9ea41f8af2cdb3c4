"""Nudges between processes, through the channel layer.

One may be lost, so a listener reads the database for what is new, and also looks by itself.
"""

import asyncio
import logging
from contextlib import suppress
from typing import Any, Self
from weakref import WeakKeyDictionary

from asgiref.sync import async_to_sync
from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import channel_layers
from redis import RedisError

logger = logging.getLogger(__name__)

GROUP = "trail"
GREW, ACCESS_CHANGED = "trail.grew", "access.changed"
RETRY_SECONDS = 1
LOOK_SECONDS, IDLE_SECONDS = 0.5, 15  # How often a worker's loops look, at most and at least.


def ring(news: str = GREW) -> None:
    try:
        async_to_sync(channel_layers[DEFAULT_CHANNEL_LAYER].group_send)(GROUP, {"type": news})
    except (RedisError, OSError) as error:
        logger.debug("Listeners were not told of %s: %s", news, error)


def is_cancelled() -> bool:
    """Every endless loop asks, since redis-py (on 3.11) and asgiref can swallow a cancellation."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


class Listener:
    """Hears every ring while it is entered."""

    def __init__(self) -> None:
        self._heard: set[str] = set()
        self._rung = asyncio.Event()

    def __enter__(self) -> Self:
        loop = asyncio.get_running_loop()
        if loop not in _relays:
            _relays[loop] = _Relay()
        _relays[loop].listeners.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        loop = asyncio.get_running_loop()
        _relays[loop].listeners.remove(self)
        if not _relays[loop].listeners:
            _relays.pop(loop).task.cancel()

    def hear(self, *news: str) -> None:
        self._heard.update(news)
        self._rung.set()

    async def wait(self, seconds: float) -> set[str]:
        """What was rung since the last wait, or is within that time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        heard, self._heard = self._heard, set()
        self._rung.clear()
        return heard

    async def rest(self, *, is_idle: bool = True) -> None:
        """The pause in a worker's loop. It is longer while nothing is going on."""
        await asyncio.sleep(LOOK_SECONDS)
        await self.wait(IDLE_SECONDS - LOOK_SECONDS if is_idle else 0)


class _Relay:
    """A process's one subscription. One for each socket would cost more than the answers do."""

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.task = asyncio.create_task(self._run(channel_layers[DEFAULT_CHANNEL_LAYER]))

    async def _run(self, layer: Any) -> None:
        while not is_cancelled():
            try:
                await self._relay(layer)
            except (RedisError, OSError) as error:
                logger.debug("Listeners wait for Redis: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception:  # Nothing awaits this task, so it would end unnoticed.
                logger.exception("Listeners will subscribe again")
                await asyncio.sleep(RETRY_SECONDS)

    async def _relay(self, layer: Any) -> None:
        channel = await layer.new_channel()
        await layer.group_add(GROUP, channel)
        news = [GREW, ACCESS_CHANGED]  # Either may have been rung before we were subscribed.
        try:
            while not is_cancelled():
                for listener in self.listeners:
                    listener.hear(*news)
                news = [(await layer.receive(channel))["type"]]
        finally:
            with suppress(RedisError, OSError):
                await layer.group_discard(GROUP, channel)


_relays: WeakKeyDictionary[asyncio.AbstractEventLoop, _Relay] = WeakKeyDictionary()
