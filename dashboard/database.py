"""Reach the database from the event loop."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar

from asgiref.sync import sync_to_async
from django.db import Error, connection

P = ParamSpec("P")
T = TypeVar("T")

_queued: dict[Hashable, asyncio.Task[Any]] = {}


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like Channels' `database_sync_to_async`, but the connection is kept until it fails."""

    def call() -> T:
        try:
            return function(*args, **kwargs)
        except Error:
            connection.close()
            raise

    return await sync_to_async(call)()


async def together(function: Callable[..., T], *arguments: Hashable) -> T:
    """Share a read with all who ask the same before it begins, so that no one's is stale."""
    key = asyncio.get_running_loop(), function, arguments

    def begin() -> T:
        del _queued[key]
        return function(*arguments)

    if (task := _queued.get(key)) is None:
        task = _queued[key] = asyncio.create_task(in_database(begin))
    result: T = await asyncio.shield(task)
    return result
