"""Notifications between processes, through the channel layer.

A notification carries only a topic, and may be lost. So a listener reads the database to learn what
has changed, and also polls it.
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

from dashboard.core.loops import is_cancelled

logger = logging.getLogger(__name__)

GROUP = "trail"
TRAIL_GREW, ACCESS_CHANGED = "trail.grew", "access.changed"
RETRY_SECONDS = 1
MIN_POLL_SECONDS, MAX_POLL_SECONDS = 0.5, 15
HEAD_START_SECONDS = 0.05  # For deriving the rows, which the same notification wakes.


def notify(topic: str = TRAIL_GREW) -> None:
    """Wake the listeners in every process. Call it after the commit."""
    try:
        async_to_sync(_send)(topic)
    except (RedisError, OSError) as error:
        logger.debug("Listeners were not told of %s: %s", topic, error)


async def _send(topic: str) -> None:
    own = _subscriptions.get(asyncio.get_running_loop())
    for listener in own.listeners if own else ():  # These need not wait for Redis.
        listener.wake(topic)
    await channel_layers[DEFAULT_CHANNEL_LAYER].group_send(GROUP, {"type": topic})


class Listener:
    """A context manager that receives every notification while it is entered."""

    def __init__(self) -> None:
        self._topics: set[str] = set()
        self._woken = asyncio.Event()

    def __enter__(self) -> Self:
        loop = asyncio.get_running_loop()
        if loop not in _subscriptions:
            _subscriptions[loop] = _Subscription()
        _subscriptions[loop].listeners.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        loop = asyncio.get_running_loop()
        _subscriptions[loop].listeners.remove(self)
        if not _subscriptions[loop].listeners:
            _subscriptions.pop(loop).task.cancel()

    def wake(self, *topics: str) -> None:
        self._topics.update(topics)
        self._woken.set()

    async def wait(self, seconds: float) -> set[str]:
        """Return the topics received since the last call, waiting up to `seconds` for one."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        topics, self._topics = self._topics, set()
        self._woken.clear()
        return topics

    async def pause(self, *, is_idle: bool = True) -> None:
        """Sleep between two polls. An idle loop sleeps longer, unless a notification comes."""
        await asyncio.sleep(MIN_POLL_SECONDS)
        await self.wait(MAX_POLL_SECONDS - MIN_POLL_SECONDS if is_idle else 0)
        await asyncio.sleep(HEAD_START_SECONDS)


class _Subscription:
    """The subscription that a process's listeners share. One for each would cost too much."""

    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self.task = asyncio.create_task(self._run(channel_layers[DEFAULT_CHANNEL_LAYER]))

    async def _run(self, layer: Any) -> None:
        while not is_cancelled():
            try:
                await self._receive(layer)
            except (RedisError, OSError) as error:
                logger.debug("Listeners wait for Redis: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception:  # Nothing awaits this task, so it would end unnoticed.
                logger.exception("Listeners will subscribe again")
                await asyncio.sleep(RETRY_SECONDS)

    async def _receive(self, layer: Any) -> None:
        channel = await layer.new_channel()
        await layer.group_add(GROUP, channel)
        topics = [TRAIL_GREW, ACCESS_CHANGED]  # Either may have been sent before we subscribed.
        try:
            while not is_cancelled():
                for listener in self.listeners:
                    listener.wake(*topics)
                topics = [(await layer.receive(channel))["type"]]
        finally:
            with suppress(RedisError, OSError):
                await layer.group_discard(GROUP, channel)


_subscriptions: WeakKeyDictionary[asyncio.AbstractEventLoop, _Subscription] = WeakKeyDictionary()
