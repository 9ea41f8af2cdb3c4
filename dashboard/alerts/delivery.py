"""Deliver waiting messages. Each destination has its own pace, and a message waits until taken."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from dashboard.alerts import notices, services
from dashboard.alerts.destinations import MOST_DESTINATIONS
from dashboard.alerts.models import Destination, Message
from dashboard.alerts.raising import report_failure
from dashboard.database import in_database
from dashboard.trail import bell
from dashboard.trail.models import Severity

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=90)  # After this, another worker takes over from one that died sending.
LONGEST_PAUSE_SECONDS = 300
ALARMING_FAILURES = 8  # In a row, which takes about four minutes.
KEPT = timedelta(days=30)

_threads = ThreadPoolExecutor(MOST_DESTINATIONS)


async def run() -> None:
    async with asyncio.TaskGroup() as sending:
        with bell.Listener() as listener:
            while not bell.is_cancelled():
                await listener.rest(is_idle=not await _send_due(sending))


async def _send_due(sending: asyncio.TaskGroup) -> bool:
    """Says whether any message is waiting, due or not."""
    try:
        await in_database(notices.queue_notices)
        if not await in_database(Message.objects.filter(state=Message.State.WAITING).exists):
            return False
        for message in await in_database(claim):
            sending.create_task(_deliver(message))
    except DatabaseError as error:
        logger.warning("Messages wait for the database: %s", error)
    return True


def claim() -> list[Message]:
    """The oldest waiting message of each destination that is ready, which is then not ready."""
    now, claimed = timezone.now(), []
    waiting = Message.objects.filter(state=Message.State.WAITING)
    ready = Destination.objects.filter(ready_at__lte=now)
    for destination in ready.filter(id__in=waiting.values("destination")):
        if ready.filter(id=destination.id).update(ready_at=now + LEASE):
            own = destination.messages.filter(state=Message.State.WAITING)
            own.filter(expires_at__lte=now).update(state=Message.State.EXPIRED)
            # Those that can expire are only notices, and go last.
            if message := own.order_by(F("expires_at").asc(nulls_first=True), "id").first():
                claimed.append(message)
            else:
                Destination.objects.filter(id=destination.id).update(ready_at=now)
    return claimed


def attempt(message: Message) -> services.Undelivered | None:
    try:
        services.send(message.destination, message)
    except services.Undelivered as failure:
        return failure
    except Exception as error:  # Its own words might hold the address.
        return services.Undelivered(f"Sending failed with {type(error).__name__}.")
    return None


def settle(message: Message, failure: services.Undelivered | None) -> None:
    if _note(message, failure) == ALARMING_FAILURES:
        report_failure(f"{message.destination} takes no messages", str(failure), Severity.MEDIUM)


@transaction.atomic
def _note(message: Message, failure: services.Undelivered | None) -> int:
    """Gives the destination's failures in a row."""
    destination, now, error = message.destination, timezone.now(), str(failure or "")
    state, failures, pause = Message.State.DELIVERED, 0, 60 / destination.per_minute
    if failure and failure.is_final:
        state = Message.State.REFUSED
    elif failure:
        state, failures = Message.State.WAITING, destination.failures + 1
        pause = max(pause, min(2 ** min(failures, 10), LONGEST_PAUSE_SECONDS))
    Message.objects.filter(id=message.id).update(
        state=state, error=error, attempts=F("attempts") + 1
    )
    Destination.objects.filter(id=destination.id).update(
        ready_at=now + timedelta(seconds=pause),
        failures=failures,
        error=error,
        delivered_at=F("delivered_at") if failure else now,
    )
    destination.messages.filter(state=Message.State.DELIVERED, created_at__lt=now - KEPT).delete()
    return failures


async def _deliver(message: Message) -> None:
    failure = await asyncio.get_running_loop().run_in_executor(_threads, attempt, message)
    if failure and not message.destination.failures:
        logger.warning("%r did not take a message: %s", message.destination.name, failure)
    try:
        await in_database(settle, message, failure)
    except DatabaseError as error:
        logger.warning("A message may be sent twice, as its delivery was not noted: %s", error)
