"""Run an admin's rules in a process of their own.

A regex cannot be interrupted from a thread, and holds Python's lock while it runs. In a child it
can be given a deadline, and stalls no page. Nothing in this package imports Django.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

LONGEST_SECONDS = 60


class TooSlow(Exception):
    pass


def run(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    try:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps((job, args, kwargs)),
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[3],
            timeout=LONGEST_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise TooSlow(f"Trying these rules took more than {LONGEST_SECONDS} seconds.") from None
    result: T = pickle.loads(done.stdout)
    return result


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """In processor time, so that a busy server finds the same as an idle one."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def give_up(number: int, frame: object) -> None:
    raise TooSlow
