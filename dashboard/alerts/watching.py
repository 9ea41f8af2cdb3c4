"""The worker's watch over the trail, and over the pipeline that feeds it."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction
from redis import RedisError, ResponseError
from redis.exceptions import OutOfMemoryError

from dashboard.activity.models import Action, Severity
from dashboard.alerts import concerns
from dashboard.alerts.detours import detours
from dashboard.alerts.models import Cause, Cursor, Thresholds
from dashboard.alerts.raising import Concern, raise_alerts, report_failure
from dashboard.core import notifications
from dashboard.core.database import OUTAGES, in_database
from dashboard.core.loops import is_cancelled
from dashboard.ingest import queue
from dashboard.trail import log

logger = logging.getLogger(__name__)

Source = Callable[[list[Action]], Iterable[Concern]]

ENTRIES_PER_READ = 5000
CHECK_SECONDS = 5
PATIENCE_SECONDS = 10  # A restart is no outage.
LONGEST_LAG_SECONDS = 60


async def watch_actions(*also: Source) -> None:
    """`also` are the concerns of the apps above this one."""
    with notifications.Listener() as listener:
        while not is_cancelled():
            try:
                if await in_database(review, *also):
                    continue
            except OUTAGES as error:
                logger.warning("Alerts wait for the database: %s", error)
            await listener.pause()


def review(*also: Source) -> bool:
    """Look at the actions that have changed since the last look. Says whether more are waiting."""
    cursor, _ = Cursor.objects.get_or_create(name="alerts", defaults={"seq": 0})
    size = log.size()
    if cursor.seq == size:
        return False
    end = min(size, cursor.seq + ENTRIES_PER_READ)
    with log.writing():
        if Cursor.objects.filter(name="alerts", seq=cursor.seq).update(seq=end):
            changed = Action.objects.filter(changed_seq__gte=cursor.seq, changed_seq__lt=end)
            _raise_for(sorted(changed.order_by(), key=lambda action: action.id), also)
    return end < size


def _raise_for(actions: list[Action], also: Iterable[Source]) -> None:
    thresholds = Thresholds.current()
    sources: Sequence[Source] = (
        partial(concerns.by_severity, least=thresholds.severity),
        partial(concerns.bursts, thresholds=thresholds),
        detours,
        concerns.blocked_but_ran,
        concerns.losses,
        concerns.findings,
        *also,
    )
    _raise_from(sources, actions)


def _raise_from(sources: Sequence[Source], actions: list[Action]) -> None:
    """If one source fails on one action, find the pair, so that it costs no other alert."""
    try:
        with transaction.atomic():
            raise_alerts([concern for source in sources for concern in source(actions)])
    except OUTAGES:
        raise
    except Exception as error:
        if len(sources) > 1:
            for source in sources:
                _raise_from([source], actions)
        elif len(actions) > 1:
            _raise_from(sources, actions[: len(actions) // 2])
            _raise_from(sources, actions[len(actions) // 2 :])
        else:
            logger.exception(title := "An action could not be checked for alerts")
            said = f"A check raised {type(error).__name__}. The server's log has the traceback."
            action = next(iter(actions), None)
            raise_alerts([Concern(Cause.PIPELINE, title, Severity.HIGH, title, said, action)])


async def watch_pipeline() -> None:
    """One report for each outage. One that the database cannot take is kept until it can."""
    since, is_noted = time.monotonic(), False
    unreported: dict[str, str] = {}
    while not is_cancelled():
        if not (trouble := await _trouble()):
            since, is_noted = time.monotonic(), False
        elif not is_noted and time.monotonic() - since >= PATIENCE_SECONDS:
            title, detail = trouble
            unreported[title], is_noted = f"{detail} Devices keep their events meanwhile.", True
        try:
            for title in list(unreported):
                await in_database(report_failure, title, unreported[title])
                del unreported[title]
        except DatabaseError as error:
            logger.debug("An alert waits for the database: %s", error)
        await asyncio.sleep(CHECK_SECONDS)


async def _trouble() -> tuple[str, str] | None:
    try:
        await queue.probe()
        condition = await queue.condition()
    except OutOfMemoryError:
        return "Redis is out of memory", "It has reached its maxmemory, and stays there."
    except ResponseError as error:
        return "Redis refuses the queue's commands", f"It said: {str(error).rstrip('.')}."
    except RedisError:
        return "Redis cannot be reached", "No event can be taken in."
    if condition.trouble:
        return "Events could not be stored", f"The database said: {condition.trouble}."
    if condition.backlog >= settings.MAX_BACKLOG:
        return "The queue is full", f"{condition.backlog:,} batches wait for a worker."
    if condition.lag >= LONGEST_LAG_SECONDS:
        return "Events are held up", f"A batch has waited {condition.lag:.0f} s for a worker."
    return None
