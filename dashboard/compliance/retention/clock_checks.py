"""Watch the server's clock, and let an admin confirm that it is right."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from dashboard.alerts.raising import report_failure
from dashboard.compliance.retention import deadlines
from dashboard.trail import clock, log, reading
from dashboard.trail.models import Head, milliseconds_of, moment_of

CONFIRMED = "clock.confirmed"
MOST_BEHIND = timedelta(hours=1)


class Trouble(NamedTuple):
    title: str
    text: str


def trouble() -> Trouble | None:
    known, now, latest = clock.read(), timezone.now(), moment_of(Head.objects.get().at)
    if known.is_in_doubt:
        return Trouble(
            "The server's clock has jumped ahead, or the server was off",
            f"Its clock says {_in_utc(now)}, which is {known.gap.days:,} days later than "
            "expected. Nothing is pruned or retired because of those days. If the clock is "
            "wrong, correct it. If it is right, confirm it on the Retention page, or with "
            "`hookwatch-server confirm-clock`.",
        )
    if latest - now > MOST_BEHIND:
        return Trouble(
            "The server's clock is behind the trail",
            f"Its clock says {_in_utc(now)}, but the latest entry was logged at "
            f"{_in_utc(latest)}. New entries are given that time until the clock reaches it. "
            "Check the clock, and export by the devices' clocks meanwhile.",
        )
    return None


def watch_clock() -> None:
    """A worker calls this once a minute. It raises one alert for each period of trouble."""
    with log.writing():
        found, known = trouble(), clock.read()
        if found and found.title != known.reported:
            report_failure(*found)
        put_back = moment_of(known.seen) - timezone.now()
        if known.first_in_doubt is not None and not known.is_in_doubt and put_back > timedelta():
            deadlines.bring_forward(put_back, known.first_in_doubt)
    with log.writing():  # The clock's file changes only after that has been committed.
        clock.save(replace(clock.read().advanced(), reported=found.title if found else ""))


def confirm_clock(*, actor: str) -> bool:
    """Return False if the clock was not in doubt."""
    with log.writing() as head:
        before, now = clock.read(head), milliseconds_of(timezone.now())
        if not before.is_in_doubt:
            return False
        clock.save(clock.Clock(believed=now, seen=now, behind_until=before.advanced().behind_until))
        try:
            log.log_change(
                CONFIRMED,
                actor=actor,
                before=moment_of(before.believed).isoformat(timespec="seconds"),
                after=moment_of(now).isoformat(timespec="seconds"),
                first_in_doubt=before.first_in_doubt or head.size,
            )
        except BaseException:
            clock.save(before)
            raise
    return True


def first_logged_too_early(since: datetime) -> int:
    """Entries from a time of doubt may be younger than they say, so they count from its end.

    Return the first of those whose doubt ended after `since`, or else the trail's size.
    """
    ends = reading.of_kind(CONFIRMED).filter(at__gte=milliseconds_of(since))
    firsts = [each.read_body()["first_in_doubt"] for each in ends]
    if (present := clock.read().first_in_doubt) is not None:
        firsts.append(present)
    return min(firsts, default=log.size())


def _in_utc(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
