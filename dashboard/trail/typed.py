"""What users type passes the same redaction and erasure masks as events, before it is stored."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast
from urllib.parse import unquote, unquote_plus

from collector.redaction.commands.cleaning import redact_prose
from dashboard.trail.masks import ErasedSecrets

T = TypeVar("T")

MOST_DECODINGS = 3  # A link that is pasted into another link is encoded again.


def cleaned(value: T, erased: ErasedSecrets | None = None) -> T:
    """Take the secrets out of a text, or out of each text in a list or a dictionary."""
    masks = erased or ErasedSecrets()

    @cache  # A policy repeats its texts, and is logged under the trail's lock.
    def clean_text(text: str) -> str:
        return in_any_encoding(text, lambda form: redact_prose(masks.mask(form)))

    def clean(item: Any) -> Any:
        match item:
            case str():
                return clean_text(item)
            case dict():
                return {name: clean(each) for name, each in item.items()}
            case list() | tuple():
                return list(map(clean, item))
        return item

    return cast(T, clean(value))


def in_any_encoding(text: str, hide: Callable[[str], str]) -> str:
    """Apply `hide`. Where URL encoding conceals something from it, the text is left decoded."""
    text = hide(text)
    for decode in (unquote, unquote_plus):
        decoded = text
        for _ in range(MOST_DECODINGS):
            if decoded == (decoded := decode(decoded)):
                break
            if (hidden := hide(decoded)) != decoded:
                text = decoded = hidden
    return text
