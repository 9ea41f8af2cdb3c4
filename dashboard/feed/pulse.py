"""Every page's socket, which says what has changed, so that the page can fetch that part again."""

import json
from typing import Any

from django.db.models import Max
from redis import RedisError

from dashboard.alerts.models import Alert
from dashboard.alerts.raising import unresolved
from dashboard.database import together
from dashboard.feed.sockets import Answer, AnsweringConsumer
from dashboard.grants.models import ExceptionRequest
from dashboard.ingest import queue
from dashboard.trail.models import Action

Pulse = dict[str, Any]


class PulseConsumer(AnsweringConsumer[Pulse]):
    """The question is the last answer."""

    def parse(self, text: str) -> Pulse:
        return {**json.loads(text)}

    async def answer(self, question: Pulse, *, even_if_empty: bool) -> Answer | None:
        now = await together(_pulse)
        if not even_if_empty and now.items() <= question.items():
            return None
        return Answer(json.dumps(now | {"storing": await _is_storing()}))


def _pulse() -> Pulse:
    counts = {"unresolved": unresolved().count(), "waiting": ExceptionRequest.waiting().count()}
    return versions() | counts


def versions() -> Pulse:
    return {
        "actions": Action.objects.aggregate(last=Max("changed_seq"))["last"],
        "alerts": str(Alert.objects.aggregate(last=Max("changed_at"))["last"]),
        "requests": str(ExceptionRequest.objects.aggregate(last=Max("changed_at"))["last"]),
    }


async def _is_storing() -> bool:
    try:
        return await queue.is_being_stored()
    except RedisError:
        return False
