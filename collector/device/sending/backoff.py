"""How the sender's threads pause after a failure, and log it."""

import logging
import random

from collector.device import DeviceError
from collector.device.api import ServerError

log = logging.getLogger(__name__)


class Backoff:
    """Doubling pauses, with jitter so that a fleet does not come back all at once."""

    FIRST, LONGEST, REFUSED = 0.5, 30.0, 300.0

    def __init__(self) -> None:
        self._pause = self.FIRST

    def reset(self) -> None:
        self._pause = self.FIRST

    def after(self, error: Exception) -> float:
        pause = self._pause * random.uniform(0.5, 1)
        self._pause = min(self._pause * 2, self.LONGEST)
        if not isinstance(error, ServerError):
            return pause
        if error.is_permanent:
            return self.REFUSED
        return max(pause, min(error.retry_after, self.REFUSED))


def log_failure(error: Exception) -> None:
    log.warning("%s", error, exc_info=not isinstance(error, DeviceError | OSError))
