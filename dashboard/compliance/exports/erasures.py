"""An erasure logs each entry that held a secret again, masked. This finds those copies."""

from collections.abc import Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from dashboard.proofs.pack import ERASED
from dashboard.trail import reading
from dashboard.trail.models import Entry, Head
from dashboard.trail.reading import Stored

ENTRIES_PER_STEP = 50  # Most erasures have only a few copies, and those of a person have none.


class Original(NamedTuple):
    seq: int
    at: int


class MaskedCopies:
    """The copies among the trail's first `size` entries."""

    def __init__(self, size: int) -> None:
        self.seqs: set[int] = set()
        self.originals: dict[int, Original] = {}  # By the number of the copy that is still whole.
        # Erased entries that a copy stands in for, and copies that were erased in their turn.
        self.superseded: set[int] = set()
        for copy in _copies(size):
            self.seqs.add(copy.seq)
            if copy.erased_by is not None:
                self.superseded.add(copy.seq)
            else:
                self.originals[copy.seq] = original = Original(**copy.read_body()["restates"])
                self.superseded.add(original.seq)

    def first_logged(self, entry: Stored) -> int:
        original = self.originals.get(entry.seq)
        return original.at if original else entry.at


def _copies(size: int) -> Iterator[Entry]:
    """Copies directly follow their erasure's entry, though pruning may have deleted that."""
    oldest = _from(Head.objects.get().first, size)
    yield from takewhile(lambda entry: "restates" in entry.read_body(), oldest)
    for erasure in reading.of_kind(ERASED).filter(seq__lt=size).iterator():
        end = min(erasure.seq + 1 + len(erasure.read_body()["entries"]), size)
        for entry in _from(erasure.seq + 1, end):
            is_erased_copy = entry.erased_by is not None and entry.at == erasure.at
            if not (is_erased_copy or "restates" in entry.read_body()):
                break
            yield entry


def _from(first: int, end: int) -> Iterator[Entry]:
    entries = reading.within(range(first, end))
    return chain.from_iterable(reading.in_steps(entries, ENTRIES_PER_STEP))
