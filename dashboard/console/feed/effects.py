"""A stored decision's effects, in words."""

from contextlib import suppress

from collector.model import Json
from collector.policy.descriptions import describe_effect
from dashboard.activity.decisions import read_effect
from dashboard.core.untrusted import text


def in_words(effects: list[Json]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, effects))))


def _line(stored: Json) -> str:
    """An effect that this version has no words for is shown by its kind, name and source."""
    if effect := read_effect(stored):
        with suppress(KeyError):
            return describe_effect(effect)
    return ": ".join(filter(None, (text(stored, name) for name in ("kind", "name", "source"))))
