"""Followers derive data from the trail after it is committed, each behind its own cursor.

A follower prepares an update with no lock held. It then saves the update and moves its cursor in
one short transaction, unless someone else has changed its data meanwhile. So any process may run
any follower, and may be killed at any moment.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from dashboard.core import notifications
from dashboard.core.database import OUTAGES, DatabaseThread, queue_to_write
from dashboard.core.files import locked
from dashboard.core.loops import is_cancelled
from dashboard.trail import bulk, log
from dashboard.trail.models import Cursor, Entry, Head, Skip, moment_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

POLL_SECONDS = 5
TURN_SECONDS = 2
HUNG_SECONDS = 60
NOTICEABLE_LAG = timedelta(seconds=10)

_logged: set[tuple[str, str]] = set()


class Skips(list[Skip]):
    """Collects the entries that could not be handled."""

    def add(self, part: str, seqs: Iterable[int], error: Exception) -> Self:
        name = type(error).__name__
        self.extend(Skip(part=part, seq=seq, error=name) for seq in seqs)
        if (part, name) not in _logged:  # One fault can affect every entry.
            _logged.add((part, name))
            logger.error("An entry was skipped for %s", part, exc_info=error)
        return self

    def save(self) -> None:
        Skip.objects.bulk_create(self, ignore_conflicts=True)


class Update(NamedTuple):
    save: Callable[[], object]
    appends: bool = False  # Saving it adds entries, so it needs the trail's lock.


class Lag(NamedTuple):
    entries: int
    age: timedelta  # Of the oldest of them.

    @property
    def is_noticeable(self) -> bool:
        return self.age >= NOTICEABLE_LAG


@dataclass(frozen=True)
class Follower:
    name: str
    prepare: Callable[[range], Update]  # It must only read.
    end: Callable[[], int] = log.size
    entries_per_step: int = 3000  # More than ingest usually commits at once.
    shares_with: str = ""  # Another follower that writes the same data.

    def position(self) -> int:
        """The number of the first entry that it has not yet handled."""
        return max(Cursor.objects.filter(name=self.name).values_list("seq", flat=True), default=0)

    def lag(self) -> Lag:
        waiting = Entry.objects.filter(seq__gte=(position := self.position())).order_by("seq")
        if (at := waiting.values_list("at", flat=True).first()) is None:
            return Lag(0, timedelta())
        return Lag(log.size() - position, max(timezone.now() - moment_of(at), timedelta()))

    def step(self) -> bool:
        """Handle the next entries, and return whether more are waiting."""
        note = settings.DATA_DIR / f"following-{self.name}.attempt"
        with _turn(self._owner):
            hung_at, hangs = _last_hang(note)
            if hangs > 1:
                self._skip(hung_at, TimeoutError("The follower hung twice at this entry"))
            at, end = self.position(), self.end()
            stretch = range(at, min(at + self.entries_per_step, end))
            size = largest = 1 if hangs else len(stretch)  # One at a time shows which entry hangs.
            while at in stretch:
                with suppress(OSError):  # For the next process, if this one hangs and is killed.
                    note.write_text(f"{at} {min(hangs, 1)}")
                try:
                    isolate(range(at, min(at + size, stretch.stop)), self._handle, self._skip)
                finally:
                    note.unlink(missing_ok=True)
                before, at = at, self.position()
                # If it was overtaken, a smaller update may fit between the batches of a pruning.
                size = min(2 * size, largest) if at > before else max(size // 4, 1)
        return at < end

    def catch_up(self) -> None:
        """Return once all that was waiting has been handled, by this process or by another."""
        end = self.end()
        while self.step() and self.position() < end:
            pass

    def apply_now(self, prepare: Callable[[], Update]) -> None:
        """Save an update out of turn. The cursor stays, so the update must be safe to repeat."""
        with _turn(self._owner):
            while not self._commit(prepare):
                pass

    @property
    def _owner(self) -> str:
        return self.shares_with or self.name

    def _handle(self, seqs: Sequence[int]) -> None:
        stretch = range(seqs[0], seqs[-1] + 1)
        self._commit(lambda: self.prepare(stretch), stretch)

    def _skip(self, seq: int, error: Exception) -> None:
        skips = Skips().add(self._owner, [seq], error)
        self._commit(lambda: Update(skips.save), range(seq, seq + 1))

    def _commit(self, prepare: Callable[[], Update], stretch: range | None = None) -> bool:
        """Return False, and save nothing, if the update was out of date."""
        revision = Cursor.objects.get_or_create(name=self._owner)[0].revision
        try:
            update = prepare()
        except Exception:
            if Cursor.objects.get(name=self._owner).revision == revision:
                raise
            return False  # It read data that was changing, so the entries may well be sound.
        with queue_to_write(), log.writing() if update.appends else bulk.repeatable_write():
            cursors = _lock(Cursor.objects.filter(name__in={self.name, self._owner}))
            own, owner = cursors[self.name], cursors[self._owner]
            if owner.revision != revision or (stretch and own.seq != stretch.start):
                return False
            owner.revision += 1
            own.seq = stretch.stop if stretch else own.seq
            bulk.save(list(cursors.values()), replacing=True)
            update.save()
            transaction.on_commit(notifications.notify)
        return True


async def run(step: Callable[[], bool], *, at_once: bool = False) -> None:
    """A worker's loop, with a thread of its own. Unless `at_once`, it lets entries gather."""
    with notifications.Listener() as listener, DatabaseThread() as thread:
        while not is_cancelled():
            try:
                if not await thread.call(step):
                    await (listener.wait(POLL_SECONDS) if at_once else listener.pause())
            except OUTAGES as error:
                logger.warning("Deriving waits for the database: %s", error)
                await listener.pause(is_idle=False)


