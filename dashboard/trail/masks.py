"""Recognise an erased secret by keyed hashes, without holding it."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from hashlib import blake2b
from itertools import accumulate
from typing import TYPE_CHECKING

from django.apps import apps

from dashboard.trail import keys

if TYPE_CHECKING:
    from dashboard.ingest.models import Mask

MASK = "[erased]"
START_BYTES, OPENING_BYTES = 3, 16

_REST_OF_WORD = re.compile(rb"[^ ]*")


def keyed_hash(data: bytes, key: bytes) -> str:
    return blake2b(data, digest_size=16, key=key).hexdigest()


def spelled(text: str, *, is_escaped: bool = False) -> bytes:
    """The text as JSON spells it, in lower case. Masks are hashes of this spelling."""
    return json.dumps(text, ensure_ascii=is_escaped)[1:-1].encode(errors="replace").lower()


class ErasedSecrets:
    """Every secret that has been erased on this server."""

    def __init__(self) -> None:
        # The table belongs to ingest, which imports the trail and so cannot be imported here.
        table = apps.get_model("ingest", "Mask")
        self.masks: list[Mask] = list(table.objects.order_by("-length"))
        self._key = keys.read(keys.SEALING) if self.masks else b""

    def find(self, mask: Mask, data: bytes) -> Iterator[tuple[int, bool]]:
        """Yield each offset of the secret's first bytes, and whether the rest follows there."""
        at = data.find(mask.start)
        while at >= 0:
            is_whole = False
            opening = data[at : at + min(mask.length, OPENING_BYTES)]
            if keyed_hash(opening, self._key) == mask.opening:
                is_whole = keyed_hash(data[at : at + mask.length], self._key) == mask.whole
                yield at, is_whole
            at = data.find(mask.start, at + (mask.length if is_whole else 1))

    def found_in(self, value: object) -> set[int]:
        """The ids of the masks whose secret is anywhere in a JSON value."""
        data = json.dumps(value, ensure_ascii=False).encode(errors="replace").lower()
        return {mask.pk for mask in self.masks if any(whole for _, whole in self.find(mask, data))}

    def mask(self, text: str) -> str:
        """Mask each secret in any letter case or spacing, even if only its start was typed."""
        if not self.masks:
            return text
        folded = spelled(" ".join(text.casefold().split()))
        if not (present := [mask for mask in self.masks if mask.start in folded]):
            return text
        # Case folding and escapes change lengths, so the text is spelled a character at a time.
        parts = re.findall(r"\s+|.", text, re.DOTALL)
        spellings = [b" " if part.isspace() else spelled(part.casefold()) for part in parts]
        data, ends = b"".join(spellings), list(accumulate(map(len, spellings)))
        kept, done = [], 0
        for start, end in sorted(span for mask in present for span in self._spans(mask, data)):
            if (first := bisect_right(ends, start)) >= done:
                kept += [*parts[done:first], MASK]
            done = max(done, bisect_left(ends, end) + 1)
        return "".join([*kept, *parts[done:]])

    def _spans(self, mask: Mask, data: bytes) -> Iterator[tuple[int, int]]:
        for start, is_whole in self.find(mask, data):
            if is_whole:
                yield start, start + mask.length
            elif rest := _REST_OF_WORD.match(data, start + OPENING_BYTES):
                yield start, rest.end()
