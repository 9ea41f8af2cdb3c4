"""A text to erase, and every form in which the server may hold it."""

import json
import re
from base64 import b64encode, urlsafe_b64encode
from os.path import commonprefix
from typing import Any
from urllib.parse import quote, quote_plus

from dashboard.activity.search_terms import normalize
from dashboard.trail.masks import MASK

SHORTEST, LONGEST = 8, 8192
_SHORTEST_CUT = 200  # A text this long may have been cut to fit, with nothing to show it.


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def _in_base64(data: bytes) -> set[str]:
    """The characters that depend on these bytes alone, however many bytes come before them."""
    return {
        encode(bytes(offset) + data).decode()[shared : (offset + len(data)) * 4 // 3]
        for offset, shared in enumerate((0, 2, 3))
        for encode in (b64encode, urlsafe_b64encode)
    }


class SecretMatcher:
    """Letter case is ignored, because the search index holds text in lower case."""

    def __init__(self, text: str, *, is_address: bool = False) -> None:
        # An unreadable event holds JSON as text, and a pasted text has the browser's line ends.
        self.forms = {text, text.replace("\r\n", "\n"), normalize(text)}
        self.forms |= set(map(_escaped, self.forms))
        data = text.encode(errors="replace")
        self.forms |= {quote(data), quote(data, safe=""), quote_plus(data)}
        self.forms |= set() if is_address else _in_base64(data)
        self.is_address = is_address
        self.starts = {form[:SHORTEST] for form in self.forms}
        self._in_json = {
            each.lower().encode() for start in self.starts for each in (start, _escaped(start))
        }
        # ann@example.com is no part of joann@example.com, or of ann@example.com.au.
        before, after = (r"(?<![\w.+-])(?<!\w')", r"(?![\w-]|\.\w)") if is_address else ("", "")
        either = "|".join(map(re.escape, sorted(self.forms, key=len, reverse=True)))
        self._whole = re.compile(f"{before}(?:{either}){after}", re.IGNORECASE)

    def may_be_in(self, data: bytes) -> bool:
        """A quick test that can give a false positive, but never a false negative."""
        data = data.lower()
        return any(start in data for start in self._in_json)

    def is_in(self, value: object) -> bool:
        return bool(self.masked(value) != value)

    def masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.masked(name): self.masked(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.masked, value))
        if not isinstance(value, str):
            return value
        text = self._whole.sub(MASK, value)
        return text if self.is_address else self._without_truncated(text)

    def _without_truncated(self, text: str) -> str:
        """Mask the start of the secret where a text was truncated in the middle of it."""
        for form in self.forms:
            at = text.find(form[:SHORTEST])
            while at >= 0:
                end = at + len(commonprefix([text[at : at + len(form)], form]))  # noqa: RUF071
                is_at_limit = end >= _SHORTEST_CUT and text[end : end + 1] in "\n"
                if is_at_limit or text.startswith(("…", " …"), end):
                    text = text[:at] + MASK + text[end:]
                at = text.find(form[:SHORTEST], at + 1)
        return text