@contextmanager
def excluded() -> Iterator[Head]:
    """A transaction with the trail's lock, for deleting what followers may have read.

    Every update that is being prepared meanwhile is discarded, so none can bring it back.
    """
    with log.writing() as head:
        _lock(Cursor.objects.all())
        Cursor.objects.update(revision=F("revision") + 1)
        yield head


def isolate(
    items: Sequence[T],
    handle: Callable[[Sequence[T]], object],
    on_error: Callable[[T, Exception], object],
) -> None:
    """Handle all the items at once. If that raises, bisect to find the items that cause it."""
    if not items:
        return
    try:
        handle(items)
        return
    except Exception as error:
        if isinstance(error, OUTAGES) and not _exceeds_a_limit(error):
            raise
        if len(items) == 1:
            on_error(items[0], error)
            return
    # This is outside the handler, so that a logged traceback does not chain every attempt.
    isolate(items[: len(items) // 2], handle, on_error)
    isolate(items[len(items) // 2 :], handle, on_error)


def _last_hang(note: Path) -> tuple[int, int]:
    """Where an attempt that never ended began, and how many in a row have hung."""
    with suppress(OSError, ValueError):
        seq, hangs = map(int, note.read_text().split())
        return seq, hangs + 1 if time.time() - note.stat().st_mtime > HUNG_SECONDS else hangs
    return 0, 0


def _exceeds_a_limit(error: Exception) -> bool:
    """Both drivers report this as they do an outage, but waiting would never end it."""
    sqlstate = getattr(error.__cause__, "sqlstate", None) or ""
    return sqlstate.startswith("54") or "too many SQL variables" in str(error)


def _lock(cursors: QuerySet[Cursor]) -> dict[str, Cursor]:
    """Everyone locks in the same order, or PostgreSQL could deadlock."""
    return {each.name: each for each in cursors.select_for_update().order_by("name")}


@contextmanager
def _turn(name: str) -> Iterator[None]:
    """Processes take turns only to avoid wasted work, so one that hangs is not waited for."""
    deadline = time.monotonic() + TURN_SECONDS
    with ExitStack() as stack:
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                stack.enter_context(locked(f"following-{name}", wait=False))
                break
            time.sleep(0.005)
        yield
