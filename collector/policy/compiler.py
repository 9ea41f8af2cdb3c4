"""Compile a policy into our entries in Claude Code's settings.json."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from collector import LAUNCHER_NAME
from collector.policy.events import RECORDED
from collector.policy.handlers import group_of
from collector.policy.permissions import deny_entries
from collector.policy.scope import is_in_repository

Json = dict[str, Any]

PYTHON_OPTIONS = ("-I", "-S")
ROLES = ("guard", "brief", "collect")
# The oldest client that is known to honour all that is generated here. 2.1.278 ignores onFailure.
OLDEST_CLIENT = (2, 1, 358)

# `claude -p` ends its async hooks when it exits, so it is made to wait for the last events.
CLOSING_EVENTS = {"Stop", "StopFailure", "SessionEnd"}
TIMEOUT_SECONDS = 10
_HOME_PATH = re.compile(r"(?<![\w.}*])/(?:(?:home|Users)/[\w.-]|root/)")


class Entries(NamedTuple):
    hooks: Json
    deny: list[str]


@dataclass(frozen=True)
class Installation:
    """Where the hooks are on one device."""

    python: str
    state: str
    # Identical commands run once and the project's copy wins, so a project that could guess our
    # arguments could replace the guard with an async copy of itself.
    key: str

    @property
    def launcher(self) -> str:
        return f"{self.state}/{LAUNCHER_NAME}"

    def handler(self, role: str) -> Json:
        # With `args` no shell is involved, so a project's shell prefix cannot neutralise it.
        arguments = [*PYTHON_OPTIONS, self.launcher, role, self.state, self.key]
        return {"type": "command", "command": self.python, "args": arguments}


def guarded_events(policy: Json) -> set[str]:
    """The events on which the client waits for a verdict."""
    events = {"PreToolUse", "PreSkillShellCommand"}
    enabled = (rule for rule in policy["rules"] if rule["enabled"])
    clauses = [clause for rule in enabled for clause in rule.get("when", ())]
    if any(clause["effect"] in ("prompt", "read") for clause in clauses):  # `@file` reads it.
        events.add("UserPromptSubmit")
    if any("hooks-off" in clause.get("names", ()) for clause in clauses):
        events.add("ConfigChange")
    if any(clause["effect"] == "loop" for clause in clauses):
        events.add("PostToolBatch")
    return events


def compile_hooks(policy: Json, installation: Installation) -> Json:
    """One process an event, which the client waits for only where a rule needs its answer."""
    roles = dict.fromkeys(guarded_events(policy), "guard")
    if any("context" in rule and rule["enabled"] for rule in policy["rules"]):
        roles["SessionStart"] = "brief"
    hooks = {}
    for event in RECORDED:
        handler = installation.handler(roles.get(event, "collect"))
        if event in roles or event in CLOSING_EVENTS:
            handler["timeout"] = TIMEOUT_SECONDS
        else:
            handler["async"] = True
        # After a batch there is nothing left to prevent, so a failure need not end the turn.
        prevents = roles.get(event) == "guard" and event != "PostToolBatch"
        if prevents and policy["on_failure"] == "block":
            handler["onFailure"] = "block"
        hooks[event] = [{"hooks": [handler]}]
    return hooks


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
