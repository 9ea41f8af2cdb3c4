"""An action's position in history: by the time that it shows, and then by its arrival."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from dashboard.activity.models import Action

NEWEST_FIRST = ("-happened_at", "-id")

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_WRITTEN = re.compile(r"([0-9]{1,17})-([0-9]{1,15})")


class Position(NamedTuple):
    time: datetime
    id: int

    @classmethod
    def of(cls, action: "Action") -> Self:
        return cls(action.happened_at, action.id)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The reverse of `str`. Raises `ValueError`."""
        if not (written := _WRITTEN.fullmatch(text)):
            raise ValueError(f"{text!r} is not a position.")
        return cls(_EPOCH + int(written[1]) * _MICROSECOND, int(written[2]))

    def __str__(self) -> str:
        return f"{(self.time - _EPOCH) // _MICROSECOND}-{self.id}"
