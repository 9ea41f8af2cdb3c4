"""Limit the work on one call in processor time, so that a busy machine reaches the same verdict."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]

from collector.effects import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

DEADLINE_SECONDS = 2
# The backstops are in wall time, for a disk that does not answer or a process that is starved.
# Together they end before the timeout that the hook has in settings.json.
BACKSTOP_SECONDS = 40
SECOND_BACKSTOP_SECONDS = 12  # For judging the part that was understood before a limit was met.


def within_deadline(work: Callable[[], T], backstop: float) -> T:
    def out_of_processor_time(signal: int, frame: object) -> None:
        raise Undecidable(f"checking it took more than {DEADLINE_SECONDS} seconds")

    def out_of_wall_time(signal: int, frame: object) -> None:
        raise Undecidable(f"the machine stalled for {backstop} seconds while checking it")

    on_processor_time = _signal.signal(_signal.SIGPROF, out_of_processor_time)
    on_wall_time = _signal.signal(_signal.SIGALRM, out_of_wall_time)
    _signal.setitimer(_signal.ITIMER_PROF, DEADLINE_SECONDS)
    _signal.setitimer(_signal.ITIMER_REAL, backstop)
    try:
        return work()
    finally:
        _signal.setitimer(_signal.ITIMER_PROF, 0)
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        _signal.signal(_signal.SIGPROF, on_processor_time)
        _signal.signal(_signal.SIGALRM, on_wall_time)
