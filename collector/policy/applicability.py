"""For whom, where and when a rule is in force."""

from __future__ import annotations

import time

from collector.policy.patterns import selects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Json = dict[str, Any]

MOMENT = "%Y-%m-%dT%H:%M:%SZ"  # Times in this form can be compared as text.


def in_time(policy: Json, now: float) -> Json:
    """The policy's rules for this time."""
    moment = time.strftime(MOMENT, time.gmtime(now))
    rules = policy["rules"]
    return policy | {
        "rules": [r for r in rules if r.get("from", "") <= moment < r.get("until", "z")]
    }


def in_force(policy: Json, repository: list[str], now: float) -> Json:
    """The policy's rules for this time, and for the repository that is known by these names."""
    rules = in_time(policy, now)["rules"]
    return policy | {"rules": [rule for rule in rules if is_in_repository(rule, repository)]}


def is_in_repository(rule: Json, repository: Sequence[str]) -> bool:
    if not rule.get("repositories"):
        return True
    from collector.policy.patterns.repositories import covers  # Few rules are limited so.

    return covers(rule["repositories"], repository)


def is_for_team(rule: Json, team: str) -> bool:
    teams = rule.get("teams")
    return not teams or selects(teams, lambda name: name.casefold() == team.casefold())


def needs_consent(rule: Json) -> bool:
    """Whether it runs code, or sends unredacted data, on a device. See `--allow-commands`."""
    if "task" in rule:
        return bool(rule["task"].get("commands"))
    return "hook" in rule and rule["hook"]["type"] != "prompt"


def for_device(policy: Json, team: str, allows_commands: bool) -> Json:
    """The policy as one device keeps it, with the names of the rules that it has not agreed to."""
    kept, skipped = [], []
    for rule in (rule for rule in policy["rules"] if is_for_team(rule, team)):
        if allows_commands or not needs_consent(rule):
            kept.append(rule)
        elif rule["enabled"]:
            # The project's own formatters and linters need no admin's word.
            if is_partly_kept := rule.get("task", {}).get("name") in ("format", "lint"):
                kept.append(rule | {"task": rule["task"] | {"commands": []}})
            skipped.append(rule["title"] + ", with an admin's tools" * is_partly_kept)
    return policy | {"rules": kept, "device": {"team": team, "skipped": skipped}}
