"""The base of our sockets. The browser asks a question, and gets one answer when there is news.

So a reconnect is only one more question, and a browser that has stopped reading costs nothing.
"""

import asyncio
import time
from typing import Any, Generic, NamedTuple, TypeVar

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings

from dashboard.accounts.access import signed_in_as
from dashboard.core import notifications
from dashboard.core.database import in_database
from dashboard.core.loops import is_cancelled

HEARTBEAT_SECONDS = 5
# An answer goes at once, and the next not before the clock's next tick. All sockets go by the
# same ticks, so under load they ask the same questions at the same time, and share the answers.
TICK_SECONDS, FLOOD_TICK_SECONDS = 0.1, 0.5
SIGNED_OUT, BAD_QUESTION, TRY_AGAIN = 4401, 4400, 4503

Q = TypeVar("Q")


class Answer(NamedTuple):
    text: str
    is_flood: bool = False


class QuestionConsumer(AsyncWebsocketConsumer, Generic[Q]):
    channel_layer_alias = ""  # All sockets share one subscription, through `notifications`.

    def __init__(self) -> None:
        super().__init__()
        self.question: Q | None = None
        self.username = ""
        self.listener = notifications.Listener()
        self.answering: asyncio.Task[None] | None = None

    def parse(self, text: str) -> Q:
        raise NotImplementedError

    async def answer(self, question: Q, *, even_if_empty: bool) -> Answer | None:
        """Return None to leave the question open."""
        raise NotImplementedError

    async def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            with self.listener:
                await super().__call__(*args, **kwargs)
        finally:
            if self.answering:
                self.answering.cancel()

    async def dispatch(self, message: Any) -> None:
        """Skip Channels' database clean-up for each message, which doubles a socket's cost."""
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        if self._is_from_our_page() and await self._is_signed_in():
            await self.accept()
            self.answering = asyncio.create_task(self._keep_answering())
        else:
            await self.close()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            self.question = self.parse(text_data or "")
        except (ValueError, KeyError, TypeError, RecursionError):
            await self.close(BAD_QUESTION)
        self.listener.wake()

    async def _keep_answering(self) -> None:
        beat_due = time.monotonic() + HEARTBEAT_SECONDS
        try:
            while not is_cancelled():
                heard = await self.listener.wait(beat_due - time.monotonic())
                if is_beat := time.monotonic() >= beat_due:
                    beat_due = time.monotonic() + HEARTBEAT_SECONDS
                is_check_due = is_beat or notifications.ACCESS_CHANGED in heard
                if is_check_due and not await self._is_signed_in():
                    return await self.close(SIGNED_OUT)
                await self._answer(even_if_empty=is_beat)
        except Exception:
            await self.close(TRY_AGAIN)
            raise

    async def _answer(self, *, even_if_empty: bool) -> None:
        if (question := self.question) is None:
            return
        if answer := await self.answer(question, even_if_empty=even_if_empty):
            if self.question is question:
                self.question = None
            await self.send(answer.text)
            tick = FLOOD_TICK_SECONDS if answer.is_flood else TICK_SECONDS
            await asyncio.sleep(tick - time.monotonic() % tick)

    def _is_from_our_page(self) -> bool:
        """Daphne checks no origin, and a browser sends its cookies to any site's socket request."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin", "")
        if settings.PUBLIC_URL and origin == settings.PUBLIC_URL:
            return True
        return origin.partition("://")[2] == headers.get(b"host")

    async def _is_signed_in(self) -> bool:
        session = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        self.username = await in_database(signed_in_as, session)
        return bool(self.username)
