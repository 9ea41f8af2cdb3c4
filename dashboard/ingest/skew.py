"""Decide when an event happened by the server's clock, however wrong its device's clock is.

A slow clock and a late upload look the same in an event. They are told apart by what the device's
clock says at the time of the upload. All times here are in milliseconds.
"""

from dataclasses import dataclass
from typing import Self

from django.utils import timezone

from dashboard.activity.events import CLOCK_TOLERANCE, LONGEST_DELAY, TimedBy, Timing
from dashboard.devices.models import Device
from dashboard.ingest.queue import Batch
from dashboard.trail import clock
from dashboard.trail.models import Head, milliseconds_of

SLOWEST_UPLOAD = 120_000


@dataclass(frozen=True)
class ServerClock:
    """A server whose own clock is wrong must not pass that error on to its devices' events."""

    now: int
    may_be_ahead: bool
    is_behind: bool

    @classmethod
    def read(cls, head: Head) -> Self:
        now = milliseconds_of(timezone.now())
        return cls(now, clock.read(head).is_in_doubt, is_behind=head.at > now + CLOCK_TOLERANCE)


@dataclass(frozen=True)
class DeviceClock:
    """What is known of a device's clock when one batch arrives. A skew is how far it is ahead."""

    server: ServerClock
    received_at: int
    enrolled_at: int
    batch_skew: int | None  # The first release sends none, and nor does a push to Redis.
    reported_skew: int
    checked_at: int  # When the device last reported a check.

    @classmethod
    def read(cls, device: Device, batch: Batch, server: ServerClock) -> Self:
        return cls(
            server,
            received_at=batch.received_at or server.now,
            enrolled_at=milliseconds_of(device.enrolled_at),
            batch_skew=batch.skew,
            reported_skew=round((device.skew or 0) * 1000),
            checked_at=milliseconds_of(device.checked_at or device.enrolled_at),
        )

    def timing(self, time: int | None) -> Timing:
        """Correct `time` by the likeliest skew that makes it possible, or use the arrival time."""
        if time is None:
            return Timing(self.received_at, TimedBy.ARRIVAL)
        if self.server.is_behind:
            return Timing(time, TimedBy.DEVICE)
        # A device may still hold events from before it enrolled again.
        earliest = min(self.enrolled_at, self.received_at) - LONGEST_DELAY
        for skew in self._likely_skews(time):
            if earliest <= time - skew <= self.received_at + CLOCK_TOLERANCE:
                return Timing(time - skew, TimedBy.SKEW if skew else TimedBy.DEVICE)
        return Timing(self.received_at, TimedBy.ARRIVAL)

    def _likely_skews(self, time: int) -> list[int]:
        """The likeliest comes first. The clock may have been set since the event or the report."""
        if self.batch_skew is None:
            looks_right = abs(time - self.received_at) <= CLOCK_TOLERANCE
            skews = [0] if looks_right else [self.reported_skew, 0]
        elif abs(self.batch_skew - self.reported_skew) <= CLOCK_TOLERANCE:
            skews = [self.reported_skew, 0]  # One skew for many batches keeps their events' order.
        elif -SLOWEST_UPLOAD <= self.batch_skew < 0 and abs(self.reported_skew) <= CLOCK_TOLERANCE:
            skews = [0]  # A batch that was held up on its way looks like one from a slow clock.
        elif abs(self.batch_skew) <= CLOCK_TOLERANCE and time < self.checked_at:
            skews = [self.reported_skew, 0]  # The clock was put right after this event.
        else:
            skews = [self.batch_skew, 0, self.reported_skew]
        if self.server.may_be_ahead:
            skews = [max(skew, 0) for skew in skews]
        return [skew if abs(skew) > CLOCK_TOLERANCE else 0 for skew in skews]
