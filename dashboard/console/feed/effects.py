"""A stored decision's effects, in words."""

from collector.model import Json
from collector.policy.descriptions import describe_effect
from dashboard.core.untrusted import text, texts


def in_words(effects: list[Json]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, effects))))


def _line(stored: Json) -> str:
    effect = {name: text(stored, name) for name in stored}
    facts = {
        "args": texts(stored, "args"),
        "targets": texts(stored, "targets"),
        "repository": texts(stored, "repository"),
        "times": stored.get("times"),
        "recursive": stored.get("recursive") is True,
    }
    try:
        return describe_effect(effect | facts)
    except KeyError:  # It is incomplete, or from an engine that has other words.
        parts = (text(stored, name) for name in ("kind", "name", "source"))
        return ": ".join(filter(None, parts))
