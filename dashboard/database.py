"""Reach the database from the event loop."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from asgiref.sync import sync_to_async
from django.db import Error, connection

P = ParamSpec("P")
T = TypeVar("T")


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like Channels' `database_sync_to_async`, but the connection is kept until it fails."""

    def call() -> T:
        try:
            return function(*args, **kwargs)
        except Error:
            connection.close()
            raise

    return await sync_to_async(call)()
