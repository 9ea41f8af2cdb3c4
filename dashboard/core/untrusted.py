"""Read JSON in which any field may be missing or of the wrong type. Nothing here raises."""

import json
import re

from collector.model import Json

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL refuses these in text columns.


def json_object(data: str | bytes) -> Json:
    """Anything other than a JSON object reads as an empty one."""
    try:
        return {**json.loads(data)}
    except (ValueError, TypeError, RecursionError):
        return {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def storable(value: str) -> str:
    if value.isprintable():  # Nearly all text is, and this is quicker than the search.
        return value
    return _UNSTORABLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", value)


def text(holder: Json, name: str) -> str:
    value = holder.get(name)
    return storable(value) if isinstance(value, str) else ""


def texts(holder: Json, name: str) -> list[str]:
    value = holder.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(holder: Json, name: str) -> Json:
    value = holder.get(name)
    return value if isinstance(value, dict) else {}


def mappings(holder: Json, name: str) -> list[Json]:
    value = holder.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
