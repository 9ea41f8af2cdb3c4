"""The helpers with which the built-in rules are written."""

from functools import partial

from collector.model import Clause, Rule, RuleAction, Severity, Task, Zone

ELSEWHERE: list[Zone] = ["home", "outside"]
# What is in a temporary folder is not worth protecting.
KEPT: list[Zone] = ["project", "project-root", "home", "outside", "unknown"]


def _guard_rule(
    action: RuleAction,
    id: str,
    title: str,
    reason: str,
    safer: str,
    severity: Severity,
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


block, ask = partial(_guard_rule, "block"), partial(_guard_rule, "ask")


def task_rule(id: str, title: str, reason: str, severity: Severity, task: Task) -> Rule:
    return plain_rule(id, title, reason, severity) | {"task": task}


def plain_rule(id: str, title: str, reason: str, severity: Severity) -> Rule:
    return Rule(id=id, title=title, reason=reason, severity=severity, action="flag", enabled=True)
