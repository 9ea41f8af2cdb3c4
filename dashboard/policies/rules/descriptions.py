"""Rules and their settings.json, as an admin reviews them."""

import difflib
import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from collector.agents.claude.events import EVENTS
from collector.agents.claude.settings import merging
from collector.agents.claude.settings.compiler import compile_entries
from collector.agents.claude.settings.permissions import deny_entries
from collector.agents.installation import Entries, Installation
from collector.policy.descriptions import describe, describe_names
from collector.policy.tasks import TASKS
from collector.redaction.levels import LEVELS
from dashboard.policies.rules.differences import Change, changes
from dashboard.policies.rules.freeze.rule import FREEZE, has_ended, now

Json = dict[str, Any]
Diff = list[tuple[str, str]]
Fields = list[tuple[str, str]]  # Labels and their values.

# Each device fills in its own.
EXAMPLE = Installation("/home/USER/.hookwatch/bin/python", "/home/USER/.hookwatch", "DEVICE-KEY")
DOES = {
    "prompt": "a model judges it",
    "agent": "an agent checks it",
    "command": "a command runs",
    "http": "the event is posted to a URL",
    "mcp_tool": "an MCP tool is called",
}
EXCLUSIONS = {"runs": "command", "paths": "file", "hosts": "host", "branches": "branch"}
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
        return [TASKS[rule["task"]["name"]].description]
    if hook := rule.get("hook"):
        only = hook.get("if") or hook.get("matcher")
        return [f"{EVENTS[hook['event']].when}{f' ({only})' if only else ''}, {DOES[hook['type']]}"]
    return [describe(clause) for clause in rule["when"]]


def state_of(rule: Json) -> str:
    """Whether a rule is "on", "off", "ended" or "scheduled"."""
    if not rule["enabled"]:
        return "off"
    if has_ended(rule):
        return "ended"
    return "scheduled" if rule.get("from", "") > now() else "on"


def reason_of(rule: Json) -> str:
    """The freeze rule's own reason says that a freeze is on, whether or not one is."""
    if rule["id"] == FREEZE and (state := state_of(rule)) != "on":
        return "A freeze is scheduled." if state == "scheduled" else "No freeze is on."
    return str(rule["reason"])


def scope(rule: Json) -> dict[str, str]:
    """The teams and the repositories that a rule is limited to, in words."""
    nouns = {"teams": "team", "repositories": "repository"}
    return {key: describe_names(rule[key], noun) for key, noun in nouns.items() if rule.get(key)}


def limits(rule: Json) -> list[str]:
    return _lines(_limit_fields(rule))


def _limit_fields(rule: Json) -> Fields:
    fields = [(key.title(), words) for key, words in scope(rule).items()]
    times = (key for key in ("from", "until") if key in rule)
    return fields + [(key.title(), _local_time(rule[key])) for key in times]


def _local_time(moment: str) -> str:
    try:
        local = timezone.localtime(datetime.fromisoformat(moment))
    except (OverflowError, ValueError):  # The end of the year 9999, or masked by an erasure.
        return moment
    return f"{local:%Y-%m-%d %H:%M} {timezone.get_current_timezone_name()}"


def exclusion_fields(rule: Json) -> Fields:
    fields = []
    for kind, items in rule.get("unless", {}).items():
        if kind == "runs":
            items = list(map(_command, items))
        elif kind != "paths" and any(name.startswith("!") for name in items):
            items = [f"({describe_names(items, EXCLUSIONS[kind])})"]
        fields += [(EXCLUSIONS[kind], item) for item in items]
    return fields


def _command(run: Json) -> str:
    return " ".join([" or ".join(run["program"]), *run.get("words", ())])


def rule_fields(rule: Json) -> Fields:
    """A rule as labels and values. A label is repeated for each item of a list."""
    fields = [("Name", rule["title"]), ("Enabled", "yes" if rule["enabled"] else "no")]
    fields += [("When", condition) for condition in conditions(rule)]
    fields += [(f"Except for {kind}", value) for kind, value in exclusion_fields(rule)]
    for name, value in rule.get("hook", {}).items():
        fields.append((name, value if isinstance(value, str) else json.dumps(value)))
    for name, value in rule.get("task", {}).items():
        if name == "commands":
            fields += [(f"For {c.get('files') or c['repository']}", c["run"]) for c in value]
        elif name != "name":
            fields.append((name, json.dumps(value)))
    fields.append(("Text", rule["context"]) if "context" in rule else ("Action", rule["action"]))
    fields += [("Mode", "monitor only")] if rule.get("monitor") else []
    fields += _limit_fields(rule)
    fields += [("Permission rule", entry) for entry in deny_entries(rule)]
    fields += [("Severity", rule["severity"]), ("Reason", rule["reason"])]
    fields += [("Safer way", rule["safer"])] if rule.get("safer") else []
    for side, examples in rule.get("examples", {}).items():
        fields += [(f"Must {side}", example) for example in examples]
    return fields + [("Tag", tag) for tag in rule.get("tags", ())]


def settings_fields(settings: Json) -> Fields:
    """Whichever of a policy's settings are given, as labels and values."""
    fields = [("Production", name) for name in settings.get("production", ())]
    if "profile" in settings:
        fields.append(("Profile", settings["profile"].title()))
    if "capture" in settings:
        fields.append(("Capture", LEVELS[settings["capture"]]))
    if "on_failure" in settings:
        fate = "calls are blocked" if settings["on_failure"] == "block" else "calls run"
        fields.append(("If the guard fails", fate))
    if "approval" in settings:
        need = "required" if settings["approval"] else "not required"
        fields.append(("Approval by a second admin", need))
    return fields


def rule_diff(before: Json | None, after: Json | None) -> Diff:
    old, new = ("\n".join(_lines(rule_fields(rule))) if rule else "" for rule in (before, after))
    return diff(old, new, context=2 if before and after else 0)


def settings_diff(before: Json, after: Json) -> Diff:
    old, new = ("\n".join(_lines(settings_fields(settings))) for settings in (before, after))
    return diff(old, new, context=1)


def _lines(fields: Fields) -> list[str]:
    return [f"{label}: {value}" for label, value in fields]


def diff(before: str, after: str, context: int) -> Diff:
    """Lines, each with what happened to it. Empty if nothing did."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=context))[3:]
    return [(_MARKS.get(line[0], ""), "…" if line[0] == "@" else line) for line in lines]
