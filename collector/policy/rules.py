"""The format of rules and policies: checking it, and putting a clause into words."""

import re
from collections.abc import Callable, Collection
from typing import Any

from collector.policy.match import ACTIONS, SEVERITIES, action_of

__all__ = ["ACTIONS", "SEVERITIES", "PolicyError", "describe", "validate_policy", "validate_rule"]

MAX_RULES = 2000
ZONES = {
    "project": "inside the project",
    "project-root": "that is the whole project",
    "temp": "in a temporary folder",
    "home": "in the home folder",
    "outside": "elsewhere on the machine",
    "unknown": "that cannot be worked out",
}
FORCES = {"none": "without force", "lease": "with a lease", "force": "by force"}
FILE_VERBS = {"read": "Reads", "write": "Writes", "delete": "Deletes", "list": "Lists"}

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


def describe(clause: dict[str, Any]) -> str:
    """One line that says what a valid clause matches."""
    effect = clause["effect"]
    if "regex" in clause:
        line = f"The {effect} matches the regex {clause['regex']}"
    elif "contains" in clause:
        line = f'The {effect} contains "{clause["contains"]}"'
    elif effect == "run":
        line = f"Runs {_either(clause['program'])}"
        if clause.get("words"):
            line += f" with {' '.join(clause['words'])}"
    elif effect == "push":
        line = "Pushes"
        if "force" in clause:
            line += f" {_either([FORCES[force] for force in clause['force']])}"
        if "branches" in clause:
            line += f" to {_either(clause['branches'])}"
    else:
        line = _describe_file(clause)
    line = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
    return f"{line} (at most: {clause['at_most']})" if "at_most" in clause else line


def _describe_file(clause: dict[str, Any]) -> str:
    line = FILE_VERBS[clause["effect"]]
    if "recursive" in clause:
        line += " recursively" if clause["recursive"] else ", without recursion,"
    line += f" {_either(clause.get('paths', ['a path']))}"
    if "zones" in clause:
        unlisted = [zone for zone in ZONES if zone not in clause["zones"]]
        if len(unlisted) == 1:
            line += f", but not one {ZONES[unlisted[0]]}"
        elif unlisted:
            line += f" {_either([ZONES[zone] for zone in clause['zones']])}"
    if "new_copy" in clause:
        line += ", as a new copy" if clause["new_copy"] else ", unless as a new copy"
    if clause.get("except"):
        line += f", except {_either(clause['except'])}"
    return line


def _either(items: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(items[:-1]), items[-1])))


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
    _check_object("clause", clause, checks, optional=checks.keys() - {"program"})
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
}
CLAUSES: dict[str, dict[str, Check]] = {
    "command": TEXT_CLAUSE,
    "prompt": TEXT_CLAUSE,
    "run": {
        "program": _list_of(_shaped("a program's name, with no folder or blank", r"[^\s/]+")),
        "words": _list_of(TEXT, may_be_empty=True),
    },
    "read": FILE_CLAUSE,
    "write": {**FILE_CLAUSE, "new_copy": BOOLEAN},
    "delete": FILE_CLAUSE,
    "list": FILE_CLAUSE,
    "push": {"force": _list_of(_one_of(FORCES)), "branches": _list_of(TEXT)},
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
    "rules": _check_rules,
}
