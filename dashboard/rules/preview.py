"""Rules and their settings.json, as an admin reviews them."""

import difflib
import json
from dataclasses import dataclass
from typing import Any

from collector.policy import merging
from collector.policy.compiler import Entries, Installation, compile_entries
from collector.policy.descriptions import describe
from collector.policy.events import EVENTS
from collector.policy.levels import LEVELS
from collector.policy.permissions import deny_entries
from collector.policy.tasks import TASKS
from dashboard.rules.differences import Change, changes

Json = dict[str, Any]
Diff = list[tuple[str, str]]

# Each device fills in its own.
EXAMPLE = Installation("/home/USER/.hookwatch/bin/python", "/home/USER/.hookwatch", "DEVICE-KEY")
DOES = {
    "prompt": "a model judges it",
    "agent": "an agent checks it",
    "command": "a command runs",
    "http": "the event is posted to a URL",
    "mcp_tool": "an MCP tool is called",
}
_MARKS = {"+": "added", "-": "removed", "@": "skipped"}


@dataclass(frozen=True)
class Comparison:
    rules: list[tuple[Change, Diff]]
    settings: Diff
    settings_json: Diff


def compare(before: Json, after: Json) -> Comparison:
    return Comparison(
        [(each, rule_diff(each.before, each.after)) for each in changes(before, after).values()],
        settings_diff(before, after),
        settings_json_diff(before, after),
    )


def as_json(entries: Entries) -> str:
    return json.dumps(merging.with_ours({}, *entries), indent=2, ensure_ascii=False) + "\n"


def settings_json(policy: Json) -> str:
    """The user's settings on a device that gets every team's rules, and allows commands."""
    return as_json(compile_entries(policy, EXAMPLE))


def settings_json_diff(before: Json, after: Json) -> Diff:
    """Each event's entries look alike, so each change comes under the name of its own."""
    old, new = (_by_place(compile_entries(policy, EXAMPLE)) for policy in (before, after))
    lines: Diff = []
    for place in old | new:
        if changed := diff(old.get(place, ""), new.get(place, ""), context=3):
            lines += [("place", place), *changed]
    return lines


def _by_place(entries: Entries) -> dict[str, str]:
    places = {f"hooks.{event}": groups for event, groups in entries.hooks.items()}
    return {
        place: "\n".join(json.dumps(item, indent=2, ensure_ascii=False) for item in items)
        for place, items in {**places, "permissions.deny": entries.deny}.items()
    }


def conditions(rule: Json) -> list[str]:
    if "context" in rule:
        return ["When a session starts, Claude is given a text"]
    if "task" in rule:
        return [TASKS[rule["task"]["name"]].does]
    if hook := rule.get("hook"):
        only = hook.get("if") or hook.get("matcher")
        return [f"{EVENTS[hook['event']].when}{f' ({only})' if only else ''}, {DOES[hook['type']]}"]
    return [describe(clause) for clause in rule["when"]]


def limits(rule: Json) -> list[str]:
    named = {"teams": "Teams", "repositories": "Repositories"}
    lines = [f"{label}: {', '.join(rule[key])}" for key, label in named.items() if rule.get(key)]
    for key in ("from", "until"):
        if key in rule:
            lines.append(f"{key.title()}: {rule[key][:16].replace('T', ' ')} UTC")
    return lines


def rule_diff(before: Json | None, after: Json | None) -> Diff:
    return diff(_rule_text(before), _rule_text(after), context=2 if before and after else 0)


def _rule_text(rule: Json | None) -> str:
    if rule is None:
        return ""
    lines = [f"Name: {rule['title']}", f"Switched on: {'yes' if rule['enabled'] else 'no'}"]
    lines += [f"When: {condition}" for condition in conditions(rule)]
    for kind, items in rule.get("unless", {}).items():
        words = (describe({"effect": "run", **item}) if kind == "runs" else item for item in items)
        lines += [f"Except for {kind}: {each}" for each in words]
    for name, value in rule.get("hook", {}).items():
        lines.append(f"{name}: {value if isinstance(value, str) else json.dumps(value)}")
    for name, value in rule.get("task", {}).items():
        if name == "commands":
            lines += [f"For {c.get('files') or c['repository']}: {c['run']}" for c in value]
        elif name != "name":
            lines.append(f"{name}: {json.dumps(value)}")
    lines += [f"Text: {rule['context']}"] if "context" in rule else [f"Then: {rule['action']}"]
    lines += ["Mode: monitor only"] * bool(rule.get("monitor")) + limits(rule)
    lines += [f"Permission rule: {entry}" for entry in deny_entries(rule)]
    lines += [f"Severity: {rule['severity']}", f"Reason: {rule['reason']}"]
    lines += [f"Safer way: {rule['safer']}"] if rule.get("safer") else []
    for side, examples in rule.get("examples", {}).items():
        lines += [f"Must {side}: {example}" for example in examples]
    return "\n".join(lines + [f"Tag: {tag}" for tag in rule.get("tags", ())])


def settings_diff(before: Json, after: Json) -> Diff:
    return diff(_settings_text(before), _settings_text(after), context=1)


def _settings_text(settings: Json) -> str:
    lines = [f"Production: {name}" for name in settings.get("production", ())]
    if "profile" in settings:
        lines.append(f"Profile: {settings['profile'].title()}")
    if "capture" in settings:
        lines.append(f"Captured: {LEVELS.get(settings['capture'])}")
    if "on_failure" in settings:
        fate = "are blocked" if settings["on_failure"] == "block" else "run"
        lines.append(f"If the guard itself fails, calls {fate}")
        lines.append(f"Publishing takes {'two admins' if settings['approval'] else 'one admin'}")
    return "\n".join(lines)


def diff(before: str, after: str, context: int) -> Diff:
    """Lines, each with what happened to it. Empty if nothing did."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=context))[3:]
    return [(_MARKS.get(line[0], ""), "…" if line[0] == "@" else line) for line in lines]
