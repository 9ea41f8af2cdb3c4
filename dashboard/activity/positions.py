"""An action's place in the feed's order, for paging: by its time, and then by its id."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

NEWEST_FIRST = ("-happened_at", "-id")

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_FORMAT = re.compile(r"([0-9]{1,17})-([0-9]{1,15})")


class Position(NamedTuple):
    time: datetime
    id: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """The reverse of `str`. Raises `ValueError`."""
        if not (found := _FORMAT.fullmatch(text)):
            raise ValueError(f"{text!r} is not a position.")
        return cls(_EPOCH + int(found[1]) * _MICROSECOND, int(found[2]))

    def __str__(self) -> str:
        return f"{(self.time - _EPOCH) // _MICROSECOND}-{self.id}"
