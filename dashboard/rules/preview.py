"""Rules and their settings.json, as an admin reviews them."""

import difflib
import json
from typing import Any

from collector.policy.compiler import Installation, compile_hooks
from collector.policy.descriptions import describe

Json = dict[str, Any]

# Each device fills in its own.
EXAMPLE = Installation(python="/usr/bin/python3", state="/home/USER/.hookwatch", key="DEVICE-KEY")
_MARKS = {"+": "added", "-": "removed", "@": "skipped"}


def settings_json(policy: Json) -> str:
    return json.dumps({"hooks": compile_hooks(policy, EXAMPLE)}, indent=2)


def conditions(rule: Json) -> list[str]:
    return [describe(clause) for clause in rule["when"]]


def rule_text(rule: Json | None) -> str:
    if rule is None:
        return ""
    lines = [f"Name: {rule['title']}", f"Switched on: {'yes' if rule['enabled'] else 'no'}"]
    lines += [f"When: {condition}" for condition in conditions(rule)]
    lines += [f"Then: {rule['action']}", f"Severity: {rule['severity']}"]
    lines += [f"Reason: {rule['reason']}", f"Safer way: {rule.get('safer') or '(none)'}"]
    return "\n".join(lines)


def production_diff(before: Json, after: Json) -> list[tuple[str, str]]:
    return diff("\n".join(before["production"]), "\n".join(after["production"]), context=2)


def diff(before: str, after: str, context: int = 12) -> list[tuple[str, str]]:
    """Lines, each with what happened to it. Empty if nothing did."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=context))[3:]
    return [(_MARKS.get(line[0], ""), "…" if line[0] == "@" else line) for line in lines]
