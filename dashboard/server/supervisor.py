"""Keep child processes running, and stop them all together."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.conf import settings

from dashboard.core.loops import restart_delay

logger = logging.getLogger(__name__)

STOP_SECONDS = 5
_PR_SET_PDEATHSIG = 1


@dataclass
class Child:
    name: str
    command: Sequence[str]
    env: dict[str, str] = field(default_factory=dict)
    process: subprocess.Popen[bytes] | None = None
    _started_at: float = 0
    _restart_at: float = 0
    _delay: float = 0

    def supervise(self) -> int | None:
        """Start it if it is not running. Return its exit status if it has just ended."""
        now, status = time.monotonic(), None
        if self.process and (status := self.process.poll()) is not None:
            logger.warning("%s ended with status %d, and will be restarted", self.name, status)
            self._delay = restart_delay(self._delay, now - self._started_at)
            self.process, self._restart_at = None, now + self._delay
        if self.process is None and now >= self._restart_at:
            self.process = subprocess.Popen(
                self.command,
                env=os.environ | self.env,
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C reaches only us, and we stop them in order.
                preexec_fn=_die_with_parent,
            )
            self._started_at = now
            logger.info("Started %s (pid %d)", self.name, self.process.pid)
        return status

    def stop(self) -> None:
        if self.process is None:
            return
        self.process.terminate()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def server_command(*arguments: str) -> list[str]:
    """The command line for this same program, whether it is installed or runs from a checkout."""
    if settings.IS_CHECKOUT:
        return [sys.executable, str(settings.ASSETS_DIR / "manage.py"), *arguments]
    return [sys.executable, "-P", "-m", "dashboard", *arguments]


class StopSignal:
    """Becomes true on Ctrl-C, SIGTERM, or the terminal closing."""

    def __init__(self) -> None:
        self.received = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._receive)

    def wait(self, seconds: float) -> bool:
        """Sleep until the time is up or the signal comes. Return whether it has come."""
        deadline = time.monotonic() + seconds
        while not self.received and time.monotonic() < deadline:
            time.sleep(min(seconds, 0.2))
        return self.received

    def _receive(self, number: int, frame: object) -> None:
        self.received = True
