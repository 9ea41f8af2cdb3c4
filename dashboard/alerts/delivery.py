"""Deliver waiting messages. Each destination has its own pace, and a message waits until taken.

A message that fails while its destination answers steps aside, so that it holds up no other.
"""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from dashboard.activity.models import Severity
from dashboard.alerts import notices, services
from dashboard.alerts.destinations import MOST_DESTINATIONS
from dashboard.alerts.failures import Blame, Undelivered, has_waited, pause_after
from dashboard.alerts.models import Destination, Message
from dashboard.alerts.raising import report_failure
from dashboard.core import notifications
from dashboard.core.database import in_database
from dashboard.core.loops import is_cancelled
from dashboard.trail import clock

logger = logging.getLogger(__name__)

State = Message.State

LEASE = timedelta(seconds=90)  # After this, another worker takes over from one that died sending.
ALARMING_FAILURES = 8  # In a row, which takes about four minutes.
MOST_DEFERRALS = 1440  # Five days of tries, which is how long mail servers go on: RFC 5321, 4.5.4.
KEPT = timedelta(days=30)

_threads = ThreadPoolExecutor(MOST_DESTINATIONS)


class Claim(NamedTuple):
    """A message that this worker is to send, and its destination as it was then."""

    destination: Destination
    message: Message


async def run() -> None:
    async with asyncio.TaskGroup() as sending:
        with notifications.Listener() as listener:
            while not is_cancelled():
                await listener.pause(is_idle=not await _send_due(sending))


async def _send_due(sending: asyncio.TaskGroup) -> bool:
    """Says whether any message is waiting, due or not."""
    try:
        await in_database(_queue_notices)
        if not await in_database(Message.objects.filter(state=State.WAITING).exists):
            return False
        for claimed in await in_database(claim):
            sending.create_task(_deliver(claimed))
    except (OperationalError, InterfaceError) as error:
        logger.warning("Messages wait for the database: %s", error)
    return True


def _queue_notices() -> None:
    """Notices are of no use later, so they are passed over rather than hold up the alerts."""
    try:
        notices.queue_notices()
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("Notices could not be queued")
        notices.pass_over()
        said = f"Queueing them failed with {type(error).__name__}. The server's log has more."
        report_failure("Developers' notices were not passed on", said, Severity.MEDIUM)


def claim() -> list[Claim]:
    """The next message of each destination that is ready, which is then not ready."""
    now, claimed = timezone.now(), []
    waiting = Message.objects.filter(state=State.WAITING)
    if (expired := waiting.filter(expires_at__lte=now)).exists():
        expired.update(state=State.EXPIRED)
    for destination in Destination.objects.filter(
        has_waited(), id__in=waiting.values("destination")
    ):
        unchanged = Destination.objects.filter(id=destination.id, ready_at=destination.ready_at)
        if (message := _next(destination, now)) and unchanged.update(ready_at=now + LEASE):
            claimed.append(Claim(destination, message))
    return claimed


def _next(destination: Destination, now: datetime) -> Message | None:
    own = destination.messages.filter(state=State.WAITING)
    # Those that can expire are only notices, and go after alerts.
    order = F("expires_at").asc(nulls_first=True), "id"
    if fresh := own.filter(deferred_at=None).order_by(*order).first():
        return fresh
    oldest = own.order_by("deferred_at").first()
    if (
        oldest
        and oldest.deferred_at
        and abs(now - oldest.deferred_at) >= pause_after(oldest.attempts)
    ):
        return oldest
    return None


def attempt(claimed: Claim) -> Undelivered | None:
    try:
        services.send(*claimed)
    except Undelivered as failure:
        return failure
    except Exception as error:  # Its own words might hold the address.
        return Undelivered(f"Sending failed with {type(error).__name__}.", Blame.MESSAGE_FOR_NOW)
    return None


def settle(claimed: Claim, failure: Undelivered | None) -> None:
    destination, state = claimed.destination, _state_after(claimed, failure)
    with transaction.atomic():
        _note_message(claimed.message, failure, state)
        failures = _note_destination(claimed, failure, state)
        # An alert's messages are part of its history, and go with it.
        notices_sent = destination.messages.filter(state=State.DELIVERED, alert=None)
        notices_sent.filter(created_at__lt=clock.now() - KEPT).delete()
    if failures == ALARMING_FAILURES:
        report_failure(f"Delivery to {destination} is failing", str(failure), Severity.MEDIUM)
    elif state in (State.REFUSED, State.PARTLY):
        report_failure(f"{destination} refused a message", str(failure), Severity.MEDIUM)


def _state_after(claimed: Claim, failure: Undelivered | None) -> State:
    if not failure:
        return State.DELIVERED
    is_final = failure.blame == Blame.MESSAGE or (
        _is_alone_in_failing(claimed, failure)
        and (failure.blame == Blame.EITHER or claimed.message.attempts >= MOST_DEFERRALS)
    )
    if not is_final:
        return State.WAITING
    return State.PARTLY if _has_reached_some(claimed.message) else State.REFUSED


def _is_alone_in_failing(claimed: Claim, failure: Undelivered) -> bool:
    """The destination has taken another since this one last failed, or this one in part."""
    destination, message = claimed
    delivered_at, deferred_at = destination.delivered_at, message.deferred_at
    took_another = bool(delivered_at and deferred_at and delivered_at > deferred_at)
    return failure.blame != Blame.DESTINATION and (took_another or _has_reached_some(message))


def _has_reached_some(message: Message) -> bool:
    return "" in message.settled.values()


def _note_message(message: Message, failure: Undelivered | None, state: State) -> None:
    is_deferred = failure and failure.blame != Blame.DESTINATION
    Message.objects.filter(id=message.id).update(
        state=F("state") if state == State.WAITING else state,  # It may have been cancelled.
        error=str(failure or ""),
        attempts=F("attempts") + 1,
        settled=message.settled if state == State.WAITING else {},
        deferred_at=timezone.now() if is_deferred else F("deferred_at"),
    )


def _note_destination(claimed: Claim, failure: Undelivered | None, state: State) -> int:
    """Gives its failures in a row."""
    destination, now = claimed.destination, timezone.now()
    failures, pause = 0, timedelta(minutes=1) / destination.per_minute
    if failure and state == State.WAITING and not _is_alone_in_failing(claimed, failure):
        failures = destination.failures + 1
        pause = max(pause, pause_after(failures), timedelta(seconds=failure.wait))
    is_noted = destination.if_unchanged().update(
        ready_at=now + pause,
        failures=failures,
        error=str(failure or ""),
        delivered_at=now if state in (State.DELIVERED, State.PARTLY) else F("delivered_at"),
    )
    return failures if is_noted else 0


async def _deliver(claimed: Claim) -> None:
    failure = await asyncio.get_running_loop().run_in_executor(_threads, attempt, claimed)
    if failure and not claimed.destination.failures:
        logger.warning("%r did not take a message: %s", claimed.destination.name, failure)
    try:
        await in_database(settle, claimed, failure)
    except (OperationalError, InterfaceError) as error:
        logger.warning("A message may be sent twice, as its delivery was not noted: %s", error)
