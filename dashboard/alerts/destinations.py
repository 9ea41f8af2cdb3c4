"""What an admin does with destinations. The trail gets each one's host, and never its address."""

from django.utils import timezone

from dashboard.alerts.models import Destination, Message
from dashboard.trail import log

MOST_DESTINATIONS = 20
LOGGED = ("name", "kind", "host", "recipients", "alerts_from", "takes_notices", "per_minute")


def save_destination(destination: Destination, *, actor: str) -> None:
    with log.writing():
        destination.ready_at, destination.failures, destination.error = timezone.now(), 0, ""
        destination.save()
        _log("destination.saved", destination, actor)


def remove_destination(destination: Destination, *, actor: str) -> None:
    with log.writing():
        _log("destination.removed", destination, actor)
        destination.delete()


def send_test(destination: Destination, *, actor: str) -> None:
    """A destination that is failing is tried again at once."""
    with log.writing():
        text = f"{actor} is checking that messages reach {destination}."
        Message.objects.create(destination=destination, title="A test from Hookwatch", text=text)
        Destination.objects.filter(id=destination.id, failures__gt=0).update(
            ready_at=timezone.now()
        )
        _log("destination.tested", destination, actor)


def _log(kind: str, destination: Destination, actor: str) -> None:
    facts = {name: getattr(destination, name) for name in LOGGED}
    log.log_change(kind, actor=actor, destination=facts)
