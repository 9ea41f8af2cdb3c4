"""The server's status. It comes from the database and Redis, so every process reports the same."""

import shutil
from dataclasses import dataclass
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db.models import Count
from django.utils import timezone
from redis import RedisError

from dashboard.activity import rebuilding
from dashboard.activity.following import ROWS
from dashboard.alerts import watching
from dashboard.alerts.notices import NOTICES
from dashboard.alerts.status import DeliveryStatus, destination_statuses
from dashboard.compliance.exports.models import Export
from dashboard.compliance.forwarding.status import forwarder_statuses
from dashboard.compliance.integrity.models import Check
from dashboard.ingest.queue import Condition, condition
from dashboard.trail import bulk, reading
from dashboard.trail.followers import Lag
from dashboard.trail.models import Checkpoint, Head, Skip, milliseconds_of


@dataclass(frozen=True)
class ServerStatus:
    queue: Condition | None  # None while Redis is down.
    head: Head
    lags: dict[str, Lag]  # By the follower's name.
    skips: dict[str, int]  # By the part that skipped them.
    is_rebuilding: bool
    last_minute: int  # The number of entries that were logged in it.
    checkpoint: Checkpoint | None
    check: Check | None
    forwarders: list[DeliveryStatus]
    destinations: list[DeliveryStatus]
    exports: int
    database_bytes: int
    free_bytes: int

    @property
    def messages(self) -> int:
        return sum(each.backlog.size for each in self.destinations)

    @property
    def is_queue_delayed(self) -> bool:
        return self.queue is not None and self.queue.lag >= watching.LONGEST_LAG_SECONDS

    @property
    def is_check_overdue(self) -> bool:
        """Whether a whole interval has passed since the next one was due."""
        finished_at = self.check.finished_at if self.check else None
        oldest = timezone.now() - 2 * timedelta(hours=settings.CHECK_HOURS)
        return finished_at is not None and finished_at < oldest


def read_status() -> ServerStatus:
    try:
        queue = async_to_sync(condition)()
    except RedisError:
        queue = None
    head, minute_ago = Head.objects.get(), milliseconds_of(timezone.now()) - 60_000
    return ServerStatus(
        queue=queue,
        head=head,
        lags={each.name: each.lag() for each in (ROWS, watching.follower(), NOTICES)},
        skips=dict(Skip.objects.values_list("part").annotate(n=Count("*"))),
        is_rebuilding=rebuilding.is_running(),
        last_minute=head.size - reading.first_logged_from(minute_ago, head.first, head.size),
        checkpoint=Checkpoint.objects.last(),
        check=Check.objects.exclude(finished_at=None).first(),
        forwarders=forwarder_statuses(),
        destinations=destination_statuses(),
        exports=Export.objects.filter(state__in=Export.UNFINISHED).count(),
        database_bytes=bulk.database_bytes(),
        free_bytes=shutil.disk_usage(settings.DATA_DIR).free,
    )
