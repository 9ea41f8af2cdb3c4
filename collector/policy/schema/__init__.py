"""The format of rules and policies. docs/policy.md says it in prose.

Add new keys and values to the tables here. `compatibility.py` then keeps older devices safe.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

from collector.agents.claude.settings.hook_checks import hook_faults
from collector.agents.claude.settings.hook_rules import check_hook
from collector.agents.claude.settings.permissions import deny_faults
from collector.effects.findings import WAYS
from collector.effects.operations import OPERATIONS
from collector.policy.applicability import MOMENT
from collector.policy.descriptions import LEAKS, LOOPS, PUSHES, ZONES
from collector.policy.match import ACTIONS, SEVERITIES, action_of
from collector.policy.patterns import split
from collector.policy.tasks import check_task, task_faults
from collector.policy.validators import (
    ANY_TEXT,
    BOOLEAN,
    TEXT,
    TEXTS,
    Check,
    PolicyError,
    Unpublishable,
    check_object,
    list_of,
    must,
    object_of,
    one_of,
    shaped,
    text,
)
from collector.redaction.levels import LEVELS

__all__ = ["ACTIONS", "SEVERITIES", "PolicyError", "validate_policy", "validate_rule"]

Json = dict[str, Any]

MAX_RULES = 2000
MAX_CONTEXT = 10_000  # Claude Code puts a longer text in a file, and shows Claude only its start.

# A rule has one of these keys, and may have those that go with it.
KINDS = {
    "when": ("unless", "examples", "monitor", "deny", "from", "until"),
    "hook": (),
    "context": ("from", "until"),
    "task": ("from", "until"),
}
_NOT_FOR_HOOKS = {
    "monitor": "Claude Code runs this hook itself, and keeps no record of what it lets through. "
    "Try it on one team instead.",
    **dict.fromkeys(("from", "until"), "settings.json has no clock. Switch the rule off by hand."),
}


def validate_policy(policy: object) -> None:
    check_object("policy", policy, POLICY, optional=OPTIONAL_SETTINGS)


def validate_enforceable(policy: object) -> None:
    """As `validate_policy`, but for a policy that is already published. See `defects`."""
    checks = POLICY | {"rules": partial(_check_rules, find=defects)}
    check_object("policy", policy, checks, optional=OPTIONAL_SETTINGS)


def validate_rule(rule: object) -> None:
    for fault in faults(rule):
        raise fault


def faults(rule: object) -> Iterator[PolicyError]:
    """All that is wrong with a rule of the right shape, or the first fault in its shape."""
    try:
        checked = check_object("rule", rule, RULE, optional=RULE.keys() - REQUIRED)
        _check_kind(checked)
    except PolicyError as fault:
        yield fault
        return
    if checked.get("from", "") >= checked.get("until", "never"):
        yield PolicyError("until", "The rule ends before it starts. Make it end later.")
    for clause in checked.get("when", ()):
        kind = clause["effect"]
        if kind in ("prompt", "loop") and "ask" in (action_of(clause, checked), checked["action"]):
            yield PolicyError("action", f'A {kind} cannot be asked about. Use "block" or "flag".')
    if checked["enabled"]:
        yield from _misplaced_negations(checked)
    if "task" in checked:
        yield from task_faults(checked)
    if checked.get("deny"):
        yield from deny_faults(checked)
    if "hook" in checked and checked["enabled"]:  # An import keeps a faulty hook, switched off.
        yield from hook_faults(checked)


def defects(rule: object) -> Iterator[PolicyError]:
    """The faults that keep a device from enforcing a rule.

    A secret is not one. Each version finds more secrets, and an upgrade must not cost a rule.
    """
    return (fault for fault in faults(rule) if not isinstance(fault, Unpublishable))


def _misplaced_negations(rule: Json) -> Iterator[PolicyError]:
    """A `!` where it would leave the rule doing nothing, without a word."""
    wanted, left_out = split(rule.get("repositories", []))
    if "hook" in rule and left_out and not wanted:
        yield Unpublishable(
            "repositories",
            "Claude Code reads this hook from a settings file, which cannot leave a repository "
            "out. Name the repositories that it is for, such as acme/*, as well.",
        )
    for part in (*rule.get("when", ()), rule.get("unless", {})):
        spared = () if part.get("effect") == "operation" else part.get("except", ())
        if any(path.startswith("!") for path in (*part.get("paths", ()), *spared)):
            message = 'A path cannot start with "!". List what is left out under "except".'
            yield Unpublishable("paths", message)


def _check_kind(rule: Json) -> None:
    kinds = [kind for kind in KINDS if kind in rule]
    if len(kinds) != 1:
        raise PolicyError("when", 'A rule takes one of "when", "hook", "context" and "task".')
    for field in KINDS["when"]:
        if rule.get(field) and field not in KINDS[kinds[0]]:
            why = _NOT_FOR_HOOKS.get(field, "") if "hook" in rule else ""
            message = f'A "{kinds[0]}" rule cannot have "{field}". {why or "Remove it."}'
            raise PolicyError(field, message)


def _check_regex(field: str, value: Any) -> None:
    TEXT(field, value)
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        message = f"The regex is invalid: {error}. Mend it, or match plain text instead."
        raise PolicyError(field, message) from None


def _check_clause(field: str, clause: Any) -> None:
    must("a list of JSON objects", lambda value: isinstance(value, dict))(field, clause)
    check_effect = one_of(CLAUSES)
    check_effect("effect", clause.get("effect"))
    checks = {"effect": check_effect, **CLAUSES[clause["effect"]], "at_most": one_of(ACTIONS)}
    needed = NEEDED_IN_CLAUSE.get(clause["effect"], ())
    check_object("clause", clause, checks, optional=checks.keys() - set(needed))
    if "regex" in checks and ("regex" in clause) == ("contains" in clause):
        raise PolicyError("regex", 'A text clause takes either "regex" or "contains". Give one.')


def _check_rules(
    field: str, rules: Any, find: Callable[[object], Iterator[PolicyError]] = faults
) -> None:
    must("a list", lambda value: isinstance(value, list))(field, rules)
    if len(rules) > MAX_RULES:
        raise PolicyError(field, f"A policy holds at most {MAX_RULES:,} rules. Remove some.")
    seen = set()
    for number, rule in enumerate(rules, start=1):
        for fault in find(rule):
            raise PolicyError(fault.field, f"Rule {number}: {fault}")
        if rule["id"] in seen:
            raise PolicyError("id", f'Two rules have the id "{rule["id"]}". Rename one.')
        seen.add(rule["id"])


def _is_moment(value: str) -> bool:
    try:
        return datetime.fromisoformat(value).strftime(MOMENT) == value
    except ValueError:
        return False


NAME = text("a name with a letter or a digit in it", lambda value: any(map(str.isalnum, value)))
TIME = text("a time in UTC, written like 2027-01-31T18:00:00Z", _is_moment)
TEXT_CLAUSE = {"regex": _check_regex, "contains": TEXT}
PATHS = {"paths": list_of(TEXT), "except": TEXTS}
FILE_CLAUSE = PATHS | {"zones": list_of(one_of(ZONES)), "recursive": BOOLEAN, "exists": BOOLEAN}
RUN_CLAUSE = {
    "program": list_of(shaped("a program's name, with no folder or blank", r"[^\s/]+")),
    "words": TEXTS,
}
CLAUSES: dict[str, dict[str, Check]] = {
    "command": TEXT_CLAUSE,
    "prompt": TEXT_CLAUSE,
    "content": TEXT_CLAUSE | PATHS,
    "run": RUN_CLAUSE,
    **{kind: FILE_CLAUSE | {"how": list_of(one_of(ways))} for kind, ways in WAYS.items()},
    "push": {"how": list_of(one_of(PUSHES)), "branches": list_of(TEXT)},
    "connect": {"hosts": list_of(TEXT)},
    "tool": {"names": list_of(shaped("a tool's name, which may have a *", r"[\w.*-]+"))},
    "operation": {
        "names": list_of(one_of(OPERATIONS)),
        "hosts": list_of(TEXT),
        "production": BOOLEAN,
        "except": list_of(NAME, may_be_empty=True),
    },
    "secret": {"how": list_of(one_of(LEAKS)), **PATHS},
    "loop": {
        "how": list_of(one_of(LOOPS)),
        "times": must("a whole number from 2 up", lambda value: type(value) is int and value > 1),
    },
}
NEEDED_IN_CLAUSE = {
    "run": ("program",),
    "tool": ("names",),
    "operation": ("names",),
    "secret": ("how",),
    "loop": ("times",),
}
UNLESS = dict.fromkeys(("paths", "hosts", "branches"), TEXTS) | {
    "runs": list_of(object_of(RUN_CLAUSE, required=["program"]), may_be_empty=True)
}
REQUIRED = {"id", "title", "reason", "severity", "action", "enabled"}
# These have no bearing on which calls a rule stops, so an older device can do without them.
DESCRIPTIVE = {"title", "reason", "safer", "severity", "tags", "examples", "tuned"}
RULE: dict[str, Check] = {
    "id": shaped("at most 64 small letters, digits, - and _", r"[a-z0-9][a-z0-9_-]{0,63}"),
    "title": TEXT,
    "reason": TEXT,
    "safer": ANY_TEXT,
    "severity": one_of(SEVERITIES),
    "action": one_of(ACTIONS),
    "enabled": BOOLEAN,
    "monitor": BOOLEAN,
    "tags": TEXTS,
    "when": list_of(_check_clause),
    "unless": object_of(UNLESS),
    "hook": check_hook,
    "task": check_task,
    "context": text(
        f"text of at most {MAX_CONTEXT:,} characters",
        lambda value: value.strip() and len(value) <= MAX_CONTEXT,
    ),
    "teams": list_of(NAME, may_be_empty=True),
    "repositories": list_of(NAME, may_be_empty=True),
    "from": TIME,
    "until": TIME,
    "deny": lambda field, value: (BOOLEAN if isinstance(value, bool) else TEXTS)(field, value),
    "examples": object_of({"match": TEXTS, "pass": TEXTS}),
    "tuned": TEXTS,
}
OPTIONAL_SETTINGS = {"approval", "profile", "capture", "negation"}
POLICY: dict[str, Check] = {
    "v": must("1, the only format so far", lambda value: type(value) is int and value == 1),
    "version": must("a whole number from 0 up", lambda value: type(value) is int and value >= 0),
    "on_failure": one_of(("block", "allow")),
    "approval": BOOLEAN,
    "negation": BOOLEAN,
    "profile": one_of(("lite", "full")),
    "capture": one_of(LEVELS),
    "production": list_of(NAME, may_be_empty=True),
    "rules": _check_rules,
}
