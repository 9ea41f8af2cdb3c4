"""Comparing rules and policies. Pure."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

Json = dict[str, Any]

SETTINGS = ("on_failure", "approval", "profile", "capture", "production")  # All but the rules.


@dataclass(frozen=True)
class Change:
    before: Json | None
    after: Json | None

    @property
    def rule(self) -> Json:
        return self.after or self.before or {}


def revision(content: object) -> str:
    """Names what an admin was looking at, so that a change to it can be noticed."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def by_id(policy: Json) -> dict[str, Json]:
    return {rule["id"]: rule for rule in policy["rules"]}


def with_rule(policy: Json, rule: Json) -> Json:
    return policy | {"rules": list((by_id(policy) | {rule["id"]: rule}).values())}


def settings_of(policy: Json) -> Json:
    return {name: policy[name] for name in SETTINGS}


def changes(earlier: Json, later: Json) -> dict[str, Change]:
    before, after = by_id(earlier), by_id(later)
    return {
        slug: Change(before.get(slug), after.get(slug))
        for slug in before | after
        if before.get(slug) != after.get(slug)
    }


def differs(earlier: Json, later: Json) -> bool:
    return bool(changes(earlier, later)) or settings_of(earlier) != settings_of(later)


def as_facts(earlier: Json, later: Json) -> Json:
    """For the audit log: the rules and the settings that differ, as they were and as they are."""
    names = [name for name in SETTINGS if earlier[name] != later[name]]
    return {
        "changes": [vars(change) for change in changes(earlier, later).values()],
        "before": {name: earlier[name] for name in names},
        "after": {name: later[name] for name in names},
    }
