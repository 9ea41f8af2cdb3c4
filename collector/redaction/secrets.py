"""Find and redact secrets. A pattern is compiled only once its keyword has been seen."""

import re

from collector.redaction.secret_patterns import (
    ARGUMENTS,
    JOINED,
    PATTERNS,
    PLACEHOLDER,
    PROGRAM_FLAGS,
    QUOTED_TEXT,
)

Span = tuple[int, int, str]  # The start, the end, and the kind of secret.
WITHHELD = "withheld"  # The kind of a span that holds a file's contents, not a secret.

_ROWS = [(kind, keywords.split(), "", pattern) for kind, keywords, pattern in PATTERNS] + [
    (kind, keywords.split(), rf"(?<![\w.-]){program}(?=\s){ARGUMENTS}", flag)
    for kind, keywords, program, flag in PROGRAM_FLAGS
]
_KEYWORDS = {keyword for _, keywords, _, _ in _ROWS for keyword in keywords}
_FIRST_QUOTED, _QUOTED = b"\1", b"\2"


def find_secrets(text: str) -> list[Span]:
    """Return each secret's start, end and kind, in order and without overlaps."""
    lowered = text.lower()
    seen = {keyword for keyword in _KEYWORDS if keyword in lowered}
    if not seen:
        return []
    spans = []
    for kind, keywords, program, pattern in _ROWS:
        if seen.isdisjoint(keywords):
            continue
        scopes = [m.span(1) for m in re.finditer(program, text)] if program else [(0, len(text))]
        for offset, limit in scopes:
            found = _search(re.compile(pattern), text[offset:limit], kind)
            spans += [(offset + start, offset + end, kind) for start, end in found]
    return merge(spans)


def redact(text: str) -> str:
    """Replace each secret, and nothing around it, with `[redacted:KIND]`."""
    return mask(text, find_secrets(text))


def merge(spans: list[Span]) -> list[Span]:
    """Sort spans and join those that touch, under the kind of the first."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start <= merged[-1][1]:
            start, earlier_end, kind = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, kind))
    return merged


def mask(text: str, spans: list[Span]) -> str:
    """Replace merged spans with their markers."""
    pieces, position = [], 0
    for start, end, kind in spans:
        marker = withheld(text[start:end]) if kind == WITHHELD else f"[redacted:{kind}]"
        pieces += [text[position:start], marker]
        position = end
    return "".join([*pieces, text[position:]])


def withheld(text: str) -> str:
    size = len(text.encode(errors="surrogatepass"))
    return f"[withheld:{size} {'byte' if size == 1 else 'bytes'}]"


def _search(pattern: re.Pattern[str], text: str, kind: str) -> list[tuple[int, int]]:
    found, position = [], 0
    quotes = None
    while match := pattern.search(text, position):
        position = match.end()
        if match.lastindex is None:
            continue
        start, end = match.span(match.lastindex)
        # The cookie pattern takes a semicolon only between two cookies.
        if kind != "cookie" and (operator := re.search("[;&|<>]", text[start:end])):
            quotes = _quotes(text) if quotes is None else quotes
            if not _is_data(text, start, end, quotes):
                end = position = start + operator.start()
        value = text[start:end]
        quoted = text[start - 1 : start] in ("'", '"')
        bare = value if quoted else value.rstrip(",}]")
        if re.fullmatch(PLACEHOLDER, value) or re.fullmatch(PLACEHOLDER, bare):
            continue
        end = start + len(bare)
        if quoted and (rest := re.compile(JOINED).match(text, end)):
            end += len(rest[0].rstrip("'\""))
            position = max(position, end)
        found.append((start, end))
    return found


def _quotes(text: str) -> bytearray:
    """Mark each character as a shell reads it: unquoted, or the first or a later one in quotes."""
    marks = bytearray(len(text))
    for match in re.finditer(QUOTED_TEXT, text):
        if match.lastindex:
            start, end = match.span(match.lastindex)
            marks[start:end] = _FIRST_QUOTED + _QUOTED * (end - start - 1)
    return marks


def _is_data(text: str, start: int, end: int, quotes: bytearray) -> bool:
    """Say whether a value's operators are quoted, which in `"password="a; rm "b"` they are not.

    Inner quotes may belong to a script, as with `sh -c`, so there a value must be one word.
    """
    marks = quotes[start:end]
    one_word = len(text[start:end].split(maxsplit=1)) == 1
    return 0 not in marks and (one_word or marks.startswith(_FIRST_QUOTED))
