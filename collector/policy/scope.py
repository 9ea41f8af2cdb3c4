"""For whom, where and when a rule is in force."""

from __future__ import annotations

import time

from collector.shell.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

MOMENT = "%Y-%m-%dT%H:%M:%SZ"  # Times in this form can be compared as text.


def in_force(policy: Json, repository: list[str], now: float) -> Json:
    """The policy's rules for this time, and for the repository that is known by these names."""
    moment = time.strftime(MOMENT, time.gmtime(now))
    rules = (
        rule for rule in policy["rules"] if rule.get("from", "") <= moment < rule.get("until", "z")
    )
    return policy | {"rules": [rule for rule in rules if is_in_repository(rule, repository)]}


def is_in_repository(rule: Json, repository: list[str]) -> bool:
    """`shop`, `acme/shop` and `acme/*` all name `github.com/acme/shop`."""
    if not rule.get("repositories"):
        return True
    parts = [name.lower().split("/") for name in repository]
    endings = ["/".join(names[at:]) for names in parts for at in range(len(names))]
    return any(matches(wanted.lower(), end) for wanted in rule["repositories"] for end in endings)


def is_for_team(rule: Json, team: str) -> bool:
    return not rule.get("teams") or team.casefold() in map(str.casefold, rule["teams"])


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
