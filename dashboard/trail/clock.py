"""Decide how far to trust the server's clock, because a wrong one could delete data for good.

A clock that has jumped ahead looks the same as a server that was off, so both are treated alike.
The *believed* time follows the clock only while a worker is running. It catches up on a short gap
by itself. A longer one is in doubt until the clock is put right, or an admin confirms it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from django.conf import settings
from django.utils import timezone

from dashboard.core.files import Drafts
from dashboard.trail.models import Head, milliseconds_of, moment_of

VERSION = 1
LONGEST_GAP = timedelta(days=4)  # A server may be off for a long weekend.
LONGEST_STEP = timedelta(minutes=2)  # A worker checks the clock once a minute.
CATCH_UP_RATE = 60  # An hour a minute, so that little is lost before NTP corrects a small jump.


@dataclass(frozen=True)
class Clock:
    """The state that is kept between two checks. The times are in milliseconds."""

    believed: int
    seen: int  # What the clock said at the last check.
    first_in_doubt: int | None = None  # The first entry that was logged during the present doubt.
    reported: str = ""  # The title of the alert for the present trouble.
    behind_until: int = 0  # When a clock that was behind was last put right.

    @property
    def gap(self) -> timedelta:
        return timezone.now() - moment_of(self.believed)

    @property
    def is_in_doubt(self) -> bool:
        return self.gap > LONGEST_GAP

    def advanced(self) -> Self:
        """Return the state after a worker's next check."""
        shown = milliseconds_of(timezone.now())
        step = min(max(shown - self.seen, 0), LONGEST_STEP // timedelta(milliseconds=1))
        was_behind = moment_of(self.seen) + LONGEST_STEP < moment_of(self.believed)
        behind_until = shown if was_behind else min(self.behind_until, shown)
        checked = replace(self, seen=shown, behind_until=behind_until)
        if self.is_in_doubt:
            return replace(checked, believed=self.believed + step)
        # It never falls, or a clock that was reset to 1970 would seem to jump when it is put right.
        believed = max(self.believed, min(shown, self.believed + step * CATCH_UP_RATE))
        return replace(checked, believed=believed, first_in_doubt=None)


def now() -> datetime:
    """The time by which anything is deleted or retired. It is never ahead of the clock."""
    return min(timezone.now(), moment_of(read().believed) + LONGEST_STEP)


def time_for_entries(head: Head, happened: Iterable[int | None]) -> int:
    """The trail's time can never go back, so it does not follow a clock that is in doubt.

    It does advance to an event's own time, if the server's clock has passed that too.
    The caller has locked the head.
    """
    clock, shown = read(head), timezone.now()
    if not clock.is_in_doubt:
        return max(head.at, milliseconds_of(shown))
    if clock.first_in_doubt is None:
        with suppress(OSError):  # The database may be on another disk, which still has room.
            save(replace(clock, first_in_doubt=head.size))
    agreed = (min(time, milliseconds_of(shown)) for time in happened if time)
    return max(head.at, clock.believed, *agreed)


def read(head: Head | None = None) -> Clock:
    """Before a worker's first check, as after a restore, the latest entry gives the time."""
    try:
        return Clock(**json.loads(path().read_bytes())["clock"])
    except (FileNotFoundError, ValueError):
        latest = (head or Head.objects.get()).at or milliseconds_of(timezone.now())
        return Clock(believed=latest, seen=latest)


def save(clock: Clock) -> None:
    """The caller has locked the head."""
    with Drafts(path()) as drafts:
        drafts.open().write(json.dumps({"v": VERSION, "clock": asdict(clock)}).encode())


def path() -> Path:
    return settings.DATA_DIR / "clock.json"
