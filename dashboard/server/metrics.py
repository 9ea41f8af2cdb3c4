"""The server's status, for Prometheus."""

from collections import Counter
from collections.abc import Iterator, Mapping

from django.db.models import Count
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from dashboard.activity import counts
from dashboard.activity.models import Severity, Verdict
from dashboard.alerts.raising import unresolved
from dashboard.alerts.status import DeliveryStatus, State
from dashboard.alerts.watching import SKIP_TITLES
from dashboard.devices.models import Device
from dashboard.devices.status import STATES, statuses
from dashboard.server.status import read_status


class Collector:
    def collect(self) -> Iterator[Metric]:
        status = read_status()
        yield CounterMetricFamily("hookwatch_entries", "Entries ever logged", status.head.size)
        gauges: dict[str, tuple[str, float]] = {
            "redis_up": ("Whether Redis answers", status.queue is not None),
            "entries_kept": ("Entries that are not pruned", status.head.size - status.head.first),
            "messages_waiting": ("Messages that wait for a destination", status.messages),
            "exports_unfinished": ("Exports that wait or are being written", status.exports),
            "database_bytes": ("The size of the database", status.database_bytes),
            "disk_free_bytes": ("Free space under the data folder", status.free_bytes),
            "rebuilding": ("Whether a rebuild is under way", status.is_rebuilding),
            "unsigned_entries": (
                "Entries since the last checkpoint",
                status.head.size - (status.checkpoint.size if status.checkpoint else 0),
            ),
        }
        if status.queue:
            gauges |= {
                "workers": ("Workers that are alive", len(status.queue.workers)),
                "storing": ("Whether events can be stored", status.queue.is_storing),
                "queue_batches": ("Batches that wait in Redis", status.queue.backlog),
                "queue_lag_seconds": ("How long the oldest has waited", status.queue.lag),
            }
        if status.check and status.check.finished_at:
            gauges |= {
                "check_passed": ("Whether the trail passed its last check", not status.check.fault),
                "check_timestamp_seconds": (
                    "When that ended",
                    status.check.finished_at.timestamp(),
                ),
            }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"hookwatch_{name}", meaning, float(value))

        entries = {name: lag.entries for name, lag in status.lags.items()}
        ages = {name: lag.age.total_seconds() for name, lag in status.lags.items()}
        yield _labelled("follower_lag_entries", "Entries that wait for it", "name", entries)
        yield _labelled("follower_lag_seconds", "The age of the oldest of those", "name", ages)
        skips = dict.fromkeys(SKIP_TITLES, 0) | status.skips
        yield _labelled("skipped_entries", "Entries that wait for a rebuild", "part", skips)
        verdicts, devices = counts.known_values("verdict"), statuses(Device.objects.not_retired())
        states = Counter(each.state for each in devices)
        alerts = dict(unresolved().order_by().values_list("severity").annotate(n=Count("*")))
        actions = {verdict: verdicts.get(verdict, 0) for verdict in Verdict.values}
        yield _labelled("actions", "Actions that are kept", "verdict", actions)
        yield _labelled("devices", "Devices", "state", {state: states[state] for state in STATES})
        if since := [each.unverified_since for each in devices if each.unverified]:
            yield GaugeMetricFamily(
                "hookwatch_devices_unverified_since_seconds",
                "Since when the device that has gone longest without a passing check is unverified",
                min(since).timestamp(),
            )
        alerts = {severity: alerts.get(severity, 0) for severity in Severity.values}
        yield _labelled("alerts", "Unresolved alerts", "severity", alerts)
        lags = {each.target.name: each.backlog.age.total_seconds() for each in status.forwarders}
        yield _labelled(
            "forwarder_lag_seconds", "The age of the oldest entry not sent", "name", lags
        )
        yield _delivery_states("forwarder", status.forwarders)
        yield _delivery_states("destination", status.destinations)


def _delivery_states(kind: str, targets: list[DeliveryStatus]) -> Metric:
    meaning = f"1 for each {kind}'s present status, and 0 for the others"
    family = GaugeMetricFamily(f"hookwatch_{kind}_status", meaning, labels=["name", "status"])
    for each in targets:
        present = each.state
        for state in State:
            family.add_metric([each.target.name, state], float(state == present))
    return family


def _labelled(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"hookwatch_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family
