"""Limits on the values that a script builds, because a short one can double a value for ever."""

from __future__ import annotations

from collector.effects import MAX_COMMAND_LENGTH, Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LONGEST_PATH = 4096  # The kernel refuses a longer one.
MAX_MATCHES = 20_000  # For one glob.
TOO_BIG = f"it builds a value of more than {MAX_COMMAND_LENGTH >> 20} MiB"


def bounded(values: Iterable[str]) -> list[str]:
    taken, length = [], 0
    for value in values:
        taken.append(value)
        length += len(value) or 1
        if length > MAX_COMMAND_LENGTH:
            raise Undecidable(TOO_BIG)
    return taken


def joined(pieces: Iterable[str]) -> str:
    return "".join(bounded(pieces))


def replaced(text: str, old: str, new: str) -> str:
    if text.count(old) * len(new) > MAX_COMMAND_LENGTH:
        raise Undecidable(TOO_BIG)
    return text.replace(old, new)
