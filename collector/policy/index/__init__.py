"""A policy in the form that the guard loads, where only the rules that could match are unpacked.

Each rule is filed under keywords, one of which is in every effect that it matches. So a thousand
rules cost a thousand searches of a short text, and a regex is compiled only once its keyword is
seen. `keywords.build_index` makes an index.
"""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

INDEX_VERSION = 2  # An index of another version is passed over, and made again.


def shortlist(policy: Json, effects: list[Json]) -> Json:
    """The policy, with only the rules that these effects could break if it is an index."""
    if "keywords" not in policy:
        return policy
    rules = [marshal.loads(policy["packed"][number]) for number in candidates(policy, effects)]
    return policy | {"rules": rules}


def candidates(index: Json, effects: list[Json]) -> list[int]:
    """The numbers of the indexed rules whose keywords are in these effects."""
    texts: dict[str, set[str]] = {}
    for effect in effects:
        if effect["kind"] in index["keywords"]:
            texts.setdefault(effect["kind"], set()).update(_texts(effect))
    numbers: set[int] = set()
    for kind, pieces in texts.items():
        text = searchable("\n".join(pieces))
        filed = index["keywords"][kind]
        for keyword in filter(text.__contains__, filed):
            numbers.update(filed[keyword])
    return sorted(numbers)


def searchable(text: str) -> str:
    if text.isascii():  # As a tool's name is, so the hook after a call loads no more than this.
        return text.lower()
    from collector.policy.match.clauses import fold

    # A regex that ignores case takes the long s for an s, and the dotless i for an i.
    return fold(text).replace("\u017f", "s").replace("\u0131", "i")


def _texts(effect: Json) -> list[str]:
    if "path" in effect and "text" not in effect:
        from collector.policy.patterns.paths import paths_of

        return paths_of(effect)
    if "program" in effect:
        return [effect["program"], *effect["args"]]
    return [effect.get(field, "") for field in ("text", "name", "host")]
