"""Redact text that was derived from other text, where a secret may have lost its surroundings.

`--password` and its value become separate arguments, and an excerpt can start in mid-token. So
secrets are found in the originals, and then recognised by their fragments.
"""

import re
from collections.abc import Iterable

from collector.policy.secrets import Span, find_secrets, mask, merge

FRAGMENT = 8  # Long enough that ordinary text rarely shares one with a secret.
MAX_SECRET_CHARACTERS = 50_000  # Bounds memory. Past it, derived text is redacted whole.


class KnownSecrets:
    def __init__(self, originals: Iterable[str]) -> None:
        self._fragments: dict[str, Span] = {}  # Which part of each fragment is secret.
        self._secrets: dict[str, str] = {}
        self._room = MAX_SECRET_CHARACTERS
        for text in dict.fromkeys(originals):
            for start, end, kind in find_secrets(text):
                self._room -= end - start
                if self._room < 0:
                    return
                self._learn(text, start, end, kind)
                unquoted = re.sub(r"""\\(.)|['"]""", r"\1", text[start:end])
                self._learn(unquoted, 0, len(unquoted), kind)

    def redact(self, text: str) -> str:
        if self._room < 0:
            return "[redacted:secret]"
        spans = find_secrets(text)
        if self._secrets:
            spans += self._find_fragments(text) + self._find_short_secrets(text)
        return mask(text, merge(spans))

    def redact_excerpt(self, text: str) -> str:
        """As `redact`, for text that may be no more than a few characters out of a secret."""
        if 0 < len(text) < FRAGMENT:
            for secret, kind in self._secrets.items():
                if text in secret:
                    return f"[redacted:{kind}]"
        return self.redact(text)

    def _learn(self, text: str, start: int, end: int, kind: str) -> None:
        self._secrets.setdefault(text[start:end], kind)
        # Fragments that straddle an end of the secret catch its last few characters.
        for at in range(max(start - FRAGMENT + 1, 0), min(end, len(text) - FRAGMENT + 1)):
            fragment, low, high = text[at : at + FRAGMENT], start - at, end - at
            known = self._fragments.get(fragment, (low, high, kind))
            low, high = max(min(low, known[0]), 0), min(max(high, known[1]), FRAGMENT)
            self._fragments[fragment] = (low, high, known[2])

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
            if (kind := self._secrets.get(text[start.end() : end]))
            and not text[end : end + 1].isalnum()
        ]
