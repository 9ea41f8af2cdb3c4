"""Whether to try again after a failure, and how soon."""

from datetime import timedelta
from enum import Enum, auto

MAX_BACKOFF_SECONDS = 300
STABLE_SECONDS = 10
MAX_RESTART_SECONDS = 10


class Fault(Enum):
    """What a failed delivery says about the next attempt."""

    RECEIVER = auto()  # Nothing would get through now.
    CONTENT = auto()  # This content will never be accepted.
    CONTENT_FOR_NOW = auto()  # This content may be accepted later, and other content meanwhile.
    UNCLEAR = auto()  # It is refused for good, but perhaps everything is. The next one will tell.


class DeliveryError(Exception):
    """Its message is stored and shown, so it must hold no secret."""

    def __init__(self, message: str, fault: Fault = Fault.RECEIVER, retry_after: int = 0) -> None:
        super().__init__(message)
        self.fault, self.retry_after = fault, timedelta(seconds=retry_after)


def backoff(failures: int) -> timedelta:
    """The wait after this many failed deliveries in a row."""
    return timedelta(seconds=min(2 ** min(failures, 10), MAX_BACKOFF_SECONDS))


def restart_delay(last_delay: float, lifetime: float) -> float:
    """Seconds to wait before restarting a process or loop. It doubles while they keep crashing."""
    if lifetime >= STABLE_SECONDS:
        return 0
    return min(2 * last_delay or 0.25, MAX_RESTART_SECONDS)
