"""Every page's socket, which says what has changed, so that the page can fetch that part again."""

import asyncio
import json
from typing import Any

from django.db.models import Max
from redis import RedisError

from dashboard.activity.models import Action
from dashboard.alerts.models import Alert
from dashboard.alerts.raising import unresolved
from dashboard.console.feed.sockets import Answer, AnsweringConsumer
from dashboard.core.database import coalesce
from dashboard.ingest import queue
from dashboard.policies.grants.models import ExceptionRequest

Pulse = dict[str, Any]

TURN_SECONDS, FLOOD_TURN_SECONDS = 0.25, 1
FLOOD_ENTRIES = 1000  # Since a page last heard, as in live.js.


class PulseConsumer(AnsweringConsumer[Pulse]):
    """The question is the last answer."""

    next_turn_at = 0.0  # Of all this process's pages.
    turn_at: float | None = None

    def parse(self, text: str) -> Pulse:
        return {**json.loads(text)}

    async def answer(self, question: Pulse, *, even_if_empty: bool) -> Answer | None:
        now = await coalesce(_pulse)
        if not self._has_turn(question.get("actions"), now["actions"]):
            now = now | {"actions": question.get("actions")}
        if not even_if_empty and now.items() <= question.items():
            return None
        return Answer(json.dumps(now | {"storing": await _is_storing()}))

    def _has_turn(self, heard: object, latest: int | None) -> bool:
        """Pages hear of new actions in turn, or they would all fetch their counts at once."""
        loop = asyncio.get_running_loop()
        if not isinstance(heard, int | None) or heard == latest:
            return True
        if self.turn_at is None:
            is_flood = (latest or 0) - (heard or 0) >= FLOOD_ENTRIES
            self.turn_at = max(loop.time(), PulseConsumer.next_turn_at)
            gap = FLOOD_TURN_SECONDS if is_flood else TURN_SECONDS
            PulseConsumer.next_turn_at = self.turn_at + gap
            loop.call_at(self.turn_at, self.listener.wake)
        if loop.time() < self.turn_at:
            return False
        self.turn_at = None
        return True


def _pulse() -> Pulse:
    counts = {"unresolved": unresolved().count(), "waiting": ExceptionRequest.waiting().count()}
    return versions() | counts


def versions() -> Pulse:
    alerts_changed_at = Alert.objects.aggregate(last=Max("changed_at"))["last"]
    return {
        "actions": Action.objects.aggregate(last=Max("changed_seq"))["last"],
        "alerts": f"{alerts_changed_at} {unresolved().count()}",  # Deleting one changes no time.
        "requests": str(ExceptionRequest.objects.aggregate(last=Max("changed_at"))["last"]),
    }


async def _is_storing() -> bool:
    try:
        return await queue.is_being_stored()
    except RedisError:
        return False
