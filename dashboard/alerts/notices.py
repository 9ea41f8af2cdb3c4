"""Pass developers' notices on to chat, so that no device needs the webhook."""

from datetime import timedelta
from pathlib import PurePosixPath

from django.db import transaction
from django.utils import timezone

from dashboard.activity.events import Event
from dashboard.alerts.models import Cursor, Destination, Message
from dashboard.core.untrusted import text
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
    if not (said := text(event.report, "slack")) or expires_at < timezone.now():
        return None
    person, device = (text(event.context, name) for name in ("person", "device"))
    return {
        "title": f"For {person}"[:300],
        "text": f"{said[:200]}, in {PurePosixPath(event.project).name[:100]} on {device}.",
        "expires_at": expires_at,
    }
