"""Pass developers' notices on to chat, so that no device needs the webhook."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from dashboard.activity.events import Event
from dashboard.activity.models import project_name
from dashboard.alerts.models import Cursor, Destination, Message
from dashboard.trail import log
from dashboard.trail.models import Entry

LIFE = timedelta(minutes=10)  # "Claude is waiting for you" is of no use later.
ENTRIES_PER_READ = 5000


def queue_notices() -> None:
    cursor, _ = Cursor.objects.get_or_create(name="notices", defaults={"seq": 0})
    start, size = cursor.seq, log.size()
    if start == size:
        return
    destinations = Destination.objects.filter(takes_notices=True)
    end = min(size, start + ENTRIES_PER_READ) if destinations else size
    reports = Entry.objects.filter(seq__gte=start, seq__lt=end, kind="report").order_by("seq")
    notices = list(filter(None, map(_notice, reports))) if destinations else []
    messages = [Message(destination=each, **notice) for each in destinations for notice in notices]
    with transaction.atomic():
        if Cursor.objects.filter(name="notices", seq=start).update(seq=end):
            Message.objects.bulk_create(messages)


def pass_over() -> None:
    Cursor.objects.filter(name="notices").update(seq=log.size())


def _notice(entry: Entry) -> dict[str, object] | None:
    event = Event(entry.read_body())
    expires_at = min(event.happened_at(entry.at), entry.logged_at) + LIFE
    said = event.report.get("slack") if event.report else ""
    if not said or expires_at < timezone.now():
        return None
    return {
        "title": f"For {event.person}"[:300],
        "text": f"{said[:200]}, in {project_name(event.project)[:100]} on {event.device}.",
        "expires_at": expires_at,
    }
