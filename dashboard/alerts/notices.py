"""Pass developers' notices on to chat, so that no device needs the webhook."""

from datetime import datetime, timedelta
from typing import TypedDict

from django.utils import timezone

from dashboard.activity.events import Event
from dashboard.activity.models import project_name
from dashboard.alerts.models import Destination, Message
from dashboard.trail import reading
from dashboard.trail.followers import Follower, Update
from dashboard.trail.models import Entry, Skip

LIFE = timedelta(minutes=10)  # A notice that the agent is waiting is of no use later.


class Notice(TypedDict):
    title: str
    text: str
    expires_at: datetime


def _prepare(stretch: range) -> Update:
    destinations = Destination.objects.filter(takes_notices=True)
    reports = reading.of_kind("report").filter(seq__gte=stretch.start, seq__lt=stretch.stop)
    notices = list(filter(None, map(_notice, reports))) if destinations else []
    messages = [Message(destination=each, **notice) for each in destinations for notice in notices]
    return Update(lambda: Message.objects.bulk_create(messages))


NOTICES = Follower(Skip.NOTICES, _prepare, entries_per_step=5000)


def _notice(entry: Entry) -> Notice | None:
    event = Event(entry.read_body())
    expires_at = min(event.happened_at(entry.at), entry.logged_at) + LIFE
    text = event.report.get("slack") if event.report else ""
    if not text or expires_at < timezone.now():
        return None
    return {
        "title": f"For {event.person}"[:300],
        "text": f"{text[:200]}, in {project_name(event.project)[:100]} on {event.device}.",
        "expires_at": expires_at,
    }
