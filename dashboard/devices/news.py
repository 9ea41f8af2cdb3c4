"""Wake the devices that wait for news."""

import time

from django.db.models import Max, QuerySet

from dashboard.devices.models import Device


def latest() -> int:
    return Device.objects.aggregate(latest=Max("news"))["latest"] or 0


def tell(devices: QuerySet[Device]) -> None:
    """The caller has locked the head. It goes by the clock, so it rises even after a restore."""
    devices.update(news=max(latest() + 1, time.time_ns() // 1_000_000))
