"""The helpers with which the built-in rules are written."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.model import Clause, Rule, RuleAction, Severity, Task, Zone

ELSEWHERE: list[Zone] = ["home", "outside"]
# What is in a temporary folder is not worth protecting.
KEPT: list[Zone] = ["project", "project-root", "home", "outside", "unknown"]
KEPT_BUT_ROOT: list[Zone] = ["project", "home", "outside", "unknown"]


def guard_rule(
    *,
    id: str,
    title: str,
    reason: str,
    safer: str,
    severity: Severity,
    action: RuleAction,
    tags: list[str],
    when: list[Clause],
    matches: list[str] | None = None,
    passes: list[str] | None = None,
) -> Rule:
    """`matches` and `passes` are its examples."""
    rule = plain_rule(id, title, reason, severity)
    rule |= {"safer": safer, "action": action, "tags": tags, "when": when}
    if matches and passes:
        rule["examples"] = {"match": matches, "pass": passes}
    return rule


def task_rule(id: str, title: str, reason: str, severity: Severity, task: Task) -> Rule:
    return plain_rule(id, title, reason, severity) | {"task": task}


def plain_rule(id: str, title: str, reason: str, severity: Severity) -> Rule:
    return {
        "id": id,
        "title": title,
        "reason": reason,
        "severity": severity,
        "action": "flag",
        "enabled": True,
    }
