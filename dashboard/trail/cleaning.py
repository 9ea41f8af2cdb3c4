"""Redact secrets, and mask erased ones, in the text that users type, before it is stored."""

from functools import cache
from typing import Any, TypeVar, cast

from collector.redaction.commands.cleaning import redact_prose
from dashboard.core.logs import in_any_encoding
from dashboard.trail.masks import ErasedSecrets

T = TypeVar("T")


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
