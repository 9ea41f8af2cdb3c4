"""How completely the derived rows reflect the trail, for pages and metrics to say."""

from datetime import timedelta
from typing import NamedTuple

from dashboard.activity import rebuilding
from dashboard.activity.following import ROWS
from dashboard.trail.followers import Lag
from dashboard.trail.models import Head, Skip

NOTICEABLE_LAG = timedelta(seconds=10)


class Freshness(NamedTuple):
    lag: Lag
    skipped: int  # Entries.
    is_rebuilding: bool

    @property
    def is_behind(self) -> bool:
        return self.lag.age >= NOTICEABLE_LAG

    @property
    def rebuilt_percent(self) -> int:
        head = Head.objects.get()
        return 100 * max(rebuilding.REPLAY.position() - head.first, 0) // (head.size - head.first)


def freshness() -> Freshness:
    skipped = Skip.of_activity().values("seq").distinct().count()
    return Freshness(ROWS.lag(), skipped, rebuilding.is_running())
