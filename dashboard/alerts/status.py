"""The status of a destination or a forwarder. It is "delivering" only on fresh evidence."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from asgiref.sync import async_to_sync
from django.db.models import Count, Min
from django.utils import timezone
from redis import RedisError

from dashboard.alerts.models import Destination, Message
from dashboard.core.outbound.targets import Target
from dashboard.ingest import queue

FRESH = timedelta(minutes=5)  # An older delivery says little about the receiver now.
PATIENCE = timedelta(seconds=5)  # A sender looks for work every second.
STARTING = timedelta(seconds=30)  # For the process that the first forwarder starts.


class State(StrEnum):
    STOPPED = "stopped"  # The process that sends is not running.
    FAILING = "failing"
    UNCONFIRMED = "unconfirmed"  # Something waits, and no try has failed or succeeded meanwhile.
    REFUSING = "refusing"  # It takes some messages and not others.
    UNTESTED = "untested"
    IDLE = "idle"
    DELIVERING = "delivering"


class Backlog(NamedTuple):
    size: int = 0
    since: datetime | None = None  # When the oldest began to wait.

    @property
    def age(self) -> timedelta:
        return max(timezone.now() - self.since, timedelta()) if self.since else timedelta()


class DeliveryStatus(NamedTuple):
    target: Target
    backlog: Backlog
    is_sender_running: bool

    @property
    def state(self) -> State:
        target = self.target
        is_untested = not target.delivered_at and not target.error
        is_starting = is_untested and _is_within(target.ready_at, STARTING)
        if not self.is_sender_running and not is_starting:
            return State.STOPPED
        if target.failures:
            return State.FAILING
        if target.error:
            return State.REFUSING
        if self.backlog.age > PATIENCE and not _is_within(target.delivered_at, PATIENCE):
            is_just_saved = is_untested and _is_within(target.ready_at, PATIENCE)
            return State.UNTESTED if is_just_saved else State.UNCONFIRMED
        if is_untested:
            return State.UNTESTED
        return State.DELIVERING if _is_within(target.delivered_at, FRESH) else State.IDLE

    @property
    def next_try(self) -> datetime | None:
        is_planned = self.backlog.size and self.target.ready_at > timezone.now()
        return self.target.ready_at if is_planned else None


def _is_within(moment: datetime | None, span: timedelta) -> bool:
    """A time far ahead was written by a wrong clock, and is no evidence."""
    return moment is not None and abs(timezone.now() - moment) <= span


def destination_statuses() -> list[DeliveryStatus]:
    waiting = Message.objects.filter(state=Message.State.WAITING).order_by()
    counted = waiting.values_list("destination").annotate(Count("id"), Min("created_at"))
    backlogs = {pk: Backlog(size, since) for pk, size, since in counted}
    # A worker delivers messages without Redis too. Then only the backlog can tell.
    is_running = (condition := queue_condition()) is None or bool(condition.workers)
    return [
        DeliveryStatus(each, backlogs.get(each.pk, Backlog()), is_running)
        for each in Destination.objects.all()
    ]


def queue_condition() -> queue.Condition | None:
    """Return None while Redis is down."""
    try:
        return async_to_sync(queue.condition)()
    except RedisError:
        return None
