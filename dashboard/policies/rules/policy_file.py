"""A policy as a text file, for review in git."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from collector.policy.applicability import TIME_FORMAT
from collector.policy.schema.fields import POLICY, RULE

Json = dict[str, Any]

MAX_BYTES = 1024 * 1024
TOO_LARGE = f"larger than {MAX_BYTES >> 20} MiB"
CHOICES = (
    "on_failure",
    "profile",
    "capture",
    "severity",
    "action",
    "effect",
    "at_most",
    "zones",
    "how",
)


def write(policy: Json) -> str:
    """Keys are always in one order, so that a diff shows only what changed."""
    rules = [{name: rule[name] for name in RULE.checks if name in rule} for rule in policy["rules"]]
    ordered = {name: policy[name] for name in POLICY.checks if name in policy} | {"rules": rules}
    return json.dumps(ordered, indent=2, ensure_ascii=False) + "\n"


def read(data: bytes) -> Any:
    """A file that was written by hand may say "Block" for "block", or give a time's offset."""
    policy = json.loads(data)
    rules = _objects(policy, "rules")
    clauses = [clause for rule in rules for clause in _objects(rule, "when")]
    for holder in [policy, *rules, *clauses] if isinstance(policy, dict) else []:
        holder.update({name: _plain(holder[name]) for name in CHOICES if name in holder})
        if holder.get("effect") == "operation" and "names" in holder:
            holder["names"] = _plain(holder["names"])
    for rule in rules:
        rule.update({name: _in_utc(rule[name]) for name in ("from", "until") if name in rule})
    return policy


def _in_utc(value: Any) -> Any:
    """What is not a time with an offset is left for validation to refuse."""
    with suppress(TypeError, ValueError, OverflowError):
        if (moment := datetime.fromisoformat(value)).tzinfo:
            return moment.astimezone(UTC).strftime(TIME_FORMAT)
    return value


def _objects(holder: Any, name: str) -> list[Json]:
    items = holder.get(name) if isinstance(holder, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.strip().lower() if isinstance(value, str) else value
