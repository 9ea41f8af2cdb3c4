"""Which devices someone should look at."""

from datetime import timedelta

from django.utils import timezone

from dashboard.devices.models import Device
from dashboard.rules.coverage import active_devices
from dashboard.rules.models import Policy

LONG_SILENCE = timedelta(days=7)
TIME_TO_CATCH_UP = timedelta(minutes=1)


def needing_attention() -> list[tuple[Device, str]]:
    """A laptop that has slept since the last publication is not behind."""
    latest, found = Policy.objects.defer("document").latest(), []
    for device in active_devices():
        was_heard = device.seen_at > latest.published_at + TIME_TO_CATCH_UP
        if device.problem:
            found.append((device, device.problem))
        elif device.seen_at < timezone.now() - LONG_SILENCE:
            found.append((device, f"Silent for {(timezone.now() - device.seen_at).days} days"))
        elif was_heard and device.policy_version < latest.version:
            found.append((device, f"Has policy {device.policy_version}, not {latest.version}"))
    return found
