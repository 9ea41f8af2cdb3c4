"""Find and redact secrets. This runs in the hook, so it imports little and compiles lazily."""

import re

from collector.policy.secret_patterns import ARGUMENTS, PATTERNS, PLACEHOLDER, PROGRAM_FLAGS

Span = tuple[int, int, str]

_ROWS = [(kind, keywords.split(), "", pattern) for kind, keywords, pattern in PATTERNS] + [
    (kind, keywords.split(), rf"(?<![\w.-]){program}(?=\s){ARGUMENTS}", flag)
    for kind, keywords, program, flag in PROGRAM_FLAGS
]
_KEYWORDS = {keyword for _, keywords, _, _ in _ROWS for keyword in keywords}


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
            for match in re.finditer(pattern, text[offset:limit]):
                start, end = _secret_in(match)
                if start < end:
                    spans.append((offset + start, offset + end, kind))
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
        pieces += [text[position:start], f"[redacted:{kind}]"]
        position = end
    return "".join([*pieces, text[position:]])


def _secret_in(match: re.Match[str]) -> tuple[int, int]:
    """Return where a match's secret lies: an empty range if it has none."""
    if match.lastindex is None:
        return 0, 0
    start, value = match.start(match.lastindex), match[match.lastindex]
    if re.fullmatch(PLACEHOLDER, value):
        return 0, 0
    if match.string[start - 1 : start] not in ("'", '"'):
        value = value.rstrip(",}]")
    return (0, 0) if re.fullmatch(PLACEHOLDER, value) else (start, start + len(value))
