"""The format of rules and policies: what they may hold, and a message for each fault."""

import re
from collections.abc import Callable, Collection
from typing import Any

from collector.effects.findings import WAYS
from collector.effects.operations import OPERATIONS
from collector.policy.descriptions import PUSHES, ZONES
from collector.policy.match import ACTIONS, SEVERITIES, action_of

__all__ = ["ACTIONS", "SEVERITIES", "PolicyError", "validate_policy", "validate_rule"]

MAX_RULES = 2000

Check = Callable[[str, Any], None]


class PolicyError(ValueError):
    """A rule or policy that cannot be used. `field` is the key at fault, such as "regex"."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def validate_policy(policy: object) -> None:
    _check_object("policy", policy, POLICY, optional=())


def validate_rule(rule: object) -> None:
    checked = _check_object("rule", rule, RULE, optional=("safer", "tags", "examples"))
    for clause in checked["when"]:
        action = action_of(clause, checked)
        if clause["effect"] == "prompt" and "ask" in (action, checked["action"]):
            raise PolicyError("action", 'A prompt cannot be asked about. Use "block" or "flag".')


def _check_object(
    name: str, value: object, checks: dict[str, Check], optional: Collection[str]
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PolicyError(name, f'"{name}" must be a JSON object. Write it in braces.')
    for field, check in checks.items():
        if field in value:
            check(field, value[field])
        elif field not in optional:
            raise PolicyError(field, f'"{field}" is missing from the {name}. Add it.')
    for field in value:
        if field not in checks:
            known = ", ".join(checks)
            message = f"The {name} has the unknown key {field!r:.60}. Use only these: {known}."
            raise PolicyError(str(field), message)
    return value


def _must(be: str, holds: Callable[[Any], object]) -> Check:
    def check(field: str, value: Any) -> None:
        if not holds(value):
            raise PolicyError(field, f'"{field}" cannot be {_shown(value)}. Make it {be}.')

    return check


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return (
            f"{'this' if value else 'an empty'} {'list' if isinstance(value, list) else 'object'}"
        )
    return f"{value!r:.60}"


def _one_of(choices: Collection[str]) -> Check:
    listed = ", ".join(f'"{choice}"' for choice in choices)
    return _must(f"one of {listed}", lambda value: isinstance(value, str) and value in choices)


def _list_of(check_item: Check, may_be_empty: bool = False) -> Check:
    be = "a list" if may_be_empty else "a list of at least one item"
    check_list = _must(be, lambda value: isinstance(value, list) and (value or may_be_empty))

    def check(field: str, value: Any) -> None:
        check_list(field, value)
        for item in value:
            check_item(field, item)

    return check


def _text(be: str, holds: Callable[[str], object]) -> Check:
    check_text = _must(be, lambda value: isinstance(value, str) and holds(value))

    def check(field: str, value: Any) -> None:
        check_text(field, value)
        # PostgreSQL stores neither, and a lone surrogate cannot be signed as UTF-8.
        if re.search(r"[\x00\ud800-\udfff]", value):
            raise PolicyError(field, f'"{field}" holds a NUL or half a character. Remove it.')

    return check


def _shaped(be: str, regex: str) -> Check:
    return _text(be, lambda value: re.fullmatch(regex, value))


def _check_regex(field: str, value: Any) -> None:
    TEXT(field, value)
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        message = f"The regex is invalid: {error}. Mend it, or match plain text instead."
        raise PolicyError(field, message) from None


def _check_clause(field: str, clause: Any) -> None:
    _must("a list of JSON objects", lambda value: isinstance(value, dict))(field, clause)
    check_effect = _one_of(CLAUSES)
    check_effect("effect", clause.get("effect"))
    checks = {"effect": check_effect, **CLAUSES[clause["effect"]], "at_most": _one_of(ACTIONS)}
    _check_object("clause", clause, checks, optional=checks.keys() - {"program", "names"})
    if "regex" in checks and ("regex" in clause) == ("contains" in clause):
        raise PolicyError("regex", 'A text clause takes either "regex" or "contains". Give one.')


def _check_examples(field: str, examples: Any) -> None:
    checks = dict.fromkeys(("match", "pass"), _list_of(TEXT, may_be_empty=True))
    _check_object(field, examples, checks, optional=checks)


def _check_rules(field: str, rules: Any) -> None:
    _must("a list", lambda value: isinstance(value, list))(field, rules)
    if len(rules) > MAX_RULES:
        raise PolicyError(field, f"A policy holds at most {MAX_RULES:,} rules. Remove some.")
    seen = set()
    for number, rule in enumerate(rules, start=1):
        try:
            validate_rule(rule)
        except PolicyError as error:
            raise PolicyError(error.field, f"Rule {number}: {error}") from None
        if rule["id"] in seen:
            raise PolicyError("id", f'Two rules have the id "{rule["id"]}". Rename one.')
        seen.add(rule["id"])


TEXT = _text("text that is not blank", str.strip)
BOOLEAN = _must("true or false", lambda value: isinstance(value, bool))
TEXT_CLAUSE = {"regex": _check_regex, "contains": TEXT}
FILE_CLAUSE = {
    "paths": _list_of(TEXT),
    "except": _list_of(TEXT, may_be_empty=True),
    "zones": _list_of(_one_of(ZONES)),
    "recursive": BOOLEAN,
    "exists": BOOLEAN,
}
NAME = _text("a name with a letter or a digit in it", lambda value: any(map(str.isalnum, value)))
CLAUSES: dict[str, dict[str, Check]] = {
    "command": TEXT_CLAUSE,
    "prompt": TEXT_CLAUSE,
    "run": {
        "program": _list_of(_shaped("a program's name, with no folder or blank", r"[^\s/]+")),
        "words": _list_of(TEXT, may_be_empty=True),
    },
    **{kind: FILE_CLAUSE | {"how": _list_of(_one_of(ways))} for kind, ways in WAYS.items()},
    "push": {"how": _list_of(_one_of(PUSHES)), "branches": _list_of(TEXT)},
    "connect": {"hosts": _list_of(TEXT)},
    "operation": {
        "names": _list_of(_one_of(OPERATIONS)),
        "production": BOOLEAN,
        "except": _list_of(NAME, may_be_empty=True),
    },
}
RULE: dict[str, Check] = {
    "id": _shaped("at most 64 small letters, digits, - and _", r"[a-z0-9][a-z0-9_-]{0,63}"),
    "title": TEXT,
    "reason": TEXT,
    "safer": _text("text", lambda value: True),
    "severity": _one_of(SEVERITIES),
    "action": _one_of(ACTIONS),
    "enabled": BOOLEAN,
    "tags": _list_of(TEXT, may_be_empty=True),
    "when": _list_of(_check_clause),
    "examples": _check_examples,
}
POLICY: dict[str, Check] = {
    "v": _must("1, the only format so far", lambda value: type(value) is int and value == 1),
    "version": _must("a whole number from 0 up", lambda value: type(value) is int and value >= 0),
    "on_failure": _one_of(("block", "allow")),
    "production": _list_of(NAME, may_be_empty=True),
    "rules": _check_rules,
}
