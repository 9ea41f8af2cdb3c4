"""Each process shows the others that it is running, by touching an empty file in the data folder.

It also holds a lock on that file. A file that is locked but no longer touched therefore belongs to
a process that exists and is frozen, and the process id in its name cannot have been reused.
"""

import fcntl
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

logger = logging.getLogger(__name__)

BEAT_SECONDS = 2
HUNG_BEATS = 60  # After this many beats without progress, a process stops its heartbeat.
SUFFIX = ".heartbeat"
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Process(NamedTuple):
    name: str  # Its database sessions have this name too.
    command: str
    pid: str
    namespace: str  # Containers on one host each number their own processes.
    host: str

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / f"{'+'.join(self)}{SUFFIX}"

    @property
    def can_be_signalled(self) -> bool:
        """The owner is checked, so that another user's file cannot choose whom we signal."""
        return (self.namespace, self.host) == _here() and self.path.stat().st_uid == os.geteuid()

    @property
    def cpu_seconds(self) -> int | None:
        """The processor time that it has used, where Linux tells us."""
        with suppress(OSError):
            if self.can_be_signalled:
                fields = Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b")")[2].split()
                return sum(map(int, fields[11:13])) // os.sysconf("SC_CLK_TCK")  # utime and stime
        return None

    def __str__(self) -> str:
        return f"The {self.command} process (pid {self.pid} on {self.host})"


def _here() -> tuple[str, str]:
    """Cloned hosts can have one name, and every host's first namespace has the same number."""
    try:
        namespace = f"{os.stat('/proc/self/ns/pid').st_ino}-{_BOOT_ID.read_text()[:8]}"
    except OSError:  # It is not Linux.
        namespace = "0"
    return namespace, socket.gethostname()


@contextmanager
def beating(command: str, has_progressed: Callable[[], bool]) -> Iterator[None]:
    path = Process(settings.PROCESS_NAME, command, str(os.getpid()), *_here()).path
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("x"))
        except OSError as error:  # On a full disk it starts all the same.
            logger.warning("No other process will notice if this one freezes: %s", error)
        else:
            stack.callback(path.unlink, missing_ok=True)
            fcntl.flock(file, fcntl.LOCK_EX)
            stop = threading.Event()
            arguments = file.fileno(), has_progressed, stop
            thread = threading.Thread(target=_beat, args=arguments, daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(stop.set)
        yield


def _beat(descriptor: int, has_progressed: Callable[[], bool], stop: threading.Event) -> None:
    without_progress = 0
    while not stop.wait(BEAT_SECONDS):
        without_progress = 0 if has_progressed() else without_progress + 1
        if without_progress < HUNG_BEATS:
            with suppress(OSError):
                os.utime(descriptor)


def can_beat() -> bool:
    """Whether the disk takes writes. If it does not, missing heartbeats mean nothing."""
    try:
        os.utime(settings.DATA_DIR)
    except OSError:
        return False
    return True


def last_beats() -> dict[Process, int]:
    """The times come from several clocks, so they are only good for noticing a change."""
    beats = {}
    for path in settings.DATA_DIR.glob(f"*+*+*+*+*{SUFFIX}"):
        # A network file system gives fresh attributes only for a file that has just been opened.
        with suppress(OSError), path.open() as file:
            beats[Process(*path.stem.split("+", 4))] = os.fstat(file.fileno()).st_mtime_ns
    return beats


def exists(process: Process) -> bool:
    try:
        with process.path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
