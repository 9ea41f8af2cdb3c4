"""Keep an erased secret out of the events that were still on their way."""

import json
from collections.abc import Iterable
from datetime import timedelta
from hashlib import blake2b

from django.utils import timezone

from dashboard.ingest.models import Mask
from dashboard.trail import keys

MASK = "[erased]"
LIFE = timedelta(days=7)  # For a laptop that is offline. Longer would let an admin blind the trail.
START_BYTES, OPENING_BYTES = 3, 16


def add(forms: Iterable[str]) -> None:
    key, until = keys.read(keys.SEALING), timezone.now() + LIFE
    spellings = {
        json.dumps(form, ensure_ascii=is_escaped)[1:-1].encode(errors="replace").lower()
        for form in forms
        for is_escaped in (True, False)
    }
    Mask.objects.bulk_create(
        Mask(
            start=each[:START_BYTES],
            length=len(each),
            opening=_hash(each[:OPENING_BYTES], key),
            whole=_hash(each, key),
            until=until,
        )
        for each in spellings
    )


def drop_expired() -> None:
    if (expired := Mask.objects.filter(until__lte=timezone.now())).exists():
        expired.delete()


class Masks:
    """Those that hold now."""

    def __init__(self) -> None:
        self._masks = list(Mask.objects.filter(until__gt=timezone.now()).order_by("-length"))
        self._key = keys.read(keys.SEALING) if self._masks else b""

    def over(self, line: bytes) -> bytes:
        for mask in self._masks:
            lower, kept, done, at = line.lower(), [], 0, -1
            while (at := lower.find(mask.start, max(at + 1, done))) >= 0:
                if self._is_at(mask, lower, at):
                    kept.append(line[done:at])
                    done = at + mask.length
            line = MASK.encode().join([*kept, line[done:]])
        return line

    def _is_at(self, mask: Mask, lower: bytes, at: int) -> bool:
        return (
            _hash(lower[at : at + min(mask.length, OPENING_BYTES)], self._key) == mask.opening
            and _hash(lower[at : at + mask.length], self._key) == mask.whole
        )


def _hash(data: bytes, key: bytes) -> str:
    return blake2b(data, digest_size=16, key=key).hexdigest()
