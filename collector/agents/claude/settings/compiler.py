"""Compile a policy into our entries in Claude Code's settings.json."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from collector.agents.claude.events import RECORDED
from collector.agents.claude.settings.hook_rules import group_of
from collector.agents.claude.settings.permissions import deny_entries
from collector.agents.installation import Installation
from collector.policy.applicability import is_in_repository
from collector.policy.tasks import STOPS, TASKS, events_of

Json = dict[str, Any]

# The oldest client that is known to honour all that is generated here. 2.1.278 ignores onFailure.
OLDEST_CLIENT = (2, 1, 358)

# `claude -p` ends its async hooks when it exits, so it is made to wait for the last events.
CLOSING_EVENTS = {"Stop", "StopFailure", "SessionEnd"}
TIMEOUT_SECONDS = 10
# Longer than the backstops in hooks/deadline.py, so that a starved guard still gives its answer.
GUARD_TIMEOUT_SECONDS = 60
_HOME_PATH = re.compile(r"(?<![\w.}*])/(?:(?:home|Users)/[\w.-]|root/)")


class Entries(NamedTuple):
    hooks: Json
    deny: list[str]


def handler_for(installation: Installation, role: str) -> Json:
    # With `args` the client starts no shell, so a project's shell prefix cannot neutralise it.
    program, *arguments = installation.command(role)
    return {"type": "command", "command": program, "args": arguments}


def guarded_events(policy: Json) -> set[str]:
    """The events on which the client waits for a verdict."""
    events = {"PreToolUse", "PreSkillShellCommand"}
    enabled = (rule for rule in policy["rules"] if rule["enabled"])
    clauses = [clause for rule in enabled for clause in rule.get("when", ())]
    kinds = {clause["effect"] for clause in clauses}
    kinds |= {how for clause in clauses if clause["effect"] == "secret" for how in clause["how"]}
    if kinds & {"prompt", "read"}:  # `@file` reads it.
        events.add("UserPromptSubmit")
    if any("hooks-off" in clause.get("names", ()) for clause in clauses):
        events.add("ConfigChange")
    if "loop" in kinds:
        events.add("PostToolBatch")
    return events


def compile_hooks(policy: Json, installation: Installation) -> Json:
    """One process an event, which the client waits for only where a rule needs its answer."""
    guarded = guarded_events(policy)
    hooks: Json = {}
    for event in RECORDED:
        busy = [rule for rule in policy["rules"] if rule["enabled"] and event in events_of(rule)]
        handler = handler_for(
            installation, "guard" if event in guarded else "work" if busy else "collect"
        )
        # Nothing depends on the answer to a Notification.
        if event in guarded or event in CLOSING_EVENTS or (busy and event != "Notification"):
            seconds = GUARD_TIMEOUT_SECONDS if event in guarded else TIMEOUT_SECONDS
            handler["timeout"] = seconds + sum(_patience(rule, event) for rule in busy)
        else:
            handler["async"] = True
        # After a batch there is nothing left to prevent, so a failure need not end the turn.
        if event in guarded - {"PostToolBatch"} and policy["on_failure"] == "block":
            handler["onFailure"] = "block"
        hooks[event] = [{"hooks": [handler]}]
        if event == "PostToolUse" and busy and not _masks(policy):
            tools = dict.fromkeys(
                tool for rule in busy for tool in TASKS[rule["task"]["name"]].tools
            )
            names, collector = f"(?:{'|'.join(tools)})$", handler_for(installation, "collect")
            hooks[event] = [
                {"matcher": f"^{names}", "hooks": [handler]},
                {"matcher": f"^(?!{names})", "hooks": [collector | {"async": True}]},
            ]
    if _masks(policy):  # Only here can the output of a failed call be kept from the model.
        hold = handler_for(installation, "hold") | {"timeout": GUARD_TIMEOUT_SECONDS}
        hooks["PostToolBatch"].insert(0, {"hooks": [hold]})
    return hooks


def _masks(policy: Json) -> bool:
    """Whether every tool's output is searched for secrets."""
    enabled = (rule for rule in policy["rules"] if rule["enabled"])
    return any(rule.get("task", {}).get("name") == "mask" for rule in enabled)


def _patience(rule: Json, event: str) -> int:
    """How long a task may take. The gate may also wait for another agent's run."""
    seconds: int = rule.get("task", {}).get("timeout", 0)
    return 2 * seconds + 20 if event in STOPS and seconds else seconds * (event == "PostToolUse")


def compile_entries(
    policy: Json, installation: Installation | None, repository: Sequence[str] = ()
) -> Entries:
    """All that goes into one settings file. Only a project's own files have a `repository`."""
    hooks = compile_hooks(policy, installation) if installation else {}
    deny: list[str] = []
    for rule in policy["rules"]:
        if rule["enabled"] and is_in_repository(rule, list(repository)):
            deny += deny_entries(rule)
            if "hook" in rule:
                hooks.setdefault(rule["hook"]["event"], []).append(group_of(rule))
    return Entries(hooks, list(dict.fromkeys(deny)))


def compile_shared(policy: Json, repository: Sequence[str]) -> Entries:
    """The entries for a file that is committed, and so is read by everyone, on any machine."""
    rules = [rule for rule in policy["rules"] if not why_not_shared(rule)]
    return compile_entries(policy | {"rules": rules}, None, repository)


def why_not_shared(rule: Json) -> str:
    """Why a rule's entries stay out of a committed file, if it has any and they do."""
    entries = deny_entries(rule) or (group_of(rule) if "hook" in rule else None)
    if entries and rule.get("teams"):
        return "it is only for some teams"
    return "it names someone's home folder" if names_a_home(repr(entries)) else ""


def names_a_home(text: str) -> bool:
    return bool(_HOME_PATH.search(text))
