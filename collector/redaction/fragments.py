"""Redact text that was derived from other text, where a secret may have lost its surroundings.

`--password` and its value become separate arguments, and an excerpt can start in mid-token. So
secrets are found in the originals, and then recognised by their fragments.
"""

import re
from collections.abc import Iterable

from collector.redaction.secrets import Span, find_secrets, mask, merge

FRAGMENT = 8  # Long enough that ordinary text rarely shares one with a secret.
MAX_SECRET_CHARACTERS = 50_000  # Bounds memory. Past it, derived text is redacted whole.


class KnownSecrets:
    def __init__(self, originals: Iterable[str]) -> None:
        # A snippet is a secret with a little of the text around it, so that a fragment can match
        # its last few characters. Snippets and fragments both map to the part that is secret.
        self._snippets: dict[str, Span] = {}
        self._fragments: dict[str, Span] = {}
        self._short: dict[str, str] = {}
        self._room = MAX_SECRET_CHARACTERS
        for text in dict.fromkeys(originals):
            if self._room >= 0:
                self.add(text, find_secrets(text))

    def add(self, text: str, spans: list[Span]) -> None:
        """Learn secrets that were found in `text`."""
        for start, end, kind in spans:
            left = max(start - FRAGMENT + 1, 0)
            self._learn(text[left : end + FRAGMENT - 1], start - left, end - left, kind)
            if self._room < 0:
                return
            unquoted = re.sub(r"""\\(.)|['"]""", r"\1", text[start:end])
            self._learn(unquoted, 0, len(unquoted), kind)

    def redact(self, text: str) -> str:
        if self._room < 0:
            return "[redacted:secret]"
        spans = find_secrets(text)
        if self._fragments:
            spans += self._find_fragments(text)
        if self._short:
            spans += self._find_short_secrets(text)
        return mask(text, merge(spans))

    def redact_excerpt(self, text: str) -> str:
        """As `redact`, for text that may be shorter than a fragment and still part of a secret."""
        if len(text) < FRAGMENT:
            for snippet, (start, end, kind) in self._snippets.items():
                at = snippet.find(text)
                # A character or two in common is chance.
                if at >= 0 and min(end, at + len(text)) - max(start, at) > 2:
                    return f"[redacted:{kind}]"
        return self.redact(text)

    def _learn(self, snippet: str, start: int, end: int, kind: str) -> None:
        if snippet in self._snippets:
            return
        self._room -= len(snippet)
        if self._room < 0:
            return
        self._snippets[snippet] = (start, end, kind)
        if end - start < FRAGMENT:
            self._short[snippet[start:end]] = kind
        for at in range(len(snippet) - FRAGMENT + 1):
            fragment = snippet[at : at + FRAGMENT]
            part = (max(start - at, 0), min(end - at, FRAGMENT), kind)
            low, high, first_kind = self._fragments.get(fragment, part)
            self._fragments[fragment] = (min(low, part[0]), max(high, part[1]), first_kind)

    def _find_fragments(self, text: str) -> list[Span]:
        return [
            (at + part[0], at + part[1], part[2])
            for at in range(len(text) - FRAGMENT + 1)
            if (part := self._fragments.get(text[at : at + FRAGMENT]))
        ]

    def _find_short_secrets(self, text: str) -> list[Span]:
        """Find secrets shorter than a fragment, as a word or straight after a short flag."""
        return [
            (start.end(), end, kind)
            for start in re.finditer(r"(?<![^\W_])(?=\S)|(?<=-[a-zA-Z])", text)
            for end in range(start.end() + 1, min(start.end() + FRAGMENT, len(text) + 1))
            if (kind := self._short.get(text[start.end() : end]))
            and not text[end : end + 1].isalnum()
        ]
