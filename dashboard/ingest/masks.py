"""Mask an erased secret in events that arrive after its erasure."""

import re
from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from dashboard.ingest.models import Mask
from dashboard.trail import keys
from dashboard.trail.masks import (
    MASK,
    OPENING_BYTES,
    START_BYTES,
    ErasedSecrets,
    keyed_hash,
    spelled,
)
from dashboard.trail.models import milliseconds_of

# Events that happen this long after an erasure are masked too. Without a limit, an admin could
# hide a word from the trail for good. Text that users type is masked without limit.
LIFE = timedelta(days=7)

_DEVICE_TIME = re.compile(rb'"time": ?(\d{1,16})')


def add(forms: Iterable[str]) -> None:
    key, until = keys.read(keys.SEALING), timezone.now() + LIFE
    spellings = {spelled(form, is_escaped=each) for form in forms for each in (True, False)}
    Mask.objects.bulk_create(
        Mask(
            start=each[:START_BYTES],
            length=len(each),
            opening=keyed_hash(each[:OPENING_BYTES], key),
            whole=keyed_hash(each, key),
            until=until,
        )
        for each in spellings
    )


class Masks:
    """Masks an event that happened before a mask's end, however late the event arrives."""

    def __init__(self) -> None:
        self._erased = ErasedSecrets()
        self._ends = [milliseconds_of(mask.until) for mask in self._erased.masks]
        self._now = milliseconds_of(timezone.now())

    def apply(self, line: bytes) -> bytes:
        if not self._ends:
            return line
        happened = min([self._now, *map(int, _DEVICE_TIME.findall(line))])
        for mask, end in zip(self._erased.masks, self._ends, strict=True):
            if happened < end:
                line = self._mask_one(mask, line)
        return line

    def _mask_one(self, mask: Mask, line: bytes) -> bytes:
        kept, done = [], 0
        for start, is_whole in self._erased.find(mask, line.lower()):
            if is_whole:
                kept.append(line[done:start])
                done = start + mask.length
        return MASK.encode().join([*kept, line[done:]])
