"""Every page's socket, which says what has changed, so that the page can fetch that part again."""

import json
from typing import Any

from django.db.models import Max
from redis import RedisError

from dashboard.alerts.models import Alert
from dashboard.alerts.raising import unresolved
from dashboard.database import in_database
from dashboard.feed.sockets import AnsweringConsumer
from dashboard.grants.models import ExceptionRequest
from dashboard.ingest import queue
from dashboard.trail.models import Action

Pulse = dict[str, Any]


class PulseConsumer(AnsweringConsumer[Pulse]):
    """The question is the last answer."""

    def parse(self, text: str) -> Pulse:
        return {**json.loads(text)}

    async def answer(self, question: Pulse, *, even_if_empty: bool) -> str:
        now = await in_database(versions)
        if not even_if_empty and "unresolved" in question and now.items() <= question.items():
            return ""
        counted = await in_database(unresolved().count)
        waiting = await in_database(ExceptionRequest.waiting().count)
        return json.dumps(
            {**now, "unresolved": counted, "waiting": waiting, "storing": await _is_storing()}
        )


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
