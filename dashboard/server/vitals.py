"""How the server is doing. It is read from the database and Redis, so any process says the same."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db.models import Count
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from redis import RedisError

from dashboard.activity import counts
from dashboard.activity.models import Severity, Verdict
from dashboard.alerts.raising import unresolved
from dashboard.alerts.status import DeliveryStatus, State, destination_statuses
from dashboard.alerts.watching import LONGEST_LAG_SECONDS
from dashboard.compliance.exports.models import Export
from dashboard.compliance.forwarding.status import forwarder_statuses
from dashboard.compliance.integrity.models import Check
from dashboard.devices.status import WORDS, listed, standings
from dashboard.ingest.queue import Condition, condition
from dashboard.trail import bulk, reading
from dashboard.trail.models import Checkpoint, Head, milliseconds_of


@dataclass(frozen=True)
class Vitals:
    queue: Condition | None  # None while Redis is down.
    head: Head
    last_minute: int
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
        return self.queue is not None and self.queue.lag >= LONGEST_LAG_SECONDS

    @property
    def is_check_overdue(self) -> bool:
        """A whole interval has passed since the next one was due."""
        finished_at = self.check.finished_at if self.check else None
        oldest = timezone.now() - 2 * timedelta(hours=settings.CHECK_HOURS)
        return finished_at is not None and finished_at < oldest

    def collect(self) -> Iterator[Metric]:
        """For Prometheus."""
        yield CounterMetricFamily("hookwatch_entries", "Entries ever logged", self.head.size)
        gauges: dict[str, tuple[str, float]] = {
            "redis_up": ("Whether Redis answers", self.queue is not None),
            "entries_kept": ("Entries that are not pruned", self.head.size - self.head.first),
            "messages_waiting": ("Messages that wait for a destination", self.messages),
            "exports_unfinished": ("Exports that wait or are being written", self.exports),
            "database_bytes": ("The size of the database", self.database_bytes),
            "disk_free_bytes": ("Free space under the data folder", self.free_bytes),
            "unsigned_entries": (
                "Entries since the last checkpoint",
                self.head.size - (self.checkpoint.size if self.checkpoint else 0),
            ),
        }
        if self.queue:
            gauges |= {
                "workers": ("Workers that are alive", len(self.queue.workers)),
                "storing": ("Whether events can be stored", self.queue.is_storing),
                "queue_batches": ("Batches that wait in Redis", self.queue.backlog),
                "queue_lag_seconds": ("How long the oldest has waited", self.queue.lag),
            }
        if self.check and self.check.finished_at:
            gauges |= {
                "check_passed": ("Whether the trail passed its last check", not self.check.fault),
                "check_timestamp_seconds": ("When that ended", self.check.finished_at.timestamp()),
            }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"hookwatch_{name}", meaning, float(value))

        verdicts, devices = counts.known_values("verdict"), standings(listed())
        words = Counter(each.word for each in devices)
        alerts = dict(unresolved().order_by().values_list("severity").annotate(n=Count("*")))
        yield _by(
            "actions",
            "Actions that are kept",
            "verdict",
            {v: verdicts.get(v, 0) for v in Verdict.values},
        )
        yield _by("devices", "Devices", "state", {word: words[word] for word in WORDS})
        if since := min((each.unverified_since for each in devices if each.doubts), default=None):
            yield GaugeMetricFamily(
                "hookwatch_devices_unverified_since_seconds",
                "Since when the device that has gone longest without a passing check is unverified",
                since.timestamp(),
            )
        yield _by(
            "alerts",
            "Unresolved alerts",
            "severity",
            {s: alerts.get(s, 0) for s in Severity.values},
        )
        lags = {each.target.name: each.backlog.age.total_seconds() for each in self.forwarders}
        yield _by("forwarder_lag_seconds", "The age of the oldest entry not sent", "name", lags)
        yield _statuses("forwarder", self.forwarders)
        yield _statuses("destination", self.destinations)


def _statuses(kind: str, statuses: list[DeliveryStatus]) -> Metric:
    meaning = f"1 for each {kind}'s present status, and 0 for the others"
    family = GaugeMetricFamily(f"hookwatch_{kind}_status", meaning, labels=["name", "status"])
    for each in statuses:
        present = each.state
        for state in State:
            family.add_metric([each.target.name, state], float(state == present))
    return family


def _by(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"hookwatch_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family


def read() -> Vitals:
    try:
        queue = async_to_sync(condition)()
    except RedisError:
        queue = None
    head, minute_ago = Head.objects.get(), milliseconds_of(timezone.now()) - 60_000
    return Vitals(
        queue=queue,
        head=head,
        last_minute=head.size - reading.first_logged_from(minute_ago, head.first, head.size),
        checkpoint=Checkpoint.objects.last(),
        check=Check.objects.exclude(finished_at=None).first(),
        forwarders=forwarder_statuses(),
        destinations=destination_statuses(),
        exports=Export.objects.filter(state__in=Export.UNFINISHED).count(),
        database_bytes=bulk.database_bytes(),
        free_bytes=shutil.disk_usage(settings.DATA_DIR).free,
    )
