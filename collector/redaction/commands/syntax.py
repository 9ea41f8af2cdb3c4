"""A script's pipelines and words, with the position of each character in the source."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple


class Piece(NamedTuple):
    """Part of a word without its quotes, and where in the script it is written."""

    text: str
    start: int
    end: int
    is_literal: bool = True


@dataclass(eq=False)
class Word:
    pieces: list[Piece] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    substitutions: list[Script] = field(default_factory=list)
    is_quoted: bool = False
    is_process: bool = False  # It holds `<(...)` or `>(...)`.
    is_closed: bool = True  # Otherwise a quote is left open, and the word takes all that follows.

    @cached_property
    def text(self) -> str:
        """A variable stands in it as it is written, and a substitution as an ellipsis."""
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(piece.text) for piece in self.pieces)]

    def literals(self, start: int, end: int) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """The bounds, in the word and in the script, of each literal part of `text[start:end]`."""
        first = bisect_right(self._offsets, start) - 1
        overlapping = range(first, min(bisect_left(self._offsets, end), len(self.pieces)))
        for is_literal, run in groupby(overlapping, lambda at: self.pieces[at].is_literal):
            if is_literal:
                indexes = list(run)
                head, tail = self.pieces[indexes[0]], self.pieces[indexes[-1]]
                left, right = self._offsets[indexes[0]], self._offsets[indexes[-1] + 1]
                before, after = max(start - left, 0), max(right - end, 0)
                yield (left + before, right - after), (head.start + before, tail.end - after)


@dataclass(eq=False)
class Redirect:
    """The target of a here-document is its body."""

    descriptor: str
    operator: str
    target: Word


@dataclass(eq=False)
class Command:
    """A simple command, or a group such as `{ ...; }`, a loop, or the body of a function."""

    words: list[Word] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    body: Script | None = None
    function: str = ""


Pipeline = list[Command]
Script = list[Pipeline]


class TooLong(Exception):
    """The text has more parts than are worth keeping in memory."""
